#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "wavelane/export.h"
#include "wavelane/finding.h"

namespace wavelane {

namespace runtime {
struct DeviceState;
}  // namespace runtime

/// A setting left at 0 or empty comes from the environment variable beside it, or else is chosen for you.
struct DeviceOptions {
  /// WAVELANE_THREADS: for `cpu` and `check`. By default, one for each core that the process may use.
  unsigned threads = 0;
  /// WAVELANE_VECTOR_BITS: 128, 256 or 512 keeps `cpu` to vectors no wider than that.
  unsigned vectorBits = 0;
  /// WAVELANE_WAVE_SIZE: a power of two from 4 to 128. 32 by default on `cpu` and `check`.
  unsigned waveSize = 0;
  /// WAVELANE_CACHE: where machine code is kept between processes. An empty string keeps none.
  std::optional<std::string> cacheFolder;
  CheckOptions check;
  /// Called after each dispatch that has findings or printed text. Without it, the text goes to standard output,
  /// warnings go to standard error, and errors are thrown as a FindingError.
  std::function<void(Report)> onReport;
};

class WAVELANE_API FindingError : public Error {
 public:
  explicit FindingError(std::vector<Finding> findings);
  const std::vector<Finding>& findings() const { return findings_; }

 private:
  std::vector<Finding> findings_;
};

struct DeviceInfo {
  std::string name;  ///< "cpu", "check" or "gpu:0"
  std::string description;
};

/// Runs kernels and holds their resources. Copies refer to one device, which lives until they and everything made
/// from it are gone.
///
/// Work takes effect in the order of the calls, though a GPU may still be at it when a call returns. Any thread may
/// use a device and its resources; their calls take turns.
class WAVELANE_API Device {
 public:
  /// "cpu", "check", "gpu" or "gpu:N". With no name: WAVELANE_DEVICE, or else "cpu".
  explicit Device(std::string_view name = {}, const DeviceOptions& options = {});
  explicit Device(std::shared_ptr<runtime::DeviceState> state) : state_(std::move(state)) {}

  static std::vector<DeviceInfo> list();
  DeviceInfo info() const;

  /// Waits for all work so far. Reading a resource does so too.
  void finish() const;
  /// Milliseconds that the device takes over what `work` gives it. A GPU measures them by its own timestamps.
  double time(const std::function<void()>& work) const;

  /// Makes the running dispatch, or else the next, throw Cancelled, whichever thread it belongs to. Safe in a signal
  /// handler.
  void cancel() const noexcept;
  /// Takes a cancellation that no dispatch has, for long work between dispatches.
  void throwIfCancelled() const;

  const std::shared_ptr<runtime::DeviceState>& state() const { return state_; }

 private:
  std::shared_ptr<runtime::DeviceState> state_;
};

/// Lets any thread stop the calls on a device that one thread makes: the thread that made the scope, for as long as the
/// scope lives. After cancel(), its dispatches throw Cancelled, and so does any call of its that has to wait for the
/// device. Other threads' calls go on.
class WAVELANE_API CancelScope {
 public:
  explicit CancelScope(const Device& device);
  ~CancelScope();

  /// Safe in a signal handler.
  void cancel() const noexcept;
  bool cancelled() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// A CancelScope that is cancelled when the time is up.
class WAVELANE_API Timeout {
 public:
  Timeout(const Device& device, std::chrono::duration<double> limit);
  ~Timeout();
  bool expired() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// While one lives, Ctrl-C calls Device::cancel on the devices. A second Ctrl-C does what it did before, which by
/// default ends the process, and a process that ignores Ctrl-C goes on ignoring it. There may be only one at a time.
/// The devices must outlive it.
class WAVELANE_API CancelOnInterrupt {
 public:
  explicit CancelOnInterrupt(std::span<const Device> devices);
  CancelOnInterrupt(const CancelOnInterrupt&) = delete;
  CancelOnInterrupt& operator=(const CancelOnInterrupt&) = delete;
  ~CancelOnInterrupt();

  /// Whether the latest one, alive or not, met a Ctrl-C.
  static bool happened();
};

}  // namespace wavelane
