# In a group of two dimensions, quads are squares of thread ids. The function is x * y + 100 * y.
# not as SPIR-V: it calculates a level of detail
source: |
  RWStructuredBuffer<float> Fine, Coarse, Sampled;
  RWStructuredBuffer<float4> Levels;
  Texture2D<float> Flat, Chain;
  SamplerState Biased { Filter = MIN_MAG_MIP_POINT; MipLODBias = 1; };
  SamplerState Nearest { Filter = MIN_MAG_MIP_POINT; };
  [numthreads(4, 2, 1)]
  void main(uint2 p : SV_DispatchThreadID, uint i : SV_GroupIndex)
  {
      const float f = p.x * p.y + 100 * p.y;
      Fine[i] = 1000 * ddx_fine(f) + ddy_fine(f);
      Coarse[i] = ddx(f) + ddx_coarse(f) + ddy(f) + ddy_coarse(f) - fwidth(f);
      Sampled[i] = Flat.Sample(Nearest, (p + 0.5) / 2) + 10 * Flat.SampleBias(Nearest, 0.25, 1, int2(1, 0));
      // A step of 1 is four texels, which is level 2, and the bias adds 1.
      const float4 levels = {Chain.CalculateLevelOfDetail(Biased, p), Chain.CalculateLevelOfDetailUnclamped(Biased, p),
                             Chain.Sample(Biased, p / 64.0, 0, 1), Chain.SampleGrad(Biased, 0, 0.5, 0, 0, 0.25)};
      if (i == 5) Levels[0] = levels;
  }
resources:
  Fine: {count: 8}
  Coarse: {count: 8}
  Sampled: {count: 8}
  Levels: {count: 1}
  Chain: {format: R32_FLOAT, size: [4, 1], mips: 3, data: [1, 3, 9, 11]}
  Flat: {format: R32_FLOAT, size: [2, 1], data: [1, 2]}
steps: [{generate_mips: Chain}, {dispatch: main, groups: [1, 1, 1]}]
expect:
  Levels: {data: [2, 3, 2, 6], tolerance: 0.0001}
  Fine: {data: [100, 101, 102, 103, 1100, 1101, 1102, 1103]}
  Coarse: {data: [100, 100, 102, 102, 100, 100, 102, 102]}
  Sampled: {data: [21, 22, 22, 22, 21, 22, 22, 22]}
