shader: control.spv
resources:
  Results: {count: 6}
steps:
  - {dispatch: main, groups: [1, 1, 1]}
expect:
  Results: {data: [111, 0, 0, 1,  100, 1, 0, 2,  1000, 1, 1, 2,  -1, 2, 1, 3,  1000, 3, 4, 3,  110, 5, 4, 1]}
