shader: partitions.spv
resources:
  Keys: {type: uint, data: [0, 0x7fc00000, 0x80000000, 0x7fc00000]} # 0, NaN, -0 and NaN
  Out: {count: 4}
steps: [{dispatch: main, groups: 1}]
expect:
  Out: {data: [5, 4, 2, 0,  2, 2, 3, 0,  5, 4, 8, 1,  8, 4, 5, 0]}
