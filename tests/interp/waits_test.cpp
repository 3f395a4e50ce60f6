#include <gmock/gmock.h>

#include <array>
#include <atomic>
#include <chrono>
#include <thread>

#include "interp/checked.h"

namespace wavelane::interp {
namespace {

using testing::HasSubstr;

/// Gives Out[0], and expects no finding at any wave size.
void expectToFinish(const std::string& source, uint32_t (*expected)(uint32_t waveSize)) {
  for (const unsigned waveSize : {4, 32, 128}) {
    const Outcome outcome = check(source, {.options = {}, .waveSize = waveSize});
    EXPECT_EQ(outcome.text(), "") << waveSize;
    EXPECT_EQ(outcome.out[0], expected(waveSize)) << waveSize;
  }
}

TEST(Waits, WavesTakeALockManyTimes) {
  expectToFinish(R"(groupshared uint lock, total; MAIN(512) {
      if (lane == 0) lock = total = 0;
      SYNC;
      for (uint i = 0; i < 3 && WaveIsFirstLane(); ++i) {
        uint old;
        do InterlockedCompareExchange(lock, 0, 1, old); while (old != 0);
        total += 1;
        GroupMemoryBarrier();
        InterlockedExchange(lock, 0, old);
      }
      SYNC;
      if (lane == 0) Out[0] = total; })",
                 [](uint32_t waveSize) { return 3 * 512 / waveSize; });
}

TEST(Waits, EachWaveWaitsForTheNextAndKeepsItsValues) {
  expectToFinish(R"(groupshared uint done; MAIN(1024) {
      uint waves = 1024 / WaveGetLaneCount(), wave = lane / WaveGetLaneCount(), sum = 0;
      if (lane == 0) done = 0;
      for (uint round = 0; round < 2; ++round) {
        SYNC;
        uint seen;
        do InterlockedOr(done, 0, seen); while (seen != round * waves + waves - 1 - wave);
        if (WaveIsFirstLane()) InterlockedAdd(done, 1);
        uint mine = seen - round * waves + wave + 1;
        SYNC;
        sum += mine;
      }
      if (sum == 2 * waves) InterlockedAdd(Out[0], 1); })",
                 [](uint32_t) { return 1024U; });
}

TEST(Waits, AWaveThatAlwaysWinsTheLockStarvesNoOther) {
  expectToFinish(R"(groupshared uint lock, ready; MAIN(256) {
      if (lane == 0) lock = ready = 0;
      SYNC;
      if (lane != 0 && lane != 128) return;
      for (uint seen = 0, old; seen == 0;) {
        InterlockedCompareExchange(lock, 0, 1, old);
        if (old != 0) continue;
        InterlockedOr(ready, lane, seen);
        seen |= lane;
        InterlockedExchange(lock, 0, old);
      }
      InterlockedAdd(Out[0], 1); })",
                 [](uint32_t) { return 2U; });
}

TEST(Waits, AChainOfGroupsFinishesOnMoreThreadsThanCores) {
  const Outcome outcome = check(R"(MAIN(1) {
      uint x = id, before = 0;
      for (uint i = 0; i < 2000; ++i) x = x * 5 + 1;
      if (group > 0) do InterlockedAdd(Out[group - 1], 0, before); while (before == 0);
      InterlockedExchange(Out[group], before + 1 + (x == id), before); })",
                                {.groups = 256, .threads = 24});
  EXPECT_EQ(outcome.text(), "");
  EXPECT_EQ(outcome.out[255], 256U);
}

TEST(Waits, AHangNamesTheWaitAndNotTheWorkInIt) {
  const Outcome outcome = check(
      "globallycoherent RWStructuredBuffer<uint> Flags; MAIN(1) { uint x = 1;\nwhile (Flags[0] == 0) {\n"
      "for (uint i = 0; i < 100; ++i) x *= 3; }\nOut[0] = x; }");
  ASSERT_EQ(outcome.report.findings.size(), 1U);
  EXPECT_EQ(outcome.report.findings[0].kind, FindingKind::Hang);
  EXPECT_EQ(outcome.report.findings[0].line, 2U);
  EXPECT_THAT(outcome.report.findings[0].message, HasSubstr("waiting on 'Flags'"));
}

TEST(Waits, AShaderMayWaitForTheHostPastTheStepLimit) {
  const Device device("check", {.check = {.stepLimit = 10}});
  std::array<uint32_t, 2> words{};
  const std::jthread host([&] {
    while (std::atomic_ref(words[1]).load() < 1000) std::this_thread::sleep_for(std::chrono::milliseconds(1));
    std::atomic_ref(words[0]).store(1);
  });
  Kernel kernel(device,
                compile("globallycoherent RWStructuredBuffer<uint> Go; MAIN(1) { while (Go[0] == 0) ++Go[1]; }"));
  kernel.bind("Go", Buffer::wrap(device, std::as_writable_bytes(std::span<uint32_t>(words))));
  EXPECT_NO_THROW(kernel.dispatch({1, 1, 1}));
}

}  // namespace
}  // namespace wavelane::interp
