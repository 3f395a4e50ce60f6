#pragma once

#include <memory>

#include "driver/descriptors/descriptor.h"
#include "driver/images/image.h"

namespace wavelane::driver {

/// To a shader it is a whole texture, whose mips lie in the image's memory.
class ImageView : public Handled<ImageView, VkImageView> {
 public:
  explicit ImageView(const VkImageViewCreateInfo& info);

  /// Sets the texture, and leaves the sampler.
  void describe(Descriptor& descriptor) const;
  /// The first mip of one aspect, with all the view's layers.
  Region attachment(VkImageAspectFlagBits aspect) const;

 private:
  /// In the view's own format, if it is for colour or for one plane.
  Region regionOf(VkImageAspectFlags aspect, uint32_t mip) const;
  std::shared_ptr<runtime::HostTexture> borrowTexels() const;

  const Image& image_;
  const ImageFormat& format_;
  VkImageViewType type_;
  VkImageSubresourceRange part_;
  Interval mips_;
  runtime::TextureRange range_;
  std::shared_ptr<runtime::HostTexture> texture_;
};

Swizzle swizzleOf(const VkComponentMapping& mapping);

}  // namespace wavelane::driver
