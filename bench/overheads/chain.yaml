# 10,000 one-group dispatches, each of which needs the one before.
source: |
  RWStructuredBuffer<uint> gCounts;
  [numthreads(64, 1, 1)]
  void main(uint lane : SV_GroupIndex) { gCounts[lane] += lane; }
resources:
  gCounts: {count: 64}
steps:
  - {dispatch: main, groups: [1, 1, 1], repeat: 10000}
