// What the physical device says about itself, other than its features and its formats.
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "driver/api/arguments.h"
#include "driver/api/entry_points.h"
#include "driver/memory/memory.h"
#include "driver/physical/limits.h"
#include "driver/physical/physical_device.h"
#include "process/cgroups.h"

namespace wavelane::driver {
namespace {

/// Khronos has given us no number. These are clear of those that it has given, and of PCI's.
constexpr uint32_t kVendorId = 0x1574C;
constexpr auto kDriverId = static_cast<VkDriverId>(0x574C);

/// The sizes that a pipeline may ask for, unless the settings name one.
constexpr uint32_t kLeastWaveSize = 8;
constexpr uint32_t kMostWaveSize = 64;

void setUuid(uint8_t (&uuid)[VK_UUID_SIZE], std::string_view text) {
  text.copy(reinterpret_cast<char*>(uuid), VK_UUID_SIZE);
}

std::string versionText() { return fmt::format("{}.{}.{}", WAVELANE_MAJOR, WAVELANE_MINOR, WAVELANE_PATCH); }

VkSubgroupFeatureFlags subgroupOperations(const Offer& offer) {
  constexpr std::pair<std::string_view, VkSubgroupFeatureFlags> kClasses[] = {
      {"subgroupVote", VK_SUBGROUP_FEATURE_VOTE_BIT},
      {"subgroupArithmetic", VK_SUBGROUP_FEATURE_ARITHMETIC_BIT},
      {"subgroupBallot", VK_SUBGROUP_FEATURE_BALLOT_BIT},
      {"subgroupShuffle", VK_SUBGROUP_FEATURE_SHUFFLE_BIT},
      {"subgroupShuffleRelative", VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT},
      {"subgroupClustered", VK_SUBGROUP_FEATURE_CLUSTERED_BIT},
      {"subgroupQuad", VK_SUBGROUP_FEATURE_QUAD_BIT},
      {"shaderSubgroupPartitioned", VK_SUBGROUP_FEATURE_PARTITIONED_BIT_NV},
      // Debian 12's headers have no names for these.
      {"shaderSubgroupRotate", 0x200},
      {"shaderSubgroupRotateClustered", 0x400}};
  VkSubgroupFeatureFlags operations = VK_SUBGROUP_FEATURE_BASIC_BIT;
  for (const auto& [feature, bit] : kClasses) {
    if (offer.has(feature)) operations |= bit;
  }
  return operations;
}

VkPhysicalDeviceVulkan11Properties propertiesOf11(const PhysicalDevice& device) {
  VkPhysicalDeviceVulkan11Properties properties{.subgroupSize = device.waveSize(),
                                                .subgroupSupportedStages = VK_SHADER_STAGE_COMPUTE_BIT,
                                                .subgroupSupportedOperations = subgroupOperations(device.offer),
                                                .maxMultiviewViewCount = 6,
                                                .maxMultiviewInstanceIndex = INT32_MAX,
                                                .maxPerSetDescriptors = kMaxDescriptors,
                                                .maxMemoryAllocationSize = heapBytes()};
  setUuid(properties.deviceUUID, "Wavelane device");
  setUuid(properties.driverUUID, "Wavelane " + versionText());
  return properties;
}

/// Sets the members from `first` to `last`, which are all of one type.
template <class Member>
void setAll(Member& first, Member& last, std::type_identity_t<Member> value) {
  std::fill(&first, &last + 1, value);
}

VkPhysicalDeviceVulkan12Properties propertiesOf12(const PhysicalDevice& device) {
  VkPhysicalDeviceVulkan12Properties properties{.driverID = kDriverId,
                                                .denormBehaviorIndependence = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL,
                                                .roundingModeIndependence = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL,
                                                .maxUpdateAfterBindDescriptorsInAllPools = UINT32_MAX,
                                                .robustBufferAccessUpdateAfterBind = VK_TRUE,
                                                .supportedDepthResolveModes = VK_RESOLVE_MODE_SAMPLE_ZERO_BIT,
                                                .supportedStencilResolveModes = VK_RESOLVE_MODE_SAMPLE_ZERO_BIT,
                                                .filterMinmaxSingleComponentFormats = VK_TRUE,
                                                .filterMinmaxImageComponentMapping = VK_TRUE,
                                                .maxTimelineSemaphoreValueDifference = UINT64_MAX,
                                                .framebufferIntegerColorSampleCounts = VK_SAMPLE_COUNT_1_BIT};
  copyText(properties.driverName, "Wavelane");
  copyText(properties.driverInfo, versionText());
  if (device.settings.posesAsGpu) properties.conformanceVersion = {1, 3, 0, 0};
  setAll(properties.shaderSignedZeroInfNanPreserveFloat16, properties.shaderRoundingModeRTZFloat64, VK_TRUE);
  setAll(properties.maxPerStageDescriptorUpdateAfterBindSamplers,
         properties.maxDescriptorSetUpdateAfterBindInputAttachments, kMaxDescriptors);
  const VkPhysicalDeviceLimits limits = limitsOf(device.settings);
  properties.maxDescriptorSetUpdateAfterBindUniformBuffersDynamic = limits.maxDescriptorSetUniformBuffersDynamic;
  properties.maxDescriptorSetUpdateAfterBindStorageBuffersDynamic = limits.maxDescriptorSetStorageBuffersDynamic;
  return properties;
}

VkPhysicalDeviceVulkan13Properties propertiesOf13(const PhysicalDevice& device) {
  const uint32_t chosen = device.settings.device.waveSize;
  const VkPhysicalDeviceLimits limits = limitsOf(device.settings);
  VkPhysicalDeviceVulkan13Properties properties{
      .minSubgroupSize = chosen != 0 ? chosen : kLeastWaveSize,
      .maxSubgroupSize = chosen != 0 ? chosen : kMostWaveSize,
      .requiredSubgroupSizeStages = VK_SHADER_STAGE_COMPUTE_BIT,
      .maxInlineUniformBlockSize = 4096,
      .maxInlineUniformTotalSize = limits.maxUniformBufferRange,
      .storageTexelBufferOffsetAlignmentBytes = limits.minTexelBufferOffsetAlignment,
      .storageTexelBufferOffsetSingleTexelAlignment = VK_TRUE,
      .uniformTexelBufferOffsetAlignmentBytes = limits.minTexelBufferOffsetAlignment,
      .uniformTexelBufferOffsetSingleTexelAlignment = VK_TRUE,
      .maxBufferSize = heapBytes()};
  if (device.offer.has("shaderIntegerDotProduct")) {
    setAll(properties.integerDotProduct4x8BitPackedUnsignedAccelerated,
           properties.integerDotProduct4x8BitPackedMixedSignednessAccelerated, VK_TRUE);
    setAll(properties.integerDotProductAccumulatingSaturating4x8BitPackedUnsignedAccelerated,
           properties.integerDotProductAccumulatingSaturating4x8BitPackedMixedSignednessAccelerated, VK_TRUE);
  }
  properties.maxComputeWorkgroupSubgroups = limits.maxComputeWorkGroupInvocations / properties.minSubgroupSize;
  setAll(properties.maxPerStageDescriptorInlineUniformBlocks,
         properties.maxDescriptorSetUpdateAfterBindInlineUniformBlocks, 16);
  return properties;
}

/// Fills a struct of a chain with the members from `first` to `last` of another.
template <class First, class Last>
void copyMembers(VkBaseOutStructure* to, const First& first, const Last& last) {
  const auto* begin = reinterpret_cast<const std::byte*>(&first);
  const auto* end = reinterpret_cast<const std::byte*>(&last + 1);
  std::memcpy(to + 1, begin, end - begin);
}

/// Each version of Vulkan gathers the structs of its extensions into one, with their members in the same order.
struct Gathered {
  explicit Gathered(const PhysicalDevice& device)
      : of11(propertiesOf11(device)), of12(propertiesOf12(device)), of13(propertiesOf13(device)) {}

