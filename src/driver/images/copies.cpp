// Copies and blits of images. Each command has two forms, whose regions have the same members.
#include <algorithm>
#include <cstdlib>
#include <span>

#include "driver/api/entry_points.h"
#include "driver/commands/command_buffer.h"
#include "driver/images/image.h"
#include "driver/memory/buffer.h"
#include "support/refuse.h"
#include "texel/blit.h"

namespace wavelane::driver {
namespace {

void recordCopy(VkCommandBuffer buffer, const char* command, const Region& from, const Region& to) {
  CommandBuffer::from(buffer).recordTransfer({command, from.ranges(), to.ranges()},
                                             [from, to] { texel::copy(from.surface, to.surface); });
}

/// Only a 3D image takes its third axis from the offset and the extent. Any other has it from the layers.
Region boxOf(const Image& image, const VkImageSubresourceLayers& part, VkOffset3D origin, Size3 extent,
             const char* command) {
  const Region mip = image.region(part);
  if (!image.is3D()) {
    origin.z = 0;
    extent[2] = mip.surface.size[2];
  }
  return mip.part(origin, extent, command);
}

Size3 sizeOf(const VkExtent3D& extent) { return {extent.width, extent.height, extent.depth}; }

// ---- Between a buffer and an image

/// Where the texels of `box` lie in the buffer.
template <class Copy>
Region inBuffer(VkBuffer buffer, const Copy& copy, const texel::Surface& box, const char* command) {
  const FormatInfo& format = formatInfo(box.format);
  const size_t rowPitch = format.rowBytes(std::max(copy.bufferRowLength, box.size[0]));
  const size_t rows = format.rowCount(std::max(copy.bufferImageHeight, box.size[1]));
  const __uint128_t rowsBeforeLast = __uint128_t{rows} * (box.size[2] - 1) + box.rowCount() - 1;
  const auto bytes =
      static_cast<VkDeviceSize>(std::min<__uint128_t>(rowsBeforeLast * rowPitch + box.rowBytes(), INT64_MAX));
  const MemoryRange range = Buffer::from(buffer).exactRange(copy.bufferOffset, bytes, command);
  return {range.allocation, {box.format, box.size, range.data(), rowPitch, rowPitch * rows}};
}

enum class Direction : uint8_t { ToImage, ToBuffer };

template <class Copy>
void recordBufferCopies(VkCommandBuffer commands, Direction direction, VkBuffer buffer, VkImage image,
                        std::span<const Copy> copies) {
  const char* command = direction == Direction::ToImage ? "vkCmdCopyBufferToImage" : "vkCmdCopyImageToBuffer";
  for (const Copy& copy : copies) {
    const Region box =
        boxOf(Image::from(image), copy.imageSubresource, copy.imageOffset, sizeOf(copy.imageExtent), command);
    if (box.surface.isEmpty()) continue;
    const Region bytes = inBuffer(buffer, copy, box.surface, command);
    if (direction == Direction::ToImage) {
      recordCopy(commands, command, bytes, box);
    } else {
      recordCopy(commands, command, box, bytes);
    }
  }
}

void CmdCopyBufferToImage(VkCommandBuffer commands, VkBuffer from, VkImage to, VkImageLayout, uint32_t count,
                          const VkBufferImageCopy* copies) {
  recordBufferCopies(commands, Direction::ToImage, from, to, std::span(copies, count));
}

void CmdCopyBufferToImage2(VkCommandBuffer commands, const VkCopyBufferToImageInfo2* info) {
  recordBufferCopies(commands, Direction::ToImage, info->srcBuffer, info->dstImage,
                     std::span(info->pRegions, info->regionCount));
}

void CmdCopyImageToBuffer(VkCommandBuffer commands, VkImage from, VkImageLayout, VkBuffer to, uint32_t count,
                          const VkBufferImageCopy* copies) {
  recordBufferCopies(commands, Direction::ToBuffer, to, from, std::span(copies, count));
}

void CmdCopyImageToBuffer2(VkCommandBuffer commands, const VkCopyImageToBufferInfo2* info) {
  recordBufferCopies(commands, Direction::ToBuffer, info->dstBuffer, info->srcImage,
                     std::span(info->pRegions, info->regionCount));
}

// ---- Between images

/// Calls `visit(region)` with each region, or twice for one that has both depth and stencil.
template <class Copy, class Visitor>
void forEachAspect(const Image& source, std::span<const Copy> regions, const Visitor& visit) {
  for (Copy region : regions) {
    const std::vector aspects = source.aspectsIn(region.srcSubresource.aspectMask);
    for (const VkImageAspectFlagBits aspect : aspects) {
      region.srcSubresource.aspectMask = aspect;
      if (aspects.size() > 1) region.dstSubresource.aspectMask = aspect;
      visit(region);
    }
  }
}

template <class Copy>
void recordImageCopies(VkCommandBuffer commands, const Image& source, const Image& target,
                       std::span<const Copy> copies) {
  constexpr const char* kCommand = "vkCmdCopyImage";
  forEachAspect(source, copies, [&](const Copy& copy) {
    const Region from = boxOf(source, copy.srcSubresource, copy.srcOffset, sizeOf(copy.extent), kCommand);
    const FormatInfo& fromFormat = formatInfo(from.surface.format);
    const FormatInfo& toFormat = formatInfo(target.plane(copy.dstSubresource.aspectMask).shape.format);
    // A block of a compressed format may become a texel of another, and the reverse.
    const Size3 extent = {static_cast<uint32_t>(from.surface.rowBytes() / fromFormat.bytes * toFormat.blockWidth),
                          static_cast<uint32_t>(from.surface.rowCount() * toFormat.blockHeight), from.surface.size[2]};
    const Region to = boxOf(target, copy.dstSubresource, copy.dstOffset, extent, kCommand);
    if (fromFormat.bytes != toFormat.bytes || to.surface.size != extent) {
      refuse("{} cannot copy {} layer(s) of {} to {} of {}", kCommand, extent[2], fromFormat.name, to.surface.size[2],
             toFormat.name);
    }
    recordCopy(commands, kCommand, from, to);
  });
}

void CmdCopyImage(VkCommandBuffer commands, VkImage from, VkImageLayout, VkImage to, VkImageLayout, uint32_t count,
                  const VkImageCopy* copies) {
  recordImageCopies(commands, Image::from(from), Image::from(to), std::span(copies, count));
}

void CmdCopyImage2(VkCommandBuffer commands, const VkCopyImageInfo2* info) {
  recordImageCopies(commands, Image::from(info->srcImage), Image::from(info->dstImage),
                    std::span(info->pRegions, info->regionCount));
}

// ---- Blits

/// One axis of a blit, turned so that the target runs forward.
struct Axis {
  Axis(const VkOffset3D (&from)[2], const VkOffset3D (&to)[2], int32_t VkOffset3D::* axis)
      : origin(std::min(to[0].*axis, to[1].*axis)),
        extent(static_cast<uint32_t>(std::abs(int64_t{to[1].*axis} - to[0].*axis))),
        stretch{static_cast<double>(from[0].*axis), static_cast<double>(from[1].*axis)} {
    if (to[1].*axis < to[0].*axis) std::swap(stretch.begin, stretch.end);
  }

