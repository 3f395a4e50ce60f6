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

  /// Reads the state, or makes a change that nobody waits for.
  template <class Use>
  void locked(const Use& use) {
    const std::lock_guard lock(mutex_);
    use();
  }

  /// Makes a change, and wakes those that wait.
  template <class Change>
  void change(const Change& apply) {
    locked(apply);
    changed_.notify_all();
  }

  /// For the application: VK_SUCCESS, VK_TIMEOUT or VK_ERROR_DEVICE_LOST.
  VkResult wait(const Condition& condition, uint64_t nanoseconds = UINT64_MAX);
  /// For the application: VK_SUCCESS, VK_NOT_READY or VK_ERROR_DEVICE_LOST.
  VkResult poll(const Condition& condition);
  /// For a queue. It gives false if the device is lost.
  bool await(const Condition& condition);

  /// A queue runs each submission between these two. The first is await(), but counts the queue as at work.
  bool startWork(const Condition& isReady);
  void endWork();

  /// The application learns of it once no queue is at work, since it may then destroy what the queues use.
  void loseDevice();
  bool deviceIsLost() const { return lost_; }

 private:
  VkResult waitAtMost(const Condition& condition, uint64_t nanoseconds);

  Observer& observer_;
  std::mutex mutex_;
  std::condition_variable changed_;
  unsigned queuesAtWork_ = 0;
  std::atomic<bool> lost_ = false;
};

}  // namespace wavelane::driver
