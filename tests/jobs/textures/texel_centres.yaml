# Positions are rounded to 1/256 of a texel (Direct3D 11.3, 7.18.8), which absorbs the error of (i + 0.5) / width.
# Wrong counts the columns where a Gather does not start at the texel, or a linear sample is not the texel.
source: |
  RWTexture2D<float> Ramp;
  Texture2D<float> Picture, Pair;
  SamplerState Clamped, Tiled, Mirrored;
  RWStructuredBuffer<uint> Wrong;
  RWStructuredBuffer<float> Weights;
  [numthreads(8, 1, 1)] void fill(uint i : SV_DispatchThreadID) { Ramp[uint2(i, 0)] = i; }
  [numthreads(8, 1, 1)]
  void main(uint i : SV_DispatchThreadID)
  {
      float width, height;
      Picture.GetDimensions(width, height);
      const float2 centre = float2((i + 0.5) * (1 / width), 0.5);
      if (Picture.Gather(Clamped, centre).w != i) InterlockedAdd(Wrong[0], 1);
      if (Picture.Gather(Tiled, centre - 1).w != i) InterlockedAdd(Wrong[1], 1);
      if (Picture.SampleLevel(Clamped, centre, 0) != i) InterlockedAdd(Wrong[2], 1);
      if (Picture.SampleLevel(Mirrored, -centre, 0) != i) InterlockedAdd(Wrong[3], 1);
      // Steps of 0.4 / 256 of a texel.
      if (i < 8) Weights[i] = 256 * Pair.SampleLevel(Clamped, float2(0.25 + i * 0.2 / 256, 0.5), 0);
  }
resources:
  Ramp: {size: [1080, 1], format: R32_FLOAT}
  Pair: {size: [2, 1], format: R32_FLOAT, data: [0, 1]}
  Clamped: {address: clamp}
  Tiled: {address: wrap}
  Mirrored: {address: mirror}
  Wrong: {count: 4}
  Weights: {count: 8}
steps:
  - {dispatch: fill, threads: Ramp}
  - {dispatch: main, threads: Ramp, bind: {Picture: Ramp}}
expect:
  Wrong: {data: [0, 0, 0, 0]}
  Weights: {data: [0, 0, 1, 1, 2, 2, 2, 3]}
