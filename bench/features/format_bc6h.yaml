shader: mix.hlsl
resources:
  gFirst: {format: BC6H_UF16, size: [1024, 1024], fill: random}
  gSecond: {format: BC6H_UF16, size: [1024, 1024], fill: random}
  gOutput: {format: R32G32B32A32_FLOAT, size: [1024, 1024]}
steps: [{dispatch: main, threads: gOutput}]
