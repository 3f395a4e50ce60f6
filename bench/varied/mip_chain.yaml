# Three levels of a pyramid from one group, with fewer threads at each.
source: |
  Texture2D<float4> gSource;
  RWTexture2D<float4> gHalf;
  RWTexture2D<float4> gQuarter;
  RWTexture2D<float4> gEighth;
  groupshared float4 gLevel[64];

  [numthreads(8, 8, 1)]
  void main(uint3 id : SV_DispatchThreadID, uint i : SV_GroupIndex)
  {
      uint2 p = id.xy * 2;
      float4 c = (gSource[p] + gSource[p + uint2(1, 0)] + gSource[p + uint2(0, 1)] + gSource[p + 1]) / 4;
      gHalf[id.xy] = gLevel[i] = c;
      GroupMemoryBarrierWithGroupSync();
      if ((i & 9) == 0) gQuarter[id.xy / 2] = gLevel[i] = c = (c + gLevel[i + 1] + gLevel[i + 8] + gLevel[i + 9]) / 4;
      GroupMemoryBarrierWithGroupSync();
      if ((i & 27) == 0) gEighth[id.xy / 4] = (c + gLevel[i + 2] + gLevel[i + 16] + gLevel[i + 18]) / 4;
  }
resources:
  gSource: {format: R8G8B8A8_UNORM, size: [2048, 1024], fill: random}
  gHalf: {format: R8G8B8A8_UNORM, size: [1024, 512]}
  gQuarter: {format: R8G8B8A8_UNORM, size: [512, 256]}
  gEighth: {format: R8G8B8A8_UNORM, size: [256, 128]}
steps: [{dispatch: main, groups: [128, 64, 1]}]
