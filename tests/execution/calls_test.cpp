// A large function that is called from many places stays a function, and behaves as if it were inlined.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "execution/devices.h"

namespace wavelane::execution {
namespace {

using Words = std::vector<uint32_t>;

constexpr uint32_t kRounds = 60;
constexpr uint32_t kCalls = 30;
constexpr uint32_t kThreads = 3 * 40;

std::string repeated(uint32_t count, fmt::format_string<uint32_t&> line) {
  std::string text;
  for (uint32_t i = 0; i < count; ++i) text += fmt::format(line, i) + '\n';
  return text;
}

/// The function has an early return, a local array, a static, an `inout`, a store and a loop. Calls are under masks.
std::string source(bool withBarrier) {
  return R"(
    RWStructuredBuffer<uint> Out, Calls;
    static uint count;
    groupshared uint passed[40];
    uint stir(inout uint a, uint b, uint id) {
      Calls[id] = ++count;
      if (a % 5 == 0) return ++a;
      uint table[6] = {a, b, 2, 3, 4, 5};
      for (uint i = 0; i < a % 3; ++i) b += table[(a + i) % 6];
      )" +
         repeated(kRounds, "if ((a >> {0} % 9) & 1) a += b ^ {0}; else a ^= a >> 3;") + R"(
      return b;
    }
    [numthreads(40, 1, 1)] void main(uint id : SV_DispatchThreadID, uint t : SV_GroupIndex) {
      uint a = id * 2654435761, sum = 0;
      )" +
         repeated(kCalls, "if ((id + {0}) % 4 != 0) sum += stir(a, {0}, id);") +
         (withBarrier ? "passed[t] = a; GroupMemoryBarrierWithGroupSync(); a = passed[t ^ 1]; sum += stir(a, 7, id);"
                      : "") +
         "Out[id] = sum + a; }";
}

struct Thread {
  uint32_t a = 0;
  uint32_t sum = 0;
  uint32_t calls = 0;

  void stir(uint32_t b) {
    ++calls;
    if (a % 5 == 0) {
      sum += ++a;
      return;
    }
    const Words table = {a, b, 2, 3, 4, 5};
    for (uint32_t i = 0; i < a % 3; ++i) b += table[(a + i) % 6];
    for (uint32_t round = 0; round < kRounds; ++round) a = (a >> round % 9 & 1) != 0 ? a + (b ^ round) : a ^ a >> 3;
    sum += b;
  }
};

std::vector<Thread> simulate(bool withBarrier) {
  std::vector<Thread> threads(kThreads);
  for (uint32_t id = 0; id < kThreads; ++id) {
    threads[id].a = id * 2654435761U;
    for (uint32_t call = 0; call < kCalls; ++call) {
      if ((id + call) % 4 != 0) threads[id].stir(call);
    }
  }
  if (!withBarrier) return threads;
  for (uint32_t id = 0; id < kThreads; id += 2) std::swap(threads[id].a, threads[id + 1].a);
  for (Thread& thread : threads) thread.stir(7);
  return threads;
}

using Calls = OnEachDevice;

TEST_P(Calls, AFunctionThatStaysRunsUnderItsCallersMask) {
  for (const bool withBarrier : {false, true}) {
    const Program program = Program::fromSource(source(withBarrier));
    ASSERT_THAT(program.list({}, Listing::Wave), testing::HasSubstr("call &stir"));
    const Buffer out(device(), size_t{kThreads} * 4);
    const Buffer calls(device(), size_t{kThreads} * 4);
    Kernel(device(), program).bind("Out", out).bind("Calls", calls).dispatch({3, 1, 1});
    Words expectedOut;
    Words expectedCalls;
    for (const Thread& thread : simulate(withBarrier)) {
      expectedOut.push_back(thread.sum + thread.a);
      expectedCalls.push_back(thread.calls);
    }
    EXPECT_EQ(out.read<uint32_t>(), expectedOut) << "with a barrier: " << withBarrier;
    EXPECT_EQ(calls.read<uint32_t>(), expectedCalls);
  }
}

/// Runs one thread of a shader whose only resources are `Out` and the two counted buffers `Up` and `Down`.
Words runAlone(const Device& device, const std::string& declarations, const std::string& body) {
  const std::string text = "RWStructuredBuffer<uint> Out, Up, Down;" + declarations +
                           "[numthreads(1, 1, 1)] void main(uint id : SV_DispatchThreadID) {" + body + "}";
  const Buffer out(device, 2 * sizeof(uint32_t));
  Kernel kernel(device, Program::fromSource(text));
  const Buffer counted(device, 4 * sizeof(uint32_t));
  counted.setCounter(3);
  kernel.bind("Out", out).bind("Up", Buffer(device, 4)).bind("Down", counted).dispatch({1, 1, 1});
  return out.read<uint32_t>();
}

TEST_P(Calls, CallersKeepTheirOwnResources) {
  const std::string holder = R"(
    struct Holder { RWStructuredBuffer<uint> buffer; uint calls; void count() { ++calls; } };
    RWStructuredBuffer<uint> bufferOf(Holder holder) { if (holder.calls > 9) return holder.buffer; return holder.buffer; })";
  const std::string setUp = "Holder a = {Up, id}, b = {Down, id}; a.count(); b.count();";
  const Words expected = {0, 2};
  EXPECT_EQ(
      runAlone(device(), holder, setUp + "Out[0] = a.buffer.IncrementCounter(); Out[1] = b.buffer.DecrementCounter();"),
      expected);
  EXPECT_EQ(runAlone(device(), holder,
                     setUp + "Out[0] = bufferOf(a).IncrementCounter(); Out[1] = bufferOf(b).DecrementCounter();"),
            expected);
}

