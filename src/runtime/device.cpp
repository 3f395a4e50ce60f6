#include <bit>
#include <cstdlib>

#include "process/isolation.h"
#include "runtime/state.h"
#include "support/diagnostics.h"
#include "support/text.h"

namespace wavelane {
namespace runtime {
namespace {

constexpr unsigned kMaxThreads = 4096;

std::string_view environment(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr ? value : "";
}

void takeFromEnvironment(unsigned& setting, const char* variable) {
  const std::string_view text = environment(variable);
  if (setting != 0 || text.empty()) return;
  const std::optional<unsigned> value = parseAs<unsigned>(text);
  if (!value) refuse("{} is '{}', but must be a whole number", variable, text);
  setting = *value;
}

std::string defaultCacheFolder() {
  if (const char* folder = std::getenv("WAVELANE_CACHE")) return folder;
  if (const auto base = environment("XDG_CACHE_HOME"); base.starts_with('/')) return fmt::format("{}/wavelane", base);
  if (const auto home = environment("HOME"); !home.empty()) return fmt::format("{}/.cache/wavelane", home);
  return {};
}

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

DeviceOptions withEnvironment(DeviceOptions options) {
  takeFromEnvironment(options.threads, "WAVELANE_THREADS");
  takeFromEnvironment(options.vectorBits, "WAVELANE_VECTOR_BITS");
  takeFromEnvironment(options.waveSize, "WAVELANE_WAVE_SIZE");
  if (!options.cacheFolder) options.cacheFolder = defaultCacheFolder();

  const auto unsetOrPowerOfTwo = [](unsigned value, unsigned least, unsigned most) {
    return value == 0 || (std::has_single_bit(value) && value >= least && value <= most);
  };
  if (options.threads > kMaxThreads) refuse("{} threads are more than the limit of {}", options.threads, kMaxThreads);
  if (!unsetOrPowerOfTwo(options.vectorBits, 128, 512)) {
    refuse("vectors have 128, 256 or 512 bits, not {}", options.vectorBits);
  }
  if (!unsetOrPowerOfTwo(options.waveSize, 4, 128)) {
    refuse("the wave size is a power of two from 4 to 128, not {}", options.waveSize);
  }
  return options;
}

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
