#pragma once

#include <vulkan/vulkan_core.h>

#include "driver/settings.h"

namespace wavelane::driver {

VkPhysicalDeviceLimits limitsOf(const Settings& settings);

}  // namespace wavelane::driver
