#include "driver/settings.h"

#include "driver/physical/offer.h"
#include "runtime/environment.h"
#include "support/refuse.h"
#include "support/text.h"

namespace wavelane::driver {
namespace {

using runtime::environment;

bool wantsChecker() {
  const std::string_view name = environment("WAVELANE_DRIVER_DEVICE");
  if (name.empty()) return environment("WAVELANE_DEVICE") == "check";
  if (name != "cpu" && name != "check") refuse("the Vulkan driver runs on cpu or check, not on '{}'", name);
  return name == "check";
}

uint32_t sharedMemoryBytes() {
  const std::string_view text = environment("WAVELANE_SHARED_MEMORY");
  if (text.empty()) return Settings::kMostSharedMemory;
  const uint32_t bytes = parseAs<uint32_t>(text).value_or(0);
  if (bytes < Settings::kLeastSharedMemory || bytes > Settings::kMostSharedMemory) {
    refuse("the shared memory is from {} to {} bytes, not '{}'", Settings::kLeastSharedMemory,
           Settings::kMostSharedMemory, text);
  }
  return bytes;
}

}  // namespace

Settings Settings::fromEnvironment() {
  Settings settings{.checks = wantsChecker(),
                    .device = runtime::withEnvironment({}),
                    .sharedMemory = sharedMemoryBytes(),
                    .posesAsGpu = runtime::isOn("WAVELANE_POSE_AS_GPU"),
                    .inspection = InspectionOptions::fromEnvironment()};
  settings.device.check = checkOptionsFromEnvironment();
  for (const std::string_view name : namesIn(environment("WAVELANE_WITHOUT"))) {
    Offer::requireKnown(name);
    settings.without.emplace_back(name);
  }
  return settings;
}

}  // namespace wavelane::driver
