shader: mix.hlsl
resources:
  gFirst: {format: R10G10B10A2_UNORM, size: [1024, 1024], fill: random}
  gSecond: {format: R10G10B10A2_UNORM, size: [1024, 1024], fill: random}
  gOutput: {format: R10G10B10A2_UNORM, size: [1024, 1024]}
steps: [{dispatch: main, threads: gOutput}]
