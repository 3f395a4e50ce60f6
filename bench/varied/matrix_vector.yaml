# A group for each row of a matrix of packed halves, with a strided loop and a tree.
source: |
  cbuffer Settings { uint gPairs; };
  StructuredBuffer<uint> gMatrix;
  StructuredBuffer<float2> gVector;
  RWStructuredBuffer<float> gProduct;
  groupshared float gSums[32];

  [numthreads(32, 1, 1)]
  void main(uint3 group : SV_GroupID, uint t : SV_GroupIndex)
  {
      float sum = 0;
      for (uint i = t; i < gPairs; i += 32)
      {
          uint two = gMatrix[group.x * gPairs + i] & 0x37ff37ff;
          sum += dot(float2(f16tof32(two), f16tof32(two >> 16)), gVector[i]);
      }
      gSums[t] = sum;
      for (uint half_ = 16; half_ != 0; half_ /= 2)
      {
          GroupMemoryBarrierWithGroupSync();
          if (t < half_) gSums[t] += gSums[t + half_];
      }
      if (t == 0) gProduct[group.x] = gSums[0];
  }
resources:
  gMatrix: {count: 4000000, fill: random}
  gVector: {count: 1000, fill: random}
  gProduct: {count: 4000}
set: {gPairs: 1000}
steps: [{dispatch: main, groups: [4000, 1, 1]}]
