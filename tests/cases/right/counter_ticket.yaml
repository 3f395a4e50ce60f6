# The last group adds up the partial sums. The buffer's counter is the ticket, and hands the sums over.
source: |
  globallycoherent RWStructuredBuffer<uint> partial, tickets;
  RWStructuredBuffer<uint> result;
  [numthreads(64, 1, 1)]
  void main(uint g : SV_GroupID, uint t : SV_GroupIndex) {
    if (t != 0) return;
    partial[g] = g + 1;
    DeviceMemoryBarrier();
    uint k = tickets.IncrementCounter();
    if (k == 3) { DeviceMemoryBarrier(); result[0] = partial[0] + partial[1] + partial[2] + partial[3]; }
  }
resources: {partial: {count: 4}, tickets: {count: 4}, result: {count: 1}}
steps: [{dispatch: main, groups: 4}]
expect: {result: {data: [10]}}
