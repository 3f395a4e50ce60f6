# Sums the numbers from 1 to 1024. Each group halves its share in groupshared memory until one value is left.
# Take out a barrier, and `wavelane check` shows the race.
source: |
  #define GROUP 256
  RWStructuredBuffer<uint> total;
  groupshared uint partial[GROUP];

  [numthreads(GROUP, 1, 1)]
  void main(uint id : SV_DispatchThreadID, uint lane : SV_GroupIndex)
  {
      partial[lane] = id + 1;
      for (uint reach = GROUP / 2; reach > 0; reach /= 2)
      {
          GroupMemoryBarrierWithGroupSync();  // Wait until the others have written what this round reads.
          if (lane < reach) partial[lane] += partial[lane + reach];
      }
      // Groups cannot wait for each other, so they meet in an atomic.
      if (lane == 0) InterlockedAdd(total[0], partial[0]);
  }
resources:
  total: {count: 1}
steps:
  - {dispatch: main, threads: [1024, 1, 1]}
expect:
  total: {data: [524800]}  # 1024 * 1025 / 2
