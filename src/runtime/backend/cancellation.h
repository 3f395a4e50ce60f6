#pragma once

#include <atomic>

#include "wavelane/error.h"

namespace wavelane::runtime {

/// Whether a device's work should stop. Any thread, or a signal handler, may set these.
struct Cancellation {
  /// The call that has the device is cancelled. A dispatch that can end early then just returns, and a wait for work
  /// that cannot calls stop().
  std::atomic<bool> raised = false;
  /// Device::cancel was called, and no call has thrown for it yet.
  std::atomic<bool> requested = false;
  /// How many Timeouts live. While any does, a device that cannot stop its work keeps little of it queued.
  std::atomic<unsigned> timeouts = 0;

  void request() noexcept {
    requested = true;
    raised = true;
  }

  [[noreturn]] void stop() {
    requested = false;
    throw Cancelled("the dispatch was cancelled");
  }
};

}  // namespace wavelane::runtime
