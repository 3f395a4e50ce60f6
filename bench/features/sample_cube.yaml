shader: sample.hlsl
defines: {KIND: TextureCube, CALL: "SampleLevel(gSampler, direction, 0)"}
resources:
  gInput: {format: R8G8B8A8_UNORM, size: [256, 256, 6], fill: random}
  gSampler: {filter: linear, address: clamp}
  gOutput: {format: R8G8B8A8_UNORM, size: [1024, 1024]}
steps: [{dispatch: main, threads: gOutput}]
