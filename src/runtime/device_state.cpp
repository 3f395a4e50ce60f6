#include "runtime/device_state.h"

#include <cstdio>

namespace wavelane::runtime {

DeviceState::DeviceState(DeviceOptions settings, std::unique_ptr<Backend> opened)
    : options(std::move(settings)), backend(std::move(opened)), turns(backend->cancellation) {}

DeviceState::~DeviceState() {
  if (leftInParent_) {
    process::abandon(leftovers_);
    process::abandon(backend);
    return;
  }
  run([&](Backend&) { backend.reset(); });
}

void DeviceState::deliverReport() {
  Report report = std::exchange(backend->report, {});
  if (options.onReport) return options.onReport(std::move(report));
  std::fwrite(report.printed.data(), 1, report.printed.size(), stdout);
  std::vector<Finding> errors;
  for (Finding& finding : report.findings) {
    if (finding.severity == Severity::Warning) std::fputs(finding.text.c_str(), stderr);
    if (finding.severity == Severity::Error) errors.push_back(std::move(finding));
  }
  if (!errors.empty()) throw FindingError(std::move(errors));
}

void DeviceState::refuseAfterFork() {
  throw DeviceError(
      "this gpu device was opened before the process forked, and Vulkan does not survive a fork; open it only after "
      "the fork, or spawn the process instead");
}

void DeviceState::repairAfterFork() {
  leftInParent_ = !survivesFork_;
  if (!turns.forgetOtherThreads()) return;
  running_ = false;
  process::abandon(backend->report);
}

void DeviceState::leave(std::shared_ptr<void> object) {
  const std::lock_guard lock(leftoversMutex_);
  leftovers_.push_back(std::move(object));
  hasLeftovers_ = true;
}

void DeviceState::destroyLeftovers() {
  std::vector<std::shared_ptr<void>> taken;
  {
    const std::lock_guard lock(leftoversMutex_);
    taken.swap(leftovers_);
    hasLeftovers_ = false;
  }
  for (std::shared_ptr<void>& object : taken) object.reset();
}

}  // namespace wavelane::runtime
