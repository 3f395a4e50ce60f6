// CancelScope, Timeout and CancelOnInterrupt. turns.h says how a cancellation finds its call.
#include <algorithm>
#include <cmath>
#include <condition_variable>
#include <thread>

#include "process/interrupts.h"
#include "process/thread.h"
#include "runtime/state.h"

namespace wavelane {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

Clock::time_point deadlineAfter(Seconds limit) {
  const process::StandardFloats floats;
  const volatile double seconds = limit.count();
  if (std::isnan(seconds)) refuse("a timeout must be a number of seconds");
  // Longer waits overflow the clock.
  limit = std::clamp(Seconds(double{seconds}), Seconds(0), Seconds(std::chrono::years(100)));
  const volatile Clock::rep ticks = std::chrono::duration_cast<Clock::duration>(limit).count();
  return Clock::now() + Clock::duration(Clock::rep{ticks});
}

/// Of the CancelOnInterrupt that lives, or that lived last.
struct {
  const process::InterruptHook* hook;
  std::span<const Device> devices;
  std::atomic<bool> happened;
} interrupt;

}  // namespace

struct CancelScope::State {
  std::shared_ptr<runtime::DeviceState> device;
  runtime::Turns::Scope scope;
};

CancelScope::CancelScope(const Device& device) : state_(new State{device.state()}) {
  state_->device->turns.add(state_->scope);
}

CancelScope::~CancelScope() { state_->device->turns.remove(state_->scope); }

void CancelScope::cancel() const noexcept { state_->device->turns.cancel(state_->scope); }

bool CancelScope::cancelled() const { return state_->scope.cancelled; }

struct Timeout::State {
  State(const Device& device, Clock::time_point end)
      : scope(device), timeouts(device.state()->backend->cancellation.timeouts), deadline(end) {}

  void watch() {
    if (Clock::now() >= deadline) return scope.cancel();
    watchdog = std::make_unique<process::Thread>("wavelane timer", [this] {
      std::unique_lock lock(mutex);
      if (!wake.wait_until(lock, deadline, [&] { return ended; })) scope.cancel();
    });
  }

  /// The thread that forks takes its time limits with it.
  void watchInChild() {
    process::abandon(watchdog);
    process::abandon(mutex);
    process::abandon(wake);
    try {
      if (owner == std::this_thread::get_id()) watch();
    } catch (const DeviceError&) {
      scope.cancel();
    }
  }

  const CancelScope scope;
  std::atomic<unsigned>& timeouts;
  const Clock::time_point deadline;
  const std::thread::id owner = std::this_thread::get_id();
  std::mutex mutex;
  std::condition_variable wake;
  bool ended = false;
  std::unique_ptr<process::Thread> watchdog;
  process::AfterFork afterFork{[this] { watchInChild(); }};
};

Timeout::Timeout(const Device& device, std::chrono::duration<double> limit)
    : state_(std::make_unique<State>(device, deadlineAfter(limit))) {
  state_->watch();
  ++state_->timeouts;
}

Timeout::~Timeout() {
  --state_->timeouts;
  const std::lock_guard lock(state_->mutex);
  state_->ended = true;
  state_->wake.notify_one();
}

bool Timeout::expired() const { return state_->scope.cancelled(); }

CancelOnInterrupt::CancelOnInterrupt(std::span<const Device> devices) {
  const auto cancelAll = [devices] {
    interrupt.happened = true;
    for (const Device& device : devices) device.cancel();
  };
  interrupt.happened = false;
  interrupt.hook = new process::InterruptHook(cancelAll, process::InterruptHook::PassOn::AfterTheFirst);
  interrupt.devices = devices;
}

CancelOnInterrupt::~CancelOnInterrupt() {
  const std::span<const Device> devices = interrupt.devices;
  delete interrupt.hook;
  if (!interrupt.happened) return;
  // A cancellation that found no dispatch must not strike a later one.
  for (const Device& device : devices) device.state()->backend->cancellation.requested = false;
}

bool CancelOnInterrupt::happened() { return interrupt.happened; }

}  // namespace wavelane
