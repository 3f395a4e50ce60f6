# In a group of two dimensions, quads are squares of thread ids. The function is x * y + 100 * y.
source: |
  RWStructuredBuffer<float> Fine, Coarse, Sampled;
  Texture2D<float> Flat;
  SamplerState Nearest { Filter = MIN_MAG_MIP_POINT; };
  [numthreads(4, 2, 1)]
  void main(uint2 p : SV_DispatchThreadID, uint i : SV_GroupIndex)
  {
      const float f = p.x * p.y + 100 * p.y;
      Fine[i] = 1000 * ddx_fine(f) + ddy_fine(f);
      Coarse[i] = ddx(f) + ddx_coarse(f) + ddy(f) + ddy_coarse(f) - fwidth(f);
      Sampled[i] = Flat.Sample(Nearest, (p + 0.5) / 2) + 10 * Flat.SampleBias(Nearest, 0.25, 1, int2(1, 0));
  }
resources:
  Fine: {count: 8}
  Coarse: {count: 8}
  Sampled: {count: 8}
  Flat: {format: R32_FLOAT, size: [2, 1], data: [1, 2]}
steps: [{dispatch: main, groups: [1, 1, 1]}]
expect:
  Fine: {data: [100, 101, 102, 103, 1100, 1101, 1102, 1103]}
  Coarse: {data: [100, 100, 102, 102, 100, 100, 102, 102]}
  Sampled: {data: [21, 22, 22, 22, 21, 22, 22, 22]}
