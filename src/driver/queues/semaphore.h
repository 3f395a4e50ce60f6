#pragma once

#include <cstdint>

#include "driver/api/object.h"

namespace wavelane::driver {

/// Every semaphore is a timeline. A binary one numbers its signals and its waits as they are submitted, and wait
/// number N waits for signal number N. All of it is under the device's Signals.
class Semaphore : public Handled<Semaphore, VkSemaphore> {
 public:
  Semaphore(bool isBinary, uint64_t initial) : value(initial), isBinary_(isBinary) {}

  /// Each of these replaces the value that the application gave, if the semaphore is binary.
  void numberSignal(uint64_t& given) {
    if (isBinary_) given = ++signals_;
  }
  void numberWait(uint64_t& given) {
    if (isBinary_) given = ++waits_;
  }

  uint64_t value;

 private:
  const bool isBinary_;
  uint64_t signals_ = 0;
  uint64_t waits_ = 0;
};

/// A wait for a value, or a signal of it.
struct SemaphoreUse {
  Semaphore* semaphore;
  uint64_t value;

  bool isReached() const { return semaphore->value >= value; }
};

}  // namespace wavelane::driver
