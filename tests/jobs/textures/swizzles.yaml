# A view's swizzle applies to loads, samples and gathers, after the border has replaced a texel.
source: |
  Texture2D picked;
  SamplerState inTexels, bordered;
  RWStructuredBuffer<float4> result;
  [numthreads(1, 1, 1)] void main() {
    result[0] = picked[uint2(1, 0)];
    result[1] = picked.SampleLevel(inTexels, float2(0.75, 0.5), 0);
    result[2] = picked.GatherRed(inTexels, float2(1, 1));
    result[3] = picked.GatherAlpha(inTexels, float2(1, 1));
    result[4] = picked.SampleLevel(bordered, float2(2.5, 0.5), 0);
    result[5] = picked.SampleLevel(bordered, float2(1.5, 1.5), 0);
  }
resources:
  texels: {format: R32G32B32A32_FLOAT, size: [2, 2], data: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16]}
  picked: {view: texels, swizzle: ba01}
  inTexels: {coordinates: texels}
  bordered: {coordinates: texels, filter: point, address: border, border: [20, 30, 40, 50]}
  result: {count: 6}
steps:
  - dispatch: main
    groups: 1
expect:
  result:
    data: [[7, 8, 0, 1], [4, 5, 0, 1], [11, 15, 7, 3], [1, 1, 1, 1], [40, 50, 0, 1], [15, 16, 0, 1]]
