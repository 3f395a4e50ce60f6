# One group that does next to nothing.
source: |
  RWStructuredBuffer<uint> gCounts;
  [numthreads(64, 1, 1)]
  void main(uint lane : SV_GroupIndex) { gCounts[lane] = lane; }
resources:
  gCounts: {count: 64}
steps:
  - {dispatch: main, groups: [1, 1, 1]}
