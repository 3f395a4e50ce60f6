#include "runtime/gpu/context.h"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/backend/backend.h"

namespace wavelane::gpu {
namespace {

VkPhysicalDeviceProperties propertiesOf(const Api& api, VkPhysicalDevice device) {
  VkPhysicalDeviceProperties properties;
  api.GetPhysicalDeviceProperties(device, &properties);
  return properties;
}

/// Lower is better.
int rank(const VkPhysicalDeviceProperties& properties) {
  if (properties.apiVersion < VK_API_VERSION_1_2) return 4;
  switch (properties.deviceType) {
    case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU: return 0;
    case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU: return 1;
    case VK_PHYSICAL_DEVICE_TYPE_CPU: return 3;
    default: return 2;
  }
}

std::string descriptionOf(const VkPhysicalDeviceProperties& properties) {
  return fmt::format("{}, Vulkan {}.{}{}", properties.deviceName, VK_API_VERSION_MAJOR(properties.apiVersion),
                     VK_API_VERSION_MINOR(properties.apiVersion),
                     properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU ? ", in software" : "");
}

Owned<VkInstance> openInstance(Api& api) {
  VkInstance instance = createInstance();
  api.load(instance);
  return {instance, [destroy = api.DestroyInstance](VkInstance done) { destroy(done, nullptr); }};
}

std::vector<VkPhysicalDevice> devicesOf(const Api& api, VkInstance instance) {
  uint32_t count = 0;
  check(api.EnumeratePhysicalDevices(instance, &count, nullptr), "listing devices");
  std::vector<VkPhysicalDevice> devices(count);
  check(api.EnumeratePhysicalDevices(instance, &count, devices.data()), "listing devices");
  devices.resize(count);
  return devices;
}

std::vector<VkQueueFamilyProperties> familiesOf(const Api& api, VkPhysicalDevice device) {
  uint32_t count = 0;
  api.GetPhysicalDeviceQueueFamilyProperties(device, &count, nullptr);
  std::vector<VkQueueFamilyProperties> families(count);
  api.GetPhysicalDeviceQueueFamilyProperties(device, &count, families.data());
  return families;
}

bool computes(const VkQueueFamilyProperties& family) { return (family.queueFlags & VK_QUEUE_COMPUTE_BIT) != 0; }

}  // namespace

Context::Context(std::optional<unsigned> index) : ownInstance(openInstance(api)) {
  const std::vector<VkPhysicalDevice> devices = devicesOf(api, ownInstance.get());
  if (devices.empty()) throw DeviceError("the Vulkan drivers have no device");
  if (index && *index >= devices.size()) {
    throw DeviceError(fmt::format("there is no gpu:{}; the last is gpu:{}", *index, devices.size() - 1));
  }
  const auto best = std::ranges::min_element(devices, {}, [&](auto one) { return rank(propertiesOf(api, one)); });
  const size_t chosen = index.value_or(best - devices.begin());
  physical = devices[chosen];
  requireVersion();

  const std::vector<const char*> extensions = features.askFor(api, physical);
  const std::vector<VkQueueFamilyProperties> families = familiesOf(api, physical);
  queueFamily = std::ranges::find_if(families, computes) - families.begin();
  describe(fmt::format("gpu:{}", chosen));

  const float priority = 1;
  const VkDeviceQueueCreateInfo oneQueue{
      VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, queueFamily, 1, &priority};
  const VkDeviceCreateInfo creation{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                    .pNext = &features.core,
                                    .queueCreateInfoCount = 1,
                                    .pQueueCreateInfos = &oneQueue,
                                    .enabledExtensionCount = static_cast<uint32_t>(extensions.size()),
                                    .ppEnabledExtensionNames = extensions.data()};
  check(api.CreateDevice(physical, &creation, nullptr, &device), "opening the device");
  api.load(device);
  api.GetDeviceQueue(device, queueFamily, 0, &queue);
}

Context::Context(VkInstance instance, VkPhysicalDevice physicalDevice, VkDevice adopted,
                 const VkDeviceCreateInfo& creation, uint32_t family, VkQueue itsQueue)
    : physical(physicalDevice), device(adopted), queueFamily(family), queue(itsQueue) {
  api.load(instance);
  api.load(device);
  requireVersion();
  features.readFrom(creation);
  describe("gpu");
}

Context::~Context() {
  if (!ownInstance) return;
  if (hung) {
    // The device stays open, so its instance must too.
    process::abandon(ownInstance);
  } else {
    api.DestroyDevice(device, nullptr);
  }
}

void Context::requireVersion() const {
  const VkPhysicalDeviceProperties basics = propertiesOf(api, physical);
  if (basics.apiVersion < VK_API_VERSION_1_2) throw DeviceError(descriptionOf(basics) + " lacks Vulkan 1.2");
}

void Context::describe(std::string name) {
  properties = Properties(api, physical, features);
  info = {std::move(name), descriptionOf(properties.core)};
  const std::vector<VkQueueFamilyProperties> families = familiesOf(api, physical);
  if (queueFamily >= families.size() || !computes(families[queueFamily])) lacks("a queue for compute work");
  timestampBits = families[queueFamily].timestampValidBits;
}

VkFormatProperties Context::formatProperties(VkFormat format) const {
  VkFormatProperties result;
  api.GetPhysicalDeviceFormatProperties(physical, format, &result);
  return result;
}

void Context::requireAtMost(uint64_t amount, uint64_t limit, std::string_view what) const {
  if (amount <= limit) return;
  throw DeviceError(fmt::format("{} allows {} {}, and {} are needed", properties.core.deviceName, limit, what, amount));
}

void Context::lacks(std::string_view what) const {
  throw DeviceError(fmt::format("{} lacks {}", properties.core.deviceName, what));
}

}  // namespace wavelane::gpu

namespace wavelane::runtime {

std::vector<DeviceInfo> listGpus() try {
  gpu::Api api;
  const gpu::Owned<VkInstance> instance = gpu::openInstance(api);
  std::vector<DeviceInfo> list;
  for (VkPhysicalDevice device : gpu::devicesOf(api, instance.get())) {
    list.push_back({fmt::format("gpu:{}", list.size()), gpu::descriptionOf(gpu::propertiesOf(api, device))});
  }
  return list;
} catch (const DeviceError&) {
  return {};
}

}  // namespace wavelane::runtime