  void fill(VkBaseOutStructure* link) const {
    switch (typeOf(link)) {
#define PART(TYPE, whole, first, last) \
  case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##TYPE##_PROPERTIES: return copyMembers(link, (whole).first, (whole).last)
      PART(VULKAN_1_1, of11, deviceUUID, maxMemoryAllocationSize);
      PART(ID, of11, deviceUUID, deviceLUIDValid);
      PART(SUBGROUP, of11, subgroupSize, subgroupQuadOperationsInAllStages);
      PART(POINT_CLIPPING, of11, pointClippingBehavior, pointClippingBehavior);
      PART(MULTIVIEW, of11, maxMultiviewViewCount, maxMultiviewInstanceIndex);
      PART(PROTECTED_MEMORY, of11, protectedNoFault, protectedNoFault);
      PART(VULKAN_1_2, of12, driverID, framebufferIntegerColorSampleCounts);
      PART(DRIVER, of12, driverID, conformanceVersion);
      PART(FLOAT_CONTROLS, of12, denormBehaviorIndependence, shaderRoundingModeRTZFloat64);
      PART(DESCRIPTOR_INDEXING, of12, maxUpdateAfterBindDescriptorsInAllPools,
           maxDescriptorSetUpdateAfterBindInputAttachments);
      PART(DEPTH_STENCIL_RESOLVE, of12, supportedDepthResolveModes, independentResolve);
      PART(SAMPLER_FILTER_MINMAX, of12, filterMinmaxSingleComponentFormats, filterMinmaxImageComponentMapping);
      PART(TIMELINE_SEMAPHORE, of12, maxTimelineSemaphoreValueDifference, maxTimelineSemaphoreValueDifference);
      PART(VULKAN_1_3, of13, minSubgroupSize, maxBufferSize);
      PART(SUBGROUP_SIZE_CONTROL, of13, minSubgroupSize, requiredSubgroupSizeStages);
      PART(INLINE_UNIFORM_BLOCK, of13, maxInlineUniformBlockSize, maxDescriptorSetUpdateAfterBindInlineUniformBlocks);
      PART(SHADER_INTEGER_DOT_PRODUCT, of13, integerDotProduct8BitUnsignedAccelerated,
           integerDotProductAccumulatingSaturating64BitMixedSignednessAccelerated);
      PART(TEXEL_BUFFER_ALIGNMENT, of13, storageTexelBufferOffsetAlignmentBytes,
           uniformTexelBufferOffsetSingleTexelAlignment);
      PART(MAINTENANCE_4, of13, maxBufferSize, maxBufferSize);
#undef PART
      default: return;
    }
  }

