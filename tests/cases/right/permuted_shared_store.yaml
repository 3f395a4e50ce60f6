# Thread (x, y) stores to element (5x + y + 7) % 15, so element e comes from n = (e + 8) % 15, with x = n / 5 and
# y = n % 5. Neighbouring lanes are not neighbours in memory, and a row of three leaves a lane idle.
source: |
  RWStructuredBuffer<uint> Result;
  cbuffer Settings { uint shift; };
  groupshared uint3 cells[34];
  [numthreads(3, 5, 1)]
  void main(uint3 local : SV_GroupThreadID, uint3 group : SV_GroupID, uint i : SV_GroupIndex) {
    if (group.y == 0) cells[(local.x * 5 + local.y + shift) % 15] = local.x * 10 + local.yyz;
    GroupMemoryBarrierWithGroupSync();
    Result[i] = cells[i].y;
  }
resources:
  Result: {count: 15}
set: {shift: 7}
steps: [{dispatch: main, groups: [1, 1, 1]}]
expect:
  Result: {data: [13, 14, 20, 21, 22, 23, 24, 0, 1, 2, 3, 4, 10, 11, 12]}
