# Forms that NVIDIA's compiler gets wrong, or crashes on, unless the GPU device hides them from it.
flags: [-T, cs_6_6, -enable-16bit-types]
source: |
  Texture2D<uint> Row;
  RWStructuredBuffer<uint> Results;
  int minusSix, three;
  uint nearlyAll, nan;
  groupshared uint words[2];

  [numthreads(2, 1, 1)]
  void main(uint lane : SV_GroupIndex, uint3 group : SV_GroupID)
  {
      words[lane] = 5;
      GroupMemoryBarrierWithGroupSync();
      if (lane == 0) words[0] += words[1];
      GroupMemoryBarrierWithGroupSync();
      bool first = lane != 0;
      for (uint turn = group.y & 3; turn < 4; ++turn) first = lane == 0;
      uint64_t sum = 1;
      for (int turn = 0; turn < three; ++turn) sum += uint64_t(three + int(group.x)) << 31;

      const uint results[] = {Row.Load(int3(1 - minusSix, 0, 0)), max(abs(minusSix), int(group.x) + 2),
                              int16_t(1) / int16_t(three), max(min(asfloat(nan), 1.0), 0.0), sum >> 32,
                              uint64_t(float(nearlyAll)) >> 32, first ? words[0] : 0};
      for (uint i = 0; i < 7; ++i) Results[7 * lane + i] = results[i];
  }
resources:
  Row: {format: R32_UINT, size: [8, 1], data: [10, 11, 12, 13, 14, 15, 16, 17]}
  Results: {count: 14}
set: {minusSix: -6, three: 3, nearlyAll: 4294967290, nan: 2143289344}
steps:
  - {dispatch: main, groups: 1}
expect:
  Results: {data: [[17, 6, 0, 1, 4, 1, 10], [17, 6, 0, 1, 4, 1, 0]]}
