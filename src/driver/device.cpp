#include "driver/device.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "driver/api/entry_points.h"
#include "driver/inspection/inspector.h"
#include "driver/queues/queue.h"
#include "process/isolation.h"

namespace wavelane::driver {
namespace {

std::set<std::string_view> enabledCommands(const Offer& offer, const VkDeviceCreateInfo& info) {
  std::set<std::string_view> commands;
  for (const std::string_view name : std::span(info.ppEnabledExtensionNames, info.enabledExtensionCount)) {
    const auto extension = std::ranges::find(offer.extensions(), name, &Extension::name);
    if (extension == offer.extensions().end()) {
      throw Failure(VK_ERROR_EXTENSION_NOT_PRESENT,
                    fmt::format("the application enables {}, which this device does not offer", name));
    }
    for (const std::string_view command : namesIn(extension->commands)) commands.insert(command);
  }
  return commands;
}

std::unique_ptr<runtime::Backend> openBackend(const Device& device) {
  const Settings& settings = device.physical.settings;
  DeviceOptions options = settings.device;
  options.waveSize = device.physical.waveSize();
  options.check.vulkanRules = device.rules;
  std::unique_ptr<runtime::Backend> backend;
  process::isolated([&] { backend = settings.checks ? runtime::openCheck(options) : runtime::openCpu(options); });
  return backend;
}

VkResult CreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo* info, const VkAllocationCallbacks*,
                      VkDevice* made) {
  return Device::create(made, PhysicalDevice::from(physical), *info);
}

void DestroyDevice(VkDevice device, const VkAllocationCallbacks*) { delete Device::find(device); }

void GetDeviceQueue(VkDevice handle, uint32_t family, uint32_t index, VkQueue* queue) {
  const Device& device = Device::from(handle);
  const std::vector<VkQueueFamilyProperties> families = device.physical.families();
  for (uint32_t earlier = 0; earlier < family; ++earlier) index += families.at(earlier).queueCount;
  *queue = device.queues.at(index)->handle();
}

void GetDeviceQueue2(VkDevice device, const VkDeviceQueueInfo2* info, VkQueue* queue) {
  *queue = VK_NULL_HANDLE;
  if (info->flags == 0) GetDeviceQueue(device, info->queueFamilyIndex, info->queueIndex, queue);
}

VkResult DeviceWaitIdle(VkDevice device) {
  for (const std::unique_ptr<Queue>& queue : Device::from(device).queues) {
    if (const VkResult result = queue->waitIdle(); result != VK_SUCCESS) return result;
  }
  return VK_SUCCESS;
}

void GetDeviceGroupPeerMemoryFeatures(VkDevice, uint32_t, uint32_t, uint32_t, VkPeerMemoryFeatureFlags* features) {
  *features = VK_PEER_MEMORY_FEATURE_COPY_SRC_BIT | VK_PEER_MEMORY_FEATURE_COPY_DST_BIT |
              VK_PEER_MEMORY_FEATURE_GENERIC_SRC_BIT | VK_PEER_MEMORY_FEATURE_GENERIC_DST_BIT;
}

}  // namespace

Device::Device(const PhysicalDevice& owner, const VkDeviceCreateInfo& info)
    : physical(owner),
      features(owner.enabledFeatures(info)),
      commands(enabledCommands(owner.offer, info)),
      rules{.robustBuffers = hasFeature("robustBufferAccess"),
            .robustImages = hasFeature("robustImageAccess") || hasFeature("robustImageAccess2")},
      backend(openBackend(*this)),
      observer(makeInspector(*this)),
      signals(*observer) {
  for (const VkQueueFamilyProperties& family : physical.families()) {
    for (uint32_t index = 0; index < family.queueCount; ++index) queues.push_back(std::make_unique<Queue>(*this));
  }
}

void Device::lose() {
  signals.loseDevice();
  backend->cancellation.request();
}

Device::~Device() {
  lose();
  queues.clear();
}

EntryPoints deviceEntryPoints() {
  return {ENTRY_POINT(CreateDevice),    ENTRY_POINT(DestroyDevice),  ENTRY_POINT(GetDeviceQueue),
          ENTRY_POINT(GetDeviceQueue2), ENTRY_POINT(DeviceWaitIdle), ENTRY_POINT(GetDeviceGroupPeerMemoryFeatures)};
}

}  // namespace wavelane::driver
