shader: domains.spv
resources:
  In: {data: [1]}
  Out: {count: 10}
steps: [{dispatch: main, groups: 1}]
expect:
  Out: {data: [1, 1, 1, 1, 1, 1, 1, 1, 1, 1], tolerance: 0.000002}
