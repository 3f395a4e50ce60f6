shader: mix.hlsl
defines: {KIND: StructuredBuffer, RW_KIND: RWStructuredBuffer, AT: x}
resources:
  gFirst: {count: 1048576, fill: random}
  gSecond: {count: 1048576, fill: random}
  gOutput: {count: 1048576}
steps: [{dispatch: main, threads: gOutput}]
