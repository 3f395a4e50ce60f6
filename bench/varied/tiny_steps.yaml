# Many small dispatches, each reading what the last one wrote.
source: |
  StructuredBuffer<float> gBefore;
  RWStructuredBuffer<float> gAfter;

  [numthreads(50, 1, 1)]
  void main(uint3 id : SV_DispatchThreadID) { gAfter[id.x] = 0.5 * gBefore[id.x] + 0.25 * (gBefore[id.x - 1] + gBefore[id.x + 1]); }
resources:
  a: {count: 2000, fill: random}
  b: {count: 2000}
steps:
  - {dispatch: main, groups: [40, 1, 1], bind: {gBefore: a, gAfter: b}}
  - {dispatch: main, groups: [40, 1, 1], bind: {gBefore: b, gAfter: a}}
  - {dispatch: main, groups: [40, 1, 1], bind: {gBefore: a, gAfter: b}}
