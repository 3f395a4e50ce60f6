shader: sample.hlsl
defines: {KIND: Texture2D, CALL: "SampleGrad(gSampler, uv, float2(exp2(floor(level)) / 1024, 0), float2(0, 0.0005))"}
resources:
  gInput: {format: R8G8B8A8_UNORM, size: [1024, 1024], mips: all, fill: random}
  gSampler: {filter: linear, address: clamp}
  gOutput: {format: R8G8B8A8_UNORM, size: [1024, 1024]}
steps: [{dispatch: main, threads: gOutput}]
