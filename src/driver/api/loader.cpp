// The three functions that the library exports, through which the Vulkan loader finds all others.
#include <algorithm>
#include <unordered_map>

#include "driver/api/entry_points.h"
#include "driver/device.h"
#include "wavelane/export.h"

namespace wavelane::driver {
namespace {

PFN_vkVoidFunction GetInstanceProcAddr(VkInstance instance, const char* name);
PFN_vkVoidFunction GetDeviceProcAddr(VkDevice device, const char* name);

using Table = std::unordered_map<std::string_view, PFN_vkVoidFunction>;

Table gather() {
  const EntryPoints parts[] = {
      {ENTRY_POINT(GetInstanceProcAddr), ENTRY_POINT(GetDeviceProcAddr)},
      instanceEntryPoints(),
      featureEntryPoints(),
      propertyEntryPoints(),
      cooperativeMatrixEntryPoints(),
      deviceEntryPoints(),
      labelEntryPoints(),
      graphicsEntryPoints(),
      memoryEntryPoints(),
      bufferEntryPoints(),
      imageEntryPoints(),
      formatEntryPoints(),
      viewEntryPoints(),
      samplerEntryPoints(),
      ycbcrEntryPoints(),
      imageCopyEntryPoints(),
      clearEntryPoints(),
      renderPassEntryPoints(),
      layoutEntryPoints(),
      descriptorPoolEntryPoints(),
      descriptorUpdateEntryPoints(),
      pipelineEntryPoints(),
      pipelineCacheEntryPoints(),
      commandBufferEntryPoints(),
      computeEntryPoints(),
      transferEntryPoints(),
      barrierEntryPoints(),
      queryEntryPoints(),
      queueEntryPoints(),
      fenceEntryPoints(),
      semaphoreEntryPoints(),
  };
  Table table;
  for (const EntryPoints& part : parts) {
    for (const auto& [name, function] : part) table.emplace(name, function);
  }
  return table;
}

bool hasSuffix(std::string_view name) { return name.ends_with("KHR") || name.ends_with("EXT"); }

PFN_vkVoidFunction lookUp(std::string_view name) {
  static const Table table = gather();
  auto found = table.find(name);
  if (found == table.end() && hasSuffix(name)) found = table.find(name.substr(0, name.size() - 3));
  return found != table.end() ? found->second : nullptr;
}

/// Whether the command's first argument is a VkPhysicalDevice.
bool isForPhysicalDevice(std::string_view name) {
  return name.starts_with("vkGetPhysicalDevice") || name.starts_with("vkEnumerateDevice") || name == "vkCreateDevice";
}

bool isForInstance(std::string_view name) {
  return name.starts_with("vkEnumerate") || name.find("Instance") != std::string_view::npos;
}

PFN_vkVoidFunction GetInstanceProcAddr(VkInstance, const char* name) { return lookUp(name); }

PFN_vkVoidFunction GetPhysicalDeviceProcAddr(VkInstance, const char* name) {
  return isForPhysicalDevice(name) ? lookUp(name) : nullptr;
}

PFN_vkVoidFunction GetDeviceProcAddr(VkDevice device, const char* name) {
  const std::string_view command = name;
  if (isForInstance(command) || isForPhysicalDevice(command)) return nullptr;
  // The loader itself offers VK_EXT_debug_utils, and knows whether the application enabled it.
  const bool needsExtension = hasSuffix(command) && command.find("DebugUtils") == std::string_view::npos;
  if (needsExtension && !Device::from(device).hasCommand(command)) return nullptr;
  return lookUp(command);
}

}  // namespace
}  // namespace wavelane::driver

extern "C" {

WAVELANE_API VKAPI_ATTR VkResult VKAPI_CALL vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t* version) {
  // From version 5 on, the loader judges the application's version of Vulkan. Later ones add nothing that we need.
  *version = std::min(*version, 5U);
  return VK_SUCCESS;
}

WAVELANE_API VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL vk_icdGetInstanceProcAddr(VkInstance instance, const char* name) {
  using namespace wavelane::driver;
  return Guarded<GetInstanceProcAddr>::call(instance, name);
}

WAVELANE_API VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL vk_icdGetPhysicalDeviceProcAddr(VkInstance instance,
                                                                                      const char* name) {
  using namespace wavelane::driver;
  return Guarded<GetPhysicalDeviceProcAddr>::call(instance, name);
}
}
