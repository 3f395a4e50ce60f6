#include "driver/images/formats.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "driver/api/failure.h"

namespace wavelane::driver {
namespace {

using enum Format;
using Table = std::map<VkFormat, ImageFormat>;

/// Those that have the bits of a format that `FormatInfo::vulkan` gives another number. A shader sees a 64-bit integer
/// as its two halves.
constexpr std::pair<VkFormat, Format> kSecondNames[] = {
    {VK_FORMAT_A8B8G8R8_UNORM_PACK32, R8G8B8A8_UNORM},
    {VK_FORMAT_A8B8G8R8_SNORM_PACK32, R8G8B8A8_SNORM},
    {VK_FORMAT_A8B8G8R8_UINT_PACK32, R8G8B8A8_UINT},
    {VK_FORMAT_A8B8G8R8_SINT_PACK32, R8G8B8A8_SINT},
    {VK_FORMAT_A8B8G8R8_SRGB_PACK32, R8G8B8A8_UNORM_SRGB},
    {VK_FORMAT_R64_UINT, R32G32_UINT},
    {VK_FORMAT_R64_SINT, R32G32_SINT},
};

void addDepthAndStencil(Table& table) {
  constexpr PlaneFormat kDepth16 = {VK_IMAGE_ASPECT_DEPTH_BIT, R16_UNORM};
  constexpr PlaneFormat kDepth32 = {VK_IMAGE_ASPECT_DEPTH_BIT, R32_FLOAT};
  constexpr PlaneFormat kStencil = {VK_IMAGE_ASPECT_STENCIL_BIT, R8_UINT};
  table[VK_FORMAT_D16_UNORM] = {{kDepth16}};
  table[VK_FORMAT_D32_SFLOAT] = {{kDepth32}};
  table[VK_FORMAT_S8_UINT] = {{kStencil}};
  table[VK_FORMAT_D16_UNORM_S8_UINT] = {{kDepth16, kStencil}};
  table[VK_FORMAT_D32_SFLOAT_S8_UINT] = {{kDepth32, kStencil}};
}

/// For each depth of channel, Vulkan numbers five formats in a row: three planes and then two at 4:2:0, the same at
/// 4:2:2, and three planes at 4:4:4. Two planes at 4:4:4 came later.
void addMultiPlanar(Table& table, VkFormat first, VkFormat twoPlanes444, Format single, Format pair) {
  const PlaneFormat luma = {VK_IMAGE_ASPECT_PLANE_0_BIT, single};
  const auto threePlanes = [&](uint32_t width, uint32_t height) {
    return ImageFormat{{luma,
                        {VK_IMAGE_ASPECT_PLANE_1_BIT, single, width, height},
                        {VK_IMAGE_ASPECT_PLANE_2_BIT, single, width, height}}};
  };
  const auto twoPlanes = [&](uint32_t width, uint32_t height) {
    return ImageFormat{{luma, {VK_IMAGE_ASPECT_PLANE_1_BIT, pair, width, height}}};
  };
  const ImageFormat inOrder[] = {threePlanes(2, 2), twoPlanes(2, 2), threePlanes(2, 1), twoPlanes(2, 1),
                                 threePlanes(1, 1)};
  for (size_t index = 0; index < std::size(inOrder); ++index)
    table[static_cast<VkFormat>(first + index)] = inOrder[index];
  table[twoPlanes444] = twoPlanes(1, 1);
}

Table makeTable() {
  Table table;
  // Where two formats have one number, the second has an unused byte in place of alpha.
  const auto addColour = [&](VkFormat vulkan, Format format) {
    table.try_emplace(vulkan, ImageFormat{{{VK_IMAGE_ASPECT_COLOR_BIT, format}}});
  };
  for (const FormatInfo& info : allFormats()) {
    if (info.vulkan != 0) addColour(static_cast<VkFormat>(info.vulkan), info.format);
  }
  for (const auto& [vulkan, format] : kSecondNames) addColour(vulkan, format);
  addDepthAndStencil(table);
  addMultiPlanar(table, VK_FORMAT_G8_B8_R8_3PLANE_420_UNORM, VK_FORMAT_G8_B8R8_2PLANE_444_UNORM, R8_UNORM, R8G8_UNORM);
  addMultiPlanar(table, VK_FORMAT_G10X6_B10X6_R10X6_3PLANE_420_UNORM_3PACK16,
                 VK_FORMAT_G10X6_B10X6R10X6_2PLANE_444_UNORM_3PACK16, X6R10_UNORM, X6R10X6G10_UNORM);
  addMultiPlanar(table, VK_FORMAT_G12X4_B12X4_R12X4_3PLANE_420_UNORM_3PACK16,
                 VK_FORMAT_G12X4_B12X4R12X4_2PLANE_444_UNORM_3PACK16, X4R12_UNORM, X4R12X4G12_UNORM);
  addMultiPlanar(table, VK_FORMAT_G16_B16_R16_3PLANE_420_UNORM, VK_FORMAT_G16_B16R16_2PLANE_444_UNORM, R16_UNORM,
                 R16G16_UNORM);
  return table;
}

bool isWide(VkFormat format) { return format == VK_FORMAT_R64_UINT || format == VK_FORMAT_R64_SINT; }

bool hasAtomics(VkFormat format) {
  return format == VK_FORMAT_R32_UINT || format == VK_FORMAT_R32_SINT || format == VK_FORMAT_R32_SFLOAT ||
         isWide(format);
}

constexpr VkFormatFeatureFlags2 kWithoutFormat =
    VK_FORMAT_FEATURE_2_STORAGE_READ_WITHOUT_FORMAT_BIT | VK_FORMAT_FEATURE_2_STORAGE_WRITE_WITHOUT_FORMAT_BIT;

constexpr VkFormatFeatureFlags2 kOfMultiPlanar =
    VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_FILTER_LINEAR_BIT | VK_FORMAT_FEATURE_2_DISJOINT_BIT |
    VK_FORMAT_FEATURE_2_MIDPOINT_CHROMA_SAMPLES_BIT | VK_FORMAT_FEATURE_2_COSITED_CHROMA_SAMPLES_BIT |
    VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_YCBCR_CONVERSION_LINEAR_FILTER_BIT |
    VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_YCBCR_CONVERSION_SEPARATE_RECONSTRUCTION_FILTER_BIT |
    VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_YCBCR_CONVERSION_CHROMA_RECONSTRUCTION_EXPLICIT_BIT |
    VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_YCBCR_CONVERSION_CHROMA_RECONSTRUCTION_EXPLICIT_FORCEABLE_BIT;

}  // namespace

const ImageFormat* ImageFormat::find(VkFormat format) {
  static const Table table = makeTable();
  const auto found = table.find(format);
  return found != table.end() ? &found->second : nullptr;
}

const ImageFormat& ImageFormat::of(VkFormat format) {
  if (const ImageFormat* found = find(format)) return *found;
  throw Failure(VK_ERROR_FORMAT_NOT_SUPPORTED,
                fmt::format("the VkFormat {} is not supported", static_cast<int>(format)));
}

size_t ImageFormat::planeOf(VkImageAspectFlags aspects) const {
  const auto found = std::ranges::find_if(planes, [&](const PlaneFormat& one) { return (one.aspect & aspects) != 0; });
  return found != planes.end() ? found - planes.begin() : 0;
}

VkFormatFeatureFlags2 imageFeaturesOf(VkFormat format, bool posesAsGpu) {
  const ImageFormat* parts = ImageFormat::find(format);
  if (parts == nullptr) return 0;
  VkFormatFeatureFlags2 features = VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_BIT | VK_FORMAT_FEATURE_2_TRANSFER_SRC_BIT |
                                   VK_FORMAT_FEATURE_2_TRANSFER_DST_BIT;
  if (parts->isMultiPlanar()) return features | kOfMultiPlanar;

  const FormatInfo& info = formatInfo(parts->planes[0].format);
  const auto addIf = [&](bool condition, VkFormatFeatureFlags2 more) {
    if (condition) features |= more;
  };
  addIf(!isWide(format), VK_FORMAT_FEATURE_2_BLIT_SRC_BIT);
  addIf(!isWide(format) && !info.compressed(), VK_FORMAT_FEATURE_2_BLIT_DST_BIT);
  addIf(!info.integer(),
        VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_FILTER_LINEAR_BIT | VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_FILTER_MINMAX_BIT);
  if (!parts->isColour()) {
    addIf(!info.integer(), VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_DEPTH_COMPARISON_BIT);
    addIf(posesAsGpu, VK_FORMAT_FEATURE_2_DEPTH_STENCIL_ATTACHMENT_BIT);
    return features;
  }
  addIf(info.writable, VK_FORMAT_FEATURE_2_STORAGE_IMAGE_BIT | kWithoutFormat);
  addIf(hasAtomics(format), VK_FORMAT_FEATURE_2_STORAGE_IMAGE_ATOMIC_BIT);
  const bool isAttachment = posesAsGpu && !info.compressed() && !isWide(format);
  addIf(isAttachment, VK_FORMAT_FEATURE_2_COLOR_ATTACHMENT_BIT);
  addIf(isAttachment && !info.integer(), VK_FORMAT_FEATURE_2_COLOR_ATTACHMENT_BLEND_BIT);
  return features;
}

VkFormatFeatureFlags2 bufferFeaturesOf(VkFormat format, bool posesAsGpu) {
  const ImageFormat* parts = ImageFormat::find(format);
  if (parts == nullptr || !parts->isColour()) return 0;
  const FormatInfo& info = formatInfo(parts->planes[0].format);
  if (info.compressed() || info.encoding == Encoding::Srgb) return 0;
  VkFormatFeatureFlags2 features = VK_FORMAT_FEATURE_2_UNIFORM_TEXEL_BUFFER_BIT;
  if (info.writable) features |= VK_FORMAT_FEATURE_2_STORAGE_TEXEL_BUFFER_BIT | kWithoutFormat;
  if (hasAtomics(format)) features |= VK_FORMAT_FEATURE_2_STORAGE_TEXEL_BUFFER_ATOMIC_BIT;
  if (posesAsGpu) features |= VK_FORMAT_FEATURE_2_VERTEX_BUFFER_BIT;
  return features;
}

}  // namespace wavelane::driver
