# Values that swap in a loop, and leave it on different turns.
source: |
  RWStructuredBuffer<uint4> Out;
  [numthreads(6, 1, 1)]
  void main(uint i : SV_GroupIndex)
  {
      uint2 pair = uint2(0, 1);
      uint64_t wide = 1;
      uint turns = 0;
      for (; turns < 2 * i; ++turns) { pair = uint2(pair.y, pair.x + pair.y); wide *= 16; }
      if (i & 1) pair.xy = pair.yx;
      Out[i] = uint4(pair, turns, wide >> 32);
  }
resources:
  Out: {count: 6}
steps: [{dispatch: main, groups: [1, 1, 1]}]
expect:
  Out: {data: [0, 1, 0, 0,  2, 1, 2, 0,  3, 5, 4, 0,  13, 8, 6, 0,  21, 34, 8, 1,  89, 55, 10, 256]}
