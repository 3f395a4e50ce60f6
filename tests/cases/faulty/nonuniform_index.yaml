# finding: nonuniform-index
# The index differs between the lanes of a wave, and lacks NonUniformResourceIndex.
source: |
  RWStructuredBuffer<uint> Out;
  StructuredBuffer<uint> Tables[2];
  [numthreads(64, 1, 1)]
  void main(uint i : SV_GroupIndex) { Out[i] = Tables[i % 2][0]; }
resources:
  Out: {count: 64}
  even: {data: [1]}
  odd: {data: [2]}
steps: [{dispatch: main, groups: 1, bind: {Tables: [even, odd]}}]
