# The data of bench/jobs/matmul.yaml.
shader: matmul.zeta
resources:
  gA: {count: 262144, fill: random}
  gB: {count: 262144, fill: random}
  gC: {count: 262144}
  order: {data: [512]}
steps:
  - {dispatch: main, groups: [32, 32, 1], bind: {a: gA, b: gB, c: gC}}
