#include <thread>

#include "driver/application.h"

namespace wavelane::driver_test {
namespace {

using testing::ElementsAre;

class Queues : public testing::Test {
 protected:
  VkFence fence() { return app.make(vkCreateFence, vkDestroyFence, {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO}); }

  VkSemaphore semaphore(VkSemaphoreType type, uint64_t initial = 0) {
    const VkSemaphoreTypeCreateInfo typeInfo{VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, nullptr, type, initial};
    return app.make(vkCreateSemaphore, vkDestroySemaphore, {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &typeInfo});
  }

  VkCommandBuffer copy(const Buffer& from, const Buffer& to) {
    const VkBufferCopy all{0, 0, from.size};
    return app.record([&](VkCommandBuffer commands) { vkCmdCopyBuffer(commands, from.handle, to.handle, 1, &all); });
  }

  struct Use {
    VkSemaphore semaphore = VK_NULL_HANDLE;
    uint64_t value = 0;

    uint32_t count() const { return semaphore != VK_NULL_HANDLE ? 1 : 0; }
    VkSemaphoreSubmitInfo info() const {
      return {VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO, nullptr, semaphore, value, VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT};
    }
  };

  static void submit(VkQueue queue, Use wait, VkCommandBuffer commands, Use signal, VkFence done = VK_NULL_HANDLE) {
    const VkSemaphoreSubmitInfo before = wait.info();
    const VkSemaphoreSubmitInfo after = signal.info();
    const VkCommandBufferSubmitInfo work{VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, nullptr, commands};
    const VkSubmitInfo2 info{
        VK_STRUCTURE_TYPE_SUBMIT_INFO_2, nullptr, 0, wait.count(), &before, 1, &work, signal.count(), &after};
    succeed(vkQueueSubmit2(queue, 1, &info, done));
  }

  void signal(VkSemaphore timeline, uint64_t value) {
    const VkSemaphoreSignalInfo info{VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, nullptr, timeline, value};
    succeed(vkSignalSemaphore(app.device, &info));
  }

  VkResult wait(VkSemaphore timeline, uint64_t value, uint64_t timeout = UINT64_MAX) {
    const VkSemaphoreWaitInfo info{VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, nullptr, 0, 1, &timeline, &value};
    return vkWaitSemaphores(app.device, &info, timeout);
  }

