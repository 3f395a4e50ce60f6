# Doubles, and a switch on the data.
source: |
  StructuredBuffer<uint> gSeeds;
  RWStructuredBuffer<float> gEnds;

  [numthreads(128, 1, 1)]
  void main(uint3 id : SV_DispatchThreadID)
  {
      uint seed = gSeeds[id.x];
      double x = 0.5;
      for (uint i = 0; i < 16; i++, seed >>= 2)
          switch (seed & 3)
          {
              case 0: x = x * 0.5 + 0.25; break;
              case 1: x = 1 / (1 + x); break;
              case 2: x = x * x; break;
              default: x = 1 - 0.75 * x; break;
          }
      gEnds[id.x] = float(x);
  }
resources:
  gSeeds: {count: 524288, fill: random}
  gEnds: {count: 524288}
steps: [{dispatch: main, groups: [4096, 1, 1]}]
