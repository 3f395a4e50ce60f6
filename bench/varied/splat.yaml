# Atomics that land anywhere in a large grid.
source: |
  StructuredBuffer<float3> gPoints;
  RWTexture2D<uint> gDensity;

  [numthreads(256, 1, 1)]
  void main(uint3 id : SV_DispatchThreadID)
  {
      float3 p = gPoints[id.x];
      InterlockedAdd(gDensity[uint2(p.xy * 512)], uint(p.z * 16));
  }
resources:
  gPoints: {count: 1048576, fill: random}
  gDensity: {format: R32_UINT, size: [512, 512]}
steps: [{dispatch: main, groups: [4096, 1, 1]}]
