# Coordinates that are huge, on a boundary, or tied between the faces of a cube.
source: |
  Texture2D<float> ramp;
  TextureCube<float> faces;
  Texture2DArray<float> layers;
  Texture2D<uint> codes;
  SamplerState nearest, tiled, smooth, mirrored;
  RWStructuredBuffer<float> seen;

  [numthreads(1, 1, 1)]
  void main()
  {
      int n = 0;
      seen[n++] = ramp.SampleLevel(nearest, float2(0.25, 0), 0);
      seen[n++] = ramp.SampleLevel(nearest, float2(1, 1), 0);
      seen[n++] = ramp.SampleLevel(smooth, float2(1e4, -1e4), 0);
      seen[n++] = ramp.SampleLevel(smooth, float2(-1e4, 0), 99);
      seen[n++] = ramp.SampleLevel(tiled, float2(1000.5, 0), 0);
      seen[n++] = ramp.SampleLevel(tiled, float2(-1, 0), -5);
      seen[n++] = ramp.SampleLevel(mirrored, float2(-0.25, 0), 0);
      seen[n++] = ramp.SampleLevel(mirrored, float2(1.25, 0), 0);
      seen[n++] = faces.SampleLevel(nearest, float3(-3, 1, 2), 0);
      seen[n++] = faces.SampleLevel(nearest, float3(1, -1, 0), 0);
      seen[n++] = faces.SampleLevel(nearest, float3(1, 1, -1), 0);
      seen[n++] = faces.SampleLevel(smooth, float3(1, 0, 1), 0);
      seen[n++] = layers.SampleLevel(nearest, float3(0, 0, -7), 0);
      seen[n++] = layers.SampleLevel(nearest, float3(0, 0, 1.5), 0);
      seen[n++] = layers.SampleLevel(nearest, float3(0, 0, 1e3), 0);
      seen[n++] = dot(codes.Gather(nearest, 0.5), uint4(1000, 100, 10, 1));
  }
resources:
  ramp: {format: R16_FLOAT, size: [4, 1], data: [1, 2, 4, 8]}
  faces: {format: R16_FLOAT, size: [1, 1, 6], data: [10, 11, 12, 13, 14, 15]}
  layers: {format: R16_FLOAT, size: [1, 1, 4], data: [20, 21, 22, 23]}
  codes: {format: R8_UINT, size: [2, 2], data: [1, 2, 3, 4]}
  nearest: {filter: point}
  tiled: {filter: linear, address: wrap}
  smooth: {filter: linear}
  mirrored: {filter: point, address: mirror}
  seen: {count: 16}
steps: [{dispatch: main, groups: [1, 1, 1]}]
expect:
  seen: {data: [2, 8, 8, 1, 3, 4.5, 1, 4, 11, 13, 15, 12, 20, 22, 23, 3421], tolerance: 0.01}
