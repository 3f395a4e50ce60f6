#pragma once

#include <vulkan/vulkan_core.h>

#include <functional>

#include "texel/surface.h"

namespace wavelane::driver {

/// What fills the texels when it is called. `aspect` says which member of `value` counts.
std::function<void()> clearOf(const texel::Surface& texels, VkImageAspectFlagBits aspect, const VkClearValue& value);

}  // namespace wavelane::driver
