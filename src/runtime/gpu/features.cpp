#include "runtime/gpu/features.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <spirv/unified1/spirv.hpp>

namespace wavelane::gpu {
namespace {

bool wantsDriverChecks() {
  const char* setting = std::getenv("WAVELANE_VULKAN_ROBUSTNESS");
  return setting == nullptr || std::string_view(setting) != "0";
}

template <class Struct>
void takeIfSame(Struct& into, const VkBaseInStructure* link) {
  if (link->sType == into.sType) into = *reinterpret_cast<const Struct*>(link);
}

/// An application may enable these by another struct than the one that we keep.
void takePromoted(Features& into, const VkBaseInStructure* link) {
#define WAVELANE_TAKE(TYPE, Struct, owner, feature)                       \
  if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##TYPE##_FEATURES) \
  into.owner.feature = reinterpret_cast<const VkPhysicalDevice##Struct##Features*>(link)->feature
  WAVELANE_TAKE(16BIT_STORAGE, 16BitStorage, of11, storageBuffer16BitAccess);
  WAVELANE_TAKE(16BIT_STORAGE, 16BitStorage, of11, uniformAndStorageBuffer16BitAccess);
  WAVELANE_TAKE(8BIT_STORAGE, 8BitStorage, of12, storageBuffer8BitAccess);
  WAVELANE_TAKE(8BIT_STORAGE, 8BitStorage, of12, uniformAndStorageBuffer8BitAccess);
  WAVELANE_TAKE(SHADER_FLOAT16_INT8, ShaderFloat16Int8, of12, shaderInt8);
  WAVELANE_TAKE(SHADER_FLOAT16_INT8, ShaderFloat16Int8, of12, shaderFloat16);
  WAVELANE_TAKE(SHADER_ATOMIC_INT64, ShaderAtomicInt64, of12, shaderBufferInt64Atomics);
  WAVELANE_TAKE(SHADER_ATOMIC_INT64, ShaderAtomicInt64, of12, shaderSharedInt64Atomics);
  WAVELANE_TAKE(SHADER_SUBGROUP_EXTENDED_TYPES, ShaderSubgroupExtendedTypes, of12, shaderSubgroupExtendedTypes);
  WAVELANE_TAKE(BUFFER_DEVICE_ADDRESS, BufferDeviceAddress, of12, bufferDeviceAddress);
  WAVELANE_TAKE(VULKAN_1_3, Vulkan13, waves, subgroupSizeControl);
  WAVELANE_TAKE(VULKAN_1_3, Vulkan13, waves, computeFullSubgroups);
#undef WAVELANE_TAKE
}

uint32_t widths(VkBool32 half, VkBool32 single, VkBool32 wide) { return half * 16 + single * 32 + wide * 64; }

/// Those that must all have one mode.
uint32_t tiedWidths(VkShaderFloatControlsIndependence independence) {
  if (independence == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL) return 0;
  return widths(1, independence == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE, 1);
}

/// Of the widths that could have a mode, those that can have it while the rest do not.
uint32_t separable(uint32_t wanted, VkShaderFloatControlsIndependence independence) {
  const uint32_t tied = tiedWidths(independence);
  return (wanted & tied) == tied ? wanted : wanted & ~tied;
}

}  // namespace

std::vector<const char*> Features::askFor(const Api& api, VkPhysicalDevice device) {
  uint32_t count = 0;
  check(api.EnumerateDeviceExtensionProperties(device, nullptr, &count, nullptr), "listing extensions");
  std::vector<VkExtensionProperties> offered(count);
  check(api.EnumerateDeviceExtensionProperties(device, nullptr, &count, offered.data()), "listing extensions");

  core.pNext = &of11;
  of11.pNext = &of12;
  std::vector<const char*> extensions;
  const auto add = [&](std::string_view name, auto& features) {
    if (std::ranges::none_of(offered, [&](const auto& one) { return name == one.extensionName; })) return;
    extensions.push_back(name.data());
    features.pNext = core.pNext;
    core.pNext = &features;
  };
  if (wantsDriverChecks()) add(VK_EXT_ROBUSTNESS_2_EXTENSION_NAME, robustness);
  add(VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME, waves);
  add(VK_EXT_SHADER_IMAGE_ATOMIC_INT64_EXTENSION_NAME, wideTexels);
  add(VK_KHR_SHADER_INTEGER_DOT_PRODUCT_EXTENSION_NAME, dots);
  add(VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME, floatAtomics);
  api.GetPhysicalDeviceFeatures2(device, &core);

  // With the memory model, device scope would be optional.
  of12.vulkanMemoryModel = of12.vulkanMemoryModelDeviceScope = VK_FALSE;
  of12.vulkanMemoryModelAvailabilityVisibilityChains = VK_FALSE;
  // These cost time. The first kind of robustness may return other data, so it is of use only with the second.
  core.features.robustBufferAccess = robustness.robustBufferAccess2;
  of11.protectedMemory = VK_FALSE;
  of12.bufferDeviceAddressCaptureReplay = VK_FALSE;
  return extensions;
}

void Features::readFrom(const VkDeviceCreateInfo& info) {
  if (info.pEnabledFeatures != nullptr) core.features = *info.pEnabledFeatures;
  for (const auto* link = static_cast<const VkBaseInStructure*>(info.pNext); link != nullptr; link = link->pNext) {
    takeIfSame(core, link);
    takeIfSame(of11, link);
    takeIfSame(of12, link);
    takeIfSame(robustness, link);
    takeIfSame(waves, link);
    takeIfSame(wideTexels, link);
    takeIfSame(dots, link);
    takeIfSame(floatAtomics, link);
    takePromoted(*this, link);
  }
}

std::string_view Features::missingFor(const ir::Inst& inst) const {
  if (inst.results.empty()) return "";
  const ir::Type type = inst.results[0]->type;
  if (has(inst.op, ir::kWave) && (bitWidth(type) == 8 || bitWidth(type) == 16 || type == ir::Type::I64)) {
    return of12.shaderSubgroupExtendedTypes ? "" : "shaderSubgroupExtendedTypes";
  }
  if (bitWidth(type) != 64) return "";
  if (inst.op == ir::Op::Atomic && !of12.shaderSharedInt64Atomics) return "shaderSharedInt64Atomics";
  return inst.op == ir::Op::BufferAtomic && !of12.shaderBufferInt64Atomics ? "shaderBufferInt64Atomics" : "";
}

std::string_view Features::missingFor(uint32_t capability, VkSubgroupFeatureFlags waveOperations) const {
#define WAVELANE_NEEDS(Name, owner, feature) \
  case spv::Capability##Name: return (owner).feature ? "" : #feature
#define WAVELANE_NEEDS_WAVE(Name, bit) \
  case spv::Capability##Name: return (waveOperations & (bit)) != 0 ? "" : #bit
  switch (capability) {
    WAVELANE_NEEDS(Float16, of12, shaderFloat16);
    WAVELANE_NEEDS(Float64, core.features, shaderFloat64);
    WAVELANE_NEEDS(Int8, of12, shaderInt8);
    WAVELANE_NEEDS(Int16, core.features, shaderInt16);
    WAVELANE_NEEDS(Int64, core.features, shaderInt64);
    WAVELANE_NEEDS(PhysicalStorageBufferAddresses, of12, bufferDeviceAddress);
    WAVELANE_NEEDS(Int64ImageEXT, wideTexels, shaderImageInt64Atomics);
    WAVELANE_NEEDS(StorageBuffer8BitAccess, of12, storageBuffer8BitAccess);
    WAVELANE_NEEDS(UniformAndStorageBuffer8BitAccess, of12, uniformAndStorageBuffer8BitAccess);
    WAVELANE_NEEDS(StorageBuffer16BitAccess, of11, storageBuffer16BitAccess);
    WAVELANE_NEEDS(UniformAndStorageBuffer16BitAccess, of11, uniformAndStorageBuffer16BitAccess);
    WAVELANE_NEEDS(ImageGatherExtended, core.features, shaderImageGatherExtended);
    WAVELANE_NEEDS(SampledCubeArray, core.features, imageCubeArray);
    WAVELANE_NEEDS(StorageImageReadWithoutFormat, core.features, shaderStorageImageReadWithoutFormat);
    WAVELANE_NEEDS(StorageImageWriteWithoutFormat, core.features, shaderStorageImageWriteWithoutFormat);
    WAVELANE_NEEDS_WAVE(GroupNonUniformBallot, VK_SUBGROUP_FEATURE_BALLOT_BIT);
    WAVELANE_NEEDS_WAVE(GroupNonUniformShuffle, VK_SUBGROUP_FEATURE_SHUFFLE_BIT);
    WAVELANE_NEEDS_WAVE(GroupNonUniformArithmetic, VK_SUBGROUP_FEATURE_ARITHMETIC_BIT);
    default: return "";
  }
#undef WAVELANE_NEEDS
#undef WAVELANE_NEEDS_WAVE
}

Properties::Properties(const Api& api, VkPhysicalDevice device, const Features& features) {
  VkPhysicalDeviceProperties2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &of11};
  of11.pNext = &of12;
  if (features.waves.subgroupSizeControl) of12.pNext = &waves;
  api.GetPhysicalDeviceProperties2(device, &all);
  core = all.properties;
  api.GetPhysicalDeviceMemoryProperties(device, &memory);
}

