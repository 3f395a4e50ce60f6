# Views, copies, clears, counters, indirect dispatch and swaps.
source: |
  AppendStructuredBuffer<uint> gKept;
  [numthreads(8, 1, 1)] void Keep(uint i : SV_GroupIndex) { if (i % 3 == 0) gKept.Append(i); }

  RWStructuredBuffer<uint> gMarks;
  [numthreads(1, 1, 1)] void Mark(uint group : SV_GroupID) { gMarks[group] = 10 + group; }

  StructuredBuffer<int2> gFrom;
  RWStructuredBuffer<int2> gTo;
  [numthreads(1, 1, 1)] void Step() { gTo[0] = int2(gFrom[0].y, gFrom[0].x + gFrom[0].y); }
resources:
  gKept: {count: 8}
  arguments: {data: [99, 0, 1, 1]}
  marks: {count: 6, fill: 7}
  middle: {view: marks, first: 1, count: 4}
  saved: {like: marks}
  a: {data: [0, 1]}
  b: {like: a}
  pairs: {like: a}
steps:
  - {dispatch: Keep, groups: 1}
  - {dispatch: Keep, groups: [1, 0, 1]}
  - copy_counter: {from: gKept, to: arguments, offset: 4}
  - {dispatch: Mark, indirect: arguments, offset: 4, bind: {gMarks: middle}}
  - copy: {from: marks, to: saved}
  - {clear: middle, value: 2}
  - repeat: 3
    steps:
      - {repeat: 3, dispatch: Step, groups: 1, bind: {gFrom: a, gTo: b}, swap: [a, b]}
      - copy: {from: a, to: pairs}
  - {clear: b, value: [-1, 5]}
expect:
  gKept: {data: [6, 3, 0], unordered: true, counter: 3}
  arguments: {data: [99, 3, 1, 1]}
  saved: {data: [7, 10, 11, 12, 7, 7]}
  marks: {data: [7, 2, 2, 2, 2, 7]}
  pairs: {data: [34, 55]}
  b: {data: [-1, 5]}