  Application app;
  const Buffer a = app.bufferOf({1});
  const Buffer b = app.bufferOf({2});
  const Buffer c = app.bufferOf({3});
};

TEST_F(Queues, WorkWaitsApartFromTheCaller) {
  const VkSemaphore timeline = semaphore(VK_SEMAPHORE_TYPE_TIMELINE, 4);
  const VkFence done = fence();
  submit(app.queue, {timeline, 5}, copy(a, b), {timeline, 9}, done);
  EXPECT_EQ(vkGetFenceStatus(app.device, done), VK_NOT_READY);
  EXPECT_EQ(vkWaitForFences(app.device, 1, &done, VK_TRUE, 1000), VK_TIMEOUT);
  EXPECT_EQ(wait(timeline, 9, 0), VK_TIMEOUT);
  EXPECT_THAT(b.read(), ElementsAre(2));

  signal(timeline, 5);
  succeed(vkWaitForFences(app.device, 1, &done, VK_TRUE, UINT64_MAX));
  EXPECT_THAT(b.read(), ElementsAre(1));
  uint64_t value = 0;
  succeed(vkGetSemaphoreCounterValue(app.device, timeline, &value));
  EXPECT_EQ(value, 9);
  succeed(vkResetFences(app.device, 1, &done));
  EXPECT_EQ(vkGetFenceStatus(app.device, done), VK_NOT_READY);
}

TEST_F(Queues, AWaitMayBeSubmittedBeforeItsSignalOnAnotherQueue) {
  const VkSemaphore timeline = semaphore(VK_SEMAPHORE_TYPE_TIMELINE);
  submit(app.queue, {timeline, 1}, copy(b, c), {timeline, 2});
  submit(app.secondQueue, {}, copy(a, b), {timeline, 1});
  succeed(wait(timeline, 2));
  EXPECT_THAT(c.read(), ElementsAre(1));
}

TEST_F(Queues, EachWaitOnABinarySemaphoreTakesOneSignal) {
  const VkSemaphore binary = semaphore(VK_SEMAPHORE_TYPE_BINARY);
  const VkSemaphore gate = semaphore(VK_SEMAPHORE_TYPE_TIMELINE);
  submit(app.queue, {}, copy(a, b), {binary});
  submit(app.secondQueue, {binary}, copy(b, c), {});
  succeed(vkDeviceWaitIdle(app.device));

  const VkFence done = fence();
  const Buffer fresh = app.bufferOf({8});
  submit(app.queue, {gate, 1}, copy(fresh, b), {binary});
  submit(app.secondQueue, {binary}, copy(b, c), {}, done);
  EXPECT_EQ(vkWaitForFences(app.device, 1, &done, VK_TRUE, 1'000'000), VK_TIMEOUT);
  signal(gate, 1);
  succeed(vkDeviceWaitIdle(app.device));
  EXPECT_THAT(c.read(), ElementsAre(8));
}

TEST_F(Queues, AWaitForAnyFenceEndsWithTheFirst) {
  const VkFence fences[] = {fence(), fence()};
  succeed(vkQueueSubmit(app.queue, 0, nullptr, fences[1]));
  EXPECT_EQ(vkWaitForFences(app.device, 2, fences, VK_FALSE, UINT64_MAX), VK_SUCCESS);
  EXPECT_EQ(vkWaitForFences(app.device, 2, fences, VK_TRUE, 0), VK_TIMEOUT);
}

TEST_F(Queues, CommandsWaitForTheHostsEventAndSetTheirOwn) {
  const VkEvent go = app.make(vkCreateEvent, vkDestroyEvent, {VK_STRUCTURE_TYPE_EVENT_CREATE_INFO});
  const VkEvent done = app.make(vkCreateEvent, vkDestroyEvent, {VK_STRUCTURE_TYPE_EVENT_CREATE_INFO});
  const VkCommandBuffer recorded = app.record([&](VkCommandBuffer commands) {
    vkCmdWaitEvents(commands, 1, &go, VK_PIPELINE_STAGE_HOST_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT, 0, nullptr, 0,
                    nullptr, 0, nullptr);
    vkCmdSetEvent(commands, done, VK_PIPELINE_STAGE_TRANSFER_BIT);
  });
  submit(app.queue, {}, recorded, {});
  EXPECT_EQ(vkGetEventStatus(app.device, done), VK_EVENT_RESET);
  succeed(vkSetEvent(app.device, go));
  succeed(vkQueueWaitIdle(app.queue));
  EXPECT_EQ(vkGetEventStatus(app.device, done), VK_EVENT_SET);
}

TEST_F(Queues, TwoThreadsMayDispatchOnePipelineAtOnce) {
  constexpr uint32_t kTimes = 200;
  const Pipeline pipeline = app.pipeline(R"(
    layout(local_size_x = 64) in;
    layout(binding = 0) buffer A { uint count; };
    void main() { atomicAdd(count, 1); })",
                                         1);
  const auto counting = [&](const Buffer& count) {
    return app.record([&](VkCommandBuffer commands) {
      app.bind(commands, pipeline, {count.range()});
      app.barrier(commands);
      vkCmdDispatch(commands, 4, 1, 1);
    });
  };
  const auto repeat = [&](VkQueue queue, VkCommandBuffer commands) {
    for (uint32_t time = 0; time < kTimes; ++time) submit(queue, {}, commands, {});
    succeed(vkQueueWaitIdle(queue));
  };
  const VkCommandBuffer first = counting(a);
  std::thread other(repeat, app.secondQueue, counting(b));
  repeat(app.queue, first);
  other.join();
  EXPECT_THAT(a.read(), ElementsAre(1 + kTimes * 256));
  EXPECT_THAT(b.read(), ElementsAre(2 + kTimes * 256));
}

}  // namespace
}  // namespace wavelane::driver_test
