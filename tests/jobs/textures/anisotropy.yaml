# Stripes has one white column in sixteen. An anisotropic filter averages along the long axis of its footprint, and
# stays sharp across it.
source: |
  RWTexture2D<float> Canvas;
  Texture2D<float> Stripes;
  SamplerState Sixteen, Three, Most;
  SamplerComparisonState Below;
  RWStructuredBuffer<float> Seen;
  [numthreads(8, 8, 1)] void fill(uint2 p : SV_DispatchThreadID) { Canvas[p] = p.x % 16 == 8; }
  [numthreads(1, 1, 1)]
  void main()
  {
      const float2 white = float2(8.5, 16) / 32;
      const float2 right = float2(1, 0) / 32;
      const float2 down = float2(0, 1) / 32;
      int n = 0;
      for (float ratio = 1; ratio <= 16; ratio *= 2) Seen[n++] = Stripes.SampleGrad(Sixteen, white, ratio * right, down);
      Seen[n++] = Stripes.SampleGrad(Sixteen, white, down, 5 * right);
      Seen[n++] = Stripes.SampleGrad(Sixteen, white, right, 16 * down);
      Seen[n++] = Stripes.SampleGrad(Sixteen, white + 3 * right, 8 * right, down);
      Seen[n++] = Stripes.SampleGrad(Sixteen, white + 5 * right, 8 * right, down);
      // A footprint that is thinner than a texel needs no more probes than its length.
      Seen[n++] = Stripes.SampleGrad(Sixteen, white, 4 * right, down / 4);
      Seen[n++] = Stripes.SampleGrad(Sixteen, white, 0, 0);
      Seen[n++] = Stripes.SampleGrad(Three, white, 3 * right, down);
      Seen[n++] = Stripes.SampleGrad(Most, white + 3 * right, 8 * right, down);
      Seen[n++] = Stripes.SampleCmpGrad(Below, white, 0.5, 4 * right, down);
  }
flags: [-T, cs_6_8]
resources:
  Canvas: {size: [32, 32], format: R32_FLOAT, mips: all}
  Sixteen: {filter: anisotropic}
  Three: {max_anisotropy: 3}
  Most: {filter: anisotropic, reduction: max}
  Below: {filter: anisotropic, compare: less}
  Seen: {count: 14}
steps:
  - {dispatch: fill, threads: Canvas}
  - {generate_mips: Canvas}
  - {dispatch: main, groups: 1, bind: {Stripes: Canvas}}
expect:
  Seen:
    data: [1, 0.5, 0.25, 0.125, 0.0625, 0.2, 1, 0.125, 0, 0.25, 1, 0.3333, 1, 0.25]
    tolerance: 0.004
