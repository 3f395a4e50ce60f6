#pragma once

#include <memory>

#include "driver/images/image.h"

namespace wavelane::driver {

/// What shaders sample for a view of all the planes of a multi-planar image: their colours, after the conversion.
std::shared_ptr<runtime::HostTexture> convertedTexture(const Image& image, const VkImageSubresourceRange& part,
                                                       VkSamplerYcbcrConversion conversion);

}  // namespace wavelane::driver
