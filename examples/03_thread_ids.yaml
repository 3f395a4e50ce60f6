# The four ids of a thread. Two groups of 2 x 2 threads stand side by side, and each thread records its own.
source: |
  struct Ids { uint2 group; uint2 inGroup; uint2 inDispatch; uint index; };
  RWStructuredBuffer<Ids> ids;

  [numthreads(2, 2, 1)]
  void main(uint2 group : SV_GroupID,                // which group
            uint2 inGroup : SV_GroupThreadID,        // where in the group
            uint2 inDispatch : SV_DispatchThreadID,  // group * numthreads + inGroup
            uint index : SV_GroupIndex)              // inGroup, counted row by row
  {
      Ids mine = {group, inGroup, inDispatch, index};
      ids[inDispatch.y * 4 + inDispatch.x] = mine;
  }
resources:
  ids: {count: 8}
steps:
  - {dispatch: main, groups: [2, 1, 1]}
print: [ids]
expect:
  ids:
    data:
      - [0, 0,  0, 0,  0, 0,  0]
      - [0, 0,  1, 0,  1, 0,  1]
      - [1, 0,  0, 0,  2, 0,  0]
      - [1, 0,  1, 0,  3, 0,  1]
      - [0, 0,  0, 1,  0, 1,  2]
      - [0, 0,  1, 1,  1, 1,  3]
      - [1, 0,  0, 1,  2, 1,  2]
      - [1, 0,  1, 1,  3, 1,  3]
