#include <bit>
#include <cstdio>
#include <cstdlib>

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

void DeviceState::deliverReport() {
  if (backend->report.findings.empty() && backend->report.printed.empty()) return;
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

}  // namespace runtime

FindingError::FindingError(std::vector<Finding> findings)
    : Error(runtime::joinTexts(findings)), findings_(std::move(findings)) {}

Device::Device(std::string_view name, const DeviceOptions& options) : state_(std::make_shared<runtime::DeviceState>()) {
  state_->options = runtime::withEnvironment(options);
  state_->backend = runtime::open(name, state_->options);
}

std::vector<DeviceInfo> Device::list() {
  std::vector<DeviceInfo> devices = {Device("cpu").info(), Device("check").info()};
  for (DeviceInfo& gpu : runtime::listGpus()) devices.push_back(std::move(gpu));
  return devices;
}

DeviceInfo Device::info() const { return state_->access()->info(); }

void Device::finish() const { state_->access()->finish(); }

double Device::time(const std::function<void()>& work) const {
  state_->access()->startTimer();
  work();
  return state_->access()->stopTimer();
}

void Device::cancel() const noexcept { state_->backend->cancel = true; }

void Device::throwIfCancelled() const { state_->throwIfCancelled(); }

}  // namespace wavelane
