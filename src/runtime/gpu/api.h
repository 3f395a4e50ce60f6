// Vulkan's functions, found at run time so that the other devices work without a loader.
#pragma once

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

namespace wavelane::gpu {

// clang-format off
#define WAVELANE_INSTANCE_FUNCTIONS(X)                                                                             \
  X(DestroyInstance) X(EnumeratePhysicalDevices) X(EnumerateDeviceExtensionProperties) X(GetDeviceProcAddr)        \
  X(GetPhysicalDeviceProperties) X(GetPhysicalDeviceProperties2) X(GetPhysicalDeviceFeatures2) X(CreateDevice)     \
  X(GetPhysicalDeviceFormatProperties) X(GetPhysicalDeviceMemoryProperties) X(GetPhysicalDeviceQueueFamilyProperties)

#define WAVELANE_OBJECT_FUNCTIONS(X, Name) X(Create##Name) X(Destroy##Name)
#define WAVELANE_DEVICE_FUNCTIONS(X)                                                                               \
  WAVELANE_OBJECT_FUNCTIONS(X, Buffer) WAVELANE_OBJECT_FUNCTIONS(X, BufferView) WAVELANE_OBJECT_FUNCTIONS(X, Image) \
  WAVELANE_OBJECT_FUNCTIONS(X, ImageView) WAVELANE_OBJECT_FUNCTIONS(X, Sampler) WAVELANE_OBJECT_FUNCTIONS(X, Fence) \
  WAVELANE_OBJECT_FUNCTIONS(X, CommandPool) WAVELANE_OBJECT_FUNCTIONS(X, QueryPool)                                \
  WAVELANE_OBJECT_FUNCTIONS(X, DescriptorPool) WAVELANE_OBJECT_FUNCTIONS(X, DescriptorSetLayout)                   \
  WAVELANE_OBJECT_FUNCTIONS(X, PipelineLayout) WAVELANE_OBJECT_FUNCTIONS(X, PipelineCache)                         \
  WAVELANE_OBJECT_FUNCTIONS(X, ShaderModule) X(CreateComputePipelines) X(DestroyPipeline) X(GetPipelineCacheData)  \
  X(DestroyDevice) X(GetDeviceQueue) X(QueueSubmit) X(WaitForFences) X(ResetFences)              \
  X(AllocateMemory) X(FreeMemory) X(MapMemory) X(GetBufferMemoryRequirements) X(GetImageMemoryRequirements)        \
  X(BindBufferMemory) X(BindImageMemory) X(AllocateCommandBuffers) X(ResetCommandPool) X(BeginCommandBuffer)       \
  X(EndCommandBuffer) X(AllocateDescriptorSets) X(ResetDescriptorPool) X(UpdateDescriptorSets)                     \
  X(GetQueryPoolResults) X(CmdPipelineBarrier) X(CmdBindPipeline) X(CmdBindDescriptorSets) X(CmdDispatch)          \
  X(CmdDispatchIndirect) X(CmdCopyBuffer) X(CmdFillBuffer) X(CmdCopyImage) X(CmdCopyBufferToImage)                 \
  X(CmdCopyImageToBuffer) X(CmdClearColorImage) X(CmdResetQueryPool) X(CmdWriteTimestamp)                     \
  X(GetBufferDeviceAddress)
// clang-format on

struct Api {
#define WAVELANE_DECLARE(Name) PFN_vk##Name Name = nullptr;
  WAVELANE_INSTANCE_FUNCTIONS(WAVELANE_DECLARE)
  WAVELANE_DEVICE_FUNCTIONS(WAVELANE_DECLARE)
#undef WAVELANE_DECLARE

  void load(VkInstance instance);
  void load(VkDevice device);
};

/// For a child that was forked while a device was open. The driver's threads are gone, and its locks may be held.
void refuseVulkanAfterFork();

/// These throw DeviceError.
VkInstance createInstance();
/// `doing` completes "while ...".
void check(VkResult result, const char* doing);

}  // namespace wavelane::gpu
