// What a forked child can do with its parent's objects.
#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runtime/waiter.h"

namespace wavelane {
namespace {

using namespace std::chrono_literals;
using testing::Each;
using testing::HasSubstr;
using testing::ThrowsMessage;

/// Expects a child to meet the expectations in `work`. The alarm ends one that hangs.
void inChild(const std::function<void()>& work) {
#if __has_feature(thread_sanitizer)
  GTEST_SKIP() << "TSan does not follow a process with threads into its child";
#endif
  std::fflush(stdout);
  const pid_t child = fork();
  if (child == 0) {
    alarm(120);
    EXPECT_NO_THROW(work());
    std::fflush(stdout);
    _exit(testing::Test::HasFailure() ? 1 : 0);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

/// Compiles, and runs enough groups for several threads.
void fillWith(const Device& device, uint32_t value) {
  const Buffer out(device, 64 * 64 * 4);
  const Program program = Program::fromSource(
      "RWStructuredBuffer<uint> o; [numthreads(64, 1, 1)] void main(uint i : SV_DispatchThreadID) { o[i] = " +
      std::to_string(value) + "; }");
  Kernel(device, program).bind("o", out).dispatch({64});
  EXPECT_THAT(out.read<uint32_t>(), Each(value));
}

class Fork : public testing::TestWithParam<const char*> {
 protected:
  const Device device{GetParam(), {.threads = 3, .check = {.stepLimit = UINT64_MAX}}};
};

INSTANTIATE_TEST_SUITE_P(, Fork, testing::Values("cpu", "check"), [](const auto& info) { return info.param; });

TEST_P(Fork, OfAnIdleDeviceLeavesItWorkingInEveryGeneration) {
  fillWith(device, 1);
  inChild([&] {
    fillWith(device, 2);
    inChild([&] { fillWith(device, 3); });
  });
  fillWith(device, 4);
}

TEST_P(Fork, DuringAnotherThreadsDispatchWaitsForNothing) {
  Waiter endless(device);
  Waiter sameCode(device);
  sameCode.release();
  std::future<void> running = endless.start();
  inChild([&] {
    sameCode.run();
    fillWith(device, 1);
  });
  endless.release();
  running.get();
}

TEST_P(Fork, WhileAnotherThreadCompilesLeavesNoLockHeld) {
  const std::jthread compiling([&](const std::stop_token& stop) {
    for (uint32_t value = 0; !stop.stop_requested(); ++value) fillWith(device, value);
  });
  for (int round = 0; round < 10; ++round) inChild([&] { fillWith(device, 7); });
}

TEST_P(Fork, TakesItsThreadsTimeoutAlong) {
  Waiter endless(device);
  const Timeout timeout(device, 100ms);
  inChild([&] { EXPECT_THROW(endless.run(), Cancelled); });
}

TEST(ForkWithGpu, IsAnErrorInTheChildAlone) {
  std::optional<Device> device("gpu");
  std::optional<Buffer> buffer(std::in_place, *device, 4);
  inChild([&] {
    const auto namesTheFork = ThrowsMessage<DeviceError>(HasSubstr("fork"));
    EXPECT_THAT([&] { buffer->clear(); }, namesTheFork);
    EXPECT_THAT([&] { Device("gpu"); }, namesTheFork);
    buffer.reset();
    device.reset();
    fillWith(Device("cpu"), 1);
  });
  fillWith(*device, 2);
}

}  // namespace
}  // namespace wavelane
