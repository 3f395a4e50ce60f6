// No format is offered, so an application can have no image, view or sampler.
#include "driver/images/images.h"

#include "driver/api/entry_points.h"

namespace wavelane::driver {
namespace {

[[noreturn]] void refuseImages() { throw Failure(VK_ERROR_FORMAT_NOT_SUPPORTED, "images are not supported"); }

void GetPhysicalDeviceFormatProperties(VkPhysicalDevice, VkFormat, VkFormatProperties* properties) { *properties = {}; }

void GetPhysicalDeviceFormatProperties2(VkPhysicalDevice, VkFormat, VkFormatProperties2* properties) {
  properties->formatProperties = {};
}

VkResult GetPhysicalDeviceImageFormatProperties(VkPhysicalDevice, VkFormat, VkImageType, VkImageTiling,
                                                VkImageUsageFlags, VkImageCreateFlags, VkImageFormatProperties*) {
  return VK_ERROR_FORMAT_NOT_SUPPORTED;
}

void GetPhysicalDeviceSparseImageFormatProperties(VkPhysicalDevice, VkFormat, VkImageType, VkSampleCountFlagBits,
                                                  VkImageUsageFlags, VkImageTiling, uint32_t* count,
                                                  VkSparseImageFormatProperties*) {
  *count = 0;
}

}  // namespace

void describeSampler(Descriptor&, VkSampler) { refuseImages(); }
void describeImage(Descriptor&, VkImageView) { refuseImages(); }
void describeTexelBuffer(Descriptor&, VkBufferView) { refuseImages(); }
MemoryRange memoryOf(VkImage, const VkImageSubresourceRange&) { refuseImages(); }

EntryPoints imageEntryPoints() {
  return {ENTRY_POINT(GetPhysicalDeviceFormatProperties), ENTRY_POINT(GetPhysicalDeviceFormatProperties2),
          ENTRY_POINT(GetPhysicalDeviceImageFormatProperties),
          ENTRY_POINT(GetPhysicalDeviceSparseImageFormatProperties)};
}

}  // namespace wavelane::driver
