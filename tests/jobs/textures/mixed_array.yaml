# The elements of an array of textures may differ in format, and those of an array of samplers in state.
flags: [-T, cs_6_0]
source: |
  Texture2D<float> pictures[3];
  SamplerState samplers[2];
  RWStructuredBuffer<float2> seen;

  [numthreads(6, 1, 1)]
  void main(uint id : SV_DispatchThreadID)
  {
      Texture2D<float> picture = pictures[NonUniformResourceIndex(id / 2)];
      seen[id] = float2(picture[uint2(1, 0)], picture.SampleLevel(samplers[NonUniformResourceIndex(id % 2)], 0, 0));
  }
resources:
  a: {format: R8_UNORM, size: [2, 1], data: [0, 1]}
  b: {format: R16G16_FLOAT, size: [2, 1], data: [4, 0, 8, 0]}
  c: {format: R8_UNORM, size: [2, 1], data: [1, 0]}
  clamped: {filter: point}
  tiled: {filter: linear, address: wrap}
  seen: {count: 6}
steps: [{dispatch: main, groups: [1, 1, 1], bind: {pictures: [a, b, c], samplers: [clamped, tiled]}}]
expect:
  seen: {data: [1, 0, 1, 0.5, 8, 4, 8, 6, 0, 1, 0, 0.5], tolerance: 0.005}
