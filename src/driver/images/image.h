#pragma once

#include <memory>
#include <vector>

#include "driver/images/formats.h"
#include "driver/memory/memory.h"
#include "runtime/host/memory.h"
#include "texel/surface.h"

namespace wavelane::driver {

/// A box of texels in the device's memory.
struct Region {
  /// Its bytes, without the gaps between rows.
  std::vector<MemoryRange> ranges() const;
  /// The origin is a block's corner, and the box may end with the last block. Throws unless it is inside.
  Region part(const VkOffset3D& origin, Size3 extent, const char* command) const;

  const Allocation* allocation = nullptr;
  texel::Surface surface;
};

/// Some of an image's mips or layers.
struct Interval {
  uint32_t first = 0;
  uint32_t count = 0;
};

/// `count` may be VK_REMAINING_MIP_LEVELS or VK_REMAINING_ARRAY_LAYERS. Throws unless it is among those `available`.
Interval intervalOf(uint32_t first, uint32_t count, uint32_t available, const char* what);

/// Each plane lies in memory as a host texture does, row by row. So linear and optimal tiling differ only in that the
/// second may pad its rows, and an image layout changes nothing.
class Image : public Handled<Image, VkImage> {
 public:
  struct Plane {
    TextureShape shape;
    runtime::TextureLayout layout;
    size_t offset = 0;  ///< From where the image is bound, or the plane if it is disjoint.
    std::shared_ptr<const Allocation> allocation;
    size_t start = 0;  ///< In the allocation.
  };

  explicit Image(const VkImageCreateInfo& info);

  /// `aspect` counts only for a disjoint image.
  VkMemoryRequirements requirements(VkImageAspectFlags aspect) const;
  void bind(const Memory& memory, VkDeviceSize offset, VkImageAspectFlags aspect);
  VkSubresourceLayout layoutOf(const VkImageSubresource& part) const;

  bool is3D() const { return planes_[0].shape.dimensions == 3; }
  Interval mipsOf(const VkImageSubresourceRange& part) const;
  /// Throws a Failure if it has no memory.
  const Plane& plane(VkImageAspectFlags aspect) const;
  /// One mip of a plane, with some of its layers. A 3D image has all of its slices.
  Region region(VkImageAspectFlags aspect, uint32_t mip, uint32_t firstLayer, uint32_t layers) const;
  Region region(const VkImageSubresourceLayers& part) const {
    return region(part.aspectMask, part.mipLevel, part.baseArrayLayer, part.layerCount);
  }
  /// Those of the image's planes that a mask names. Colour stands for all the planes of a multi-planar image.
  std::vector<VkImageAspectFlagBits> aspectsIn(VkImageAspectFlags mask) const;

  const ImageFormat& format;

 private:
  bool disjoint_;
  std::vector<Plane> planes_;
};

}  // namespace wavelane::driver
