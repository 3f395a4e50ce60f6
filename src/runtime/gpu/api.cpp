#include "runtime/gpu/api.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include "wavelane/error.h"

namespace wavelane::gpu {
namespace {

bool forkedWithDevice = false;

/// The loader stays open: drivers leave threads and exit handlers behind.
PFN_vkVoidFunction find(VkInstance instance, const char* name) {
  static const auto lookUp = [] {
    void* loader = dlopen("libvulkan.so.1", RTLD_NOW | RTLD_LOCAL);
    if (loader == nullptr) throw DeviceError(fmt::format("the Vulkan loader is not installed: {}", dlerror()));
    void* function = dlsym(loader, "vkGetInstanceProcAddr");
    if (function == nullptr) throw DeviceError("libvulkan.so.1 is not a Vulkan loader");
    return reinterpret_cast<PFN_vkGetInstanceProcAddr>(function);
  }();
  return lookUp(instance, name);
}

std::string explain(VkResult result) {
  switch (result) {
    case VK_ERROR_OUT_OF_HOST_MEMORY: return "the host ran out of memory";
    case VK_ERROR_OUT_OF_DEVICE_MEMORY: return "the GPU ran out of memory";
    case VK_ERROR_DEVICE_LOST: return "the GPU was lost (a shader ran too long, or the driver failed)";
    case VK_ERROR_INCOMPATIBLE_DRIVER: return "no Vulkan driver was found";
    case VK_ERROR_INITIALIZATION_FAILED: return "the Vulkan driver failed to start, or found no device";
    case VK_ERROR_LAYER_NOT_PRESENT: return "a Vulkan layer that the environment asks for is missing";
    case VK_ERROR_UNKNOWN: return "the Vulkan driver failed for a reason of its own";
    case VK_ERROR_TOO_MANY_OBJECTS: return "the Vulkan driver ran out of objects";
    default: return fmt::format("the Vulkan driver gave the error {}", static_cast<int>(result));
  }
}

}  // namespace

void Api::load(VkInstance instance) {
#define WAVELANE_LOAD(Name) Name = reinterpret_cast<PFN_vk##Name>(find(instance, "vk" #Name));
  WAVELANE_INSTANCE_FUNCTIONS(WAVELANE_LOAD)
#undef WAVELANE_LOAD
}

void Api::load(VkDevice device) {
#define WAVELANE_LOAD(Name) Name = reinterpret_cast<PFN_vk##Name>(GetDeviceProcAddr(device, "vk" #Name));
  WAVELANE_DEVICE_FUNCTIONS(WAVELANE_LOAD)
#undef WAVELANE_LOAD
}

void refuseVulkanAfterFork() { forkedWithDevice = true; }

VkInstance createInstance() {
  if (forkedWithDevice) {
    throw DeviceError(
        "this process was forked while a gpu device was open, and Vulkan does not survive a fork; open the device only "
        "after the fork, or spawn the process instead");
  }
  const VkApplicationInfo application{
      .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .pEngineName = "Wavelane", .apiVersion = VK_API_VERSION_1_2};
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
  VkInstance instance = VK_NULL_HANDLE;
  check(reinterpret_cast<PFN_vkCreateInstance>(find(VK_NULL_HANDLE, "vkCreateInstance"))(&info, nullptr, &instance),
        "starting Vulkan");
  return instance;
}

void check(VkResult result, const char* doing) {
  if (result < 0) throw DeviceError(fmt::format("{} while {}", explain(result), doing));
}

}  // namespace wavelane::gpu
