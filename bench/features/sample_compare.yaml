shader: sample.hlsl
defines: {KIND: Texture2D, CALL: "SampleCmpLevelZero(gSampler, uv, 0.5)", SAMPLER: SamplerComparisonState}
resources:
  gInput: {format: R32_FLOAT, size: [1024, 1024], fill: random}
  gSampler: {filter: linear, compare: less}
  gOutput: {format: R8G8B8A8_UNORM, size: [1024, 1024]}
steps: [{dispatch: main, threads: gOutput}]
