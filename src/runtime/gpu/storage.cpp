#include "runtime/gpu/storage.h"

#include <algorithm>
#include <bit>

namespace wavelane::gpu {
namespace {

template <class Handle>
Owned<Handle> borrowed(Handle handle) {
  return {handle, [](Handle) {}};
}

Format heldFormat(Format format) { return bitsFormat(std::bit_ceil(formatInfo(formatInfo(format).decoded).bytes)); }

size_t bytesOf(TextureShape shape) {
  shape.format = heldFormat(shape.format);
  return shape.mipBytes(0);
}

Owned<VkBuffer> createBuffer(Stream& stream, size_t bytes) {
  stream.reclaim(bytes);
  return stream.allocator().createBuffer(bytes, Placement::Device).handle;
}

Owned<VkImage> createImage(Stream& stream, const TextureShape& shape) {
  const Context& context = stream.context();
  const VkPhysicalDeviceLimits& limits = context.limits();
  const VkExtent3D extent = extentOf(shape);
  const std::array sides = {limits.maxImageDimension1D, limits.maxImageDimension2D, limits.maxImageDimension3D};
  context.requireAtMost(std::max({extent.width, extent.height, extent.depth}), sides[shape.dimensions - 1],
                        "texels along a texture's side");
  context.requireAtMost(shape.layers(), limits.maxImageArrayLayers, "layers in a texture");

  const bool mayBeCube = shape.dimensions == 2 && extent.width == extent.height && shape.layers() >= 6 &&
                         extent.width <= limits.maxImageDimensionCube;
  const VkFormat format = vulkanFormat(heldFormat(shape.format));
  // Texels of one or two bytes need not be writable.
  const bool writable =
      (context.formatProperties(format).optimalTilingFeatures & VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT) != 0;
  stream.reclaim(bytesOf(shape));
  return stream.allocator().createImage(
      {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
       .flags = VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT | (mayBeCube ? uint32_t{VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT} : 0),
       .imageType = static_cast<VkImageType>(shape.dimensions - 1),
       .format = format,
       .extent = extent,
       .mipLevels = shape.mips,
       .arrayLayers = shape.layers(),
       .samples = VK_SAMPLE_COUNT_1_BIT,
       .usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT | VK_IMAGE_USAGE_SAMPLED_BIT |
                (writable ? uint32_t{VK_IMAGE_USAGE_STORAGE_BIT} : 0)});
}

VkImageViewType viewTypeOf(ResourceKind kind) {
  switch (kind) {
    case ResourceKind::Texture1D: return VK_IMAGE_VIEW_TYPE_1D;
    case ResourceKind::Texture1DArray: return VK_IMAGE_VIEW_TYPE_1D_ARRAY;
    case ResourceKind::Texture2DArray: return VK_IMAGE_VIEW_TYPE_2D_ARRAY;
    case ResourceKind::Texture3D: return VK_IMAGE_VIEW_TYPE_3D;
    case ResourceKind::TextureCube: return VK_IMAGE_VIEW_TYPE_CUBE;
    case ResourceKind::TextureCubeArray: return VK_IMAGE_VIEW_TYPE_CUBE_ARRAY;
    default: return VK_IMAGE_VIEW_TYPE_2D;
  }
}

}  // namespace

Format bitsFormat(uint32_t bytes) { return *findFormat(Encoding::UInt, std::min(bytes, 4U) * 8, (bytes + 3) / 4); }

VkExtent3D extentOf(const TextureShape& shape) {
  return {shape.size[0], shape.size[1], shape.dimensions == 3 ? shape.size[2] : 1};
}

VkImageSubresourceRange subresourcesOf(const runtime::TextureRange& range) {
  return {VK_IMAGE_ASPECT_COLOR_BIT, range.firstMip, range.shape.mips, range.firstLayer, range.shape.layers()};
}

BufferStorage::BufferStorage(Stream& stream, size_t bytes) : handle(stream, createBuffer(stream, bytes), bytes) {}

BufferStorage::BufferStorage(Stream& stream, VkBuffer buffer) : handle(stream, borrowed(buffer)) {}

ImageStorage::ImageStorage(Stream& stream, const TextureShape& of)
    : handle(stream, createImage(stream, of), bytesOf(of)),
      shape(of),
      held(heldFormat(of.format)),
      ours(true),
      mutableFormat(true),
      stream_(stream) {
  if (formatInfo(shape.format).compressed() || formatInfo(shape.format).bytes != formatInfo(held).bytes) {
    for (uint32_t mip = 0; mip < shape.mips; ++mip) hostMips.emplace_back(shape.mipBytes(mip));
  }
  const VkImageMemoryBarrier toGeneral{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                       .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                       .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                       .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                       .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                       .image = handle.get(),
                                       .subresourceRange = subresourcesOf({this, shape})};
  stream.context().api.CmdPipelineBarrier(stream.prepare({}).commands(), VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT,
                                          VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, nullptr, 0, nullptr, 1, &toGeneral);
}

ImageStorage::ImageStorage(Stream& stream, const TextureShape& of, VkImage image, bool isMutable)
    : handle(stream, borrowed(image)),
      shape(of),
      held(of.format),
      ours(false),
      mutableFormat(isMutable),
      stream_(stream) {}

VkImageView ImageStorage::view(const runtime::TextureRange& range, ResourceKind kind, VkFormat format, bool writable) {
  if (!mutableFormat && format != vulkanFormat(held)) {
    throw InputError("this use of an application's " + std::string(formatInfo(held).name) +
                     " image needs VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT");
  }
  const VkImageViewType type = viewTypeOf(kind);
  VkImageSubresourceRange part = subresourcesOf(range);
  if (writable) part.levelCount = 1;
  if (type <= VK_IMAGE_VIEW_TYPE_CUBE) part.layerCount = type == VK_IMAGE_VIEW_TYPE_CUBE ? 6 : 1;
  const VkImageUsageFlags usage = writable ? VK_IMAGE_USAGE_STORAGE_BIT : VK_IMAGE_USAGE_SAMPLED_BIT;
  const std::array<uint32_t, 7> key = {
      type, format, usage, part.baseMipLevel, part.levelCount, part.baseArrayLayer, part.layerCount};
  if (const auto known = views_.find(key); known != views_.end()) return known->second.get();

  const Context& context = stream_.context();
  if (type == VK_IMAGE_VIEW_TYPE_CUBE || type == VK_IMAGE_VIEW_TYPE_CUBE_ARRAY) {
    context.requireAtMost(shape.size[0], context.limits().maxImageDimensionCube, "texels along a cube's side");
  }
  const VkImageViewUsageCreateInfo only{VK_STRUCTURE_TYPE_IMAGE_VIEW_USAGE_CREATE_INFO, nullptr, usage};
  const VkImageViewCreateInfo info{
      VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, &only, 0, handle.get(), type, format, {}, part};
  Owned<VkImageView> made =
      context.make(context.api.CreateImageView, context.api.DestroyImageView, info, "binding a texture");
  return views_.try_emplace(key, stream_, std::move(made)).first->second.get();
}

}  // namespace wavelane::gpu
