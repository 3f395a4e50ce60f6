shader: indices.spv
resources:
  Headed: {type: uint, data: [4, 0, 0, 0, 0]}
  constants: {data: [9, 9, 9, 9, 1, 0, 0, 0, 2, 0, 0, 0]}
  Out: {count: 8}
steps: [{dispatch: main, groups: 1}]
expect:
  Headed: {type: uint, data: [4, 51, 52, 53, 0]}
  Out: {data: [1, 2, 3, 4, 0, 1, 2, 0]}
