# A compute shader samples with SampleLevel, as it has no screen from which to work out a mip.
source: |
  Texture2D<float> ramp;
  SamplerState nearest;
  SamplerState smooth;
  SamplerState tiled;
  RWStructuredBuffer<float> seen;

  [numthreads(1, 1, 1)]
  void main()
  {
      // Four texels across have their centres at u = 1/8, 3/8, 5/8 and 7/8.
      seen[0] = ramp.SampleLevel(nearest, float2(0.3, 0.5), 0);   // inside the second texel
      seen[1] = ramp.SampleLevel(smooth, float2(0.25, 0.5), 0);   // halfway between the first two
      seen[2] = ramp.SampleLevel(smooth, float2(0, 0.5), 0);      // the edge, clamped
      seen[3] = ramp.SampleLevel(tiled, float2(0, 0.5), 0);       // the edge, blended with the far side
      seen[4] = ramp.SampleLevel(smooth, float2(0.125, 0.5), 2);  // the last mip is the mean
      seen[5] = ramp.SampleLevel(smooth, float2(0.125, 0.5), 0.5);  // halfway between two mips
  }
resources:
  ramp: {format: R16_FLOAT, size: [4, 1], mips: all, data: [0, 8, 16, 32]}
  nearest: {filter: point}
  smooth: {filter: linear, address: clamp}
  tiled: {filter: linear, address: wrap}
  seen: {count: 6}
steps:
  - {generate_mips: ramp}
  - {dispatch: main, groups: [1, 1, 1]}
expect:
  seen: {data: [8, 4, 0, 16, 14, 2]}
