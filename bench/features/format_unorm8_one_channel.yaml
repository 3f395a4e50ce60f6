shader: mix.hlsl
defines: {TEXEL: float}
resources:
  gFirst: {format: R8_UNORM, size: [1024, 1024], fill: random}
  gSecond: {format: R8_UNORM, size: [1024, 1024], fill: random}
  gOutput: {format: R8_UNORM, size: [1024, 1024]}
steps: [{dispatch: main, threads: gOutput}]
