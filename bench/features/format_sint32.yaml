shader: mix.hlsl
defines: {TEXEL: int}
resources:
  gFirst: {format: R32_SINT, size: [1024, 1024], fill: random}
  gSecond: {format: R32_SINT, size: [1024, 1024], fill: random}
  gOutput: {format: R32_SINT, size: [1024, 1024]}
steps: [{dispatch: main, threads: gOutput}]
