shader: mix.hlsl
resources:
  gFirst: {format: R11G11B10_FLOAT, size: [1024, 1024], fill: random}
  gSecond: {format: R11G11B10_FLOAT, size: [1024, 1024], fill: random}
  gOutput: {format: R11G11B10_FLOAT, size: [1024, 1024]}
steps: [{dispatch: main, threads: gOutput}]
