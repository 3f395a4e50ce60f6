# Dependent, scattered reads down an implicit tree.
source: |
  StructuredBuffer<uint> gTree;
  StructuredBuffer<uint> gKeys;
  RWStructuredBuffer<uint> gLeaves;

  [numthreads(96, 1, 1)]
  void main(uint3 id : SV_DispatchThreadID)
  {
      uint count, stride;
      gTree.GetDimensions(count, stride);
      uint key = gKeys[id.x], node = 1;
      while (node < count) node = 2 * node + (gTree[node] < key ? 1 : 0);
      gLeaves[id.x] = node;
  }
resources:
  gTree: {count: 200000, fill: random}
  gKeys: {count: 480000, fill: random}
  gLeaves: {count: 480000}
steps: [{dispatch: main, groups: [5000, 1, 1]}]
