shader: partial_elements.spv
resources:
  points: {type: uint, data: [1, 2, 3, 99, 4, 5, 6]}
  quads: {type: uint, data: [0, 0, 0, 100, 20, 30]}
  singles: {type: uint, data: [2, 3, 5, 7]}
steps:
  - {dispatch: main, groups: [1, 1, 1]}
expect:
  points: {type: uint, data: [121, 8, 64, 99, 134, 26, 67]}
