# A padded groupshared tile that is read down its columns.
source: |
  cbuffer Settings { uint gOrder; };
  StructuredBuffer<float> gIn;
  RWStructuredBuffer<float> gOut;
  groupshared float gTile[32][33];

  [numthreads(32, 8, 1)]
  void main(uint3 group : SV_GroupID, uint3 local : SV_GroupThreadID)
  {
      for (uint r = 0; r < 32; r += 8) gTile[local.y + r][local.x] = gIn[(group.y * 32 + local.y + r) * gOrder + group.x * 32 + local.x];
      GroupMemoryBarrierWithGroupSync();
      for (uint c = 0; c < 32; c += 8) gOut[(group.x * 32 + local.y + c) * gOrder + group.y * 32 + local.x] = gTile[local.x][local.y + c];
  }
resources:
  gIn: {count: 2560000, fill: random}
  gOut: {count: 2560000}
set: {gOrder: 1600}
steps: [{dispatch: main, groups: [50, 50, 1]}]
