shader: unlegalised.spv
resources:
  dark: {size: [1, 1], format: R32_FLOAT, data: [3]}
  light: {size: [1, 1], format: R32_FLOAT, data: [50]}
  nearest: {filter: point}
  shades: {count: 4}
  ones: {count: 4}
steps:
  - {dispatch: main, groups: 1}
expect:
  shades: {data: [3, 100, 9, 200]}
  ones: {data: [1, 1, 1, 1]}
