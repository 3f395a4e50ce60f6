shader: derivatives.spv
resources:
  levels: {format: R32_FLOAT, size: [4, 4], mips: 3, data: [1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 3]}
  again: {format: R32_FLOAT, size: [4, 4], mips: 3}
  nearest: {filter: point}
  Out: {count: 3}
steps: [{dispatch: main, groups: 1}]
expect:
  Out: {data: [10, 9, 5, 19, 2, 3, 1, 1, 1.585, 1.585, 2, 1.585], tolerance: 0.01}
