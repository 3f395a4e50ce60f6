// What a Vulkan device has been made with, and what that lets a shader do.
#pragma once

#include <string_view>
#include <vector>

#include "back/spirv/target.h"
#include "runtime/gpu/api.h"

namespace wavelane::gpu {

struct Features {
  VkPhysicalDeviceFeatures2 core{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
  VkPhysicalDeviceVulkan11Features of11{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES};
  VkPhysicalDeviceVulkan12Features of12{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};
  VkPhysicalDeviceRobustness2FeaturesEXT robustness{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT};
  VkPhysicalDeviceSubgroupSizeControlFeatures waves{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_FEATURES};
  VkPhysicalDeviceShaderImageAtomicInt64FeaturesEXT wideTexels{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_IMAGE_ATOMIC_INT64_FEATURES_EXT};
  VkPhysicalDeviceShaderIntegerDotProductFeatures dots{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_INTEGER_DOT_PRODUCT_FEATURES};
  VkPhysicalDeviceShaderAtomicFloatFeaturesEXT floatAtomics{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT};

  /// Takes all that the device offers, chains it from `core`, and gives the extensions to enable.
  std::vector<const char*> askFor(const Api& api, VkPhysicalDevice device);
  /// Takes what an application enabled.
  void readFrom(const VkDeviceCreateInfo& info);

  /// The name of a feature that the SPIR-V capability needs and the device lacks, or nothing.
  std::string_view missingFor(uint32_t capability, VkSubgroupFeatureFlags waveOperations) const;
  /// The same for the features that no capability stands for.
  std::string_view missingFor(const ir::Inst& inst) const;
};

struct Properties {
  Properties() = default;
  Properties(const Api& api, VkPhysicalDevice device, const Features& features);

  VkPhysicalDeviceProperties core{};
  VkPhysicalDeviceVulkan11Properties of11{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES};
  VkPhysicalDeviceVulkan12Properties of12{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES};
  VkPhysicalDeviceSubgroupSizeControlProperties waves{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES};
  VkPhysicalDeviceMemoryProperties memory{};
};

spirv::Target targetOf(const Features& features, const Properties& properties);

}  // namespace wavelane::gpu
