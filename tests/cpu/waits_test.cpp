// Waves and groups that wait for each other finish, and a wait that cannot finish is named.
#include <gmock/gmock.h>

#include <numeric>

#include "wavelane/wavelane.h"

namespace wavelane::cpu {
namespace {

using Words = std::vector<uint32_t>;
using testing::AllOf;
using testing::Each;
using testing::HasSubstr;
using testing::ThrowsMessage;

struct Setting {
  unsigned vectorBits;
  unsigned threads;
};

void PrintTo(const Setting& setting, std::ostream* out) {
  *out << setting.vectorBits << "bits_" << setting.threads << "threads";
}

class Waits : public testing::TestWithParam<Setting> {
 protected:
  /// Runs a shader that has `Out`, and a zeroed buffer `State` for its flags.
  Words run(const std::string& code, uint32_t groups, size_t outputs) const {
    const std::string source = "RWStructuredBuffer<uint> Out; globallycoherent RWStructuredBuffer<uint> State;" + code;
    const Buffer out(device_, outputs * 4);
    Kernel kernel(device_, Program::fromSource(source));
    kernel.bind("Out", out).bind("State", Buffer(device_, size_t{65536} * 4)).dispatch({groups, 1, 1});
    return out.read<uint32_t>();
  }

 private:
  const Device device_{"cpu", {.threads = GetParam().threads, .vectorBits = GetParam().vectorBits, .cacheFolder = ""}};
};

TEST_P(Waits, TheHolderOfAGroupSharedLockGoesOn) {
  constexpr const char* kSource = R"(
    groupshared uint lock, total;
    [numthreads(200, 1, 1)] void main(uint t : SV_GroupIndex, uint g : SV_GroupID) {
      if (t == 0) { lock = 0; total = 0; }
      GroupMemoryBarrierWithGroupSync();
      uint part = WaveActiveSum(t), old;
      if (WaveIsFirstLane()) {
        do { InterlockedCompareExchange(lock, 0, 1, old); } while (old != 0);
        GroupMemoryBarrier();
        total += part;
        GroupMemoryBarrier();
        InterlockedExchange(lock, 0, old);
      }
      GroupMemoryBarrierWithGroupSync();
      if (t == 0) Out[g] = total;
    })";
  EXPECT_THAT(run(kSource, 5, 5), Each(199 * 200 / 2));
}

// No wave operation says how wide a wave is here, and the uniform branch stands between the wait and the signal.
TEST_P(Waits, AWaveWaitsForALaterOneInEveryFormOfLoop) {
  for (const std::string wait : {
           "do { InterlockedOr(flag, 0, seen); } while (seen == 0);",
           "while (flag == 0) {}",
           "for (uint tries = 0; tries < 0xFFFFFFFF && flag == 0; ++tries) GroupMemoryBarrier();",
           "while (State[g] == 0) kept[seen++ % 2 + 2] = 1;",
       }) {
    const std::string source = R"(
      groupshared uint flag, data;
      [numthreads(64, 1, 1)] void main(uint t : SV_GroupIndex, uint g : SV_GroupID) {
        uint seen = 0, kept[40];
        [loop] for (uint i = 0; i < 40; ++i) kept[(i + t) % 40] = t;
        if (t == 0) flag = 0;
        GroupMemoryBarrierWithGroupSync();
        if (t < 32) { )" + wait +
                               R"( }
        if (g == 9) return;
        if (t == 63) { data = 1000 + g; AllMemoryBarrier(); InterlockedOr(flag, 1); InterlockedOr(State[g], 1); }
        AllMemoryBarrier();
        uint got = data;
        if (t < 32) Out[g * 32 + t] = got + kept[4 + t];
      })";
    Words expected;
    for (uint32_t i = 0; i < 96; ++i) expected.push_back(1000 + i / 32 + i % 32);
    EXPECT_EQ(run(source, 3, 96), expected) << wait;
  }
}

// Node n of a binary tree is item n of the queue. State holds the items, then the queue's end and the count of work.
TEST_P(Waits, AWaitEndsThroughAVariableThatAHeavyFunctionSets) {
  std::string stirs;
  std::string calls;
  for (int i = 0; i < 60; ++i) {
    stirs += "noise = (noise ^ noise >> 7) * 2654435761 + seen;";
    calls += "look(t);";
  }
  const std::string source = "groupshared uint flag; static bool done; static uint noise; void look(uint seen) {" +
                             stirs +
                             R"(done = seen != 0; }
    [numthreads(128, 1, 1)] void main(uint t : SV_GroupIndex) {
      if (t == 0) flag = 0;
      GroupMemoryBarrierWithGroupSync();)" +
                             calls + R"(
      State[t] = noise;
      if (t == 127) InterlockedOr(flag, 1);
      if (t != 0) return;
      do { uint seen; InterlockedOr(flag, 0, seen); look(seen); } while (!done);
      Out[0] = 1;
    })";
  EXPECT_EQ(run(source, 1, 1), Words{1});
}

