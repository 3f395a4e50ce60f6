shader: bytes.spv
flags: [--specialize, kBias=-2]
resources:
  Blocks: {data: [200, -1, 2, 3, -128, 127, 255, -128, -128, 0, 5, 5, 1, 127, 127]}
  Sparse: {count: 19, fill: 77}
  Quads: {type: uint8, data: [0, 1, 2, 3, 4, 250, 251, 252, 253, 9, 9, 9]}
  Sums: {count: 7}
set: {step: 2, table: [9, -1, 2, -3, 4, -5], first: -2, pair: [5, 10]}
steps: [{dispatch: main, groups: 1}]
expect:
  Sparse: {data: [46, 77, 6, 242, 77, 202, 182, 77, 142, 122, 77, 82, 62, 77, 22, 2, 77, 77, 77]}
  Quads: {type: uint8, data: [156, 14, 13, 12, 11, 2, 1, 0, 255, 9, 9, 9]}
  Sums: {data: [125, -1, -65283, 10, 322, 19, -7]}
