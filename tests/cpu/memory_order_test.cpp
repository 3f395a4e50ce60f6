// Each test tries to break the precondition of one rewrite in src/back/cpu/wave.
#include <gmock/gmock.h>

#include <thread>

#include "wavelane/wavelane.h"

namespace wavelane::cpu {
namespace {

using Words = std::vector<uint32_t>;
using testing::Each;

class MemoryOrder : public testing::TestWithParam<unsigned> {
 protected:
  static Device open() { return Device("cpu", {.threads = 7, .vectorBits = GetParam(), .cacheFolder = ""}); }
  Buffer words(size_t count) const { return {device_, count * 4}; }
  Kernel compile(const std::string& source) const { return {device_, Program::fromSource(source)}; }

  const Device device_ = open();
};

constexpr uint32_t kGroups = 2048;
constexpr uint32_t kThreads = kGroups * 64;

TEST_P(MemoryOrder, TheLastTicketOfACounterFollowsEveryFencedAddition) {
  Kernel kernel = compile(R"(
    RWStructuredBuffer<uint> Sum, Tickets, Out;
    uint last;
    [numthreads(64, 1, 1)] void main() {
      InterlockedAdd(Sum[0], 1);
      DeviceMemoryBarrier();
      if (Tickets.IncrementCounter() == last) InterlockedAdd(Sum[0], 0, Out[0]);
    })");
  for (int run = 0; run < 20; ++run) {
    const Buffer out = words(1);
    kernel.bind("Sum", words(1)).bind("Tickets", words(1)).bind("Out", out).set("last", kThreads - 1);
    kernel.dispatch({kGroups, 1, 1});
    ASSERT_EQ(out.read<uint32_t>(), Words{kThreads});
  }
}

TEST_P(MemoryOrder, WhatTheLastThreadAppendsComesLast) {
  Kernel kernel = compile(R"(
    AppendStructuredBuffer<uint> List;
    RWStructuredBuffer<uint> Done;
    uint last;
    [numthreads(64, 1, 1)] void main() {
      List.Append(1);
      DeviceMemoryBarrier();
      uint ticket;
      InterlockedAdd(Done[0], 1, ticket);
      DeviceMemoryBarrier();
      if (ticket == last) List.Append(2);
    })");
  for (int run = 0; run < 20; ++run) {
    const Buffer list = words(kThreads + 1);
    kernel.bind("List", list).bind("Done", words(1)).set("last", kThreads - 1).dispatch({kGroups, 1, 1});
    ASSERT_EQ(list.read<uint32_t>().back(), 2);
  }
}

TEST_P(MemoryOrder, TwoDevicesLoseNoAtomicInTheCallersMemory) {
  const Program program = Program::fromSource(R"(
    RWStructuredBuffer<uint> Bins;
    [numthreads(64, 1, 1)] void main(uint i : SV_DispatchThreadID) { InterlockedAdd(Bins[i % 16], 1); })");
  for (const uint32_t groups : {1, 256}) {
    Words bins(16);
    const auto add = [&] {
      const Device device = open();
      Kernel kernel(device, program);
      kernel.bind("Bins", Buffer::wrap(device, std::as_writable_bytes(std::span(bins))));
      for (int run = 0; run < 2000; ++run) kernel.dispatch({groups, 1, 1});
    };
    std::thread other(add);
    add();
    other.join();
    EXPECT_THAT(bins, Each(2 * 2000 * groups * 4));
  }
}

// Whichever thread finds the flag set must see the value that was stored before it, further down the stage.
TEST_P(MemoryOrder, AUniformLoadStaysAfterTheAtomicThatMakesItsValueVisible) {
  Kernel kernel = compile(R"(
    RWStructuredBuffer<uint> Stale;
    groupshared uint flag, data;
    [numthreads(256, 1, 1)] void main(uint t : SV_GroupIndex) {
      if (t == 0) { flag = 0; data = 0; }
      GroupMemoryBarrierWithGroupSync();
      uint seen;
      InterlockedOr(flag, 0, seen);
      GroupMemoryBarrier();
      uint got = data;
      Stale[t] = seen != 0 && got != 7;
      if (t == 0) { data = 7; GroupMemoryBarrier(); InterlockedOr(flag, 1); }
    })");
  const Buffer stale = words(256);
  kernel.bind("Stale", stale).dispatch({1, 1, 1});
  EXPECT_THAT(stale.read<uint32_t>(), Each(0));
}

TEST_P(MemoryOrder, AUniformLoadStaysAfterAStoreThroughAnotherBinding) {
  Kernel kernel = compile(R"(
    RWStructuredBuffer<uint> A, B, Out;
    [numthreads(64, 1, 1)] void main(uint t : SV_GroupIndex) {
      GroupMemoryBarrierWithGroupSync();
      if (t == 0) A[0] = 5;
      uint got = B[0];
      Out[t] = t == 0 ? got : 5;
    })");
  const Buffer both = words(1);
  const Buffer out = words(64);
  kernel.bind("A", both).bind("B", both).bind("Out", out).dispatch({1, 1, 1});
  EXPECT_THAT(out.read<uint32_t>(), Each(5));
}

TEST_P(MemoryOrder, AFieldIsStoredBeforeItIsLoadedThroughAnotherBinding) {
  Kernel kernel = compile(R"(
    RWStructuredBuffer<uint2> A, B;
    [numthreads(64, 1, 1)] void main(uint t : SV_GroupIndex) {
      A[t].x = 9;
      A[t].y = B[t].x;
    })");
  const Buffer both = words(128);
  kernel.bind("A", both).bind("B", both).dispatch({1, 1, 1});
  EXPECT_THAT(both.read<uint32_t>(), Each(9));
}

INSTANTIATE_TEST_SUITE_P(, MemoryOrder, testing::Values(128, 256, 512), testing::PrintToStringParamName());

}  // namespace
}  // namespace wavelane::cpu
