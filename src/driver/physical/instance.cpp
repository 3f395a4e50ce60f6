#include <array>
#include <vector>

#include "driver/api/arguments.h"
#include "driver/api/entry_points.h"
#include "driver/physical/physical_device.h"
#include "wavelane/error.h"

namespace wavelane::driver {
namespace {

struct Instance : Handled<Instance, VkInstance> {
  explicit Instance(Settings settings) : device(std::move(settings)) {}

  PhysicalDevice device;
};

Settings readSettings() {
  try {
    return Settings::fromEnvironment();
  } catch (const InputError& error) {
    throw Failure(VK_ERROR_INITIALIZATION_FAILED, error.what());
  }
}

std::vector<Extension> instanceExtensions(const Settings& settings) {
  std::vector<Extension> all = {{"VK_KHR_device_group_creation"},
                                {"VK_KHR_external_fence_capabilities"},
                                {"VK_KHR_external_memory_capabilities"},
                                {"VK_KHR_external_semaphore_capabilities"},
                                {"VK_KHR_get_physical_device_properties2", 2}};
  if (settings.posesAsGpu) {
    all.insert(all.end(), {{"VK_KHR_surface", 25},
                           {"VK_KHR_wayland_surface", 6},
                           {"VK_KHR_xcb_surface", 6},
                           {"VK_KHR_xlib_surface", 6},
                           {"VK_EXT_headless_surface"}});
  }
  return all;
}

VkResult listExtensions(const std::vector<Extension>& extensions, const char* layer, uint32_t* count,
                        VkExtensionProperties* out) {
  if (layer != nullptr) return VK_ERROR_LAYER_NOT_PRESENT;
  return enumerate(extensions, count, out, [](VkExtensionProperties& to, const Extension& extension) {
    copyText(to.extensionName, extension.name);
    to.specVersion = extension.version;
  });
}

VkResult EnumerateInstanceVersion(uint32_t* version) {
  *version = kApiVersion;
  return VK_SUCCESS;
}

VkResult EnumerateInstanceExtensionProperties(const char* layer, uint32_t* count, VkExtensionProperties* out) {
  return listExtensions(instanceExtensions(readSettings()), layer, count, out);
}

VkResult EnumerateDeviceExtensionProperties(VkPhysicalDevice device, const char* layer, uint32_t* count,
                                            VkExtensionProperties* out) {
  return listExtensions(PhysicalDevice::from(device).offer.extensions(), layer, count, out);
}

/// The loader passes on only the extensions that we list.
VkResult CreateInstance(const VkInstanceCreateInfo*, const VkAllocationCallbacks*, VkInstance* made) {
  return Instance::create(made, readSettings());
}

void DestroyInstance(VkInstance instance, const VkAllocationCallbacks*) { delete Instance::find(instance); }

VkResult EnumeratePhysicalDevices(VkInstance instance, uint32_t* count, VkPhysicalDevice* out) {
  return enumerate(std::array{Instance::from(instance).device.handle()}, count, out);
}

VkResult EnumeratePhysicalDeviceGroups(VkInstance instance, uint32_t* count, VkPhysicalDeviceGroupProperties* out) {
  const std::array devices{Instance::from(instance).device.handle()};
  return enumerate(devices, count, out, [](VkPhysicalDeviceGroupProperties& group, VkPhysicalDevice device) {
    group.physicalDeviceCount = 1;
    group.physicalDevices[0] = device;
    group.subsetAllocation = VK_FALSE;
  });
}

}  // namespace

EntryPoints instanceEntryPoints() {
  return {ENTRY_POINT(EnumerateInstanceVersion),
          ENTRY_POINT(EnumerateInstanceExtensionProperties),
          ENTRY_POINT(EnumerateDeviceExtensionProperties),
          ENTRY_POINT(CreateInstance),
          ENTRY_POINT(DestroyInstance),
          ENTRY_POINT(EnumeratePhysicalDevices),
          ENTRY_POINT(EnumeratePhysicalDeviceGroups)};
}

}  // namespace wavelane::driver
