# The data of bench/jobs/reduce.yaml.
shader: reduce.zeta
resources:
  gValues: {count: 4194304, fill: random}
  gSums: {count: 16384}
steps:
  - {dispatch: main, groups: [16384, 1, 1], bind: {values: gValues, sums: gSums}}
