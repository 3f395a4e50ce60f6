#include "driver/images/image.h"

#include <algorithm>
#include <span>

#include "driver/api/arguments.h"
#include "driver/api/entry_points.h"
#include "driver/images/images.h"
#include "driver/physical/physical_device.h"
#include "support/refuse.h"
#include "support/rounding.h"
#include "texel/limits.h"

namespace wavelane::driver {
namespace {

using runtime::TextureLayout;

/// Of the first plane.
TextureShape shapeOf(const VkImageCreateInfo& info) {
  const bool is3D = info.imageType == VK_IMAGE_TYPE_3D;
  const TextureShape shape{.size = {info.extent.width, info.extent.height, is3D ? info.extent.depth : info.arrayLayers},
                           .mips = info.mipLevels,
                           .dimensions = static_cast<uint32_t>(info.imageType) + 1};
  const auto [width, height, depth] = shape.size;
  const uint32_t maxSide = is3D ? texel::kMaxDepth : texel::kMaxSide;
  if (std::ranges::min(shape.size) == 0 || std::max(width, height) > maxSide || depth > texel::kMaxDepth)
    refuse("an image of {0}x{1}x{2} is empty, or past the limit of {3}x{3}x{4}", width, height, depth, maxSide,
           texel::kMaxDepth);
  if (shape.mips == 0 || shape.mips > fullMipCount(shape.kind(), shape.size))
    refuse("an image of {}x{} cannot have {} mips", width, height, shape.mips);
  if (info.samples != VK_SAMPLE_COUNT_1_BIT)
    throw Failure(VK_ERROR_FORMAT_NOT_SUPPORTED, "an image of more than one sample is not supported");
  if ((info.flags & VK_IMAGE_CREATE_SPARSE_BINDING_BIT) != 0)
    throw Failure(VK_ERROR_FEATURE_NOT_PRESENT, "a sparse image is not supported");
  return shape;
}

TextureLayout layOut(const TextureShape& shape, VkImageTiling tiling) {
  using enum TextureLayout::Rows;
  try {
    return TextureLayout::of(shape, tiling == VK_IMAGE_TILING_LINEAR ? Tight : Padded);
  } catch (const InputError& tooLarge) {
    throw Failure(VK_ERROR_OUT_OF_DEVICE_MEMORY, tooLarge.what());
  }
}

VkResult CreateImage(VkDevice, const VkImageCreateInfo* info, const VkAllocationCallbacks*, VkImage* made) {
  return Image::create(made, *info);
}

void GetImageMemoryRequirements(VkDevice, VkImage image, VkMemoryRequirements* requirements) {
  *requirements = Image::from(image).requirements(0);
}

void GetImageMemoryRequirements2(VkDevice, const VkImageMemoryRequirementsInfo2* info, VkMemoryRequirements2* out) {
  const auto* plane = findInChain<VkImagePlaneMemoryRequirementsInfo>(
      info->pNext, VK_STRUCTURE_TYPE_IMAGE_PLANE_MEMORY_REQUIREMENTS_INFO);
  describeRequirements(*out, Image::from(info->image).requirements(plane != nullptr ? plane->planeAspect : 0));
}

void GetDeviceImageMemoryRequirements(VkDevice, const VkDeviceImageMemoryRequirements* info,
                                      VkMemoryRequirements2* out) {
  describeRequirements(*out, Image(*info->pCreateInfo).requirements(info->planeAspect));
}

VkResult BindImageMemory(VkDevice, VkImage image, VkDeviceMemory memory, VkDeviceSize offset) {
  Image::from(image).bind(Memory::from(memory), offset, 0);
  return VK_SUCCESS;
}

VkResult BindImageMemory2(VkDevice, uint32_t count, const VkBindImageMemoryInfo* infos) {
  for (const VkBindImageMemoryInfo& info : std::span(infos, count)) {
    const auto* plane =
        findInChain<VkBindImagePlaneMemoryInfo>(info.pNext, VK_STRUCTURE_TYPE_BIND_IMAGE_PLANE_MEMORY_INFO);
    Image::from(info.image)
        .bind(Memory::from(info.memory), info.memoryOffset, plane != nullptr ? plane->planeAspect : 0);
  }
  return VK_SUCCESS;
}

void GetImageSubresourceLayout(VkDevice, VkImage image, const VkImageSubresource* part, VkSubresourceLayout* layout) {
  *layout = Image::from(image).layoutOf(*part);
}

/// No image is sparse.
template <class Question, class Requirements>
void getSparseRequirements(VkDevice, Question, uint32_t* count, Requirements*) {
  *count = 0;
}

}  // namespace

std::vector<MemoryRange> Region::ranges() const {
  std::vector<MemoryRange> all;
  surface.forEachRun([&](std::span<const std::byte> run) {
    const auto offset = static_cast<size_t>(run.data() - allocation->data());
    if (!all.empty() && all.back().offset + all.back().size == offset) {
      all.back().size += run.size();
    } else {
      all.push_back({allocation, offset, run.size()});
    }
  });
  return all;
}

Region Region::part(const VkOffset3D& origin, Size3 extent, const char* command) const {
  const FormatInfo& format = formatInfo(surface.format);
  const Size3 block = {format.blockWidth, format.blockHeight, 1};
  const std::array start = {origin.x, origin.y, origin.z};
  Size3 corner{};
  for (size_t axis = 0; axis < 3; ++axis) {
    corner[axis] = static_cast<uint32_t>(start[axis]);
    const bool isInside = uint64_t{corner[axis]} + extent[axis] <= roundUp(surface.size[axis], block[axis]);
    if (!isInside) {
      refuse("{} takes {}x{}x{} texels at ({}, {}, {}) of a mip that has {}x{}x{}", command, extent[0], extent[1],
             extent[2], origin.x, origin.y, origin.z, surface.size[0], surface.size[1], surface.size[2]);
    }
    if (corner[axis] % block[axis] != 0) refuse("{} starts inside a block of {}", command, format.name);
  }
  return {allocation, surface.part(corner, extent)};
}

Interval intervalOf(uint32_t first, uint32_t count, uint32_t available, const char* what) {
  // VK_REMAINING_ARRAY_LAYERS is the same number.
  if (count == VK_REMAINING_MIP_LEVELS && first < available) count = available - first;
  if (count == 0 || uint64_t{first} + count > available)
    refuse("the application names {} {}(s) from number {} of an image that has {}", count, what, first, available);
  return {first, count};
}

Image::Image(const VkImageCreateInfo& info)
    : format(ImageFormat::of(info.format)), disjoint_((info.flags & VK_IMAGE_CREATE_DISJOINT_BIT) != 0) {
  disjoint_ &= format.isMultiPlanar();
  size_t offset = 0;
  for (const PlaneFormat& part : format.planes) {
    TextureShape shape = shapeOf(info);
    shape.format = part.format;
    shape.size[0] = divideUp(shape.size[0], part.width);
    shape.size[1] = divideUp(shape.size[1], part.height);
    planes_.push_back({shape, layOut(shape, info.tiling), offset});
    if (!disjoint_) offset += planes_.back().layout.bytes;
  }
}

VkMemoryRequirements Image::requirements(VkImageAspectFlags aspect) const {
  const Plane& last = disjoint_ ? planes_[format.planeOf(aspect)] : planes_.back();
  return {last.offset + last.layout.bytes, host::kCacheLine, kMemoryTypeBits};
}

void Image::bind(const Memory& memory, VkDeviceSize offset, VkImageAspectFlags aspect) {
  const VkMemoryRequirements needed = requirements(aspect);
  if (offset % needed.alignment != 0)
    refuse("an image is bound at offset {}, which is no multiple of {}", offset, needed.alignment);
  const MemoryRange place = memory.placeAt(offset, needed.size);
  const std::span<Plane> all = planes_;
  for (Plane& plane : disjoint_ ? all.subspan(format.planeOf(aspect), 1) : all) {
    plane.allocation = memory.allocation;
    plane.start = place.offset + plane.offset;
  }
}

VkSubresourceLayout Image::layoutOf(const VkImageSubresource& part) const {
  const Plane& plane = planes_[format.planeOf(part.aspectMask)];
  const host::Mip& mip = plane.layout.mips[intervalOf(part.mipLevel, 1, plane.shape.mips, "mip").first];
  const VkDeviceSize pitch = mip.slicePitch;
  return {.offset = plane.offset + mip.offset + part.arrayLayer * pitch,
          .size = is3D() ? mip.depth * pitch : pitch,
          .rowPitch = mip.rowPitch,
          .arrayPitch = pitch,
          .depthPitch = pitch};
}

Interval Image::mipsOf(const VkImageSubresourceRange& part) const {
  return intervalOf(part.baseMipLevel, part.levelCount, planes_[0].shape.mips, "mip");
}

const Image::Plane& Image::plane(VkImageAspectFlags aspect) const {
  const Plane& found = planes_[format.planeOf(aspect)];
  if (!found.allocation) throw Failure(VK_ERROR_UNKNOWN, "an image is used before memory is bound to it");
  return found;
}

Region Image::region(VkImageAspectFlags aspect, uint32_t mip, uint32_t firstLayer, uint32_t layers) const {
  const Plane& whole = plane(aspect);
  const uint32_t level = intervalOf(mip, 1, whole.shape.mips, "mip").first;
  const texel::Surface all = whole.layout.surface(whole.shape.format, level, whole.allocation->data() + whole.start);
  if (is3D()) return {whole.allocation.get(), all};
  const Interval taken = intervalOf(firstLayer, layers, all.size[2], "layer");
  return {whole.allocation.get(), all.part({0, 0, taken.first}, {all.size[0], all.size[1], taken.count})};
}

std::vector<VkImageAspectFlagBits> Image::aspectsIn(VkImageAspectFlags mask) const {
  const bool takesAll = format.isMultiPlanar() && (mask & VK_IMAGE_ASPECT_COLOR_BIT) != 0;
  std::vector<VkImageAspectFlagBits> aspects;
  for (const PlaneFormat& part : format.planes) {
    if (takesAll || (part.aspect & mask) != 0) aspects.push_back(part.aspect);
  }
  if (aspects.empty()) refuse("the application names the aspects {:#x} of an image that has none of them", mask);
  return aspects;
}

std::vector<MemoryRange> memoryOf(VkImage handle, const VkImageSubresourceRange& part) {
  const Image& image = Image::from(handle);
  const Interval mips = image.mipsOf(part);
  std::vector<MemoryRange> ranges;
  for (const VkImageAspectFlagBits aspect : image.aspectsIn(part.aspectMask)) {
    for (uint32_t mip = mips.first; mip < mips.first + mips.count; ++mip) {
      const auto [allocation, texels] = image.region(aspect, mip, part.baseArrayLayer, part.layerCount);
      ranges.push_back(
          {allocation, static_cast<size_t>(texels.data - allocation->data()), texels.slicePitch * texels.size[2]});
    }
  }
  return ranges;
}

EntryPoints imageEntryPoints() {
  return {ENTRY_POINT(CreateImage),
          ENTRY_POINT_AS(DestroyImage, Image::destroy),
          ENTRY_POINT(GetImageMemoryRequirements),
          ENTRY_POINT(GetImageMemoryRequirements2),
          ENTRY_POINT(GetDeviceImageMemoryRequirements),
          ENTRY_POINT(BindImageMemory),
          ENTRY_POINT(BindImageMemory2),
          ENTRY_POINT(GetImageSubresourceLayout),
          ENTRY_POINT_AS(GetImageSparseMemoryRequirements,
                         (getSparseRequirements<VkImage, VkSparseImageMemoryRequirements>)),
          ENTRY_POINT_AS(
              GetImageSparseMemoryRequirements2,
              (getSparseRequirements<const VkImageSparseMemoryRequirementsInfo2*, VkSparseImageMemoryRequirements2>)),
          ENTRY_POINT_AS(
              GetDeviceImageSparseMemoryRequirements,
              (getSparseRequirements<const VkDeviceImageMemoryRequirements*, VkSparseImageMemoryRequirements2>))};
}

}  // namespace wavelane::driver