TEST_P(Waits, AGroupDrainsItsOwnWorkQueue) {
  constexpr const char* kSource = R"(
    [numthreads(64, 1, 1)] void main(uint slot : SV_GroupIndex) {
      if (slot == 0) { State[0] = 1; State[4000] = 1; State[4001] = 1; }
      DeviceMemoryBarrierWithGroupSync();
      for (uint pending = 1; pending != 0; InterlockedOr(State[4001], 0, pending)) {
        uint node, at;
        InterlockedOr(State[slot], 0, node);
        if (node == 0) continue;
        InterlockedAdd(Out[0], node);
        if (node < 256) {
          InterlockedAdd(State[4001], 2);
          InterlockedAdd(State[4000], 2, at);
          InterlockedOr(State[at], 2 * node);
          InterlockedOr(State[at + 1], 2 * node + 1);
        }
        DeviceMemoryBarrier();
        InterlockedAdd(State[4001], -1);
        slot += 64;
      }
    })";
  EXPECT_EQ(run(kSource, 1, 1), Words{511 * 512 / 2});
}

TEST_P(Waits, ALongChainOfGroupsFinishes) {
  constexpr const char* kSource = R"(
    [numthreads(64, 1, 1)] void main(uint t : SV_GroupIndex, uint g : SV_GroupID) {
      if (t != 0) return;
      uint before = 0;
      if (g > 0) do { before = State[g - 1]; } while (before == 0);
      State[g] = Out[g] = before + 1;
    })";
  Words expected(20000);
  std::iota(expected.begin(), expected.end(), 1);
  EXPECT_EQ(run(kSource, 20000, 20000), expected);
}

/// Three times, each group publishes a number, waits for all the others, and takes its neighbour's.
std::string barrierAcross(uint32_t groups, const std::string& wait) {
  return "static const uint kGroups = " + std::to_string(groups) + R"(; groupshared uint arrived;
    [numthreads(64, 1, 1)] void main(uint t : SV_GroupIndex, uint g : SV_GroupID) {
      uint held = g;
      [loop] for (uint round = 1; round <= 3; ++round) {
        if (t == 0) { State[1 + round * kGroups + g] = held; DeviceMemoryBarrier(); InterlockedAdd(State[0], 1); }
        )" +
         wait + R"(
        DeviceMemoryBarrierWithGroupSync();
        held = State[1 + round * kGroups + (g + 1) % kGroups];
      }
      if (t == 63) Out[g] = held;
    })";
}

constexpr const char* kOneThreadWaits = "if (t == 0) while (State[0] < round * kGroups) {}";

TEST_P(Waits, ABarrierAcrossMoreGroupsThanThreadsFinishes) {
  Words expected;
  for (uint32_t group = 0; group < 100; ++group) expected.push_back((group + 3) % 100);
  for (const char* wait : {
           kOneThreadWaits,
           "if (t == 0) for (uint i = 0; i < 0xFFFFFFFF && State[0] < round * kGroups; ++i) {}",
           "do { GroupMemoryBarrierWithGroupSync(); if (t == 0) arrived = State[0];"
           "     GroupMemoryBarrierWithGroupSync(); } while (arrived < round * kGroups);",
       }) {
    EXPECT_EQ(run(barrierAcross(100, wait), 100, 100), expected) << wait;
  }
}

TEST_P(Waits, ABarrierAcrossMoreGroupsThanCanRunIsNamed) {
  EXPECT_THAT([&] { run(barrierAcross(10000, kOneThreadWaits), 10000, 1); },
              ThrowsMessage<InputError>(AllOf(HasSubstr(":6:"), HasSubstr("while (State[0] <"),
                                              HasSubstr("groups that can run at once are waiting"))));
}

TEST_P(Waits, AWaitThatNobodyEndsIsNamedAndLeavesTheDeviceWorking) {
  constexpr const char* kLockInOneWave = R"(
    [numthreads(8, 1, 1)] void main() {
      uint old, tries = 0;
      do { InterlockedExchange(State[0], 1, old); ++tries; } while (old != 0);
      Out[0] += tries;
      InterlockedExchange(State[0], 0, old);
    })";
  EXPECT_THAT([&] { run(kLockInOneWave, 1, 1); },
              ThrowsMessage<InputError>(AllOf(HasSubstr(":4:"), HasSubstr("of its own wave"))));
  EXPECT_EQ(run(barrierAcross(2, kOneThreadWaits), 2, 2), (Words{1, 0}));
}

TEST_P(Waits, ALongLoopThatOnlyLooksLikeAWaitIsLeftToFinish) {
  constexpr const char* kSource = R"(
    [numthreads(1, 1, 1)] void main() {
      uint turns = 0;
      while (State[0] == 0) { if (++turns == 1000000) State[0] = 1; }
      Out[0] = turns;
    })";
  EXPECT_EQ(run(kSource, 1, 1), Words{1000000});
}

INSTANTIATE_TEST_SUITE_P(, Waits, testing::Values(Setting{128, 1}, Setting{256, 2}, Setting{512, 7}),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace wavelane::cpu
