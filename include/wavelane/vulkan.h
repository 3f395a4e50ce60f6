// Running on an application's own Vulkan device, in its images, buffers and command buffers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>

#include "wavelane/device.h"
#include "wavelane/resources.h"

// What Vulkan's handles point to, so that this header needs none of Vulkan's.
struct VkInstance_T;
struct VkPhysicalDevice_T;
struct VkDevice_T;
struct VkQueue_T;
struct VkBuffer_T;
struct VkImage_T;
struct VkCommandBuffer_T;
struct VkDeviceCreateInfo;

namespace wavelane::vulkan {

struct Handles {
  VkInstance_T* instance = nullptr;  ///< For Vulkan 1.2 or later.
  VkPhysicalDevice_T* physicalDevice = nullptr;
  VkDevice_T* device = nullptr;
  /// What the device was made with, which is read only during adopt(). No feature is required.
  const VkDeviceCreateInfo* createInfo = nullptr;
  uint32_t queueFamily = 0;
  /// Takes all work outside record(). No other thread may use it during a call to Wavelane.
  VkQueue_T* queue = nullptr;
};

/// The handles must outlive the device and everything made from it.
WAVELANE_API Device adopt(const Handles& handles, const DeviceOptions& options = {});

/// The buffer has the usages that its bindings and copies need, and outlives all work on it.
WAVELANE_API Buffer wrap(const Device& device, VkBuffer_T* buffer, size_t bytes, uint32_t stride = 0);
/// The same for an image of one sample, which is in VK_IMAGE_LAYOUT_GENERAL whenever that work runs.
/// `createFlags` are its VkImageCreateFlags.
WAVELANE_API Texture wrap(const Device& device, VkImage_T* image, const TextureShape& shape, uint32_t createFlags = 0);

/// What recorded commands refer to. Keep it until their command buffer has run or been reset.
using Recording = std::shared_ptr<const void>;

/// The dispatches, copies and clears that `work` makes go into a command buffer that is recording, outside a render
/// pass, for the adopted queue. Barriers order them with its other commands. `work` cannot read a resource or wait.
/// It changes the command buffer's compute pipeline and descriptor set 0.
[[nodiscard]] WAVELANE_API Recording record(const Device& device, VkCommandBuffer_T* commands,
                                            const std::function<void()>& work);

}  // namespace wavelane::vulkan
