// What the vectoriser makes of common shapes, and the paths that only large or unusual kernels take.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <numeric>

#include "back/cpu/target.h"
#include "wavelane/wavelane.h"

namespace wavelane {
namespace {

using testing::Each;
using testing::HasSubstr;
using testing::Not;
using Words = std::vector<uint32_t>;

Program programOf(const std::string& declarations, const std::string& groupSize, const std::string& body) {
  return Program::fromSource(
      "StructuredBuffer<uint> In; RWStructuredBuffer<uint> Out;" + declarations + "[numthreads(" + groupSize +
      ")] void main(uint3 id : SV_DispatchThreadID, uint3 local : SV_GroupThreadID, uint index : SV_GroupIndex) {" +
      body + "}");
}

/// Sets every bit in the stack below, and in the heap blocks that come next.
[[gnu::noinline]] void soilFreeMemory() {
  std::array<volatile uint32_t, 1 << 15> stack;
  std::ranges::fill(stack, ~0U);
  std::vector<Words> blocks;
  for (size_t size = 16; size < 1 << 18; size += size / 8) blocks.emplace_back(size, ~0U);
}

class Vectoriser : public testing::TestWithParam<unsigned> {
 protected:
  std::string advice(const Program& program) const { return program.list({}, Listing::Advice, options_); }

  Buffer bufferOf(const Words& words) const { return {device_, words}; }

