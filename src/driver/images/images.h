// What the rest of the driver asks about images, views and samplers.
#pragma once

#include <vector>

#include "driver/descriptors/descriptor.h"
#include "driver/memory/memory.h"

namespace wavelane::driver {

/// Each of these sets its own part of the descriptor. The handle may be VK_NULL_HANDLE.
void describeSampler(Descriptor& descriptor, VkSampler sampler);
void describeImage(Descriptor& descriptor, VkImageView view);
void describeTexelBuffer(Descriptor& descriptor, VkBufferView view);

/// The memory that a barrier on a part of an image is for.
std::vector<MemoryRange> memoryOf(VkImage image, const VkImageSubresourceRange& part);

}  // namespace wavelane::driver
