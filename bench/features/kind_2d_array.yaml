shader: mix.hlsl
defines: {KIND: Texture2DArray, RW_KIND: RWTexture2DArray, AT: xyz}
resources:
  gFirst: {format: R8G8B8A8_UNORM, size: [256, 256, 16], fill: random}
  gSecond: {format: R8G8B8A8_UNORM, size: [256, 256, 16], fill: random}
  gOutput: {format: R8G8B8A8_UNORM, size: [256, 256, 16]}
steps: [{dispatch: main, threads: gOutput}]
