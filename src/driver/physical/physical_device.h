#pragma once

#include <cstdint>
#include <set>
#include <string_view>
#include <vector>

#include "back/host.h"
#include "driver/api/object.h"
#include "driver/physical/offer.h"
#include "driver/settings.h"

namespace wavelane::driver {

inline constexpr uint32_t kApiVersion = VK_MAKE_API_VERSION(0, 1, 3, 239);
inline constexpr uint32_t kQueueCount = 4;
inline constexpr uint32_t kMaxSets = 8;
inline constexpr uint32_t kMaxPushConstantBytes = 256;
inline constexpr uint32_t kMaxDescriptors = 1 << 20;
/// Of the one type of memory, which is local to the device, visible to the host, coherent and cached.
inline constexpr uint32_t kMemoryTypeBits = 1;

/// The one device of an instance, as the settings would have it look.
struct PhysicalDevice : Handled<PhysicalDevice, VkPhysicalDevice> {
  explicit PhysicalDevice(Settings given) : settings(std::move(given)), offer(settings) {}

  /// For a pipeline that asks for no other.
  uint32_t waveSize() const {
    return settings.device.waveSize != 0 ? settings.device.waveSize : host::kDefaultWaveSize;
  }
  VkPhysicalDeviceProperties properties() const;
  std::vector<VkQueueFamilyProperties> families() const;
  /// The names of the features that an application asks for. Throws a Failure for one that is not offered.
  std::set<std::string_view> enabledFeatures(const VkDeviceCreateInfo& info) const;

  const Settings settings;
  const Offer offer;
};

/// The size of the heap, which is the machine's memory, or what a container allows of it.
VkDeviceSize heapBytes();

}  // namespace wavelane::driver
