// What the devices in host memory promise beyond Direct3D: waiting threads finish, and endless ones can be stopped.
#include <numeric>

#include "execution/devices.h"

namespace wavelane::execution {
namespace {

using Words = std::vector<uint32_t>;
using namespace std::chrono_literals;

/// Each group adds up its values, and waits for the total of all the groups before it.
constexpr const char* kChainedScan = R"(
StructuredBuffer<uint> Values;
RWStructuredBuffer<uint> Prefix;
globallycoherent RWStructuredBuffer<uint> Totals;
globallycoherent RWStructuredBuffer<uint> Ready;
groupshared uint place, before, running[64];

[numthreads(64, 1, 1)]
void main(uint lane : SV_GroupIndex, uint3 group : SV_GroupID) {
#if BY_TICKET
  if (lane == 0) InterlockedAdd(Ready[0], 1, place);
#else
  if (lane == 0) place = group.x;
#endif
  GroupMemoryBarrierWithGroupSync();
  running[lane] = Values[place * 64 + lane];
  GroupMemoryBarrierWithGroupSync();
  uint sum = 0;
  for (uint i = 0; i <= lane; ++i) sum += running[i];
  if (lane == 63) {
    before = 0;
    if (place > 0) {
      while (Ready[place] == 0) {}
      DeviceMemoryBarrier();
      before = Totals[place - 1];
    }
    Totals[place] = before + sum;
    DeviceMemoryBarrier();
    InterlockedOr(Ready[place + 1], 1);
  }
  GroupMemoryBarrierWithGroupSync();
  Prefix[place * 64 + lane] = before + sum;
})";

/// Each wave waits for the one after it.
constexpr const char* kWaveChain = R"(
RWStructuredBuffer<uint> Out;
groupshared uint turn, total;

[numthreads(128, 1, 1)]
void main(uint lane : SV_GroupIndex, uint3 id : SV_DispatchThreadID) {
  uint wave = lane / 32, seen = 0;
  if (lane == 0) { turn = 3; total = 0; }
  GroupMemoryBarrierWithGroupSync();
  if (WaveIsFirstLane()) {
    uint now;
    do { InterlockedOr(turn, 0, now); } while (now != wave);
    GroupMemoryBarrier();
    seen = total = total * 10 + wave + 1;
    GroupMemoryBarrier();
    InterlockedExchange(turn, wave - 1, now);
  }
  seen = WaveReadLaneFirst(seen);
  GroupMemoryBarrierWithGroupSync();
  Out[id.x] = seen * 10000 + total;
})";

constexpr const char* kEarlyReturn = R"(
RWStructuredBuffer<uint> Out;
groupshared uint arrived;

[numthreads(40, 1, 1)]
void main(uint lane : SV_GroupIndex) {
  if (lane == 0) arrived = 0;
  GroupMemoryBarrierWithGroupSync();
  if (lane % 3 == 0 || lane >= 30) return;
  InterlockedAdd(arrived, 1);
  GroupMemoryBarrierWithGroupSync();  // wavelane: allow(divergent-barrier)
  Out[lane] = arrived;
})";

constexpr const char* kEndless = R"(
RWStructuredBuffer<uint> Out;
uint forever;

[numthreads(8, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) {
  uint x = id.x;
  do { x = x * 3 + 1; } while (forever != 0);
  Out[id.x] = x;  // wavelane: allow(race)
})";

using Progress = OnEachDevice;

TEST_P(Progress, AGroupMayWaitForEarlierGroups) {
  const Words values = randomWords(64 * 50);
  Words expected(values.size());
  std::inclusive_scan(values.begin(), values.end(), expected.begin());
  for (const char* byTicket : {"0", "1"}) {
    const Program program = Program::fromSource(kChainedScan, {.defines = {{"BY_TICKET", byTicket}}});
    for (const unsigned threads : {1, 2, 5}) {
      const Device device(GetParam().device, GetParam().options(threads));
      const Buffer prefix(device, values.size() * 4);
      Kernel kernel(device, program);
      kernel.bind("Values", Buffer(device, values))
          .bind("Totals", Buffer(device, 50 * 4))
          .bind("Ready", Buffer(device, 51 * 4));
      kernel.bind("Prefix", prefix).dispatch({50, 1, 1});
      EXPECT_EQ(prefix.read<uint32_t>(), expected) << threads << " threads, by ticket: " << byTicket;
    }
  }
}

TEST_P(Progress, AWaveMayWaitForAnotherOfItsGroup) {
  const Buffer out(device(), 3 * 128 * 4);
  Kernel(device(), Program::fromSource(kWaveChain)).bind("Out", out).dispatch({3, 1, 1});
  Words expected;
  for (uint32_t i = 0; i < 3 * 128; ++i) expected.push_back(Words{4321, 432, 43, 4}[i / 32 % 4] * 10000 + 4321);
  EXPECT_EQ(out.read<uint32_t>(), expected);
}

TEST_P(Progress, ThreadsThatReturnedStayOutOfLaterBarriers) {
  const Buffer out(device(), 40 * 4);
  Kernel(device(), Program::fromSource(kEarlyReturn)).bind("Out", out).dispatch({1, 1, 1});
  Words expected(40);
  for (uint32_t lane = 0; lane < 30; ++lane) expected[lane] = lane % 3 == 0 ? 0 : 20;
  EXPECT_EQ(out.read<uint32_t>(), expected);
}

TEST_P(Progress, AnEndlessDispatchStopsAndLeavesTheDeviceWorking) {
  DeviceOptions options = GetParam().options();
  options.check.stepLimit = UINT64_MAX;
  const Device device(GetParam().device, options);
  const Buffer out(device, 3 * 4);
  Kernel kernel(device, Program::fromSource(kEndless));
  kernel.bind("Out", out).set("forever", 0).prepare();
  for (const auto& [forever, groups] : {std::pair(1, Size3{9, 1, 1}), std::pair(0, Size3{65535, 65535, 65535})}) {
    const Timeout timeout(device, 20ms);
    EXPECT_THROW(kernel.set("forever", forever).dispatch(groups), Cancelled);
  }
  kernel.dispatch({1, 1, 1});
  EXPECT_EQ(out.read<uint32_t>(), (Words{1, 4, 7}));
}

INSTANTIATE_TEST_SUITE_P(, Progress, testing::ValuesIn(kHostTargets), nameOfTarget);

}  // namespace
}  // namespace wavelane::execution
