# The data of bench/jobs/bitonic.yaml.
shader: bitonic.zeta
resources:
  gKeys: {count: 1048576, fill: random}
  gSorted: {count: 1048576}
steps:
  - {dispatch: main, groups: [2048, 1, 1], bind: {keys: gKeys, sorted: gSorted}}
