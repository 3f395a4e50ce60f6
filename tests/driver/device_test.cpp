#include <array>

#include "driver/application.h"

namespace wavelane::driver_test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Not;

VkQueueFlags queueFlagsOf(const Application& app) {
  uint32_t count = 1;
  VkQueueFamilyProperties family;
  vkGetPhysicalDeviceQueueFamilyProperties(app.physical, &count, &family);
  return family.queueFlags;
}

struct Identity {
  explicit Identity(const Application& app) { vkGetPhysicalDeviceProperties2(app.physical, &all); }

  VkPhysicalDeviceDriverProperties driver{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
  VkPhysicalDeviceProperties2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &driver};
};

TEST(Device, IsAProcessorThatOnlyComputes) {
  const Application app;
  const Identity identity(app);
  EXPECT_EQ(identity.all.properties.deviceType, VK_PHYSICAL_DEVICE_TYPE_CPU);
  EXPECT_STREQ(identity.driver.driverName, "Wavelane");
  EXPECT_EQ(identity.driver.conformanceVersion.major, 0);
  EXPECT_EQ(queueFlagsOf(app), VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT);
  EXPECT_THAT(app.extensions, Not(Contains("VK_KHR_swapchain")));
  EXPECT_EQ(vkGetDeviceProcAddr(app.device, "vkCreateSwapchainKHR"), nullptr);
}

TEST(Device, MayPoseAsAGpu) {
  const Application app({.environment = {{"WAVELANE_POSE_AS_GPU", "1"}}, .validates = false});
  const Identity identity(app);
  EXPECT_EQ(identity.all.properties.deviceType, VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU);
  EXPECT_NE(identity.driver.conformanceVersion.major, 0);
  EXPECT_TRUE(queueFlagsOf(app) & VK_QUEUE_GRAPHICS_BIT);
  EXPECT_THAT(app.extensions, Contains("VK_KHR_swapchain"));
}

TEST(Device, WithholdsFeaturesExtensionsAndSubgroupOperations) {
  const Application app(
      {.environment = {{"WAVELANE_WITHOUT", "shaderFloat64, VK_KHR_16bit_storage,hostQueryReset,subgroupQuad"}}});
  VkPhysicalDeviceVulkan11Features of11{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES};
  VkPhysicalDeviceFeatures2 features{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &of11};
  vkGetPhysicalDeviceFeatures2(app.physical, &features);
  EXPECT_TRUE(features.features.shaderInt64);
  EXPECT_FALSE(features.features.shaderFloat64);
  EXPECT_FALSE(of11.storageBuffer16BitAccess);
  EXPECT_THAT(app.extensions, Not(Contains(testing::AnyOf("VK_KHR_16bit_storage", "VK_EXT_host_query_reset"))));

  VkPhysicalDeviceVulkan11Properties subgroups{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES};
  VkPhysicalDeviceProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &subgroups};
  vkGetPhysicalDeviceProperties2(app.physical, &properties);
  EXPECT_TRUE(subgroups.subgroupSupportedOperations & VK_SUBGROUP_FEATURE_BALLOT_BIT);
  EXPECT_FALSE(subgroups.subgroupSupportedOperations & VK_SUBGROUP_FEATURE_QUAD_BIT);

  const VkPhysicalDeviceFeatures wanted{.shaderFloat64 = VK_TRUE};
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, 0, 1, &priority};
  const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                .queueCreateInfoCount = 1,
                                .pQueueCreateInfos = &queue,
                                .pEnabledFeatures = &wanted};
  VkDevice device = VK_NULL_HANDLE;
  testing::internal::CaptureStderr();
  EXPECT_EQ(vkCreateDevice(app.physical, &info, nullptr, &device), VK_ERROR_FEATURE_NOT_PRESENT);
  EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr("enables the feature shaderFloat64"));
}

TEST(Device, ABadSettingIsNamed) {
  const std::pair<const char*, const char*> settings[] = {{"WAVELANE_WITHOUT", "shaderFloat61"},
                                                          {"WAVELANE_SHARED_MEMORY", "12345"},
                                                          {"WAVELANE_POSE_AS_GPU", "perhaps"},
                                                          {"WAVELANE_WAVE_SIZE", "48"}};
  for (const auto& [name, value] : settings) {
    testing::internal::CaptureStderr();
    EXPECT_THROW(Application({.environment = {{name, value}}, .validates = false}), std::runtime_error);
    EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr(value));
  }
}

