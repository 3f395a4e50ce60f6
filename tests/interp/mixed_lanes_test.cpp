// Accesses whose lanes differ in their views, or in whether they are in range. The checker takes those in parts.
#include <gmock/gmock.h>

#include "interp/cases.h"
#include "interp/checked.h"

namespace wavelane::interp {
namespace {

using testing::HasSubstr;

/// Thread `lane` stores to the view that CHOICE gives, and then loads what thread 255 - `lane` stored.
constexpr const char* kExchange = R"(
  RWStructuredBuffer<uint> Many[2];
  uint choose(uint lane) { return CHOICE; }
  MAIN(256) {
    Many[NonUniformResourceIndex(choose(lane))][lane] = lane + 1;
    DeviceMemoryBarrierWithGroupSync();
    Out[lane] = Many[NonUniformResourceIndex(choose(255 - lane))][255 - lane];
  })";

TEST(MixedLanes, EachReachesItsOwnView) {
  for (const char* choice : {"lane / 128", "lane / 32 % 2", "lane / 16 % 2", "lane / 24 % 2", "lane % 2"}) {
    const Outcome outcome = check(std::string("\n#define CHOICE ") + choice + kExchange);
    EXPECT_EQ(outcome.summary(), "") << choice;
    for (uint32_t lane = 0; lane < 256; ++lane) ASSERT_EQ(outcome.out[lane], 256 - lane) << choice;
  }
}

TEST(MixedLanes, OnlyThoseOutOfRangeLoadZero) {
  const Outcome outcome = check(R"(
    RWStructuredBuffer<uint> Data;
    MAIN(256) {
      Data[lane] = lane + 1;
      DeviceMemoryBarrierWithGroupSync();
      uint index = lane % 7 == 3 ? 256 + lane : 255 - lane;
      Out[lane] = Data[index];
    })");
  for (uint32_t lane = 0; lane < 256; ++lane) ASSERT_EQ(outcome.out[lane], lane % 7 == 3 ? 0 : 256 - lane);
  EXPECT_THAT(outcome.summary(), HasSubstr("x37: thread (3, 0, 0) of group (0, 0, 0) reads 'Data[259]'"));
}

const Case kCases[] = {
    {"RaceInTheSecondView", 1, "race error x32",
     "RWStructuredBuffer<uint> Many[2];"
     "MAIN(128) { Many[lane / 64][lane < 64 ? lane : lane / 2] = lane; }"},
    {"RaceWithinEachOfManyGroups", 32, "race error x128: race: thread (1, 0, 0) of group (0, 0, 0) writes 'Out[0]'",
     "MAIN(8) { Out[id / 2] = 1 + lane; }"},
    {"RaceWithinOneLateGroup", 32, "race error x4: race: thread (1, 0, 0) of group (29, 0, 0) writes 'Out[116]'",
     "MAIN(8) { if (group == 29 || lane % 2 == 0) Out[id / 2] = 1 + lane; }"},
};

INSTANTIATE_TEST_SUITE_P(MixedLanes, Findings, testing::ValuesIn(kCases), nameCase);

}  // namespace
}  // namespace wavelane::interp
