#include "driver/application.h"

namespace wavelane::driver_test {
namespace {

using testing::ElementsAre;

constexpr const char* kDouble = R"(
  #extension GL_EXT_buffer_reference : require
  layout(local_size_x = 4) in;
  layout(buffer_reference, buffer_reference_align = 4) buffer Words { uint at[]; };
  layout(push_constant) uniform P { Words from; };
  layout(binding = 0) buffer A { uint doubled[]; };
  void main() { doubled[gl_LocalInvocationIndex] = 2 * from.at[gl_LocalInvocationIndex]; })";

// The buffer lies 256 bytes into its memory.
TEST(Addresses, PointIntoABufferUntilItIsFreed) {
  Application app;
  const VkMemoryAllocateFlagsInfo flags{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO, nullptr,
                                        VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  const VkMemoryAllocateInfo allocation{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags, 1 << 20};
  VkDeviceMemory memory = VK_NULL_HANDLE;
  succeed(vkAllocateMemory(app.device, &allocation, nullptr, &memory));
  const VkBufferCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = 64, .usage = VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT};
  VkBufferDeviceAddressInfo query{VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO};
  succeed(vkCreateBuffer(app.device, &info, nullptr, &query.buffer));
  succeed(vkBindBufferMemory(app.device, query.buffer, memory, 256));
  void* mapped = nullptr;
  succeed(vkMapMemory(app.device, memory, 256, 64, 0, &mapped));
  const uint32_t words[] = {1, 2, 3, 4, 5};
  std::memcpy(mapped, words, sizeof words);
  const VkDeviceAddress second = vkGetBufferDeviceAddress(app.device, &query) + 4;

  const Pipeline pipeline = app.pipeline(kDouble, 1);
  const Buffer doubled = app.buffer(16);
  const auto dispatch = [&](VkCommandBuffer commands) {
    app.bind(commands, pipeline, {doubled.range()});
    vkCmdPushConstants(commands, pipeline.layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof second, &second);
    vkCmdDispatch(commands, 1, 1, 1);
  };
  app.run(dispatch);
  EXPECT_THAT(doubled.read(), ElementsAre(4, 6, 8, 10));

  vkDestroyBuffer(app.device, query.buffer, nullptr);
  vkFreeMemory(app.device, memory, nullptr);
  app.run(dispatch);
  EXPECT_THAT(doubled.read(), ElementsAre(0, 0, 0, 0));
}

}  // namespace
}  // namespace wavelane::driver_test
