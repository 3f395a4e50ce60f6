# One sum for each group: within waves, then across them.
source: |
  StructuredBuffer<uint> gValues;
  RWStructuredBuffer<uint> gSums;
  groupshared uint gOfWave[64];

  [numthreads(256, 1, 1)]
  void main(uint index : SV_GroupIndex, uint3 group : SV_GroupID, uint3 id : SV_DispatchThreadID)
  {
      uint sum = WaveActiveSum(gValues[id.x]);
      if (WaveIsFirstLane()) gOfWave[index / WaveGetLaneCount()] = sum;
      GroupMemoryBarrierWithGroupSync();
      if (index >= WaveGetLaneCount()) return;
      sum = 0;
      for (uint wave = index; wave < 256 / WaveGetLaneCount(); wave += WaveGetLaneCount()) sum += gOfWave[wave];
      sum = WaveActiveSum(sum);
      if (index == 0) gSums[group.x] = sum;
  }
resources:
  gValues: {count: 4194304, fill: random}
  gSums: {count: 16384}
steps: [{dispatch: main, groups: [16384, 1, 1]}]