  const VkPhysicalDeviceVulkan11Properties of11;
  const VkPhysicalDeviceVulkan12Properties of12;
  const VkPhysicalDeviceVulkan13Properties of13;
};

void GetPhysicalDeviceProperties(VkPhysicalDevice device, VkPhysicalDeviceProperties* properties) {
  *properties = PhysicalDevice::from(device).properties();
}

void GetPhysicalDeviceProperties2(VkPhysicalDevice handle, VkPhysicalDeviceProperties2* properties) {
  const PhysicalDevice& device = PhysicalDevice::from(handle);
  properties->properties = device.properties();
  const Gathered gathered(device);
  void* const chain = properties->pNext;
  for (auto* link = static_cast<VkBaseOutStructure*>(chain); link != nullptr; link = link->pNext) gathered.fill(link);

  // Its members are padded otherwise than in the gathered struct.
  if (auto* sizes = findInChain<VkPhysicalDeviceMaintenance3Properties>(
          chain, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES)) {
    sizes->maxPerSetDescriptors = gathered.of11.maxPerSetDescriptors;
    sizes->maxMemoryAllocationSize = gathered.of11.maxMemoryAllocationSize;
  }
  if (auto* push = findInChain<VkPhysicalDevicePushDescriptorPropertiesKHR>(
          chain, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PUSH_DESCRIPTOR_PROPERTIES_KHR)) {
    push->maxPushDescriptors = 64;
  }
  if (auto* borders = findInChain<VkPhysicalDeviceCustomBorderColorPropertiesEXT>(
          chain, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_CUSTOM_BORDER_COLOR_PROPERTIES_EXT)) {
    borders->maxCustomBorderColorSamplers = properties->properties.limits.maxSamplerAllocationCount;
  }
  if (auto* robustness = findInChain<VkPhysicalDeviceRobustness2PropertiesEXT>(
          chain, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ROBUSTNESS_2_PROPERTIES_EXT)) {
    robustness->robustStorageBufferAccessSizeAlignment = 1;
    robustness->robustUniformBufferAccessSizeAlignment = 1;
  }
  // Debian 12's headers lack the struct of VK_KHR_cooperative_matrix, which has the same members as NVIDIA's.
  if (auto* matrices = findInChain<VkPhysicalDeviceCooperativeMatrixPropertiesNV>(chain, 1000506002))
    matrices->cooperativeMatrixSupportedStages = VK_SHADER_STAGE_COMPUTE_BIT;
}

void GetPhysicalDeviceQueueFamilyProperties(VkPhysicalDevice device, uint32_t* count, VkQueueFamilyProperties* out) {
  enumerate(PhysicalDevice::from(device).families(), count, out);
}

void GetPhysicalDeviceQueueFamilyProperties2(VkPhysicalDevice device, uint32_t* count, VkQueueFamilyProperties2* out) {
  enumerate(
      PhysicalDevice::from(device).families(), count, out,
      [](VkQueueFamilyProperties2& to, const VkQueueFamilyProperties& family) { to.queueFamilyProperties = family; });
}

void GetPhysicalDeviceMemoryProperties(VkPhysicalDevice, VkPhysicalDeviceMemoryProperties* properties) {
  *properties = {.memoryTypeCount = 1, .memoryHeapCount = 1};
  properties->memoryTypes[0].propertyFlags = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT | VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT |
                                             VK_MEMORY_PROPERTY_HOST_COHERENT_BIT | VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
  properties->memoryHeaps[0] = {heapBytes(), VK_MEMORY_HEAP_DEVICE_LOCAL_BIT};
}

void GetPhysicalDeviceMemoryProperties2(VkPhysicalDevice device, VkPhysicalDeviceMemoryProperties2* properties) {
  GetPhysicalDeviceMemoryProperties(device, &properties->memoryProperties);
  auto* budget = findInChain<VkPhysicalDeviceMemoryBudgetPropertiesEXT>(
      properties->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT);
  if (budget == nullptr) return;
  std::ranges::fill(budget->heapBudget, 0);
  std::ranges::fill(budget->heapUsage, 0);
  budget->heapBudget[0] = heapBytes();
  budget->heapUsage[0] = Allocation::bytesInUse();
}

// Nothing can be shared with another process or API.

void GetPhysicalDeviceExternalBufferProperties(VkPhysicalDevice, const VkPhysicalDeviceExternalBufferInfo* info,
                                               VkExternalBufferProperties* properties) {
  properties->externalMemoryProperties = {.compatibleHandleTypes = info->handleType};
}

void GetPhysicalDeviceExternalFenceProperties(VkPhysicalDevice, const VkPhysicalDeviceExternalFenceInfo*,
                                              VkExternalFenceProperties* properties) {
  *properties = {properties->sType, properties->pNext};
}

void GetPhysicalDeviceExternalSemaphoreProperties(VkPhysicalDevice, const VkPhysicalDeviceExternalSemaphoreInfo*,
                                                  VkExternalSemaphoreProperties* properties) {
  *properties = {properties->sType, properties->pNext};
}

VkResult GetPhysicalDeviceToolProperties(VkPhysicalDevice, uint32_t* count, VkPhysicalDeviceToolProperties*) {
  *count = 0;
  return VK_SUCCESS;
}

}  // namespace

VkDeviceSize heapBytes() {
  static const auto installed = static_cast<VkDeviceSize>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  static const VkDeviceSize bytes = std::min(installed, process::memoryLimit().value_or(installed));
  return bytes;
}

VkPhysicalDeviceProperties PhysicalDevice::properties() const {
  VkPhysicalDeviceProperties all{
      .apiVersion = kApiVersion,
      .driverVersion = VK_MAKE_API_VERSION(0, WAVELANE_MAJOR, WAVELANE_MINOR, WAVELANE_PATCH),
      .vendorID = kVendorId,
      .deviceType = settings.posesAsGpu ? VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU : VK_PHYSICAL_DEVICE_TYPE_CPU,
      .limits = limitsOf(settings)};
  copyText(all.deviceName, settings.checks ? "Wavelane check" : "Wavelane cpu");
  setUuid(all.pipelineCacheUUID, "Wavelane " + versionText());
  return all;
}

std::vector<VkQueueFamilyProperties> PhysicalDevice::families() const {
  const VkQueueFamilyProperties compute = {.queueFlags = VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT,
                                           .queueCount = kQueueCount,
                                           .timestampValidBits = 64,
                                           .minImageTransferGranularity = {1, 1, 1}};
  if (!settings.posesAsGpu) return {compute};
  // Like a discrete GPU, it has more queues for compute alone. A library that can either draw or compute, such as
  // libplacebo, then computes.
  VkQueueFamilyProperties graphics = compute;
  graphics.queueFlags |= VK_QUEUE_GRAPHICS_BIT;
  graphics.queueCount = kQueueCount / 2;
  return {graphics, compute};
}

EntryPoints propertyEntryPoints() {
  return {ENTRY_POINT(GetPhysicalDeviceProperties),
          ENTRY_POINT(GetPhysicalDeviceProperties2),
          ENTRY_POINT(GetPhysicalDeviceQueueFamilyProperties),
          ENTRY_POINT(GetPhysicalDeviceQueueFamilyProperties2),
          ENTRY_POINT(GetPhysicalDeviceMemoryProperties),
          ENTRY_POINT(GetPhysicalDeviceMemoryProperties2),
          ENTRY_POINT(GetPhysicalDeviceExternalBufferProperties),
          ENTRY_POINT(GetPhysicalDeviceExternalFenceProperties),
          ENTRY_POINT(GetPhysicalDeviceExternalSemaphoreProperties),
          ENTRY_POINT(GetPhysicalDeviceToolProperties)};
}

}  // namespace wavelane::driver
