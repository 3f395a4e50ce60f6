#include "process/isolation.h"
#include "runtime/environment.h"
#include "runtime/state.h"
#include "support/diagnostics.h"
#include "support/text.h"

namespace wavelane {
namespace runtime {
namespace {

std::unique_ptr<Backend> open(std::string_view name, const DeviceOptions& options) {
  if (name.empty()) name = environment("WAVELANE_DEVICE");
  if (name.empty() || name == "cpu") return openCpu(options);
  if (name == "check") return openCheck(options);
  if (name == "gpu") return openGpu(std::nullopt, options);
  if (name.starts_with("gpu:")) {
    if (const auto index = parseAs<unsigned>(name.substr(4))) return openGpu(index, options);
  }
  refuse("there is no device '{}'; the devices are cpu, check, gpu and gpu:N{}", name,
         suggestName(name, {"cpu", "check", "gpu"}));
}

std::string joinTexts(const std::vector<Finding>& findings) {
  std::string text;
  for (const Finding& finding : findings) text += finding.text;
  if (text.ends_with('\n')) text.pop_back();
  return text;
}

}  // namespace

std::shared_ptr<DeviceState> openDevice(const DeviceOptions& options,
                                        const std::function<std::unique_ptr<Backend>(const DeviceOptions&)>& open) {
  std::shared_ptr<DeviceState> state;
  process::isolated([&] {
    const DeviceOptions settled = withEnvironment(options);
    state = std::make_shared<DeviceState>(settled, open(settled));
  });
  return state;
}

}  // namespace runtime

FindingError::FindingError(std::vector<Finding> findings)
    : Error(runtime::joinTexts(findings)), findings_(std::move(findings)) {}

Device::Device(std::string_view name, const DeviceOptions& options)
    : state_(runtime::openDevice(options, [&](const DeviceOptions& settled) { return runtime::open(name, settled); })) {
}

std::vector<DeviceInfo> Device::list() {
  std::vector<DeviceInfo> devices = {Device("cpu").info(), Device("check").info()};
  process::isolated([&] {
    for (DeviceInfo& gpu : runtime::listGpus()) devices.push_back(std::move(gpu));
  });
  return devices;
}

DeviceInfo Device::info() const {
  const process::DelayFork delay;
  return state_->backend->info();
}

void Device::finish() const {
  state_->use([](runtime::Backend& backend) { backend.finish(); });
}

double Device::time(const std::function<void()>& work) const {
  double milliseconds = 0;
  state_->use([](runtime::Backend& backend) { backend.startTimer(); });
  work();
  state_->use([&](runtime::Backend& backend) { milliseconds = backend.stopTimer(); });
  return milliseconds;
}

void Device::cancel() const noexcept { state_->backend->cancellation.request(); }

void Device::throwIfCancelled() const { state_->turns.throwIfCancelled(); }

}  // namespace wavelane
