shader: mix.hlsl
resources:
  gFirst: {format: R8G8B8A8_SNORM, size: [1024, 1024], fill: random}
  gSecond: {format: R8G8B8A8_SNORM, size: [1024, 1024], fill: random}
  gOutput: {format: R8G8B8A8_SNORM, size: [1024, 1024]}
steps: [{dispatch: main, threads: gOutput}]
