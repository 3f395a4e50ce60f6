// The queries for what may be done with a format.
#include <algorithm>
#include <utility>

#include "back/host.h"
#include "driver/api/arguments.h"
#include "driver/api/entry_points.h"
#include "driver/images/formats.h"
#include "driver/physical/physical_device.h"
#include "texel/limits.h"

namespace wavelane::driver {
namespace {

constexpr VkImageCreateFlags kSupportedFlags =
    VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT | VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT | VK_IMAGE_CREATE_ALIAS_BIT |
    VK_IMAGE_CREATE_2D_ARRAY_COMPATIBLE_BIT | VK_IMAGE_CREATE_2D_VIEW_COMPATIBLE_BIT_EXT |
    VK_IMAGE_CREATE_BLOCK_TEXEL_VIEW_COMPATIBLE_BIT | VK_IMAGE_CREATE_EXTENDED_USAGE_BIT | VK_IMAGE_CREATE_DISJOINT_BIT;

/// Each usage, and the features that allow it.
constexpr std::pair<VkImageUsageFlags, VkFormatFeatureFlags2> kUsages[] = {
    {VK_IMAGE_USAGE_TRANSFER_SRC_BIT, VK_FORMAT_FEATURE_2_TRANSFER_SRC_BIT},
    {VK_IMAGE_USAGE_TRANSFER_DST_BIT, VK_FORMAT_FEATURE_2_TRANSFER_DST_BIT},
    {VK_IMAGE_USAGE_SAMPLED_BIT, VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_BIT},
    {VK_IMAGE_USAGE_STORAGE_BIT, VK_FORMAT_FEATURE_2_STORAGE_IMAGE_BIT},
    {VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT, VK_FORMAT_FEATURE_2_COLOR_ATTACHMENT_BIT},
    {VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT, VK_FORMAT_FEATURE_2_DEPTH_STENCIL_ATTACHMENT_BIT},
    {VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT,
     VK_FORMAT_FEATURE_2_COLOR_ATTACHMENT_BIT | VK_FORMAT_FEATURE_2_DEPTH_STENCIL_ATTACHMENT_BIT},
};

bool posesAsGpu(VkPhysicalDevice device) { return PhysicalDevice::from(device).settings.posesAsGpu; }

VkImageUsageFlags usagesOf(VkPhysicalDevice device, VkFormat format, VkImageCreateFlags flags) {
  VkFormatFeatureFlags2 features = imageFeaturesOf(format, posesAsGpu(device));
  // Every colour format, block and plane can be viewed as integers of its size, which have each usage that any has.
  const bool isViewedOtherwise = (flags & VK_IMAGE_CREATE_EXTENDED_USAGE_BIT) != 0;
  const ImageFormat& parts = ImageFormat::of(format);
  const bool hasOddSize = formatInfo(parts.planes[0].format).bytes == 12;
  if (isViewedOtherwise && (parts.isColour() || parts.isMultiPlanar()) && !hasOddSize)
    features |= imageFeaturesOf(VK_FORMAT_R32_UINT, posesAsGpu(device));
  VkImageUsageFlags usages = 0;
  for (const auto& [usage, needs] : kUsages) {
    if ((features & needs) != 0) usages |= usage;
  }
  return usages;
}

VkResult GetPhysicalDeviceImageFormatProperties(VkPhysicalDevice device, VkFormat format, VkImageType type,
                                                VkImageTiling tiling, VkImageUsageFlags usage, VkImageCreateFlags flags,
                                                VkImageFormatProperties* properties) {
  using texel::kMaxDepth;
  using texel::kMaxSide;
  *properties = {};
  const ImageFormat* parts = ImageFormat::find(format);
  if (parts == nullptr || tiling > VK_IMAGE_TILING_LINEAR) return VK_ERROR_FORMAT_NOT_SUPPORTED;
  if ((flags & ~kSupportedFlags) != 0 || (usage & ~usagesOf(device, format, flags)) != 0)
    return VK_ERROR_FORMAT_NOT_SUPPORTED;
  if (parts->isMultiPlanar() && type != VK_IMAGE_TYPE_2D) return VK_ERROR_FORMAT_NOT_SUPPORTED;
  if (formatInfo(parts->planes[0].format).compressed() && type == VK_IMAGE_TYPE_1D)
    return VK_ERROR_FORMAT_NOT_SUPPORTED;

  const bool is3D = type == VK_IMAGE_TYPE_3D;
  const VkExtent3D extent = is3D ? VkExtent3D{kMaxDepth, kMaxDepth, kMaxDepth}
                                 : VkExtent3D{kMaxSide, type == VK_IMAGE_TYPE_2D ? kMaxSide : 1, 1};
  *properties = {
      .maxExtent = extent,
      .maxMipLevels = parts->isMultiPlanar() ? 1 : fullMipCount(ResourceKind::Texture2D, {extent.width, 1, 1}),
      .maxArrayLayers = is3D ? 1 : kMaxDepth,
      .sampleCounts = VK_SAMPLE_COUNT_1_BIT,
      // The least that Vulkan allows. Making an image past host::kMaxResourceBytes runs out of memory.
      .maxResourceSize = VkDeviceSize{1} << 31};
  return VK_SUCCESS;
}

VkResult GetPhysicalDeviceImageFormatProperties2(VkPhysicalDevice device, const VkPhysicalDeviceImageFormatInfo2* info,
                                                 VkImageFormatProperties2* properties) {
  properties->imageFormatProperties = {};
  if (auto* external = findInChain<VkExternalImageFormatProperties>(
          properties->pNext, VK_STRUCTURE_TYPE_EXTERNAL_IMAGE_FORMAT_PROPERTIES)) {
    external->externalMemoryProperties = {};
  }
  if (auto* conversion = findInChain<VkSamplerYcbcrConversionImageFormatProperties>(
          properties->pNext, VK_STRUCTURE_TYPE_SAMPLER_YCBCR_CONVERSION_IMAGE_FORMAT_PROPERTIES)) {
    conversion->combinedImageSamplerDescriptorCount = 1;
  }
  const auto* shared = findInChain<VkPhysicalDeviceExternalImageFormatInfo>(
      info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_IMAGE_FORMAT_INFO);
  if (shared != nullptr && shared->handleType != 0) return VK_ERROR_FORMAT_NOT_SUPPORTED;
  VkImageUsageFlags usage = info->usage;
  if (const auto* stencil =
          findInChain<VkImageStencilUsageCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_IMAGE_STENCIL_USAGE_CREATE_INFO)) {
    usage |= stencil->stencilUsage;
  }
  return GetPhysicalDeviceImageFormatProperties(device, info->format, info->type, info->tiling, usage, info->flags,
                                                &properties->imageFormatProperties);
}

void GetPhysicalDeviceFormatProperties(VkPhysicalDevice device, VkFormat format, VkFormatProperties* properties) {
  // The first version of the flags has 31 bits.
  const auto narrowed = [](VkFormatFeatureFlags2 all) {
    return static_cast<VkFormatFeatureFlags>(all & VK_FORMAT_FEATURE_FLAG_BITS_MAX_ENUM);
  };
  const VkFormatFeatureFlags image = narrowed(imageFeaturesOf(format, posesAsGpu(device)));
  *properties = {image, image, narrowed(bufferFeaturesOf(format, posesAsGpu(device)))};
}

void GetPhysicalDeviceFormatProperties2(VkPhysicalDevice device, VkFormat format, VkFormatProperties2* properties) {
  GetPhysicalDeviceFormatProperties(device, format, &properties->formatProperties);
  if (auto* wide = findInChain<VkFormatProperties3>(properties->pNext, VK_STRUCTURE_TYPE_FORMAT_PROPERTIES_3)) {
    wide->linearTilingFeatures = imageFeaturesOf(format, posesAsGpu(device));
    wide->optimalTilingFeatures = wide->linearTilingFeatures;
    wide->bufferFeatures = bufferFeaturesOf(format, posesAsGpu(device));
  }
}

// No image is sparse.

void GetPhysicalDeviceSparseImageFormatProperties(VkPhysicalDevice, VkFormat, VkImageType, VkSampleCountFlagBits,
                                                  VkImageUsageFlags, VkImageTiling, uint32_t* count,
                                                  VkSparseImageFormatProperties*) {
  *count = 0;
}

void GetPhysicalDeviceSparseImageFormatProperties2(VkPhysicalDevice, const VkPhysicalDeviceSparseImageFormatInfo2*,
                                                   uint32_t* count, VkSparseImageFormatProperties2*) {
  *count = 0;
}

}  // namespace

EntryPoints formatEntryPoints() {
  return {ENTRY_POINT(GetPhysicalDeviceFormatProperties),
          ENTRY_POINT(GetPhysicalDeviceFormatProperties2),
          ENTRY_POINT(GetPhysicalDeviceImageFormatProperties),
          ENTRY_POINT(GetPhysicalDeviceImageFormatProperties2),
          ENTRY_POINT(GetPhysicalDeviceSparseImageFormatProperties),
          ENTRY_POINT(GetPhysicalDeviceSparseImageFormatProperties2)};
}

}  // namespace wavelane::driver
