shader: mix.hlsl
defines: {KIND: Texture1DArray, RW_KIND: RWTexture1DArray, AT: xz}
resources:
  gFirst: {format: R8G8B8A8_UNORM, size: [4096, 1, 256], fill: random}
  gSecond: {format: R8G8B8A8_UNORM, size: [4096, 1, 256], fill: random}
  gOutput: {format: R8G8B8A8_UNORM, size: [4096, 1, 256]}
steps: [{dispatch: main, threads: gOutput}]
