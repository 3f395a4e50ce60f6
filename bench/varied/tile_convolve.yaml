# An 8x8 group fills a 12x12 tile in a strided loop, then takes 25 taps from it.
source: |
  Texture2D<float4> gIn;
  RWTexture2D<float4> gOut;
  groupshared float3 gTile[144];
  static const float kWeights[5] = {0.0625, 0.25, 0.375, 0.25, 0.0625};

  [numthreads(8, 8, 1)]
  void main(uint3 group : SV_GroupID, uint3 local : SV_GroupThreadID, uint index : SV_GroupIndex, uint3 id : SV_DispatchThreadID)
  {
      for (uint i = index; i < 144; i += 64) gTile[i] = gIn[group.xy * 8 + uint2(i % 12, i / 12)].rgb;
      GroupMemoryBarrierWithGroupSync();
      float3 sum = 0;
      for (uint y = 0; y < 5; y++)
          for (uint x = 0; x < 5; x++) sum += kWeights[x] * kWeights[y] * gTile[(local.y + y) * 12 + local.x + x];
      gOut[id.xy] = float4(sum, 1);
  }
resources:
  gIn: {format: R10G10B10A2_UNORM, size: [1284, 724], fill: random}
  gOut: {format: R8G8B8A8_UNORM, size: [1280, 720]}
steps: [{dispatch: main, groups: [160, 90, 1]}]
