// A small Vulkan application, for tests of the driver.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <vulkan/vulkan.h>

#include <cstdint>
#include <cstring>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace wavelane::driver_test {

/// Throws unless the result is VK_SUCCESS.
void succeed(VkResult result);

/// A compute shader for Vulkan 1.3, from GLSL that lacks only its `#version`.
std::vector<uint32_t> compile(const std::string& glsl);

/// A buffer for every use, in mapped memory of its own.
struct Buffer {
  VkBuffer handle = VK_NULL_HANDLE;
  VkDeviceMemory memory = VK_NULL_HANDLE;
  std::byte* data = nullptr;
  VkDeviceSize size = 0;

  template <class T = uint32_t>
  std::vector<T> read() const {
    std::vector<T> values(size / sizeof(T));
    std::memcpy(values.data(), data, values.size() * sizeof(T));
    return values;
  }
  VkDescriptorBufferInfo range(VkDeviceSize offset = 0, VkDeviceSize bytes = VK_WHOLE_SIZE) const {
    return {handle, offset, bytes};
  }
};

/// It has one descriptor set, and 128 bytes of push constants.
struct Pipeline {
  VkPipeline handle = VK_NULL_HANDLE;
  VkPipelineLayout layout = VK_NULL_HANDLE;
  VkDescriptorSetLayout setLayout = VK_NULL_HANDLE;
};

struct Options {
  /// The driver's settings, such as {"WAVELANE_WAVE_SIZE", "8"}. They hold while the application lives.
  std::map<std::string, std::string> environment;
  /// Without it, the application may break Vulkan's rules. With it, whatever the validation layers say fails the test.
  bool validates = true;
  /// Every feature is enabled, but for those of robustness.
  bool robust = false;
};

/// An instance and a device with all that the driver offers. It destroys whatever it makes.
class Application {
 public:
  explicit Application(const Options& options = {});
  ~Application();
  Application(const Application&) = delete;

  /// Destroys an object at the end, before those that were made earlier.
  template <class Handle>
  Handle own(Handle handle, void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*)) {
    cleanUps_.push_back([this, handle, destroy] { destroy(device, handle, nullptr); });
    return handle;
  }
  /// Calls vkCreateFence or the like, and owns the result.
  template <class Info, class Handle>
  Handle make(VkResult (*create)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
              void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*), const std::type_identity_t<Info>& info) {
    Handle handle = VK_NULL_HANDLE;
    succeed(create(device, &info, nullptr, &handle));
    return own(handle, destroy);
  }

  VkDeviceMemory allocate(VkDeviceSize bytes);
  /// Nothing has written it.
  Buffer buffer(VkDeviceSize bytes);
  template <class T = uint32_t>
  Buffer bufferOf(const std::vector<T>& values) {
    const Buffer made = buffer(values.size() * sizeof(T));
    std::memcpy(made.data, values.data(), made.size);
    return made;
  }

  /// Binding N has one descriptor of `types[N]`.
  VkDescriptorSetLayout setLayout(const std::vector<VkDescriptorType>& types,
                                  VkDescriptorSetLayoutCreateFlags flags = 0);
  VkPipelineLayout pipelineLayout(const std::vector<VkDescriptorSetLayout>& sets);
  /// `adjust` may change the request before it is made.
  Pipeline pipeline(const std::string& glsl, VkDescriptorSetLayout layout,
                    const std::function<void(VkComputePipelineCreateInfo&)>& adjust = {});
  /// For so many storage buffers.
  Pipeline pipeline(const std::string& glsl, uint32_t buffers);

  VkDescriptorSet set(VkDescriptorSetLayout layout, const void* next = nullptr);
  void write(VkDescriptorSet set, uint32_t binding, VkDescriptorType type,
             const std::vector<VkDescriptorBufferInfo>& ranges, uint32_t firstElement = 0);

  VkCommandBuffer record(const std::function<void(VkCommandBuffer)>& commands,
                         VkCommandBufferLevel level = VK_COMMAND_BUFFER_LEVEL_PRIMARY);
  /// Gives the result of waiting.
  VkResult submitAndWait(VkCommandBuffer commands);
  void run(const std::function<void(VkCommandBuffer)>& commands) { succeed(submitAndWait(record(commands))); }

  void bind(VkCommandBuffer commands, const Pipeline& pipeline, VkDescriptorSet set);
  /// Binds the pipeline, and these storage buffers in a new set.
  void bind(VkCommandBuffer commands, const Pipeline& pipeline, const std::vector<VkDescriptorBufferInfo>& buffers);
  /// Between all commands and all memory.
  static void barrier(VkCommandBuffer commands);

  template <class Pointer>
  Pointer command(const char* name) const {
    return reinterpret_cast<Pointer>(vkGetDeviceProcAddr(device, name));
  }

  VkInstance instance = VK_NULL_HANDLE;
  VkPhysicalDevice physical = VK_NULL_HANDLE;
  VkDevice device = VK_NULL_HANDLE;
  VkQueue queue = VK_NULL_HANDLE;
  VkQueue secondQueue = VK_NULL_HANDLE;
  VkCommandPool commandPool = VK_NULL_HANDLE;
  std::vector<std::string> extensions;

 private:
  /// Sets variables, and puts them back.
  class Environment {
   public:
    explicit Environment(std::map<std::string, std::string> variables);
    ~Environment();

   private:
    std::map<std::string, std::optional<std::string>> saved_;
  };

  void openInstance(bool validates);
  void openDevice(bool robust);

  Environment environment_;
  VkDebugUtilsMessengerEXT messenger_ = VK_NULL_HANDLE;
  std::vector<std::function<void()>> cleanUps_;
};

}  // namespace wavelane::driver_test
