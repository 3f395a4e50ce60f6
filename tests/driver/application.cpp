#include "driver/application.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <stdexcept>

namespace wavelane::driver_test {
namespace {

VKAPI_ATTR VkBool32 VKAPI_CALL failTest(VkDebugUtilsMessageSeverityFlagBitsEXT, VkDebugUtilsMessageTypeFlagsEXT,
                                        const VkDebugUtilsMessengerCallbackDataEXT* data, void*) {
  ADD_FAILURE() << data->pMessage;
  return VK_FALSE;
}

}  // namespace

void succeed(VkResult result) {
  if (result != VK_SUCCESS) throw std::runtime_error(fmt::format("a Vulkan call gave {}", static_cast<int>(result)));
}

std::vector<uint32_t> compile(const std::string& glsl) {
  const std::string path = fmt::format("{}driver_test_{}.spv", testing::TempDir(), getpid());
  const std::string command =
      fmt::format("glslangValidator --stdin -S comp --target-env vulkan1.3 -g --quiet -o '{}'", path);
  FILE* pipe = popen(command.c_str(), "w");
  fmt::print(pipe, "#version 460\n{}", glsl);
  if (pclose(pipe) != 0) throw std::runtime_error("glslang refused the shader");
  std::vector<uint32_t> words(std::filesystem::file_size(path) / 4);
  std::ifstream(path, std::ios::binary).read(reinterpret_cast<char*>(words.data()), std::ssize(words) * 4);
  std::filesystem::remove(path);
  return words;
}

Application::Environment::Environment(std::map<std::string, std::string> variables) {
  variables.emplace("VK_DRIVER_FILES", WAVELANE_MANIFEST);
  // Mesa's layer for choosing among GPUs would look for a display.
  variables.emplace("NODEVICE_SELECT", "1");
  for (const auto& [name, value] : variables) {
    const char* old = std::getenv(name.c_str());
    saved_[name] = old != nullptr ? std::optional<std::string>(old) : std::nullopt;
    setenv(name.c_str(), value.c_str(), 1);
  }
}

Application::Environment::~Environment() {
  for (const auto& [name, value] : saved_) {
    if (value) {
      setenv(name.c_str(), value->c_str(), 1);
    } else {
      unsetenv(name.c_str());
    }
  }
}

Application::Application(const Options& options) : environment_(options.environment) {
  openInstance(options.validates);
  openDevice(options.robust);
  commandPool = make(
      vkCreateCommandPool, vkDestroyCommandPool,
      {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT});
}

Application::~Application() {
  vkDeviceWaitIdle(device);
  for (; !cleanUps_.empty(); cleanUps_.pop_back()) cleanUps_.back()();
  vkDestroyDevice(device, nullptr);
  if (messenger_ != VK_NULL_HANDLE) {
    const auto destroy = reinterpret_cast<PFN_vkDestroyDebugUtilsMessengerEXT>(
        vkGetInstanceProcAddr(instance, "vkDestroyDebugUtilsMessengerEXT"));
    destroy(instance, messenger_, nullptr);
  }
  vkDestroyInstance(instance, nullptr);
}

void Application::openInstance(bool validates) {
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_3};
  const char* layer = "VK_LAYER_KHRONOS_validation";
  const char* names[] = {VK_EXT_DEBUG_UTILS_EXTENSION_NAME, VK_KHR_SURFACE_EXTENSION_NAME};
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                  .pApplicationInfo = &application,
                                  .enabledLayerCount = validates ? 1U : 0U,
                                  .ppEnabledLayerNames = &layer,
                                  .enabledExtensionCount = std::getenv("WAVELANE_POSE_AS_GPU") != nullptr ? 2U : 1U,
                                  .ppEnabledExtensionNames = names};
  succeed(vkCreateInstance(&info, nullptr, &instance));
  uint32_t count = 1;
  succeed(vkEnumeratePhysicalDevices(instance, &count, &physical));
  if (!validates) return;
  const VkDebugUtilsMessengerCreateInfoEXT listener{.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
                                                    .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
                                                    .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
                                                    .pfnUserCallback = failTest};
  const auto listen = reinterpret_cast<PFN_vkCreateDebugUtilsMessengerEXT>(
      vkGetInstanceProcAddr(instance, "vkCreateDebugUtilsMessengerEXT"));
  succeed(listen(instance, &listener, nullptr, &messenger_));
}

