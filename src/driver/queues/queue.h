#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include "driver/api/object.h"
#include "driver/queues/semaphore.h"
#include "process/thread.h"

namespace wavelane::driver {

class CommandBuffer;
struct Device;
struct Fence;

struct Submission {
  std::vector<SemaphoreUse> waits;
  std::vector<const CommandBuffer*> buffers;
  std::vector<SemaphoreUse> signals;
  Fence* fence = nullptr;
};

/// Runs its submissions in order, on a thread that starts with the first. A command that fails loses the device.
class Queue : public Handled<Queue, VkQueue> {
 public:
  explicit Queue(Device& owner) : device(owner) {}

  VkResult submit(std::vector<Submission> submissions);
  VkResult waitIdle();

  Device& device;

 private:
  void serve();
  void run(const Submission& submission);

  std::deque<Submission> pending_;         ///< Under the device's Signals. The first stays until it has run.
  std::optional<process::Thread> thread_;  ///< It ends when the device is lost, which it is before it is destroyed.
};

}  // namespace wavelane::driver
