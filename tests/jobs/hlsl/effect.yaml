# A technique's passes run in order, each with its own arguments.
shader: effect.fx
resources:
  Values: {data: [1, 2]}
steps: [{dispatch: Twice, groups: [1, 1, 1]}]
expect:
  Values: {data: [-10.5, -20.5]}
