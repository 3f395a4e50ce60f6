shader: mix.hlsl
defines: {TEXEL: uint2}
resources:
  gFirst: {format: R16G16_UINT, size: [1024, 1024], fill: random}
  gSecond: {format: R16G16_UINT, size: [1024, 1024], fill: random}
  gOutput: {format: R16G16_UINT, size: [1024, 1024]}
steps: [{dispatch: main, threads: gOutput}]
