# A 512-point transform in groupshared memory, two points to a thread.
source: |
  StructuredBuffer<float2> gSignal;
  RWStructuredBuffer<float2> gSpectrum;
  groupshared float2 gPoints[512];

  [numthreads(256, 1, 1)]
  void main(uint t : SV_GroupIndex, uint3 group : SV_GroupID)
  {
      gPoints[reversebits(t) >> 23] = gSignal[group.x * 512 + t];
      gPoints[reversebits(t + 256) >> 23] = gSignal[group.x * 512 + t + 256];
      for (uint span = 1; span < 512; span *= 2)
      {
          GroupMemoryBarrierWithGroupSync();
          uint k = t & (span - 1), low = (t - k) * 2 + k;
          float s, c;
          sincos(-3.14159265 * k / span, s, c);
          float2 a = gPoints[low], b = gPoints[low + span];
          b = float2(b.x * c - b.y * s, b.x * s + b.y * c);
          gPoints[low] = a + b;
          gPoints[low + span] = a - b;
      }
      GroupMemoryBarrierWithGroupSync();
      gSpectrum[group.x * 512 + t] = gPoints[t] / 16;
      gSpectrum[group.x * 512 + t + 256] = gPoints[t + 256] / 16;
  }
resources:
  gSignal: {count: 524288, fill: random}
  gSpectrum: {count: 524288}
steps: [{dispatch: main, groups: [1024, 1, 1]}]
