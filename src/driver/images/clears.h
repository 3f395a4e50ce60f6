#pragma once

#include "driver/images/image.h"

namespace wavelane::driver {

/// `aspect` says which member of `value` counts.
void recordClear(VkCommandBuffer commands, const char* command, const Region& region, VkImageAspectFlagBits aspect,
                 const VkClearValue& value);

}  // namespace wavelane::driver
