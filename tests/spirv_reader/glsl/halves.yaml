shader: halves.spv
resources:
  given: {type: float, data: [2048.5, 2051.5, 1, -0.5]}
  results: {count: 4}
set: {turns: 4}
steps:
  - {dispatch: main, groups: [1, 1, 1]}
expect:
  results:
    data: [[0, -0.5, 2048, 15360], [6, 1, 2052, 18176], [12, 2052, 2.25, 19072], [18, 2048, 0.75, 19648]]
