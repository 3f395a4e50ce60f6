shader: sample.hlsl
defines: {KIND: Texture2DArray, CALL: "SampleLevel(gSampler, float3(uv, level), 0)"}
resources:
  gInput: {format: R8G8B8A8_UNORM, size: [512, 512, 4], fill: random}
  gSampler: {filter: linear, address: clamp}
  gOutput: {format: R8G8B8A8_UNORM, size: [1024, 1024]}
steps: [{dispatch: main, threads: gOutput}]
