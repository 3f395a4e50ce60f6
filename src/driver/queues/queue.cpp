#include "driver/queues/queue.h"

#include <algorithm>
#include <span>

#include "driver/api/arguments.h"
#include "driver/api/entry_points.h"
#include "driver/commands/command_buffer.h"
#include "driver/device.h"
#include "driver/queues/fence.h"
#include "support/refuse.h"

namespace wavelane::driver {
namespace {

std::vector<SemaphoreUse> usesOf(std::span<const VkSemaphore> semaphores, std::span<const uint64_t> values) {
  std::vector<SemaphoreUse> uses;
  for (size_t index = 0; index < semaphores.size(); ++index) {
    uses.push_back({Semaphore::find(semaphores[index]), index < values.size() ? values[index] : 0});
  }
  return uses;
}

std::vector<SemaphoreUse> usesOf(std::span<const VkSemaphoreSubmitInfo> infos) {
  std::vector<SemaphoreUse> uses;
  for (const VkSemaphoreSubmitInfo& info : infos) uses.push_back({Semaphore::find(info.semaphore), info.value});
  return uses;
}

Submission submissionOf(const VkSubmitInfo& info) {
  const auto* given =
      findInChain<VkTimelineSemaphoreSubmitInfo>(info.pNext, VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO);
  const VkTimelineSemaphoreSubmitInfo values = given != nullptr ? *given : VkTimelineSemaphoreSubmitInfo{};
  Submission submission{.waits = usesOf({info.pWaitSemaphores, info.waitSemaphoreCount},
                                        {values.pWaitSemaphoreValues, values.waitSemaphoreValueCount}),
                        .signals = usesOf({info.pSignalSemaphores, info.signalSemaphoreCount},
                                          {values.pSignalSemaphoreValues, values.signalSemaphoreValueCount})};
  for (const VkCommandBuffer buffer : std::span(info.pCommandBuffers, info.commandBufferCount)) {
    submission.buffers.push_back(CommandBuffer::find(buffer));
  }
  return submission;
}

Submission submissionOf(const VkSubmitInfo2& info) {
  Submission submission{.waits = usesOf({info.pWaitSemaphoreInfos, info.waitSemaphoreInfoCount}),
                        .signals = usesOf({info.pSignalSemaphoreInfos, info.signalSemaphoreInfoCount})};
  for (const VkCommandBufferSubmitInfo& buffer : std::span(info.pCommandBufferInfos, info.commandBufferInfoCount)) {
    submission.buffers.push_back(CommandBuffer::find(buffer.commandBuffer));
  }
  return submission;
}

template <class Info>
VkResult QueueSubmit(VkQueue queue, uint32_t count, const Info* infos, VkFence fence) {
  std::vector<Submission> submissions;
  for (const Info& info : std::span(infos, count)) submissions.push_back(submissionOf(info));
  if (submissions.empty()) submissions.emplace_back();
  submissions.back().fence = Fence::find(fence);
  return Queue::from(queue).submit(std::move(submissions));
}

VkResult QueueWaitIdle(VkQueue queue) { return Queue::from(queue).waitIdle(); }

VkResult QueueBindSparse(VkQueue, uint32_t, const VkBindSparseInfo*, VkFence) {
  refuse("the application called vkQueueBindSparse, but this device has no sparse resources");
}

}  // namespace

VkResult Queue::submit(std::vector<Submission> submissions) {
  if (device.signals.deviceIsLost()) return waitIdle();
  if (!thread_) thread_.emplace("wavelane queue", [this] { serve(); });
  device.signals.change([&] {
    for (Submission& submission : submissions) {
      for (SemaphoreUse& wait : submission.waits) wait.semaphore->numberWait(wait.value);
      for (SemaphoreUse& signal : submission.signals) signal.semaphore->numberSignal(signal.value);
      pending_.push_back(std::move(submission));
    }
  });
  return VK_SUCCESS;
}

VkResult Queue::waitIdle() {
  return device.signals.wait([&] { return pending_.empty(); });
}

void Queue::serve() {
  const Submission* next = nullptr;
  const auto findReady = [&] {
    if (pending_.empty()) return false;
    next = &pending_.front();
    return std::ranges::all_of(next->waits, &SemaphoreUse::isReached);
  };
  while (device.signals.startWork(findReady)) {
    try {
      run(*next);
    } catch (const std::exception&) {
      if (explainFailure() == VK_ERROR_OUT_OF_HOST_MEMORY) complain("a command ran out of memory");
      device.lose();
    }
    device.signals.locked([&] {
      if (device.signals.deviceIsLost()) return;
      for (const SemaphoreUse& signal : next->signals) signal.semaphore->value = signal.value;
      if (next->fence != nullptr) next->fence->isSignalled = true;
      pending_.pop_front();
    });
    device.signals.endWork();
  }
}

void Queue::run(const Submission& submission) {
  {
    const std::lock_guard lock(device.execution);
    device.observer->submissionStarts(*this, !submission.waits.empty());
  }
  for (const CommandBuffer* buffer : submission.buffers) buffer->run(*this);
  const std::lock_guard lock(device.execution);
  device.observer->submissionEnds();
}

EntryPoints queueEntryPoints() {
  return {ENTRY_POINT_AS(QueueSubmit, QueueSubmit<VkSubmitInfo>),
          ENTRY_POINT_AS(QueueSubmit2, QueueSubmit<VkSubmitInfo2>), ENTRY_POINT(QueueWaitIdle),
          ENTRY_POINT(QueueBindSparse)};
}

}  // namespace wavelane::driver
