#include <algorithm>
#include <cmath>
#include <condition_variable>
#include <csignal>
#include <thread>

#include "runtime/state.h"

namespace wavelane {
namespace {

/// A cancellation that found no dispatch must not strike a later one.
void forgetCancellation(const Device& device) { device.state()->backend->cancel = false; }

struct {
  std::span<const Device> devices;
  std::atomic<bool> happened;
  struct sigaction previous;
} interrupt;

}  // namespace

struct Timeout::State {
  Device device;
  std::mutex mutex;
  std::condition_variable_any wake;
  std::atomic<bool> expired = false;
  std::jthread watchdog;
};

Timeout::Timeout(const Device& device, std::chrono::duration<double> limit) : state_(new State{device}) {
  if (std::isnan(limit.count())) refuse("a timeout must be a number of seconds");
  // Longer waits overflow the clock.
  limit = std::clamp<std::chrono::duration<double>>(limit, {}, std::chrono::years(100));
  try {
    state_->watchdog = std::jthread([&state = *state_, limit](const std::stop_token& stop) {
      std::unique_lock lock(state.mutex);
      if (state.wake.wait_for(lock, stop, limit, [&] { return stop.stop_requested(); })) return;
      state.expired = true;
      state.device.cancel();
    });
  } catch (const std::system_error& error) {
    throw DeviceError(fmt::format("cannot start a thread for the timeout: {}", error.what()));
  }
}

Timeout::~Timeout() {
  state_->watchdog = {};
  if (state_->expired) forgetCancellation(state_->device);
}

bool Timeout::expired() const { return state_->expired; }

CancelOnInterrupt::CancelOnInterrupt(std::span<const Device> devices) {
  interrupt.devices = devices;
  interrupt.happened = false;
  struct sigaction action{};
  action.sa_handler = [](int) {
    interrupt.happened = true;
    for (const Device& device : interrupt.devices) device.cancel();
  };
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  sigaction(SIGINT, &action, &interrupt.previous);
}

CancelOnInterrupt::~CancelOnInterrupt() {
  sigaction(SIGINT, &interrupt.previous, nullptr);
  if (!interrupt.happened) return;
  for (const Device& device : interrupt.devices) forgetCancellation(device);
}

bool CancelOnInterrupt::happened() { return interrupt.happened; }

}  // namespace wavelane
