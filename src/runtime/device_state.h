// What a Device refers to: a backend, and the one way to call it.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "process/fork.h"
#include "process/modes.h"
#include "process/stack.h"
#include "runtime/backend/backend.h"
#include "runtime/turns.h"

namespace wavelane::runtime {

struct Entry;
struct LoadedEntry;

struct DeviceState {
  DeviceState(DeviceOptions settings, std::unique_ptr<Backend> opened);
  ~DeviceState();

  /// Waits for this thread's turn, which lasts as long as the result. Throws Cancelled or DeviceError.
  [[nodiscard]] std::unique_lock<Turns> hold() {
    if (leftInParent_) refuseAfterFork();
    return std::unique_lock(turns);
  }

  /// For the thread that has the turn: calls `work(backend)` on a large stack and with standard floats.
  template <class Work>
  void run(const Work& work) {
    if (running_) {
      if (hasLeftovers_) destroyLeftovers();
      return work(*backend);
    }
    const process::StandardFloats floats;
    stack_.run([&] {
      const Running running(running_);
      if (hasLeftovers_) destroyLeftovers();
      work(*backend);
    });
  }

  /// hold() and run() in one.
  template <class Work>
  void use(const Work& work) {
    const auto turn = hold();
    run(work);
  }

  /// Resets a smart pointer to something of the backend's. A destructor must not wait for another thread's dispatch,
  /// so if the device is busy, this leaves the object to the next call. Objects die in the order of their disposal.
  template <class Pointer>
  void dispose(Pointer& object) noexcept {
    if (!object) return;
    if (leftInParent_) return process::abandon(object);
    if (!turns.tryLock()) return leave(std::move(object));
    const std::unique_lock turn(turns, std::adopt_lock);
    run([&](Backend&) { object.reset(); });
  }

  /// Passes on, and forgets, the backend's report. It needs the turn, and calls the host's code.
  void deliverReport();
  bool hasReport() const { return !backend->report.findings.empty() || !backend->report.printed.empty(); }

  const DeviceOptions options;
  std::unique_ptr<Backend> backend;
  Turns turns;
  /// Using it needs the turn, and changing it a DelayFork too.
  std::map<const Entry*, std::weak_ptr<LoadedEntry>> loaded;

 private:
  struct Running {
    explicit Running(bool& running) : flag(running) { flag = true; }
    ~Running() { flag = false; }
    bool& flag;
  };

  [[noreturn]] static void refuseAfterFork();
  void repairAfterFork();
  void leave(std::shared_ptr<void> object);
  void destroyLeftovers();

  process::Stack stack_;
  bool running_ = false;  ///< The thread with the turn is inside run().
  process::ForkSafeMutex leftoversMutex_;
  std::vector<std::shared_ptr<void>> leftovers_;
  std::atomic<bool> hasLeftovers_ = false;
  const bool survivesFork_ = backend->survivesFork();
  /// This is a forked child, in which the backend can be neither used nor destroyed.
  bool leftInParent_ = false;
  process::AfterFork afterFork_{[this] { repairAfterFork(); }};
};

}  // namespace wavelane::runtime
