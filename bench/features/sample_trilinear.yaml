shader: sample.hlsl
defines: {KIND: Texture2D, CALL: "SampleLevel(gSampler, uv, level)"}
resources:
  gInput: {format: R8G8B8A8_UNORM, size: [1024, 1024], mips: all, fill: random}
  gSampler: {filter: linear, address: clamp}
  gOutput: {format: R8G8B8A8_UNORM, size: [1024, 1024]}
steps: [{dispatch: main, threads: gOutput}]
