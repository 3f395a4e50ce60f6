shader: mix.hlsl
defines: {KIND: Buffer, RW_KIND: RWBuffer, AT: x}
resources:
  gFirst: {format: R8G8B8A8_UNORM, count: 1048576, fill: random}
  gSecond: {format: R8G8B8A8_UNORM, count: 1048576, fill: random}
  gOutput: {format: R8G8B8A8_UNORM, count: 1048576}
steps: [{dispatch: main, threads: gOutput}]
