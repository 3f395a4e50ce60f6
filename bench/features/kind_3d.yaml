shader: mix.hlsl
defines: {KIND: Texture3D, RW_KIND: RWTexture3D, AT: xyz}
resources:
  gFirst: {format: R8G8B8A8_UNORM, size: [128, 128, 64], fill: random}
  gSecond: {format: R8G8B8A8_UNORM, size: [128, 128, 64], fill: random}
  gOutput: {format: R8G8B8A8_UNORM, size: [128, 128, 64]}
steps: [{dispatch: main, threads: gOutput}]
