shader: sample.hlsl
defines: {KIND: Texture3D, CALL: "SampleLevel(gSampler, float3(uv, length(p)), 0)"}
resources:
  gInput: {format: R8G8B8A8_UNORM, size: [64, 64, 64], fill: random}
  gSampler: {filter: linear, address: clamp}
  gOutput: {format: R8G8B8A8_UNORM, size: [1024, 1024]}
steps: [{dispatch: main, threads: gOutput}]
