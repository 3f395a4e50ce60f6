#include "driver/physical/limits.h"

#include "driver/physical/physical_device.h"
#include "runtime/backend/limits.h"

namespace wavelane::driver {
namespace {

void setResourceLimits(VkPhysicalDeviceLimits& limits) {
  limits.maxTexelBufferElements = 1 << 26;
  limits.maxUniformBufferRange = 1 << 16;
  limits.maxStorageBufferRange = host::kMaxResourceBytes;
  limits.maxPushConstantsSize = kMaxPushConstantBytes;
  limits.maxMemoryAllocationCount = 1 << 16;
  limits.maxSamplerAllocationCount = 1 << 16;
  limits.bufferImageGranularity = 1;
  limits.minMemoryMapAlignment = host::kCacheLine;
  limits.minTexelBufferOffsetAlignment = 16;
  limits.minUniformBufferOffsetAlignment = 16;
  limits.minStorageBufferOffsetAlignment = 16;
  limits.optimalBufferCopyOffsetAlignment = 1;
  limits.optimalBufferCopyRowPitchAlignment = 1;
  limits.nonCoherentAtomSize = host::kCacheLine;
}

void setDescriptorLimits(VkPhysicalDeviceLimits& limits) {
  limits.maxBoundDescriptorSets = kMaxSets;
  for (uint32_t* limit :
       {&limits.maxPerStageDescriptorSamplers, &limits.maxPerStageDescriptorUniformBuffers,
        &limits.maxPerStageDescriptorStorageBuffers, &limits.maxPerStageDescriptorSampledImages,
        &limits.maxPerStageDescriptorStorageImages, &limits.maxPerStageDescriptorInputAttachments,
        &limits.maxPerStageResources, &limits.maxDescriptorSetSamplers, &limits.maxDescriptorSetUniformBuffers,
        &limits.maxDescriptorSetStorageBuffers, &limits.maxDescriptorSetSampledImages,
        &limits.maxDescriptorSetStorageImages, &limits.maxDescriptorSetInputAttachments}) {
    *limit = kMaxDescriptors;
  }
  limits.maxDescriptorSetUniformBuffersDynamic = 32;
  limits.maxDescriptorSetStorageBuffersDynamic = 32;
}

void setImageLimits(VkPhysicalDeviceLimits& limits) {
  limits.maxImageDimension1D = 16384;
  limits.maxImageDimension2D = 16384;
  limits.maxImageDimension3D = 2048;
  limits.maxImageDimensionCube = 16384;
  limits.maxImageArrayLayers = 2048;
  limits.subTexelPrecisionBits = 8;
  limits.mipmapPrecisionBits = 8;
  limits.maxSamplerLodBias = 16;
  limits.maxSamplerAnisotropy = 16;
  limits.minTexelOffset = -8;
  limits.maxTexelOffset = 7;
  limits.minTexelGatherOffset = -32;
  limits.maxTexelGatherOffset = 31;
  limits.sampledImageColorSampleCounts = VK_SAMPLE_COUNT_1_BIT;
  limits.sampledImageIntegerSampleCounts = VK_SAMPLE_COUNT_1_BIT;
  limits.sampledImageDepthSampleCounts = VK_SAMPLE_COUNT_1_BIT;
  limits.sampledImageStencilSampleCounts = VK_SAMPLE_COUNT_1_BIT;
  limits.storageImageSampleCounts = VK_SAMPLE_COUNT_1_BIT;
}

void setComputeLimits(VkPhysicalDeviceLimits& limits, const Settings& settings) {
  limits.maxComputeSharedMemorySize = settings.sharedMemory;
  for (uint32_t& count : limits.maxComputeWorkGroupCount) count = runtime::kMaxGroups;
  limits.maxComputeWorkGroupInvocations = 1024;
  limits.maxComputeWorkGroupSize[0] = 1024;
  limits.maxComputeWorkGroupSize[1] = 1024;
  limits.maxComputeWorkGroupSize[2] = 1024;
  limits.timestampComputeAndGraphics = VK_TRUE;
  limits.timestampPeriod = 1;
  limits.discreteQueuePriorities = 2;
}

/// Nothing is ever drawn, but applications compare these with their needs before they know that.
void setGraphicsLimits(VkPhysicalDeviceLimits& limits) {
  limits.maxVertexInputAttributes = 32;
  limits.maxVertexInputBindings = 32;
  limits.maxVertexInputAttributeOffset = 2047;
  limits.maxVertexInputBindingStride = 2048;
  limits.maxVertexOutputComponents = 128;
  limits.maxFragmentInputComponents = 128;
  limits.maxFragmentOutputAttachments = 8;
  limits.maxFragmentDualSrcAttachments = 1;
  limits.maxFragmentCombinedOutputResources = kMaxDescriptors;
  limits.subPixelPrecisionBits = 8;
  limits.maxDrawIndexedIndexValue = UINT32_MAX;
  limits.maxDrawIndirectCount = UINT32_MAX;
  limits.maxViewports = 1;
  limits.maxViewportDimensions[0] = 16384;
  limits.maxViewportDimensions[1] = 16384;
  limits.viewportBoundsRange[0] = -32768;
  limits.viewportBoundsRange[1] = 32767;
  limits.minInterpolationOffset = -0.5F;
  limits.maxInterpolationOffset = 0.4375F;
  limits.subPixelInterpolationOffsetBits = 4;
  limits.maxFramebufferWidth = 16384;
  limits.maxFramebufferHeight = 16384;
  limits.maxFramebufferLayers = 2048;
  limits.framebufferColorSampleCounts = VK_SAMPLE_COUNT_1_BIT;
  limits.framebufferDepthSampleCounts = VK_SAMPLE_COUNT_1_BIT;
  limits.framebufferStencilSampleCounts = VK_SAMPLE_COUNT_1_BIT;
  limits.framebufferNoAttachmentsSampleCounts = VK_SAMPLE_COUNT_1_BIT;
  limits.maxColorAttachments = 8;
  limits.maxSampleMaskWords = 1;
  limits.maxClipDistances = 8;
  limits.maxCullDistances = 8;
  limits.maxCombinedClipAndCullDistances = 8;
  for (float& size : limits.pointSizeRange) size = 1;
  for (float& width : limits.lineWidthRange) width = 1;
}

}  // namespace

VkPhysicalDeviceLimits limitsOf(const Settings& settings) {
  VkPhysicalDeviceLimits limits{};
  setResourceLimits(limits);
  setDescriptorLimits(limits);
  setImageLimits(limits);
  setComputeLimits(limits, settings);
  setGraphicsLimits(limits);
  return limits;
}

}  // namespace wavelane::driver
