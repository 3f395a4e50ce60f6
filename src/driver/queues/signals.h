#pragma once

#include <vulkan/vulkan_core.h>

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>

namespace wavelane::driver {

class Observer;

/// One lock for the state of all a device's fences, semaphores, events, queries and queues. So a thread can wait for
/// any mix of them, and every wait ends when the device is lost. Conditions are tested with the lock held.
class Signals {
 public:
  using Condition = std::function<bool()>;

  explicit Signals(Observer& observer) : observer_(observer) {}

  template <class Reader>
  void read(const Reader& reader) {
    const std::lock_guard lock(mutex_);
    reader();
  }

  /// Makes a change, and wakes those that wait.
  template <class Change>
  void change(const Change& apply) {
    read(apply);
    changed_.notify_all();
  }

  /// For the application: VK_SUCCESS, VK_TIMEOUT or VK_ERROR_DEVICE_LOST.
  VkResult wait(const Condition& condition, uint64_t nanoseconds = UINT64_MAX);
  /// For the application: VK_SUCCESS, VK_NOT_READY or VK_ERROR_DEVICE_LOST.
  VkResult poll(const Condition& condition);
  /// For a queue. It gives false if the device is lost.
  bool await(const Condition& condition);

  void loseDevice();
  bool deviceIsLost() const { return lost_; }

 private:
  VkResult waitAtMost(const Condition& condition, uint64_t nanoseconds);

  Observer& observer_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::atomic<bool> lost_ = false;
};

}  // namespace wavelane::driver
