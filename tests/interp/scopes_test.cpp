// The scopes and one-way fences of Vulkan's memory model, which HLSL cannot spell. The kernels are IR text.
#include <gtest/gtest.h>

#include "interp/ir_kernel.h"

namespace wavelane::interp {
namespace {

/// Each thread writes its element, and after `between` reads that of lane ^ `distance`.
std::string exchange(const std::string& between, unsigned distance, bool inBuffer = false) {
  return std::string(inBuffer ? "bufferstore @b 0, %id, 0, 1\n" : "store $s[] %lane, 1\n") + between +
         "\n%other:i32 = xor " + (inBuffer ? "%id, " : "%lane, ") + std::to_string(distance) +
         (inBuffer ? "\n%x:i32 = bufferload @b 0, %other, 0" : "\n%x:i32 = load $s[] %other") +
         "\nbufferstore @out 0, %id, 0, %x\n";
}

constexpr const char* kWaveBarrier = "barrier sync wave fence wave groupshared resources\n";

TEST(Scopes, AWaveBarrierOrdersOnlyItsWave) {
  for (const bool inBuffer : {false, true}) {
    EXPECT_FALSE(races(exchange(kWaveBarrier, 3, inBuffer)));
    EXPECT_TRUE(races(exchange(kWaveBarrier, 4, inBuffer)));
    EXPECT_TRUE(races(exchange("barrier sync wave fence device groupshared resources", 4, inBuffer)));
    EXPECT_TRUE(races(exchange("barrier sync wave", 1, inBuffer)));
    EXPECT_TRUE(races(exchange("barrier fence wave groupshared resources", 1, inBuffer)));
  }
}

TEST(Scopes, AGroupBarrierWithAWavesFenceOrdersOnlyWaves) {
  EXPECT_FALSE(races(exchange("barrier sync group fence wave groupshared", 1)));
  EXPECT_TRUE(races(exchange("barrier sync group fence wave groupshared", 4)));
}

TEST(Scopes, AWaveBarrierOrdersOnlyTheLanesThatReachIt) {
  const auto inPairs = [](unsigned distance) {
    const std::string arm = std::string("{\n") + kWaveBarrier + "}";
    return exchange("%bit:i32 = and %lane, 2\n%low:bool = ieq %bit, 0\nif %low " + arm + " else " + arm, distance);
  };
  EXPECT_FALSE(races(inPairs(1)));
  EXPECT_TRUE(races(inPairs(2)));
}

TEST(Scopes, AWriteAfterTheReadsNeedsASecondBarrier) {
  for (const bool inBuffer : {false, true}) {
    const std::string again = inBuffer ? "bufferstore @b 0, %id, 0, 2" : "store $s[] %lane, 2";
    EXPECT_TRUE(races(exchange(kWaveBarrier, 1, inBuffer) + again));
    EXPECT_FALSE(races(exchange(kWaveBarrier, 1, inBuffer) + kWaveBarrier + again));
  }
}

TEST(Scopes, AReadInTheWaveDoesNotHideTheWriteFromOtherWaves) {
  EXPECT_TRUE(races(exchange(kWaveBarrier, 1) + kWaveBarrier +
                    "%far:i32 = xor %lane, 4\n%y:i32 = load $s[] %far\nbufferstore @out 0, %id, 0, %y"));
}

TEST(Scopes, ABarrierNeedsAReleaseBeforeItAndAnAcquireAfter) {
  for (const std::string scope : {"wave", "group"}) {
    const std::string release = "barrier fence " + scope + " groupshared release\n";
    const std::string acquire = "barrier fence " + scope + " groupshared acquire\n";
    const std::string wait = "barrier sync " + scope + "\n";
    EXPECT_FALSE(races(exchange(release + wait + acquire, 1))) << scope;
    EXPECT_TRUE(races(exchange(release + wait, 1))) << scope;
    EXPECT_TRUE(races(exchange(wait + acquire, 1))) << scope;
    EXPECT_TRUE(races(exchange(acquire + wait + release, 1))) << scope;
  }
}

/// Thread 0 writes and sets a flag. Thread `reader` of the dispatch reads the flag, and then the data.
std::string handOff(unsigned reader, const std::string& before, const std::string& after,
                    const std::string& scope = "") {
  return "%writes:bool = ieq %id, 0\nif %writes {\nbufferstore @b 0, 1, 0, 7\n" + before +
         "\n%old:i32 = bufferatomic.exchange" + scope + " @b 0, 0, 0, 1\n}\n%reads:bool = ieq %id, " +
         std::to_string(reader) + "\nif %reads {\n%flag:i32 = bufferatomic.or" + scope + " @b 0, 0, 0, 0\n" + after +
         "\n%set:bool = ine %flag, 0\nif %set {\n%x:i32 = bufferload @b 0, 1, 0\nbufferstore @out 0, 0, 0, %x\n}\n}";
}

constexpr unsigned kOtherWave = 4;
constexpr unsigned kOtherGroup = 8;

TEST(Scopes, AFenceOrdersNothingPastItsScope) {
  EXPECT_FALSE(races(handOff(kOtherGroup, "barrier fence device resources", "")));
  EXPECT_TRUE(races(handOff(kOtherGroup, "barrier fence group resources", "")));
  EXPECT_FALSE(races(handOff(kOtherWave, "barrier fence group resources", "")));
  EXPECT_TRUE(races(handOff(kOtherWave, "barrier fence wave resources", "")));
  EXPECT_TRUE(races(handOff(kOtherWave, "barrier fence device groupshared", "")));
}

TEST(Scopes, AnAtomicIsPlainPastItsScope) {
  EXPECT_TRUE(races("%old:i32 = bufferatomic.add.group @b 0, 0, 0, 1"));
  EXPECT_FALSE(races("%old:i32 = bufferatomic.add.group @b 0, %group, 0, 1"));
  EXPECT_TRUE(races("%old:i32 = bufferatomic.add.wave @b 0, %group, 0, 1"));
  EXPECT_FALSE(races("%wave:i32 = udiv %id, 4\n%old:i32 = bufferatomic.add.wave @b 0, %wave, 0, 1"));
  EXPECT_FALSE(races(handOff(kOtherWave, "barrier fence device resources", "", ".group")));
  EXPECT_TRUE(races(handOff(kOtherGroup, "barrier fence device resources", "", ".group")));
}

TEST(Scopes, OneWayFencesOrderOneWay) {
  const std::string release = "barrier fence device resources release";
  const std::string acquire = "barrier fence device resources acquire";
  for (const unsigned reader : {kOtherWave, kOtherGroup}) {
    EXPECT_FALSE(races(handOff(reader, release, acquire)));
    EXPECT_TRUE(races(handOff(reader, release, "")));
    EXPECT_TRUE(races(handOff(reader, release, release)));
    EXPECT_TRUE(races(handOff(reader, acquire, acquire)));
  }
  EXPECT_TRUE(races(handOff(kOtherGroup, release, "barrier fence group resources acquire")));
}

TEST(Scopes, VulkansModelAlwaysAsksForAnAcquire) {
  const std::string fence = "barrier fence device resources";
  EXPECT_TRUE(races(handOff(kOtherGroup, fence, ""), ir::MemoryModel::Vulkan));
  EXPECT_FALSE(races(handOff(kOtherGroup, fence, fence), ir::MemoryModel::Vulkan));
}

}  // namespace
}  // namespace wavelane::interp
