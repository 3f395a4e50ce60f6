# An array of one layer has no second layer to read.
source: |
  Texture1DArray<float> lines;
  Texture2DArray<float> planes;
  RWStructuredBuffer<float2> result;
  [numthreads(2, 1, 1)]
  void main(uint layer : SV_DispatchThreadID) {
    result[layer] = float2(lines[uint2(0, layer)], planes[uint3(0, 0, layer)]);
  }
resources:
  lines: {size: [2, 1], fill: 3}
  planes: {size: [2, 2, 1], fill: 5}
  result: {count: 2}
steps:
  - {dispatch: main, groups: 1}
expect:
  result: {data: [3, 5, 0, 0]}
