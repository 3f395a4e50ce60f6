// The one list of what the driver offers. Add a feature here only once it works.
#include "driver/physical/offer.h"

#include <algorithm>
#include <string>

#include "support/diagnostics.h"
#include "support/refuse.h"

namespace wavelane::driver {
namespace {

/// Those that no extension brings. Each class of subgroup operation counts as a feature, so that it can be withheld.
constexpr std::string_view kCoreFeatures =
    "robustBufferAccess shaderFloat64 shaderInt64 shaderInt16 "
    "imageCubeArray samplerAnisotropy textureCompressionBC shaderImageGatherExtended shaderResourceMinLod "
    "shaderStorageImageExtendedFormats shaderStorageImageReadWithoutFormat shaderStorageImageWriteWithoutFormat "
    "shaderUniformBufferArrayDynamicIndexing shaderSampledImageArrayDynamicIndexing "
    "shaderStorageBufferArrayDynamicIndexing shaderStorageImageArrayDynamicIndexing subgroupBroadcastDynamicId "
    "subgroupVote subgroupArithmetic subgroupBallot subgroupShuffle subgroupShuffleRelative subgroupClustered "
    "subgroupQuad";

/// Applications still look for the extensions that became core by their old names.
constexpr Extension kExtensions[] = {
    // Core in Vulkan 1.1
    {"VK_KHR_16bit_storage", 1, "storageBuffer16BitAccess uniformAndStorageBuffer16BitAccess storagePushConstant16"},
    {"VK_KHR_bind_memory2", 1, "", "vkBindBufferMemory2KHR vkBindImageMemory2KHR"},
    {"VK_KHR_dedicated_allocation", 3},
    {"VK_KHR_descriptor_update_template", 1, "",
     "vkCreateDescriptorUpdateTemplateKHR vkDestroyDescriptorUpdateTemplateKHR vkUpdateDescriptorSetWithTemplateKHR"},
    {"VK_KHR_device_group", 4, "", "vkGetDeviceGroupPeerMemoryFeaturesKHR vkCmdSetDeviceMaskKHR vkCmdDispatchBaseKHR"},
    {"VK_KHR_external_fence"},
    {"VK_KHR_external_memory"},
    {"VK_KHR_external_semaphore"},
    {"VK_KHR_get_memory_requirements2", 1, "",
     "vkGetBufferMemoryRequirements2KHR vkGetImageMemoryRequirements2KHR vkGetImageSparseMemoryRequirements2KHR"},
    {"VK_KHR_maintenance1", 2, "", "vkTrimCommandPoolKHR"},
    {"VK_KHR_maintenance2"},
    {"VK_KHR_maintenance3", 1, "", "vkGetDescriptorSetLayoutSupportKHR"},
    {"VK_KHR_relaxed_block_layout"},
    {"VK_KHR_sampler_ycbcr_conversion", 14, "samplerYcbcrConversion",
     "vkCreateSamplerYcbcrConversionKHR vkDestroySamplerYcbcrConversionKHR"},
    {"VK_KHR_storage_buffer_storage_class"},
    {"VK_KHR_variable_pointers", 1, "variablePointersStorageBuffer variablePointers"},

    // Core in Vulkan 1.2
    {"VK_EXT_descriptor_indexing", 2,
     "descriptorIndexing shaderUniformTexelBufferArrayDynamicIndexing shaderStorageTexelBufferArrayDynamicIndexing "
     "shaderUniformBufferArrayNonUniformIndexing shaderSampledImageArrayNonUniformIndexing "
     "shaderStorageBufferArrayNonUniformIndexing shaderStorageImageArrayNonUniformIndexing "
     "shaderUniformTexelBufferArrayNonUniformIndexing shaderStorageTexelBufferArrayNonUniformIndexing "
     "descriptorBindingUniformBufferUpdateAfterBind descriptorBindingSampledImageUpdateAfterBind "
     "descriptorBindingStorageImageUpdateAfterBind descriptorBindingStorageBufferUpdateAfterBind "
     "descriptorBindingUniformTexelBufferUpdateAfterBind descriptorBindingStorageTexelBufferUpdateAfterBind "
     "descriptorBindingUpdateUnusedWhilePending descriptorBindingPartiallyBound "
     "descriptorBindingVariableDescriptorCount runtimeDescriptorArray"},
    {"VK_EXT_host_query_reset", 1, "hostQueryReset", "vkResetQueryPoolEXT"},
    {"VK_EXT_sampler_filter_minmax", 2, "samplerFilterMinmax"},
    {"VK_EXT_scalar_block_layout", 1, "scalarBlockLayout"},
    {"VK_EXT_separate_stencil_usage"},
    {"VK_KHR_8bit_storage", 1, "storageBuffer8BitAccess uniformAndStorageBuffer8BitAccess storagePushConstant8"},
    {"VK_KHR_buffer_device_address", 1, "bufferDeviceAddress",
     "vkGetBufferDeviceAddressKHR vkGetBufferOpaqueCaptureAddressKHR vkGetDeviceMemoryOpaqueCaptureAddressKHR"},
    {"VK_KHR_driver_properties"},
    {"VK_KHR_image_format_list"},
    {"VK_KHR_sampler_mirror_clamp_to_edge", 3, "samplerMirrorClampToEdge"},
    {"VK_KHR_shader_atomic_int64", 1, "shaderBufferInt64Atomics shaderSharedInt64Atomics"},
    {"VK_KHR_shader_float16_int8", 1, "shaderFloat16 shaderInt8"},
    {"VK_KHR_shader_float_controls", 4},
    {"VK_KHR_shader_subgroup_extended_types", 1, "shaderSubgroupExtendedTypes"},
    {"VK_KHR_spirv_1_4"},
    {"VK_KHR_timeline_semaphore", 2, "timelineSemaphore",
     "vkGetSemaphoreCounterValueKHR vkWaitSemaphoresKHR vkSignalSemaphoreKHR"},
    {"VK_KHR_uniform_buffer_standard_layout", 1, "uniformBufferStandardLayout"},
    {"VK_KHR_vulkan_memory_model", 3,
     "vulkanMemoryModel vulkanMemoryModelDeviceScope vulkanMemoryModelAvailabilityVisibilityChains"},

    // Core in Vulkan 1.3
    {"VK_EXT_4444_formats", 1, "formatA4R4G4B4 formatA4B4G4R4"},
    {"VK_EXT_image_robustness", 1, "robustImageAccess"},
    {"VK_EXT_inline_uniform_block", 1, "inlineUniformBlock descriptorBindingInlineUniformBlockUpdateAfterBind"},
    {"VK_EXT_pipeline_creation_cache_control", 3, "pipelineCreationCacheControl"},
    {"VK_EXT_pipeline_creation_feedback"},
    {"VK_EXT_private_data", 1, "privateData",
     "vkCreatePrivateDataSlotEXT vkDestroyPrivateDataSlotEXT vkSetPrivateDataEXT vkGetPrivateDataEXT"},
    {"VK_EXT_subgroup_size_control", 2, "subgroupSizeControl computeFullSubgroups"},
    {"VK_EXT_texel_buffer_alignment", 1, "texelBufferAlignment"},
    {"VK_EXT_tooling_info"},
    {"VK_EXT_ycbcr_2plane_444_formats", 1, "ycbcr2plane444Formats"},
    {"VK_KHR_copy_commands2", 1, "",
     "vkCmdCopyBuffer2KHR vkCmdCopyImage2KHR vkCmdCopyBufferToImage2KHR vkCmdCopyImageToBuffer2KHR "
     "vkCmdBlitImage2KHR vkCmdResolveImage2KHR"},
    {"VK_KHR_format_feature_flags2", 2},
    {"VK_KHR_maintenance4", 2, "maintenance4",
     "vkGetDeviceBufferMemoryRequirementsKHR vkGetDeviceImageMemoryRequirementsKHR "
     "vkGetDeviceImageSparseMemoryRequirementsKHR"},
    {"VK_KHR_shader_integer_dot_product", 1, "shaderIntegerDotProduct"},
    {"VK_KHR_shader_non_semantic_info"},
    {"VK_KHR_synchronization2", 1, "synchronization2",
     "vkCmdSetEvent2KHR vkCmdResetEvent2KHR vkCmdWaitEvents2KHR vkCmdPipelineBarrier2KHR vkCmdWriteTimestamp2KHR "
     "vkQueueSubmit2KHR"},
    {"VK_KHR_zero_initialize_workgroup_memory", 1, "shaderZeroInitializeWorkgroupMemory"},

    // Core in Vulkan 1.4
    {"VK_KHR_shader_expect_assume", 1, "shaderExpectAssume"},
    {"VK_KHR_shader_float_controls2", 1, "shaderFloatControls2"},
    {"VK_KHR_shader_subgroup_rotate", 2, "shaderSubgroupRotate shaderSubgroupRotateClustered"},

    // Other additions to SPIR-V
    {"VK_EXT_shader_atomic_float", 1,
     "shaderBufferFloat32Atomics shaderBufferFloat32AtomicAdd shaderBufferFloat64Atomics "
     "shaderBufferFloat64AtomicAdd shaderSharedFloat32Atomics shaderSharedFloat32AtomicAdd "
     "shaderSharedFloat64Atomics shaderSharedFloat64AtomicAdd shaderImageFloat32Atomics "
     "shaderImageFloat32AtomicAdd"},
    {"VK_EXT_shader_atomic_float2", 1,
     "shaderBufferFloat16Atomics shaderBufferFloat16AtomicAdd shaderBufferFloat16AtomicMinMax "
     "shaderBufferFloat32AtomicMinMax shaderBufferFloat64AtomicMinMax shaderSharedFloat16Atomics "
     "shaderSharedFloat16AtomicAdd shaderSharedFloat16AtomicMinMax shaderSharedFloat32AtomicMinMax "
     "shaderSharedFloat64AtomicMinMax shaderImageFloat32AtomicMinMax"},
    {"VK_EXT_shader_replicated_composites", 1, "shaderReplicatedComposites"},
    {"VK_EXT_shader_subgroup_ballot"},
    {"VK_EXT_shader_subgroup_vote"},
    {"VK_KHR_compute_shader_derivatives", 1, "computeDerivativeGroupQuads computeDerivativeGroupLinear"},
    {"VK_KHR_cooperative_matrix", 2, "cooperativeMatrix cooperativeMatrixRobustBufferAccess"},
    {"VK_KHR_shader_maximal_reconvergence", 1, "shaderMaximalReconvergence"},
    {"VK_KHR_shader_quad_control", 1, "shaderQuadControl"},
    {"VK_KHR_shader_relaxed_extended_instruction", 1, "shaderRelaxedExtendedInstruction"},
    {"VK_KHR_shader_subgroup_uniform_control_flow", 1, "shaderSubgroupUniformControlFlow"},
    {"VK_KHR_workgroup_memory_explicit_layout", 1,
     "workgroupMemoryExplicitLayout workgroupMemoryExplicitLayoutScalarBlockLayout "
     "workgroupMemoryExplicitLayout8BitAccess workgroupMemoryExplicitLayout16BitAccess"},
    {"VK_NV_shader_subgroup_partitioned", 1, "shaderSubgroupPartitioned"},

    // Others
    {"VK_EXT_custom_border_color", 12, "customBorderColors"},
    {"VK_EXT_image_2d_view_of_3d", 1, "image2DViewOf3D sampler2DViewOf3D"},
    {"VK_EXT_memory_budget"},
    {"VK_EXT_shader_image_atomic_int64", 1, "shaderImageInt64Atomics"},
    {"VK_EXT_ycbcr_image_arrays", 1, "ycbcrImageArrays"},
    {"VK_EXT_robustness2", 1, "robustBufferAccess2 robustImageAccess2 nullDescriptor"},
    {"VK_KHR_push_descriptor", 2, "", "vkCmdPushDescriptorSetKHR vkCmdPushDescriptorSetWithTemplateKHR"},
};

/// What every GPU of Vulkan 1.3 has, and only drawing uses. With it, an application may start, but may not draw.
constexpr std::string_view kPosedFeatures =
    "fullDrawIndexUint32 independentBlend sampleRateShading dualSrcBlend logicOp multiDrawIndirect "
    "drawIndirectFirstInstance depthClamp depthBiasClamp fillModeNonSolid vertexPipelineStoresAndAtomics "
    "fragmentStoresAndAtomics shaderClipDistance shaderCullDistance multiview shaderDrawParameters "
    "imagelessFramebuffer separateDepthStencilLayouts shaderDemoteToHelperInvocation shaderTerminateInvocation";

constexpr Extension kPosedExtensions[] = {
    {"VK_KHR_swapchain", 70, "",
     "vkCreateSwapchainKHR vkDestroySwapchainKHR vkGetSwapchainImagesKHR vkAcquireNextImageKHR vkQueuePresentKHR "
     "vkGetDeviceGroupPresentCapabilitiesKHR vkGetDeviceGroupSurfacePresentModesKHR vkAcquireNextImage2KHR"},
    {"VK_KHR_dynamic_rendering", 1, "dynamicRendering", "vkCmdBeginRenderingKHR vkCmdEndRenderingKHR"},
};

}  // namespace

std::vector<std::string_view> namesIn(std::string_view list) {
  constexpr std::string_view kSeparators = " ,";
  std::vector<std::string_view> names;
  size_t start = list.find_first_not_of(kSeparators);
  while (start != std::string_view::npos) {
    const size_t end = list.find_first_of(kSeparators, start);
    names.push_back(list.substr(start, end - start));
    start = list.find_first_not_of(kSeparators, end);
  }
  return names;
}

Offer::Offer(const Settings& settings) {
  const auto isWithheld = [&](std::string_view name) { return std::ranges::count(settings.without, name) != 0; };
  const auto addFeatures = [&](std::string_view list) {
    for (const std::string_view feature : namesIn(list)) {
      if (!isWithheld(feature)) features_.insert(feature);
    }
  };
  // An extension promises at least one of its features, so it goes when the last does.
  const auto addExtension = [&](const Extension& extension) {
    const bool isEmptied = !extension.features.empty() && std::ranges::all_of(namesIn(extension.features), isWithheld);
    if (isEmptied || isWithheld(extension.name)) return;
    addFeatures(extension.features);
    extensions_.push_back(extension);
  };
  addFeatures(kCoreFeatures);
  std::ranges::for_each(kExtensions, addExtension);
  if (!settings.posesAsGpu) return;
  addFeatures(kPosedFeatures);
  std::ranges::for_each(kPosedExtensions, addExtension);
}

void Offer::requireKnown(std::string_view name) {
  const Offer all({.posesAsGpu = true});
  std::vector<std::string> names(all.features_.begin(), all.features_.end());
  for (const Extension& extension : all.extensions_) names.emplace_back(extension.name);
  if (std::ranges::count(names, name) != 0) return;
  refuse("the Vulkan driver has no feature or extension '{}' to do without{}", name, suggestName(name, names));
}

}  // namespace wavelane::driver
