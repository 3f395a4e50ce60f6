# Each thread indexes its own element of an unbounded array, of an array of arrays, and of the descriptor heap.
flags: [-T, cs_6_6]
source: |
  StructuredBuffer<uint> All[] : register(t0, space1);
  StructuredBuffer<uint> Grid[2][2];
  RWStructuredBuffer<uint3> Out;
  template <typename T> struct Heap { T operator[](uint i) { return ResourceDescriptorHeap[NonUniformResourceIndex(i)]; } };
  static const Heap<StructuredBuffer<uint> > kBuffers;
  uint read(StructuredBuffer<uint> row[2], uint i) { return row[NonUniformResourceIndex(i)][0]; }
  [numthreads(2, 1, 1)]
  void main(uint i : SV_GroupIndex)
  {
      Out[i] = uint3(All[NonUniformResourceIndex(i + 1)][0], read(Grid[i], 1 - i), kBuffers[i][0]);
  }
resources:
  a: {data: [1]}
  b: {data: [2]}
  c: {data: [3]}
  d: {data: [4]}
  Out: {count: 2}
steps:
  - {dispatch: main, groups: [1, 1, 1], bind: {All: [a, b, c], Grid: [d, c, b, a], ResourceDescriptorHeap: [d, a]}}
expect:
  Out: {data: [2, 3, 4, 3, 2, 1]}