TEST(Device, RunningOutOfMemoryIsAResult) {
  const Application app({.validates = false});
  for (const VkDeviceSize bytes : {VkDeviceSize{1} << 50, UINT64_MAX}) {
    const VkMemoryAllocateInfo info{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, bytes};
    VkDeviceMemory memory = VK_NULL_HANDLE;
    EXPECT_EQ(vkAllocateMemory(app.device, &info, nullptr, &memory), VK_ERROR_OUT_OF_DEVICE_MEMORY);
  }
}

TEST(Device, ABindingMayLiePast4GiB) {
  constexpr VkDeviceSize kFar = (VkDeviceSize{4} << 30) + 64;
  Application app;
  VkPhysicalDeviceMemoryProperties memory;
  vkGetPhysicalDeviceMemoryProperties(app.physical, &memory);
  if (memory.memoryHeaps[0].size < 2 * kFar) GTEST_SKIP() << "the machine has too little memory";
  const Buffer large = app.buffer(kFar + 64);
  const Pipeline pipeline = app.pipeline("layout(binding = 0) buffer A { uint word; }; void main() { word = 42; }", 1);
  app.run([&](VkCommandBuffer commands) {
    app.bind(commands, pipeline, {large.range(kFar, 4)});
    vkCmdDispatch(commands, 1, 1, 1);
  });
  EXPECT_EQ(large.data[kFar], std::byte{42});
  EXPECT_EQ(large.data[64], std::byte{0});
}

TEST(Device, PrivateDataBelongsToOneSlotAndOneObject) {
  Application app({.validates = false});
  const auto slot = [&] {
    return app.make(vkCreatePrivateDataSlot, vkDestroyPrivateDataSlot,
                    {VK_STRUCTURE_TYPE_PRIVATE_DATA_SLOT_CREATE_INFO});
  };
  const auto buffer = [&] { return reinterpret_cast<uint64_t>(app.buffer(4).handle); };
  const auto get = [&](uint64_t object, VkPrivateDataSlot from) {
    uint64_t data = 1;
    vkGetPrivateData(app.device, VK_OBJECT_TYPE_BUFFER, object, from, &data);
    return data;
  };
  const VkPrivateDataSlot used = slot();
  const uint64_t marked = buffer();
  succeed(vkSetPrivateData(app.device, VK_OBJECT_TYPE_BUFFER, marked, used, 77));
  EXPECT_EQ(get(marked, used), 77);
  EXPECT_EQ(get(marked, slot()), 0);
  EXPECT_EQ(get(buffer(), used), 0);
}

TEST(Device, CooperativeMatricesHaveNoMoreRowsThanASubgroupOfEightHasLanes) {
  /// VkCooperativeMatrixPropertiesKHR, which Debian 12's headers lack.
  struct Properties {
    uint32_t type = 1000506001;
    void* next = nullptr;
    std::array<uint32_t, 9> members{};
  };
  for (const auto& [waveSize, rows] : {std::pair{"8", 8U}, {"32", 16U}}) {
    const Application app({.environment = {{"WAVELANE_WAVE_SIZE", waveSize}}, .validates = false});
    const auto query = reinterpret_cast<VkResult (*)(VkPhysicalDevice, uint32_t*, Properties*)>(
        vkGetInstanceProcAddr(app.instance, "vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR"));
    ASSERT_NE(query, nullptr);
    uint32_t count = 1;
    Properties first;
    EXPECT_EQ(query(app.physical, &count, &first), VK_INCOMPLETE);
    // The sizes, four times FLOAT16, no saturation, and the scope of a subgroup.
    EXPECT_THAT(first.members, testing::ElementsAre(rows, 16, 16, 0, 0, 0, 0, VK_FALSE, 3));
    EXPECT_EQ(first.type, 1000506001);
  }
}

}  // namespace
}  // namespace wavelane::driver_test