TEST_P(Calls, EachCallReturnsItsOwnObject) {
  const std::string classes = R"(
    interface Source { uint get(); };
    class Fixed : Source { uint value; uint get() { return value; } };
    Source make(uint value) { Fixed made; made.value = value; return made; })";
  EXPECT_EQ(
      runAlone(device(), classes, "Source a = make(id + 1), b = make(id + 2); Out[0] = a.get(); Out[1] = b.get();"),
      (Words{1, 2}));
}

TEST_P(Calls, APreciseFunctionThatOnlyReturnsItsArgumentIsPrecise) {
  // (1 + 2^-12)^2 rounds to 1 + 2^-11. A fused multiply-add would keep the 2^-24.
  EXPECT_EQ(runAlone(device(), "precise float keep(float x) { return x; }",
                     "float a = 1.000244140625 + Out[1]; Out[0] = asuint(keep(a * a - 1.00048828125));"),
            (Words{0, 0}));
}

TEST_P(Calls, ConstantArgumentsDecideHoweverManyCallsThereAre) {
  const std::string padding = repeated(400, "x = x * 3 + {};");
  const std::string functions = "StructuredBuffer<uint> Unbound; uint inner(uint x, uint mode) {" + padding +
                                "if (mode == 100) x += Unbound[0]; return mode; }"
                                "uint outer(uint x, uint mode) {" +
                                padding +
                                "return inner(x, mode); }"
                                "void fence(uint x, uint memory) {" +
                                padding + "Barrier(memory, 3); }";
  EXPECT_EQ(runAlone(device(), functions, repeated(8, "Out[0] += outer(id, {});") + repeated(8, "fence(id, 1 + {});")),
            (Words{28, 0}));
}

TEST(Inliner, RefusesAtOnceWhatWouldGrowWithoutBound) {
  std::string text = "RWStructuredBuffer<uint> Out; void f0() { Out[0] += 1; }\n";
  for (int i = 1; i <= 60; ++i) text += fmt::format("void f{0}() {{ f{1}(); f{1}(); }}\n", i, i - 1);
  const Program program = Program::fromSource(text + "[numthreads(1, 1, 1)] void main() { f60(); }");
  const Device& checker = deviceFor({"check"});
  EXPECT_THAT([&] { Kernel(checker, program).bind("Out", Buffer(checker, 4)).dispatch({1, 1, 1}); },
              testing::ThrowsMessage<InputError>(testing::HasSubstr("once its calls are inlined")));
}

INSTANTIATE_TEST_SUITE_P(, Calls, testing::ValuesIn(kTargets), nameOfTarget);

}  // namespace
}  // namespace wavelane::execution
