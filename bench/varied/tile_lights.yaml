# Depth bounds by groupshared atomics, a shared list of lights, and a loop over that list.
source: |
  Texture2D<float> gDepth;
  StructuredBuffer<float4> gLights;
  RWTexture2D<float> gLit;
  groupshared uint gNearest, gFarthest, gCount, gList[256];

  [numthreads(16, 16, 1)]
  void main(uint3 id : SV_DispatchThreadID, uint3 group : SV_GroupID, uint index : SV_GroupIndex)
  {
      if (index == 0) { gNearest = 0xffffffff; gFarthest = 0; gCount = 0; }
      GroupMemoryBarrierWithGroupSync();
      float depth = gDepth[id.xy];
      InterlockedMin(gNearest, asuint(depth));
      InterlockedMax(gFarthest, asuint(depth));
      GroupMemoryBarrierWithGroupSync();
      float4 light = gLights[index];
      if (distance(light.xy, (group.xy + 0.5) / float2(80, 45)) < 0.15 && light.z > asfloat(gNearest) && light.z < asfloat(gFarthest))
      {
          uint slot;
          InterlockedAdd(gCount, 1, slot);
          gList[slot] = index;
      }
      GroupMemoryBarrierWithGroupSync();
      float total = 0;
      for (uint i = 0; i < gCount; i++)
      {
          float4 near = gLights[gList[i]];
          float3 d = near.xyz - float3(id.xy / float2(1280, 720), depth);
          total += near.w / (1 + 20 * dot(d, d));
      }
      gLit[id.xy] = total;
  }
resources:
  gDepth: {format: R32_FLOAT, size: [1280, 720], fill: random}
  gLights: {count: 256, fill: random}
  gLit: {format: R32_FLOAT, size: [1280, 720]}
steps: [{dispatch: main, groups: [80, 45, 1]}]