spirv::Target targetOf(const Features& features, const Properties& properties) {
  const VkPhysicalDeviceVulkan12Features& has = features.of12;
  const VkPhysicalDeviceVulkan12Properties& floats = properties.of12;
  const bool isNvidia = floats.driverID == VK_DRIVER_ID_NVIDIA_PROPRIETARY;
  const bool isLavapipe = floats.driverID == VK_DRIVER_ID_MESA_LLVMPIPE;
  // Only conversions to half need it. Asked for 32 bits, NVIDIA's driver makes arithmetic slower.
  const uint32_t mayRoundToEven = widths(floats.shaderRoundingModeRTEFloat16, floats.shaderRoundingModeRTEFloat32,
                                         floats.shaderRoundingModeRTEFloat64) &
                                  (16 | tiedWidths(floats.roundingModeIndependence));
  const bool f32StandsAlone = (tiedWidths(floats.denormBehaviorIndependence) & 32) == 0;
  return {
      .robustBuffers = features.robustness.robustBufferAccess2 != 0,
      .robustImages = features.robustness.robustImageAccess2 != 0,
      .widensAccesses = true,
      .indexesArrays =
          has.shaderUniformBufferArrayNonUniformIndexing && has.shaderStorageBufferArrayNonUniformIndexing &&
          has.shaderSampledImageArrayNonUniformIndexing && has.shaderStorageImageArrayNonUniformIndexing &&
          has.shaderUniformTexelBufferArrayNonUniformIndexing && has.shaderStorageTexelBufferArrayNonUniformIndexing,
      .wideAngles = isNvidia,  // Its hardware reduces the range as Direct3D asks.
      .dotProducts = features.dots.shaderIntegerDotProduct != 0,
      .addsFloats =
          features.floatAtomics.shaderBufferFloat32AtomicAdd && features.floatAtomics.shaderSharedFloat32AtomicAdd,
      .clusters = (properties.of11.subgroupSupportedOperations & VK_SUBGROUP_FEATURE_CLUSTERED_BIT) != 0,
      // Where its doubles fill two registers, it rounds ties wrongly, and leaves those above 2^24 as they are.
      .roundsDoubles = !isLavapipe,
      .hasNvidiaFaults = isNvidia,
      .mostStorageBuffers = properties.core.limits.maxPerStageDescriptorStorageBuffers,
      // Lavapipe has room for 80 masks, and runs what is nested deeper in every thread.
      .mostNesting = isLavapipe ? 79 : spirv::Target{}.mostNesting,
      .floats = {.preservesSpecialValues =
                     widths(floats.shaderSignedZeroInfNanPreserveFloat16, floats.shaderSignedZeroInfNanPreserveFloat32,
                            floats.shaderSignedZeroInfNanPreserveFloat64),
                 .preservesDenormals =
                     separable(widths(floats.shaderDenormPreserveFloat16, 0, floats.shaderDenormPreserveFloat64),
                               floats.denormBehaviorIndependence),
                 .flushesDenormals =
                     separable(widths(0, floats.shaderDenormFlushToZeroFloat32, 0), floats.denormBehaviorIndependence),
                 .roundsToEven = separable(mayRoundToEven, floats.roundingModeIndependence)},
      .canKeepF32Denormals = floats.shaderDenormPreserveFloat32 && f32StandsAlone};
}

}  // namespace wavelane::gpu
