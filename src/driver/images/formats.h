// What each VkFormat is made of, and what the driver can do with it.
#pragma once

#include <vulkan/vulkan_core.h>

#include <cstddef>
#include <cstdint>
#include <vector>

#include "wavelane/format.h"

namespace wavelane::driver {

/// A part of an image that lies in memory as a texture of its own: its colour, its depth, its stencil, or a plane of
/// luma or chroma.
struct PlaneFormat {
  VkImageAspectFlagBits aspect = VK_IMAGE_ASPECT_COLOR_BIT;
  Format format = Format::Unknown;
  /// How many of the image's texels share one of the plane's, across and down.
  uint32_t width = 1;
  uint32_t height = 1;
};

struct ImageFormat {
  /// Null for a format that the driver lacks.
  static const ImageFormat* find(VkFormat format);
  /// Throws a Failure instead.
  static const ImageFormat& of(VkFormat format);

  bool isColour() const { return planes[0].aspect == VK_IMAGE_ASPECT_COLOR_BIT; }
  bool isMultiPlanar() const { return planes[0].aspect == VK_IMAGE_ASPECT_PLANE_0_BIT; }
  /// The first plane that is among the aspects, or else plane 0.
  size_t planeOf(VkImageAspectFlags aspects) const;

  std::vector<PlaneFormat> planes;
};

/// With either tiling. Only a device that `posesAsGpu` has attachments, which it can clear.
VkFormatFeatureFlags2 imageFeaturesOf(VkFormat format, bool posesAsGpu);
VkFormatFeatureFlags2 bufferFeaturesOf(VkFormat format, bool posesAsGpu);

}  // namespace wavelane::driver