void Application::openDevice(bool robust) {
  uint32_t count = 0;
  succeed(vkEnumerateDeviceExtensionProperties(physical, nullptr, &count, nullptr));
  std::vector<VkExtensionProperties> offered(count);
  succeed(vkEnumerateDeviceExtensionProperties(physical, nullptr, &count, offered.data()));
  std::vector<const char*> names;
  for (const VkExtensionProperties& extension : offered) {
    extensions.emplace_back(extension.extensionName);
    names.push_back(extension.extensionName);
  }

  VkPhysicalDeviceShaderImageAtomicInt64FeaturesEXT wideImages{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_IMAGE_ATOMIC_INT64_FEATURES_EXT};
  VkPhysicalDeviceCustomBorderColorFeaturesEXT borders{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_CUSTOM_BORDER_COLOR_FEATURES_EXT, &wideImages};
  VkPhysicalDeviceImage2DViewOf3DFeaturesEXT slices{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_IMAGE_2D_VIEW_OF_3D_FEATURES_EXT,
                                                    &borders};
  VkPhysicalDeviceRobustness2FeaturesEXT robustness{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT,
                                                    &slices};
  VkPhysicalDeviceVulkan13Features of13{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES, &robustness};
  VkPhysicalDeviceVulkan12Features of12{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, &of13};
  VkPhysicalDeviceVulkan11Features of11{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, &of12};
  VkPhysicalDeviceFeatures2 features{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &of11};
  vkGetPhysicalDeviceFeatures2(physical, &features);
  if (!robust) {
    features.features.robustBufferAccess = VK_FALSE;
    of13.robustImageAccess = VK_FALSE;
    robustness.robustBufferAccess2 = VK_FALSE;
    robustness.robustImageAccess2 = VK_FALSE;
  }

  const float priorities[] = {1, 1};
  const VkDeviceQueueCreateInfo queues{
      .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 2, .pQueuePriorities = priorities};
  const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                .pNext = &features,
                                .queueCreateInfoCount = 1,
                                .pQueueCreateInfos = &queues,
                                .enabledExtensionCount = count,
                                .ppEnabledExtensionNames = names.data()};
  succeed(vkCreateDevice(physical, &info, nullptr, &device));
  vkGetDeviceQueue(device, 0, 0, &queue);
  vkGetDeviceQueue(device, 0, 1, &secondQueue);
}

VkDeviceMemory Application::allocate(VkDeviceSize bytes) {
  return make(vkAllocateMemory, vkFreeMemory,
              {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, .allocationSize = bytes});
}

Buffer Application::buffer(VkDeviceSize bytes) {
  constexpr VkBufferUsageFlags kUses = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                                       VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT |
                                       VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                                       VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT;
  Buffer made{.size = bytes};
  made.handle = make(vkCreateBuffer, vkDestroyBuffer,
                     {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = bytes, .usage = kUses});
  VkMemoryRequirements needs;
  vkGetBufferMemoryRequirements(device, made.handle, &needs);
  made.memory = allocate(needs.size);
  succeed(vkBindBufferMemory(device, made.handle, made.memory, 0));
  succeed(vkMapMemory(device, made.memory, 0, VK_WHOLE_SIZE, 0, reinterpret_cast<void**>(&made.data)));
  return made;
}

VkDescriptorSetLayout Application::setLayout(const std::vector<VkDescriptorType>& types,
                                             VkDescriptorSetLayoutCreateFlags flags) {
  std::vector<VkDescriptorSetLayoutBinding> bindings;
  for (const VkDescriptorType type : types) {
    bindings.push_back({static_cast<uint32_t>(bindings.size()), type, 1, VK_SHADER_STAGE_COMPUTE_BIT});
  }
  return make(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
              {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
               .flags = flags,
               .bindingCount = static_cast<uint32_t>(bindings.size()),
               .pBindings = bindings.data()});
}

VkPipelineLayout Application::pipelineLayout(const std::vector<VkDescriptorSetLayout>& sets) {
  const VkPushConstantRange constants{VK_SHADER_STAGE_COMPUTE_BIT, 0, 128};
  return make(vkCreatePipelineLayout, vkDestroyPipelineLayout,
              {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
               .setLayoutCount = static_cast<uint32_t>(sets.size()),
               .pSetLayouts = sets.data(),
               .pushConstantRangeCount = 1,
               .pPushConstantRanges = &constants});
}

