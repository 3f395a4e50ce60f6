shader: subgroups.spv
resources:
  Out: {count: 4}
steps:
  - {dispatch: main, groups: [1, 1, 1]}
expect:
  Out:
    data: [1, 1, 3, 0, 29, 3, 1, 0xffffffff,  3, 1, 2, 0, 12, 3, 3, 10,  6, 3, 1, 1, 12, 3, 7, 9,  10, 3, 0, 1, 12, 3, 15, 8]
