// Timeouts, scopes and Ctrl-C: each stops its own calls, and no others.
#include <gmock/gmock.h>

#include <csignal>
#include <future>

#include "runtime/waiter.h"

namespace wavelane {
namespace {

using namespace std::chrono_literals;

class Cancelling : public testing::TestWithParam<const char*> {
 protected:
  const Device device{GetParam(), {.check = {.stepLimit = UINT64_MAX}}};
};

INSTANTIATE_TEST_SUITE_P(, Cancelling, testing::Values("cpu", "check"), [](const auto& info) { return info.param; });

TEST_P(Cancelling, ATimeoutEndsItsOwnWaitForTheDevice) {
  Waiter first(device);
  Waiter second(device);
  std::optional<Buffer> doomed(std::in_place, device, 4);
  std::future<void> running = first.start();
  {
    const Timeout timeout(device, 20ms);
    EXPECT_THROW(second.run(), Cancelled);
    EXPECT_THROW(doomed->read<uint32_t>(), Cancelled);
    EXPECT_TRUE(timeout.expired());
  }
  // Neither of these needs the device.
  doomed.reset();
  EXPECT_EQ(device.info().name, GetParam());
  first.release();
  EXPECT_NO_THROW(running.get());
  second.release();
  EXPECT_NO_THROW(second.run());
}

TEST_P(Cancelling, AScopeStopsEveryDispatchOfItsThreadAlone) {
  Waiter waiter(device);
  const Buffer buffer(device, 4);
  {
    const CancelScope scope(device);
    const std::jthread other([&] {
      waiter.awaitStart();
      scope.cancel();
    });
    EXPECT_THROW(waiter.run(), Cancelled);
    waiter.release();
    EXPECT_THROW(waiter.run(), Cancelled);
    EXPECT_THROW(device.throwIfCancelled(), Cancelled);
    EXPECT_EQ(buffer.read<uint32_t>()[0], 0);
    EXPECT_NO_THROW(std::async(std::launch::async, [&] { waiter.run(); }).get());
  }
  EXPECT_NO_THROW(waiter.run());
}

TEST_P(Cancelling, TheDevicesCancelStopsOneDispatchOfAnyThread) {
  Waiter waiter(device);
  std::future<void> running = waiter.start();
  device.cancel();
  EXPECT_THROW(running.get(), Cancelled);
  waiter.release();
  device.cancel();
  device.finish();
  EXPECT_THROW(waiter.run(), Cancelled);
  EXPECT_NO_THROW(waiter.run());
}

TEST_P(Cancelling, AStreamOfTimeoutsNeverCutsAnotherThreadShort) {
  const Program program = Program::fromSource(
      "RWStructuredBuffer<uint> n; [numthreads(1, 1, 1)] void main(uint i : SV_GroupID) { InterlockedAdd(n[0], 1); }");
  const Buffer total(device, 4);
  std::jthread impatient([&](const std::stop_token& stop) {
    Kernel kernel(device, program);
    kernel.bind("n", Buffer(device, 4));
    for (int turn = 0; !stop.stop_requested(); ++turn) {
      const Timeout timeout(device, turn % 100 * 1us);
      const auto forEver = [&] {
        while (true) kernel.dispatch({50});
      };
      EXPECT_THROW(forEver(), Cancelled);
    }
  });
  Kernel kernel(device, program);
  kernel.bind("n", total);
  for (int turn = 0; turn < 2000; ++turn) kernel.dispatch({50});
  EXPECT_EQ(total.read<uint32_t>()[0], 2000 * 50);
}

class Interrupts : public testing::Test {
 protected:
  void TearDown() override { std::signal(SIGINT, before_); }
  static void count(int) { handled = handled + 1; }

  static inline volatile sig_atomic_t handled = 0;
  const Device device{"check"};

 private:
  const sighandler_t before_ = std::signal(SIGINT, SIG_DFL);
};

TEST_F(Interrupts, ThatAreIgnoredStayIgnored) {
  std::signal(SIGINT, SIG_IGN);
  {
    const CancelOnInterrupt interrupts({&device, 1});
    std::raise(SIGINT);
    std::raise(SIGINT);
    EXPECT_NO_THROW(device.throwIfCancelled());
  }
  EXPECT_EQ(std::signal(SIGINT, SIG_DFL), SIG_IGN);
}

TEST_F(Interrupts, GoToTheHostAfterTheFirst) {
  std::signal(SIGINT, count);
  {
    const CancelOnInterrupt interrupts({&device, 1});
    EXPECT_THROW(CancelOnInterrupt({&device, 1}), InputError);
    std::raise(SIGINT);
    EXPECT_EQ(handled, 0);
    EXPECT_THROW(device.throwIfCancelled(), Cancelled);
    std::raise(SIGINT);
    EXPECT_EQ(handled, 1);
  }
  EXPECT_NO_THROW(device.throwIfCancelled());
  EXPECT_EQ(std::signal(SIGINT, SIG_DFL), count);
}

TEST_F(Interrupts, EndTheProcessTheSecondTimeByDefault) {
  const auto twice = [&] {
    const CancelOnInterrupt interrupts({&device, 1});
    std::raise(SIGINT);
    std::fputs("survived one", stderr);
    std::raise(SIGINT);
  };
  EXPECT_EXIT(twice(), testing::KilledBySignal(SIGINT), "survived one");
}

TEST_F(Interrupts, KeepAHandlerThatTheHostSetsMeanwhile) {
  {
    const CancelOnInterrupt interrupts({&device, 1});
    std::signal(SIGINT, count);
  }
  EXPECT_EQ(std::signal(SIGINT, SIG_DFL), count);
}

}  // namespace
}  // namespace wavelane
