shader: mix.hlsl
resources:
  gFirst: {format: BC1_UNORM, size: [1024, 1024], fill: random}
  gSecond: {format: BC1_UNORM, size: [1024, 1024], fill: random}
  gOutput: {format: R8G8B8A8_UNORM, size: [1024, 1024]}
steps: [{dispatch: main, threads: gOutput}]
