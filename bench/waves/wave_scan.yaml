# An inclusive prefix sum within each group: within waves, then across them.
source: |
  StructuredBuffer<uint> gValues;
  RWStructuredBuffer<uint> gPrefix;
  groupshared uint gOfWave[64];

  [numthreads(256, 1, 1)]
  void main(uint index : SV_GroupIndex, uint3 id : SV_DispatchThreadID)
  {
      uint wave = index / WaveGetLaneCount(), value = gValues[id.x];
      // glslang's prefix sums include the lane's own value, against the specification; this suits either.
      uint sum = WavePrefixSum(value) + (WavePrefixSum(1u) == WaveGetLaneIndex() ? value : 0);
      if (WaveGetLaneIndex() == WaveGetLaneCount() - 1) gOfWave[wave] = sum;
      GroupMemoryBarrierWithGroupSync();
      uint earlier = 0;
      for (uint w = WaveGetLaneIndex(); w < wave; w += WaveGetLaneCount()) earlier += gOfWave[w];
      gPrefix[id.x] = sum + WaveActiveSum(earlier);
  }
resources:
  gValues: {count: 4194304, fill: random}
  gPrefix: {count: 4194304}
steps: [{dispatch: main, groups: [16384, 1, 1]}]
