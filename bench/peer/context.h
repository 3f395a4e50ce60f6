// The least Vulkan that runs compute work. Nothing is destroyed: the process ends after one plan.
#pragma once

#include <vulkan/vulkan.h>

#include <cstddef>
#include <functional>
#include <string>

namespace peer {

void check(VkResult result, const char* what);

struct Buffer {
  VkBuffer handle = VK_NULL_HANDLE;
  VkDeviceSize size = 0;
  std::byte* mapped = nullptr;
};

using Recorder = std::function<void(VkCommandBuffer)>;

/// The first device that is not software, or else the first. Every feature is on, bounds checks included.
struct Context {
  Context();

  Buffer deviceBuffer(VkDeviceSize size) const;
  Buffer hostBuffer(VkDeviceSize size) const;
  VkDeviceMemory allocate(const VkMemoryRequirements& needs, VkMemoryPropertyFlags flags) const;

  void record(const Recorder& recorder) const;
  void submitAndWait() const;
  void run(const Recorder& recorder) const;

  std::string description;
  float nanosecondsPerTick = 1;
  VkPhysicalDevice physical = VK_NULL_HANDLE;
  VkDevice device = VK_NULL_HANDLE;
  VkQueue queue = VK_NULL_HANDLE;
  VkCommandBuffer commands = VK_NULL_HANDLE;
  VkFence fence = VK_NULL_HANDLE;
};

void barrier(VkCommandBuffer commands, VkPipelineStageFlags stages);

}  // namespace peer
