// Stands for an application's renderer: plain Vulkan, which knows nothing of Wavelane.
#pragma once

#include <vulkan/vulkan.h>

#include <functional>
#include <vector>

class Renderer {
 public:
  static constexpr VkExtent2D kSize = {320, 200};

  Renderer();
  Renderer(const Renderer&) = delete;
  ~Renderer();

  /// Starts the command buffer, and draws into `scene`. Both images are then in the general layout.
  void beginFrame() const;
  /// Submits the command buffer, and waits for it.
  void endFrame() const;

  VkInstance instance = VK_NULL_HANDLE;
  VkPhysicalDevice physicalDevice = VK_NULL_HANDLE;
  VkDeviceCreateInfo deviceInfo{};
  VkDevice device = VK_NULL_HANDLE;
  VkQueue queue = VK_NULL_HANDLE;  ///< Of family 0.
  VkCommandBuffer commands = VK_NULL_HANDLE;
  /// R8G8B8A8_UNORM
  VkImage scene = VK_NULL_HANDLE;
  VkImage blurred = VK_NULL_HANDLE;

 private:
  template <class Info, class Handle>
  Handle make(VkResult (*create)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
              void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*), const Info& info);
  void openDevice();
  VkImage makeImage(VkImageUsageFlags usage);
  void makeRenderPass();
  void makePipeline();

  VkRenderPass pass_ = VK_NULL_HANDLE;
  VkFramebuffer framebuffer_ = VK_NULL_HANDLE;
  VkPipeline pipeline_ = VK_NULL_HANDLE;
  std::vector<std::function<void()>> cleanUp_;
};
