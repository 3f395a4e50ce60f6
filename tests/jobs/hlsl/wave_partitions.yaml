# WaveMatch and the prefixes within its partitions.
source: |
  RWStructuredBuffer<uint4> Out;
  static uint row, lane;
  void put(uint value) { Out[row++][lane] = value; }
  [numthreads(4, 1, 1)]
  void main(uint i : SV_GroupIndex)
  {
      lane = i;
      const uint x = uint4(6, 3, 6, 7)[i];
      const uint4 peers = WaveMatch(x / 2 * 1.5);
      put(peers.x);
      put(WaveMultiPrefixSum(x, peers) + 100 * WaveMultiPrefixProduct(x, peers));
      put(WaveMultiPrefixBitOr(i, peers) + 10 * WaveMultiPrefixBitXor(x, peers) + 100 * (WaveMultiPrefixBitAnd(x, peers) & 7));
      put(WaveMultiPrefixCountBits(i > 0, peers));
  }
resources:
  Out: {count: 4}
steps: [{dispatch: main, groups: [1, 1, 1]}]
expect:
  Out: {data: [13, 2, 13, 13,  100, 100, 606, 3612,  700, 700, 660, 602,  0, 0, 0, 1]}
