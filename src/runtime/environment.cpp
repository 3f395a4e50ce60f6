#include "runtime/environment.h"

#include <fmt/core.h>

#include <bit>
#include <cstdlib>

#include "support/refuse.h"
#include "support/text.h"

namespace wavelane::runtime {
namespace {

constexpr unsigned kMaxThreads = 4096;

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

}  // namespace

std::string_view environment(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr ? value : "";
}

bool isOn(const char* variable) {
  const std::string_view text = environment(variable);
  if (!text.empty() && text != "0" && text != "1") refuse("{} is '{}', but must be 0 or 1", variable, text);
  return text == "1";
}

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

}  // namespace wavelane::runtime
