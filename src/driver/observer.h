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
  runtime::Launch& launch;
  Size3 firstGroup;
  Size3 groups;
};

/// inspection/inspector.h makes one.
class Observer {
 public:
  virtual ~Observer() = default;

  // Any thread may call these at any time.
  virtual void allocated(const Allocation&) {}
  /// The host has learnt that some work has finished: from a fence, a semaphore, an event, a query or an idle queue.
  virtual void hostSynchronised() {}

  // These are called one at a time, in the order of execution.
  virtual void submissionStarts(const Queue&, bool /*waitedForSemaphore*/) {}
  virtual void barrier(const Queue&, const std::vector<Dependency>&) {}
  virtual void transfer(const Queue&, const Transfer&) {}
  /// Comes before an indirect dispatch, even one of no groups.
  virtual void readsCounts(const Queue&, const Pipeline&, const MemoryRange& /*counts*/) {}
  /// Must call `run`, which leaves its findings and printed text in the backend's report.
  virtual void dispatch(const Queue&, const Dispatch&, const std::function<void()>& run) = 0;
  /// Comes before the submission signals anything.
  virtual void submissionEnds() = 0;
};

}  // namespace wavelane::driver
