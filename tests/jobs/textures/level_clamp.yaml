# Each mip holds its own number. A shader's clamp on the level of detail applies after the sampler's bias and bounds.
source: |
  Texture2D<float> Chain;
  SamplerState Smooth, Biased;
  RWStructuredBuffer<float> Seen;
  [numthreads(4, 1, 1)]
  void main(uint i : SV_DispatchThreadID)
  {
      const float2 right = float2(0.5, 0);
      Seen[i] = Chain.SampleGrad(Smooth, 0.5, right, 0, 0, 0.5 + i / 2.0);
      Seen[i + 4] = Chain.SampleGrad(Biased, 0.5, right, 0, 0, i / 2.0);
  }
resources:
  Chain: {size: [4, 1], format: R32_FLOAT, mips: all, data: [0, 0, 0, 0, 1, 1, 2]}
  Smooth: {filter: linear}
  Biased: {lod_bias: -0.5}
  Seen: {count: 8}
steps: [{dispatch: main, groups: 1}]
expect:
  Seen: {data: [1, 1, 1.5, 2, 0.5, 0.5, 1, 1.5], tolerance: 0.004}
