#include "driver/queues/signals.h"

#include <chrono>

#include "driver/observer.h"

namespace wavelane::driver {

VkResult Signals::waitAtMost(const Condition& condition, uint64_t nanoseconds) {
  // A longer time, of over a century, would overflow the clock.
  constexpr uint64_t kForEver = uint64_t{1} << 62;
  const auto isOver = [&] { return lost_ || condition(); };
  std::unique_lock lock(mutex_);
  if (nanoseconds >= kForEver) {
    changed_.wait(lock, isOver);
  } else if (nanoseconds == 0 ? !isOver() : !changed_.wait_for(lock, std::chrono::nanoseconds(nanoseconds), isOver)) {
    return VK_TIMEOUT;
  }
  return lost_ ? VK_ERROR_DEVICE_LOST : VK_SUCCESS;
}

VkResult Signals::wait(const Condition& condition, uint64_t nanoseconds) {
  const VkResult result = waitAtMost(condition, nanoseconds);
  if (result == VK_SUCCESS) observer_.hostSynchronised();
  if (result == VK_ERROR_DEVICE_LOST) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return queuesAtWork_ == 0; });
  }
  return result;
}

VkResult Signals::poll(const Condition& condition) {
  // Applications spin on a fence, which costs a GPU nothing, but takes a core from our workers. So a poll that fails
  // first sleeps for a moment, or until it would succeed.
  constexpr uint64_t kMoment = 100'000;
  const VkResult result = wait(condition, kMoment);
  return result == VK_TIMEOUT ? VK_NOT_READY : result;
}

bool Signals::await(const Condition& condition) { return waitAtMost(condition, UINT64_MAX) == VK_SUCCESS; }

bool Signals::startWork(const Condition& isReady) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return lost_ || isReady(); });
  if (lost_) return false;
  ++queuesAtWork_;
  return true;
}

void Signals::endWork() {
  change([&] { --queuesAtWork_; });
}

void Signals::loseDevice() {
  change([&] { lost_ = true; });
}

}  // namespace wavelane::driver
