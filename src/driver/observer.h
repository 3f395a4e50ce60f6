// What checking, capturing and profiling get to see of an application.
#pragma once

#include <vulkan/vulkan_core.h>

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "driver/memory/memory.h"
#include "runtime/backend/backend.h"

namespace wavelane::driver {

struct Device;
struct Pipeline;
class Queue;

/// A command that moves bytes without a shader.
struct Transfer {
  const char* command;  ///< Such as "vkCmdCopyBuffer".
  std::vector<MemoryRange> reads;
  std::vector<MemoryRange> writes;
};

/// One barrier of vkCmdPipelineBarrier or vkCmdWaitEvents.
struct Dependency {
  VkPipelineStageFlags2 sourceStages = 0;
  VkAccessFlags2 sourceAccess = 0;
  VkPipelineStageFlags2 destinationStages = 0;
  VkAccessFlags2 destinationAccess = 0;
  /// That of a buffer or an image, where it is not for all memory.
  std::optional<MemoryRange> range;
};

struct Dispatch {
  const Pipeline& pipeline;
  /// For each of the kernel's resources. Push constants are among them.
  const runtime::Bindings& bindings;
  Size3 firstGroup;
  Size3 groups;
  /// Where vkCmdDispatchIndirect read `groups`.
  std::optional<MemoryRange> counts;
};

/// By default it shows what shaders print, and the checker's findings, as they come.
class Observer {
 public:
  explicit Observer(Device& device) : device_(device) {}
  virtual ~Observer() = default;

  // Any thread may call these at any time.
  virtual void allocated(const Allocation&) {}
  virtual void freeing(const Allocation&) {}
  /// The host has learnt that some work has finished: from a fence, a semaphore, an event, a query or an idle queue.
  virtual void hostSynchronised() {}

  // These are called one at a time, in the order of execution.
  virtual void submissionStarts(const Queue&, bool /*waitedForSemaphore*/) {}
  virtual void barrier(const Queue&, const std::vector<Dependency>&) {}
  virtual void transfer(const Queue&, const Transfer&) {}
  /// Must call `run`, which leaves its findings and printed text in the backend's report.
  virtual void dispatch(const Queue&, const Dispatch&, const std::function<void()>& run);

 protected:
  Device& device_;
};

}  // namespace wavelane::driver