Pipeline Application::pipeline(const std::string& glsl, VkDescriptorSetLayout layout,
                               const std::function<void(VkComputePipelineCreateInfo&)>& adjust) {
  const std::vector<uint32_t> words = compile(glsl);
  const VkShaderModule module =
      make(vkCreateShaderModule, vkDestroyShaderModule,
           {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = words.size() * 4, .pCode = words.data()});
  VkComputePipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                   .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                             .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                                             .module = module,
                                             .pName = "main"},
                                   .layout = pipelineLayout({layout})};
  if (adjust) adjust(info);
  Pipeline made{.layout = info.layout, .setLayout = layout};
  succeed(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, nullptr, &made.handle));
  own(made.handle, vkDestroyPipeline);
  return made;
}

Pipeline Application::pipeline(const std::string& glsl, uint32_t buffers) {
  return pipeline(glsl, setLayout(std::vector(buffers, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER)));
}

VkDescriptorSet Application::set(VkDescriptorSetLayout layout, const void* next) {
  std::vector<VkDescriptorPoolSize> sizes = {{VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK, 256}};
  for (int type = VK_DESCRIPTOR_TYPE_SAMPLER; type <= VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC; ++type) {
    sizes.push_back({static_cast<VkDescriptorType>(type), 64});
  }
  const VkDescriptorPoolInlineUniformBlockCreateInfo blocks{
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_INLINE_UNIFORM_BLOCK_CREATE_INFO, .maxInlineUniformBlockBindings = 4};
  const VkDescriptorPool pool = make(vkCreateDescriptorPool, vkDestroyDescriptorPool,
                                     {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                      .pNext = &blocks,
                                      .flags = VK_DESCRIPTOR_POOL_CREATE_UPDATE_AFTER_BIND_BIT,
                                      .maxSets = 1,
                                      .poolSizeCount = static_cast<uint32_t>(sizes.size()),
                                      .pPoolSizes = sizes.data()});
  const VkDescriptorSetAllocateInfo info{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, next, pool, 1, &layout};
  VkDescriptorSet made = VK_NULL_HANDLE;
  succeed(vkAllocateDescriptorSets(device, &info, &made));
  return made;
}

void Application::write(VkDescriptorSet set, uint32_t binding, VkDescriptorType type,
                        const std::vector<VkDescriptorBufferInfo>& ranges, uint32_t firstElement) {
  const VkWriteDescriptorSet update{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                    .dstSet = set,
                                    .dstBinding = binding,
                                    .dstArrayElement = firstElement,
                                    .descriptorCount = static_cast<uint32_t>(ranges.size()),
                                    .descriptorType = type,
                                    .pBufferInfo = ranges.data()};
  vkUpdateDescriptorSets(device, 1, &update, 0, nullptr);
}

VkCommandBuffer Application::record(const std::function<void(VkCommandBuffer)>& commands, VkCommandBufferLevel level) {
  const VkCommandBufferAllocateInfo info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, commandPool, level,
                                         1};
  VkCommandBuffer made = VK_NULL_HANDLE;
  succeed(vkAllocateCommandBuffers(device, &info, &made));
  const VkCommandBufferInheritanceInfo nothing{VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO};
  const VkCommandBufferBeginInfo begin{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                       .flags = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT,
                                       .pInheritanceInfo = &nothing};
  succeed(vkBeginCommandBuffer(made, &begin));
  commands(made);
  succeed(vkEndCommandBuffer(made));
  return made;
}

VkResult Application::submitAndWait(VkCommandBuffer commands) {
  const VkSubmitInfo info{
      .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
  succeed(vkQueueSubmit(queue, 1, &info, VK_NULL_HANDLE));
  return vkQueueWaitIdle(queue);
}

void Application::bind(VkCommandBuffer commands, const Pipeline& pipeline, VkDescriptorSet set) {
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.handle);
  vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.layout, 0, 1, &set, 0, nullptr);
}

void Application::bind(VkCommandBuffer commands, const Pipeline& pipeline,
                       const std::vector<VkDescriptorBufferInfo>& buffers) {
  const VkDescriptorSet made = set(pipeline.setLayout);
  // One update runs on through the bindings.
  if (!buffers.empty()) write(made, 0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, buffers);
  bind(commands, pipeline, made);
}

void Application::barrier(VkCommandBuffer commands) {
  constexpr VkAccessFlags kAll = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;
  const VkMemoryBarrier all{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, kAll, kAll};
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 1, &all, 0,
                       nullptr, 0, nullptr);
}

}  // namespace wavelane::driver_test
