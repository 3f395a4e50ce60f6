// One Vulkan device and its queue: ours, or an application's.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "process/fork.h"
#include "runtime/gpu/features.h"
#include "wavelane/device.h"

namespace wavelane::gpu {

/// Owns a Vulkan object.
template <class Handle>
using Owned = std::shared_ptr<std::remove_pointer_t<Handle>>;

struct Context {
  /// With no index, the best device.
  explicit Context(std::optional<unsigned> index);
  Context(VkInstance instance, VkPhysicalDevice physicalDevice, VkDevice device, const VkDeviceCreateInfo& info,
          uint32_t family, VkQueue queue);
  Context(const Context&) = delete;
  ~Context();

  template <class Handle>
  using Destroy = void (*)(VkDevice, Handle, const VkAllocationCallbacks*);

  template <class Handle>
  Owned<Handle> own(Handle handle, Destroy<Handle> destroy) const {
    return {handle, [this, destroy](Handle done) {
              if (!hung) destroy(device, done, nullptr);
            }};
  }

  template <class Info, class Handle>
  Owned<Handle> make(VkResult (*create)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
                     Destroy<Handle> destroy, const Info& info, const char* doing) const {
    Handle handle = VK_NULL_HANDLE;
    check(create(device, &info, nullptr, &handle), doing);
    return own(handle, destroy);
  }

  const VkPhysicalDeviceLimits& limits() const { return properties.core.limits; }
  VkFormatProperties formatProperties(VkFormat format) const;
  /// Throws a DeviceError that names the device, if `amount` of `what` is past its limit.
  void requireAtMost(uint64_t amount, uint64_t limit, std::string_view what) const;
  [[noreturn]] void lacks(std::string_view what) const;

  Api api;
  Owned<VkInstance> ownInstance;  ///< Null for an application's device.
  VkPhysicalDevice physical = VK_NULL_HANDLE;
  VkDevice device = VK_NULL_HANDLE;
  uint32_t queueFamily = 0;
  VkQueue queue = VK_NULL_HANDLE;
  uint32_t timestampBits = 0;
  Features features;
  Properties properties;
  DeviceInfo info;
  /// Work was cancelled and did not end. Vulkan cannot stop it, so nothing that it may use is destroyed.
  bool hung = false;

 private:
  void requireVersion() const;
  void describe(std::string name);

  process::AfterFork afterFork_{refuseVulkanAfterFork};
};

}  // namespace wavelane::gpu
