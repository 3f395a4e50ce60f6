shader: derivatives.spv
resources:
  levels: {format: R32_FLOAT, size: [4, 4], mips: 3, data: [1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 3]}
  Out: {count: 2}
steps: [{dispatch: main, groups: 1}]
expect:
  Out: {data: [10, 9, 5, 19, 2, 3, 1, 1], tolerance: 0.01}