  const DeviceOptions options_ = {.threads = 3, .vectorBits = GetParam(), .cacheFolder = ""};
  const Device device_{"cpu", options_};
};

TEST_P(Vectoriser, RegularAddressesNeedNoGatherOrScatter) {
  const std::string textures =
      "Texture2D<float4> T; RWTexture2D<float4> U; cbuffer C { uint width; }; groupshared uint tile[256];";
  for (const char* size : {"8, 8, 1", "1, 256, 1", "16, 16, 1", "10, 8, 3", "7, 1, 1"}) {
    EXPECT_THAT(
        advice(programOf(textures, size, "U[id.xy] = T[id.xy + 1]; Out[id.y * width + id.x] = In[id.x + width];")),
        Not(HasSubstr("takes")))
        << size;
  }
  EXPECT_THAT(advice(programOf(textures, "256, 1, 1",
                               "tile[index] = In[id.x]; GroupMemoryBarrierWithGroupSync(); Out[id.x] = tile[255 - "
                               "index] + tile[index ^ 2];")),
              Not(HasSubstr("takes")));
  EXPECT_THAT(advice(programOf("", "64, 1, 1", "Out[id.x] = In[In[id.x]];")), HasSubstr("'In' takes a gather"));
}

TEST_P(Vectoriser, ATiledProductNeedsNoGatherOrScatter) {
  constexpr uint32_t kSide = 16;
  const Program program =
      programOf("cbuffer C { uint side; }; groupshared uint2 left[8][9], right[8][9];", "8, 8, 1", R"(
    uint row = id.y * side + 2 * local.x;
    uint column = (id.x - local.x + local.y) * side + 2 * local.x;
    left[local.y][local.x] = uint2(In[row], In[row + 1]);
    right[local.y][local.x] = uint2(In[column], In[column + 1]);
    GroupMemoryBarrierWithGroupSync();
    uint sum = 0;
    for (uint k = 0; k < 8; ++k) sum += dot(left[local.y][k], right[local.x][k]);
    Out[id.y * side + id.x] = sum;)");
  EXPECT_THAT(advice(program), Not(HasSubstr("do not use neighbouring")));

  Words matrix(kSide * kSide);
  std::iota(matrix.begin(), matrix.end(), 1);
  Words expected;
  for (uint32_t i = 0; i < kSide * kSide; ++i) {
    const uint32_t* row = &matrix[i / kSide * kSide];
    expected.push_back(std::inner_product(row, row + kSide, &matrix[i % kSide * kSide], 0U));
  }
  const Buffer out = bufferOf(Words(expected.size()));
  Kernel(device_, program).bind("In", bufferOf(matrix)).bind("Out", out).set("side", kSide).dispatch({2, 2, 1});
  EXPECT_EQ(out.read<uint32_t>(), expected);
}

// The compiler guesses that a row is long and that the elements are in range.
TEST_P(Vectoriser, WrongGuessesAboutLanesCostOnlyTime) {
  const Program program = programOf("cbuffer C { uint width, start; };", "64, 1, 1", R"(
    uint at = start + id.x / width * 100 + id.x % width * 2;
    Out[id.x] = In[at] * 1000 + In[at + 1];)");
  Words in(700);
  std::iota(in.begin(), in.end(), 1);
  const auto load = [&](uint32_t at) { return at < in.size() ? in[at] : 0; };
  Kernel kernel(device_, program);
  for (const auto& [width, start] : {std::pair(64U, 0U), {5U, 3U}, {64U, ~0U}, {32U, 537U}}) {
    Words expected;
    for (uint32_t i = 0; i < 64; ++i) {
      const uint32_t at = start + i / width * 100 + i % width * 2;
      expected.push_back(load(at) * 1000 + load(at + 1));
    }
    const Buffer out = bufferOf(Words(64));
    kernel.bind("In", bufferOf(in)).bind("Out", out).set("width", width).set("start", start).dispatch({1, 1, 1});
    EXPECT_EQ(out.read<uint32_t>(), expected) << width << " " << start;
  }
}

TEST_P(Vectoriser, AdviceNamesWhatGoesLaneByLane) {
  const auto adviceOn = [&](const std::string& value) {
    return advice(programOf("", "64, 1, 1", "uint x = In[id.x]; Out[id.x] = uint(" + value + ");"));
  };
  EXPECT_THAT(adviceOn("(uint64_t(x) << 20) / (x + 1)"), HasSubstr("one lane at a time"));
  EXPECT_THAT(adviceOn("x / (x + 1)"), Not(HasSubstr("one lane at a time")));
  const std::string fused = adviceOn("fma(double(x), double(x), double(id.x))");
  EXPECT_EQ(fused.find("calls a function for each lane") != std::string::npos, !cpu::hostTarget(GetParam()).fma);
}

TEST_P(Vectoriser, ThreadsThatGoRoundEquallyOftenShareTheirLoop) {
  const auto loopTo = [&](const std::string& end) {
    return advice(programOf("", "64, 1, 1", "[loop] for (uint i = index; i < " + end + "; i += 64) Out[i] = In[i];"));
  };
  EXPECT_THAT(loopTo("4096"), Not(HasSubstr("diverges")));
  EXPECT_THAT(loopTo("4097"), HasSubstr("this loop diverges"));
}

TEST_P(Vectoriser, UniformControlFlowIsNotMasked) {
  const auto loopTo = [&](const std::string& end) {
    return advice(programOf("", "64, 1, 1",
                            "uint x = id.x; for (uint i = 0; i < " + end + "; ++i) x = x * x + i; Out[id.x] = x;"));
  };
  EXPECT_THAT(loopTo("In[0]"), Not(HasSubstr("diverges")));
  EXPECT_THAT(loopTo("In[id.x]"), HasSubstr("this loop diverges"));
}

TEST_P(Vectoriser, AHugeBlockIsCutWithoutChangingIt) {
  constexpr uint32_t kRounds = 3000;
  std::string body = "uint x = id.x;";
  Words expected = {0, 1, 2, 3, 4, 5, 6, 7};
  for (uint32_t round = 0; round < kRounds; ++round) {
    body += "x += x >> 3 ^ " + std::to_string(round + 1) + "u;";
    for (uint32_t& x : expected) x += x >> 3 ^ (round + 1);
  }
  const Buffer out = bufferOf(Words(8));
  Kernel(device_, programOf("", "8, 1, 1", body + "Out[id.x] = x;")).bind("Out", out).dispatch({1, 1, 1});
  EXPECT_EQ(out.read<uint32_t>(), expected);
}

TEST_P(Vectoriser, AWideWaveTakesLongArithmeticInALoop) {
  constexpr uint32_t kRounds = 1000;
  std::string body = "uint x = In[id.x], y = WaveReadLaneAt(x, 5), first = x * x; bool odd = (first & 1) != 0;";
  Words expected(128);
  std::iota(expected.begin(), expected.end(), 100);
  const Words input = expected;
  for (uint32_t round = 0; round < kRounds; ++round) {
    body += fmt::format("x += x >> 3 ^ (y + {});", round);
    for (uint32_t& x : expected) x += x >> 3 ^ (input[5] + round);
  }
  for (size_t i = 0; i < expected.size(); ++i) expected[i] = i % 2 != 0 ? expected[i] : input[i] * input[i];
  const Program program =
      programOf("[WaveSize(128)]", "128, 1, 1", body + "[branch] if (odd) Out[id.x] = x; else Out[id.x] = first;");
  const std::string code = program.list({}, Listing::Llvm, options_);
  EXPECT_LT(std::ranges::count(code, '\n'), 16 * kRounds);
  const Buffer out = bufferOf(Words(128));
  Kernel(device_, program).bind("In", bufferOf(input)).bind("Out", out).dispatch({1, 1, 1});
  EXPECT_EQ(out.read<uint32_t>(), expected);
}

TEST_P(Vectoriser, NestedBranchesKeepWhatTheirLanesDoNotSet) {
  const std::string body = R"(
    uint a = id.x * 100, b = 7;
    [branch] if (id.x & 1) {
      [branch] if (id.x & 2) { a += In[0]; b = In[1]; }
      [branch] if (id.x & 4) { a += In[1]; }
      [branch] if (id.x & 8) { b += In[0]; } else { a += 1; }
    }
    Out[id.x] = a * 1000 + b;)";
  Words expected;
  for (uint32_t x = 0; x < 64; ++x) {
    const auto takes = [&](uint32_t bit) -> uint32_t { return x % 2 != 0 && (x & bit) != 0 ? 1 : 0; };
    const uint32_t a = x * 100 + takes(2) * 10 + takes(4) * 20 + x % 2 - takes(8);
    const uint32_t b = 7 + takes(2) * 13 + takes(8) * 10;
    expected.push_back(a * 1000 + b);
  }
  const Buffer out = bufferOf(Words(64));
  Kernel(device_, programOf("", "64, 1, 1", body)).bind("In", bufferOf({10, 20})).bind("Out", out).dispatch({1, 1, 1});
  EXPECT_EQ(out.read<uint32_t>(), expected);
}

TEST_P(Vectoriser, ValuesOutliveThousandsOfBranches) {
  constexpr uint32_t kValues = 900;
  std::string body = "uint x = id.x, sum = 0;";
  std::string uses;
  for (uint32_t i = 0; i < kValues; ++i) {
    body += fmt::format("uint v{0} = x = x * x + {0}; [branch] if (x % 3 == 0) x += In[1]; if (x == {0}) return;", i);
    uses += fmt::format("sum = sum * 31 + v{};", i);
  }
  Words expected(64);
  for (uint32_t thread = 0; thread < expected.size(); ++thread) {
    bool returned = false;
    for (uint32_t i = 0, x = thread; i < kValues && !returned; ++i) {
      x = x * x + i;
      expected[thread] = expected[thread] * 31 + x;
      if (x % 3 == 0) x += 5;
      returned = x == i;
    }
    if (returned) expected[thread] = 0;
  }
  const Buffer out = bufferOf(Words(64));
  const Program program = programOf("", "32, 1, 1", body + uses + "Out[id.x] = sum;");
  ASSERT_THAT(program.list({}, Listing::Llvm, options_), Not(HasSubstr("alloca")));
  Kernel(device_, program).bind("In", bufferOf({0, 5})).bind("Out", out).dispatch({2, 1, 1});
  EXPECT_EQ(out.read<uint32_t>(), expected);
}

TEST_P(Vectoriser, ManyVariablesAndExitsDoNotMultiply) {
  constexpr uint32_t kCases = 300;
  std::string declarations;
  std::string cases;
  std::string sum = "0";
  for (uint32_t i = 0; i < kCases; ++i) {
    declarations += fmt::format("uint v{} = 1;", i);
    cases += fmt::format("case {0}: v{0} = id.x * 3; break;", i);
    sum += fmt::format(" + v{0} * {0}", i);
  }
  const Program program =
      programOf("", "64, 1, 1", declarations + "switch (id.x) {" + cases + "} Out[id.x] = " + sum + ";");
  EXPECT_LT(std::ranges::count(program.list({}, Listing::Wave, options_), ','), kCases * kCases / 4);
  Words expected(320, kCases * (kCases - 1) / 2);
  for (uint32_t i = 0; i < kCases; ++i) expected[i] += (3 * i - 1) * i;
  const Buffer out = bufferOf(Words(320));
  Kernel(device_, program).bind("Out", out).dispatch({5, 1, 1});
  EXPECT_EQ(out.read<uint32_t>(), expected);
}

TEST_P(Vectoriser, UnwrittenMemoryAndIdleLanesShowNothingOfTheHost) {
  const Program program = programOf("groupshared uint tile[1000]; StructuredBuffer<uint3> Wide;", "32, 1, 1", R"(
      uint own[100];
      if (In[0] == 1) tile[index] = own[index] = 0;
      uint seen = 0, old = 0;
      for (uint i = index; i < 1100; i += 32) seen |= tile[i] | tile[i * 7 % 1100] | own[i / 10] | own[In[0] + 5];
      if (index % 5 == 0) {
        InterlockedOr(tile[index * 3], 0, old);
        uint3 wide = Wide[index * index];
        for (uint lane = 0; lane < 32; ++lane) seen |= WaveReadLaneAt(wide.x | wide.z | old | In[index * 9], lane);
      }
      InterlockedOr(Out[0], seen);)");
  const Buffer out = bufferOf({0});
  Kernel kernel(device_, program);
  kernel.bind("In", bufferOf(Words(20))).bind("Wide", bufferOf(Words(300))).bind("Out", out);
  for (int round = 0; round < 2; ++round) {
    soilFreeMemory();
    kernel.dispatch({3, 1, 1});
  }
  EXPECT_EQ(out.read<uint32_t>(), Words{0});
}

TEST_P(Vectoriser, ManyAccessesShareSubroutines) {
  const Program program = programOf("RWStructuredBuffer<uint3> Triples;", "32, 1, 1", R"(
      uint sum = 0;
      [unroll] for (uint i = 0; i < 30; ++i)
        sum += In[id.x + i] + 3 * In[id.x * i] + 5 * In[In[id.x] + 9 * i] + In[id.x + i + 30];
      Out[id.x] = sum;
      if (sum & 1) Triples[id.x] = uint3(sum, id.x, 7);)");
  ASSERT_THAT(program.list({}, Listing::Llvm, options_), HasSubstr("wavelane.main.load"));
  Words in(100);
  for (uint32_t i = 0; i < in.size(); ++i) in[i] = i * i % 113;
  const auto at = [&](uint32_t i) { return i < in.size() ? in[i] : 0; };
  Words sums(90);
  Words triples(3 * sums.size());
  const Buffer out = bufferOf(sums);
  const Buffer outTriples = bufferOf(triples);
  for (uint32_t x = 0; x < sums.size(); ++x) {
    for (uint32_t i = 0; i < 30; ++i) sums[x] += at(x + i) + 3 * at(x * i) + 5 * at(at(x) + 9 * i) + at(x + i + 30);
    if (sums[x] % 2 == 1) std::ranges::copy(Words{sums[x], x, 7}, &triples[size_t{3} * x]);
  }
  Kernel(device_, program).bind("In", bufferOf(in)).bind("Out", out).bind("Triples", outTriples).dispatch({3, 1, 1});
  EXPECT_EQ(out.read<uint32_t>(), sums);
  EXPECT_EQ(outTriples.read<uint32_t>(), triples);
}

TEST_P(Vectoriser, OddGroupsRunEveryThreadOnce) {
  const Buffer out = bufferOf(Words(80 * 12));
  Kernel(device_, programOf("", "10, 3, 1", "Out[id.y * 80 + id.x] += 1 + id.x;")).bind("Out", out).dispatch({7, 3, 1});
  Words expected(80 * 12);
  for (size_t y = 0; y < 9; ++y) std::iota(&expected[y * 80], &expected[y * 80 + 70], 1);
  EXPECT_EQ(out.read<uint32_t>(), expected);
}

TEST_P(Vectoriser, StoresLeaveTheFieldsBetweenThemAlone) {
  const Buffer items = bufferOf(Words(6 * 70, 9));
  const Program program = programOf("struct S { uint2 a; uint b; uint2 c; uint d; }; RWStructuredBuffer<S> Items;",
                                    "32, 1, 1", "Items[id.x].c = id.x; Items[id.x].a = 1; Items[id.x].c.y = 2;");
  Kernel(device_, program).bind("Items", items).dispatch({3, 1, 1});
  Words expected;
  for (uint32_t i = 0; i < 70; ++i) expected.insert(expected.end(), {1, 1, 9, i, 2, 9});
  EXPECT_EQ(items.read<uint32_t>(), expected);
}

TEST_P(Vectoriser, WorkersMergeTheirCopiesIntoWhatWasThere) {
  const Buffer sums = bufferOf(Words(10, 5));
  const Buffer least = bufferOf(Words(10, 3));
  const Program program =
      programOf("RWStructuredBuffer<int> Least;", "64, 1, 1",
                "InterlockedAdd(Out[id.x % 16], 2); InterlockedMin(Least[id.x % 5], int(id.x % 5) - int(id.x / 64));");
  Kernel(device_, program).bind("Out", sums).bind("Least", least).dispatch({20000, 1, 1});
  EXPECT_THAT(sums.read<uint32_t>(), Each(5 + 2 * 4 * 20000));
  EXPECT_EQ(least.read<int32_t>(), std::vector({-19999, -19998, -19997, -19996, -19995, 3, 3, 3, 3, 3}));
}

TEST_P(Vectoriser, BatchedAppendsKeepEveryElementThatFits) {
  constexpr uint32_t kThreads = 64 * 3000;
  const Program program = programOf("ConsumeStructuredBuffer<uint> From; AppendStructuredBuffer<uint2> To;", "64, 1, 1",
                                    "uint x = From.Consume(); if (x % 3 == 0) To.Append(uint2(x, ~x));");
  Words numbers(kThreads);
  std::iota(numbers.begin(), numbers.end(), 0);
  for (const uint32_t room : {kThreads / 3, 1000U}) {
    const Buffer from = bufferOf(numbers);
    const Buffer to(device_, size_t{room} * 8);
    from.setCounter(kThreads);
    Kernel(device_, program).bind("From", from).bind("To", to).dispatch({3000, 1, 1});
    EXPECT_EQ(from.counter(), 0);
    EXPECT_EQ(to.counter(), kThreads / 3);
    const Words pairs = to.read<uint32_t>();
    std::vector<bool> seen(kThreads);
    for (size_t i = 0; i < pairs.size(); i += 2) {
      ASSERT_TRUE(pairs[i] % 3 == 0 && pairs[i + 1] == ~pairs[i] && !seen.at(pairs[i])) << i;
      seen[pairs[i]] = true;
    }
  }
}

TEST_P(Vectoriser, PollingGroupSharedMemoryLetsLaterThreadsRun) {
  const Buffer out = bufferOf(Words(256));
  const Program program = programOf("groupshared uint flag;", "256, 1, 1", R"(
      if (index == 0) flag = 0;
      GroupMemoryBarrierWithGroupSync();
      uint seen;
      if (index == 255) InterlockedExchange(flag, 7, seen);
      do { InterlockedOr(flag, 0, seen); } while (seen == 0);
      Out[index] = seen;)");
  const Timeout timeout(device_, std::chrono::seconds(20));
  Kernel(device_, program).bind("Out", out).dispatch({1, 1, 1});
  EXPECT_THAT(out.read<uint32_t>(), Each(7));
}

TEST_P(Vectoriser, FlushesFloatDenormalsButKeepsThoseOfDoubles) {
  const Buffer out = bufferOf(Words(3, 9));
  const Program program = programOf(
      "", "1, 1, 1", "Out[0] = asuint(asfloat(In[0]) * 4); asuint(asdouble(In[0], In[1]) * 4, Out[1], Out[2]);");
  Kernel(device_, program).bind("In", bufferOf({0x400000, 0})).bind("Out", out).dispatch({1, 1, 1});
  EXPECT_EQ(out.read<uint32_t>(), Words({0, 0x1000000, 0}));
}

INSTANTIATE_TEST_SUITE_P(Bits, Vectoriser, testing::Values(128, 256, 512), testing::PrintToStringParamName());

}  // namespace
}  // namespace wavelane
