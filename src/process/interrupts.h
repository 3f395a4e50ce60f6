#pragma once

#include <functional>

namespace wavelane::process {

/// Borrows SIGINT for as long as it lives, unless the process ignores that signal.
class InterruptHook {
 public:
  /// Which interrupts also do what they did before: call the host's handler, or by default end the process.
  enum class PassOn { All, AfterTheFirst };

  /// `react` runs in a signal handler, on any thread. Throws InputError if another hook lives.
  InterruptHook(std::function<void()> react, PassOn passOn);
  /// Waits for any `react` that is running.
  ~InterruptHook();
  InterruptHook(const InterruptHook&) = delete;
  InterruptHook& operator=(const InterruptHook&) = delete;

 private:
  std::function<void()> react_;
};

}  // namespace wavelane::process
