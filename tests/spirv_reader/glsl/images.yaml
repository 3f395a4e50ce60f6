shader: images.spv
resources:
  picture: {format: R32_FLOAT, size: [2, 2], data: [1, 2, 4, 8]}
  nearest: {filter: point, address: wrap}
  layers: {format: R32_UINT, size: [3, 1, 2], data: [0, 0, 7, 0, 0, 0]}
  Out: {count: 3}
steps:
  - {dispatch: main, groups: [1, 1, 1], bind: {again: picture}}
expect:
  Out: {data: [3.75, 8, 2, 2,  4, 8, 2, 1,  2, 7, 3, 2]}
  layers: {data: [0, 0, 10, 0, 5, 0]}
