#pragma once

#include <atomic>
#include <future>
#include <thread>

#include "wavelane/wavelane.h"

namespace wavelane {

/// A kernel for `cpu` or `check` that runs until the host releases it.
class Waiter {
 public:
  explicit Waiter(const Device& device) : kernel_(device, program()) {
    kernel_.bind("words", Buffer::wrap(device, std::as_writable_bytes(std::span<uint32_t>(words_))));
  }

  void run() { kernel_.dispatch({1}); }
  /// Runs it on another thread, and returns once that has the device.
  std::future<void> start() {
    std::future<void> running = std::async(std::launch::async, [this] { run(); });
    awaitStart();
    return running;
  }
  void awaitStart() {
    while (std::atomic_ref(words_[0]) == 0) std::this_thread::yield();
  }
  void release() { std::atomic_ref(words_[1]).store(1); }

 private:
  static const Program& program() {
    static const Program compiled = Program::fromSource(R"(
      globallycoherent RWStructuredBuffer<uint> words;
      [numthreads(1, 1, 1)] void main() {
        uint seen;
        InterlockedExchange(words[0], 1, seen);
        do InterlockedCompareExchange(words[1], 2, 2, seen); while (seen == 0);
      })");
    return compiled;
  }

  std::array<uint32_t, 2> words_{};
  Kernel kernel_;
};

}  // namespace wavelane