  int32_t origin;
  uint32_t extent;
  texel::Stretch stretch;
};

template <class Blit>
void recordBlits(VkCommandBuffer commands, const Image& source, const Image& target, std::span<const Blit> regions,
                 VkFilter filter) {
  constexpr const char* kCommand = "vkCmdBlitImage";
  if (filter > VK_FILTER_LINEAR) refuse("{} has no cubic filter", kCommand);
  forEachAspect(source, regions, [&](const Blit& region) {
    const Axis x(region.srcOffsets, region.dstOffsets, &VkOffset3D::x);
    const Axis y(region.srcOffsets, region.dstOffsets, &VkOffset3D::y);
    const Axis z(region.srcOffsets, region.dstOffsets, &VkOffset3D::z);
    const Region from = source.region(region.srcSubresource);
    const Region to =
        boxOf(target, region.dstSubresource, {x.origin, y.origin, z.origin}, {x.extent, y.extent, z.extent}, kCommand);
    if (const FormatInfo& format = formatInfo(to.surface.format); format.compressed())
      refuse("{} cannot compress to {}", kCommand, format.name);
    const texel::Stretch layers = {0, static_cast<double>(from.surface.size[2])};
    const texel::Blit blit = {from.surface,
                              {x.stretch, y.stretch, source.is3D() ? z.stretch : layers},
                              filter == VK_FILTER_LINEAR ? Filter::Linear : Filter::Point,
                              to.surface};
    const Region read = {from.allocation, blit.source()};
    CommandBuffer::from(commands).recordTransfer({kCommand, read.ranges(), to.ranges()}, [blit] { blit.run(); });
  });
}

void CmdBlitImage(VkCommandBuffer commands, VkImage from, VkImageLayout, VkImage to, VkImageLayout, uint32_t count,
                  const VkImageBlit* regions, VkFilter filter) {
  recordBlits(commands, Image::from(from), Image::from(to), std::span(regions, count), filter);
}

void CmdBlitImage2(VkCommandBuffer commands, const VkBlitImageInfo2* info) {
  recordBlits(commands, Image::from(info->srcImage), Image::from(info->dstImage),
              std::span(info->pRegions, info->regionCount), info->filter);
}

}  // namespace

EntryPoints imageCopyEntryPoints() {
  return {ENTRY_POINT(CmdCopyBufferToImage),  ENTRY_POINT(CmdCopyBufferToImage2), ENTRY_POINT(CmdCopyImageToBuffer),
          ENTRY_POINT(CmdCopyImageToBuffer2), ENTRY_POINT(CmdCopyImage),          ENTRY_POINT(CmdCopyImage2),
          ENTRY_POINT(CmdBlitImage),          ENTRY_POINT(CmdBlitImage2)};
}

}  // namespace wavelane::driver
