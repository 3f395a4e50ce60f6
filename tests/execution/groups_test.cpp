// Groups of every shape: their ids, their barriers, and threads that go different ways.
#include <fmt/core.h>

#include "execution/devices.h"

namespace wavelane::execution {
namespace {

using Words = std::vector<uint32_t>;

/// HLSL that is also C++, which gives the expected values.
#define SHARED_FUNCTION(...)                      \
  constexpr const char* kFunction = #__VA_ARGS__; \
  __VA_ARGS__

SHARED_FUNCTION(uint wander(uint x) {
  uint seen[4] = {1, 2, 3, 4};
  uint sum = 0;
  for (uint i = 0; i < x % 7; ++i) {
    if (((x >> i) & 3) == 0) continue;
    uint j = i;
    do {
      seen[(x + j) % 4] += sum + j;
      if (seen[j % 4] % 11 == 0) return sum + 1000;
      switch ((x >> j) % 5) {
        case 0: sum += 3; break;
        case 1:
        case 2: sum ^= seen[2]; continue;
        default: sum *= 5;
      }
      if (sum % 3 == 1) break;
      ++sum;
    } while (++j < x % 5 + 3);
    if (sum > 500) break;
  }
  return sum + seen[x % 4];
})

constexpr const char* kShader = R"(
StructuredBuffer<uint> Seeds;
RWStructuredBuffer<uint4> Out;
groupshared uint ring[THREADS];
groupshared uint odd;

[numthreads(X, Y, Z)]
void main(uint3 id : SV_DispatchThreadID, uint3 local : SV_GroupThreadID, uint3 group : SV_GroupID, uint lane : SV_GroupIndex) {
  uint slot = ((group.z * 2 + group.y) * 3 + group.x) * THREADS + lane;
  uint value = wander(Seeds[slot]);
  if (lane == THREADS - 1) odd = 0;
  for (uint turn = 0; turn <= group.x; ++turn) {
    ring[lane] = value;
    GroupMemoryBarrierWithGroupSync();
    value = ring[(lane + 1) % THREADS] + turn;
    GroupMemoryBarrierWithGroupSync();
  }
  if (value & 1) InterlockedAdd(odd, 1);
  GroupMemoryBarrierWithGroupSync();
  Out[slot] = uint4(id.x | id.y << 12 | id.z << 24, local.x | local.y << 12 | local.z << 24, value, odd);
})";

Words expectedFor(Size3 size, const Words& seeds) {
  const uint32_t threads = size[0] * size[1] * size[2];
  Words expected;
  for (uint32_t group = 0; group < 12; ++group) {
    const Size3 id = {group % 3, group / 3 % 2, group / 6};
    Words values;
    uint32_t odd = 0;
    for (uint32_t lane = 0; lane < threads; ++lane) {
      values.push_back(wander(seeds[group * threads + (lane + id[0] + 1) % threads]) + id[0] * (id[0] + 1) / 2);
      odd += values.back() & 1;
    }
    for (uint32_t lane = 0; lane < threads; ++lane) {
      const uint32_t local = lane % size[0] | lane / size[0] % size[1] << 12 | lane / size[0] / size[1] << 24;
      expected.insert(expected.end(), {local + (id[0] * size[0] | id[1] * size[1] << 12 | id[2] * size[2] << 24), local,
                                       values[lane], odd});
    }
  }
  return expected;
}

using Groups = OnEachDevice;

TEST_P(Groups, OfEveryShapeKnowTheirIdsDivergeAndMeetAgain) {
  for (const Size3 size : {Size3{1, 1, 1}, {7, 1, 1}, {8, 8, 1}, {1, 256, 1}, {10, 8, 3}, {1024, 1, 1}}) {
    const std::string defines = fmt::format("#define X {}\n#define Y {}\n#define Z {}\n#define THREADS (X * Y * Z)\n",
                                            size[0], size[1], size[2]);
    SCOPED_TRACE(defines);
    const Words seeds = randomWords(size_t{12} * size[0] * size[1] * size[2]);
    const Buffer out(device(), seeds.size() * 16);
    Kernel(device(), Program::fromSource(defines + kFunction + kShader))
        .bind("Seeds", Buffer(device(), seeds))
        .bind("Out", out)
        .dispatch({3, 2, 2});
    EXPECT_EQ(out.read<uint32_t>(), expectedFor(size, seeds));
  }
}

INSTANTIATE_TEST_SUITE_P(, Groups, testing::ValuesIn(kTargets), nameOfTarget);

}  // namespace
}  // namespace wavelane::execution
