# An image's declared format is its default. A block binds to a buffer of its padded size, as a C struct gives.
shader: declared.spv
resources:
  picture: {size: [1, 1]}
  ball: {type: float, data: [1, 2, 3, 4, 5, 6, 7, 8]}
  Out: {count: 3}
steps: [{dispatch: main, groups: 1}]
expect:
  Out: {data: [1, 0, 0.2], tolerance: 0.000001}
  ball: {type: float, data: [1, 2, 3, 4, 9, 6, 7, 8]}
