// Timeouts on a GPU, which cannot stop the work that it has been given.
#include <gmock/gmock.h>

#include <thread>

#include "runtime/gpu/gpu_backend.h"
#include "runtime/state.h"

namespace wavelane {
namespace {

using namespace std::chrono_literals;

/// Stands between the device and its driver. It counts dispatches, and can make all work seem slow or endless.
struct Driver {
  static inline PFN_vkCmdDispatch dispatch;
  static inline PFN_vkWaitForFences wait;
  static inline int queued;
  static inline int mostQueued;
  static inline std::chrono::milliseconds perDispatch;
  static inline bool stuck;

  static void record(VkCommandBuffer commands, uint32_t x, uint32_t y, uint32_t z) {
    mostQueued = std::max(mostQueued, ++queued);
    dispatch(commands, x, y, z);
  }

  static VkResult waitFor(VkDevice device, uint32_t count, const VkFence* fences, VkBool32 all, uint64_t nanoseconds) {
    if (stuck) {
      std::this_thread::sleep_for(std::chrono::nanoseconds(nanoseconds));
      return VK_TIMEOUT;
    }
    std::this_thread::sleep_for(std::exchange(queued, 0) * perDispatch);
    return wait(device, count, fences, all, UINT64_MAX);
  }

  static Device open() {
    queued = mostQueued = 0;
    perDispatch = 0ms;
    stuck = false;
    auto context = std::make_unique<gpu::Context>(std::nullopt);
    dispatch = std::exchange(context->api.CmdDispatch, record);
    wait = std::exchange(context->api.WaitForFences, waitFor);
    auto backend = std::make_unique<gpu::Backend>(std::move(context), DeviceOptions{});
    return Device(std::make_shared<runtime::DeviceState>(DeviceOptions{}, std::move(backend)));
  }
};

class GpuTimeout : public testing::Test {
 protected:
  GpuTimeout() { count.bind("n", total).prepare(); }

  const Device device = Driver::open();
  const Buffer total{device, 4};
  Kernel count{device,
               Program::fromSource("RWStructuredBuffer<uint> n; [numthreads(1, 1, 1)] void main() { ++n[0]; }")};
};

TEST_F(GpuTimeout, StopsBetweenDispatchesAndKeepsTheDevice) {
  Driver::perDispatch = 5ms;
  uint32_t returned = 0;
  const auto forEver = [&] {
    const Timeout timeout(device, 200ms);
    for (;; ++returned) count.dispatch({1});
  };
  EXPECT_THROW(forEver(), Cancelled);
  EXPECT_LE(Driver::mostQueued, 4);
  EXPECT_THAT(total.read<uint32_t>()[0], testing::AnyOf(returned, returned + 1));
}

TEST_F(GpuTimeout, LeavesUntimedWorkInLargeBatches) {
  for (int turn = 0; turn < 100; ++turn) count.dispatch({1});
  EXPECT_EQ(Driver::mostQueued, 100);
}

TEST_F(GpuTimeout, EndsAWaitForOneLongDispatch) {
  count.dispatch({1});
  Driver::stuck = true;
  {
    const Timeout timeout(device, 20ms);
    EXPECT_THROW(count.dispatch({1}), Cancelled);
    EXPECT_THROW(total.read<uint32_t>(), Cancelled);
  }
  device.cancel();
  EXPECT_THROW(device.finish(), Cancelled);
  Driver::stuck = false;
  count.dispatch({1});
  EXPECT_EQ(total.read<uint32_t>()[0], 2);
}

}  // namespace
}  // namespace wavelane
