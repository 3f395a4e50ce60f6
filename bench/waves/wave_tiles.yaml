# The brightest texel of each 8x8 tile, and a copy of the picture: waves in a two-dimensional group.
source: |
  Texture2D<float4> gPicture;
  RWTexture2D<float4> gCopy;
  RWStructuredBuffer<uint> gBrightest;

  [numthreads(8, 8, 1)]
  void main(uint3 id : SV_DispatchThreadID, uint3 group : SV_GroupID)
  {
      float4 colour = gPicture[id.xy];
      gCopy[id.xy] = colour.bgra;
      float most = WaveActiveMax(max(colour.r, max(colour.g, colour.b)));
      if (WaveIsFirstLane()) InterlockedMax(gBrightest[group.y * 240 + group.x], uint(most * 255 + 0.5));
  }
resources:
  gPicture: {format: R8G8B8A8_UNORM, size: [1920, 1080], fill: random}
  gCopy: {format: R8G8B8A8_UNORM, size: [1920, 1080]}
  gBrightest: {count: 32400}
steps: [{dispatch: main, groups: [240, 135, 1]}]
