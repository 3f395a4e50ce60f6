// Views of images and of buffers.
#include "driver/images/views.h"

#include <algorithm>

#include "driver/api/arguments.h"
#include "driver/api/entry_points.h"
#include "driver/images/images.h"
#include "driver/images/ycbcr.h"
#include "driver/memory/buffer.h"
#include "support/refuse.h"

namespace wavelane::driver {
namespace {

/// A dispatch keeps it, and so the memory, even if the application frees that too soon.
class ViewTexture : public runtime::HostTexture {
 public:
  ViewTexture(const TextureShape& shape, const runtime::TextureLayout& layout, const Image::Plane& plane)
      : HostTexture(shape, layout, runtime::BufferRange{&plane.allocation->storage(), plane.start}),
        allocation_(plane.allocation) {}

 private:
  std::shared_ptr<const Allocation> allocation_;
};

uint32_t dimensionsOf(VkImageViewType type) {
  if (type == VK_IMAGE_VIEW_TYPE_1D || type == VK_IMAGE_VIEW_TYPE_1D_ARRAY) return 1;
  return type == VK_IMAGE_VIEW_TYPE_3D ? 3 : 2;
}

/// The same bits in another format. Where only the first is compressed, each of its blocks becomes a texel.
texel::Surface reinterpreted(texel::Surface surface, Format format) {
  const FormatInfo& from = formatInfo(surface.format);
  const FormatInfo& to = formatInfo(format);
  if (from.bytes != to.bytes || to.blockWidth > from.blockWidth)
    refuse("an image of {} cannot be viewed as {}", from.name, to.name);
  if (!to.compressed()) {
    surface.size = {static_cast<uint32_t>(surface.rowBytes() / from.bytes), static_cast<uint32_t>(surface.rowCount()),
                    surface.size[2]};
  }
  surface.format = format;
  return surface;
}

struct BufferView : Handled<BufferView, VkBufferView> {
  explicit BufferView(const VkBufferViewCreateInfo& info) {
    if (bufferFeaturesOf(info.format, false) == 0)
      refuse("the VkFormat {} is not supported in a texel buffer", static_cast<int>(info.format));
    const MemoryRange range = Buffer::from(info.buffer).range(info.offset, info.range);
    descriptor.bound = {.buffer = range.forBackend(), .format = ImageFormat::of(info.format).planes[0].format};
    descriptor.owner = range.allocation->weak_from_this();
  }

  Descriptor descriptor;
};

VkResult CreateImageView(VkDevice, const VkImageViewCreateInfo* info, const VkAllocationCallbacks*, VkImageView* made) {
  return ImageView::create(made, *info);
}

VkResult CreateBufferView(VkDevice, const VkBufferViewCreateInfo* info, const VkAllocationCallbacks*,
                          VkBufferView* made) {
  return BufferView::create(made, *info);
}

}  // namespace

Swizzle swizzleOf(const VkComponentMapping& mapping) {
  const auto pick = [](VkComponentSwizzle given, Component own) {
    switch (given) {
      case VK_COMPONENT_SWIZZLE_ZERO: return Component::Zero;
      case VK_COMPONENT_SWIZZLE_ONE: return Component::One;
      case VK_COMPONENT_SWIZZLE_R: return Component::Red;
      case VK_COMPONENT_SWIZZLE_G: return Component::Green;
      case VK_COMPONENT_SWIZZLE_B: return Component::Blue;
      case VK_COMPONENT_SWIZZLE_A: return Component::Alpha;
      default: return own;
    }
  };
  return {pick(mapping.r, Component::Red), pick(mapping.g, Component::Green), pick(mapping.b, Component::Blue),
          pick(mapping.a, Component::Alpha)};
}

ImageView::ImageView(const VkImageViewCreateInfo& info)
    : image_(Image::from(info.image)),
      format_(ImageFormat::of(info.format)),
      type_(info.viewType),
      part_(info.subresourceRange),
      mips_(image_.mipsOf(part_)) {
  if (format_.isMultiPlanar()) {
    const auto* conversion =
        findInChain<VkSamplerYcbcrConversionInfo>(info.pNext, VK_STRUCTURE_TYPE_SAMPLER_YCBCR_CONVERSION_INFO);
    if (conversion == nullptr) refuse("a view of all the planes of an image needs a sampler Y'CbCr conversion");
    texture_ = convertedTexture(image_, part_, conversion->conversion);
  } else {
    texture_ = borrowTexels();
  }
  range_ = {.storage = texture_.get(), .shape = texture_->shape(), .swizzle = swizzleOf(info.components)};
}

Region ImageView::regionOf(VkImageAspectFlags aspect, uint32_t mip) const {
  Region region = image_.region(aspect, mip, part_.baseArrayLayer, part_.layerCount);
  texel::Surface& texels = region.surface;
  if (image_.is3D() && type_ != VK_IMAGE_VIEW_TYPE_3D) {
    const Interval slices = intervalOf(part_.baseArrayLayer, part_.layerCount, texels.size[2], "slice");
    texels = texels.part({0, 0, slices.first}, {texels.size[0], texels.size[1], slices.count});
  }
  if (format_.isColour()) texels = reinterpreted(texels, format_.planes[0].format);
  return region;
}

std::shared_ptr<runtime::HostTexture> ImageView::borrowTexels() const {
  const Image::Plane& plane = image_.plane(part_.aspectMask);
  const texel::Surface first = regionOf(part_.aspectMask, mips_.first).surface;
  const TextureShape shape = {first.format, first.size, mips_.count, dimensionsOf(type_)};
  runtime::TextureLayout layout{.bytes = plane.layout.bytes};
  for (uint32_t index = 0; index < mips_.count; ++index) {
    const texel::Surface mip = regionOf(part_.aspectMask, mips_.first + index).surface;
    if (mip.size != shape.mipSize(index))
      refuse("a view that takes blocks for texels, or slices for layers, cannot have {} mips", mips_.count);
    layout.mips[index] = {mip.size[0],
                          mip.size[1],
                          mip.size[2],
                          static_cast<uint32_t>(mip.data - (plane.allocation->data() + plane.start)),
                          static_cast<uint32_t>(mip.rowPitch),
                          static_cast<uint32_t>(mip.slicePitch)};
  }
  return std::make_shared<ViewTexture>(shape, layout, plane);
}

void ImageView::describe(Descriptor& descriptor) const {
  descriptor.bound.texture = range_;
  descriptor.owner = texture_;
}

Region ImageView::attachment(VkImageAspectFlagBits aspect) const {
  return regionOf(aspect == VK_IMAGE_ASPECT_COLOR_BIT ? part_.aspectMask : aspect, mips_.first);
}

void describeImage(Descriptor& descriptor, VkImageView view) {
  if (view != VK_NULL_HANDLE) ImageView::from(view).describe(descriptor);
}

void describeTexelBuffer(Descriptor& descriptor, VkBufferView view) {
  if (view != VK_NULL_HANDLE) descriptor = BufferView::from(view).descriptor;
}

EntryPoints viewEntryPoints() {
  return {ENTRY_POINT(CreateImageView), ENTRY_POINT_AS(DestroyImageView, ImageView::destroy),
          ENTRY_POINT(CreateBufferView), ENTRY_POINT_AS(DestroyBufferView, BufferView::destroy)};
}

}  // namespace wavelane::driver
