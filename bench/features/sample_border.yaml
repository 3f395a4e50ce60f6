shader: sample.hlsl
defines: {KIND: Texture2D, CALL: "SampleLevel(gSampler, uv, 0)"}
resources:
  gInput: {format: R8G8B8A8_UNORM, size: [1024, 1024], fill: random}
  gSampler: {filter: linear, address: border}
  gOutput: {format: R8G8B8A8_UNORM, size: [1024, 1024]}
steps: [{dispatch: main, threads: gOutput}]
