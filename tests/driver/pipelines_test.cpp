#include <array>
#include <bit>

#include "driver/application.h"

namespace wavelane::driver_test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr VkDescriptorType kStorage = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;

constexpr const char* kShowWaveSize = R"(
  #extension GL_KHR_shader_subgroup_arithmetic : require
  layout(local_size_x = 128) in;
  layout(binding = 0) buffer A { uint said; uint counted; };
  void main() {
    uint lanes = subgroupAdd(1);
    if (gl_LocalInvocationIndex == 0) { said = gl_SubgroupSize; counted = lanes; }
  })";

std::vector<uint32_t> resultOf(Application& app, const Pipeline& pipeline, size_t words) {
  const Buffer result = app.buffer(4 * words);
  app.run([&](VkCommandBuffer commands) {
    app.bind(commands, pipeline, {result.range()});
    vkCmdDispatch(commands, 1, 1, 1);
  });
  return result.read();
}

TEST(Pipelines, SpecialisationGivesConstantsTheirBitsAndIgnoresUnknownIds) {
  const char* show = R"(
    layout(local_size_x_id = 9) in;
    layout(constant_id = 0) const bool flag = false;
    layout(constant_id = 1) const float real = 1;
    layout(constant_id = 2) const int whole = 1;
    layout(constant_id = 3) const uint untouched = 33;
    layout(binding = 0) buffer A { uint shown[]; };
    void main() {
      if (gl_LocalInvocationIndex != 0) return;
      shown[0] = uint(flag);
      shown[1] = floatBitsToUint(real);
      shown[2] = whole;
      shown[3] = untouched;
      shown[4] = gl_WorkGroupSize.x;
    })";
  const uint32_t tenth = std::bit_cast<uint32_t>(0.1F);
  const uint32_t values[] = {VK_TRUE, tenth, static_cast<uint32_t>(-5), 24, 7};
  const VkSpecializationMapEntry entries[] = {{0, 0, 4}, {1, 4, 4}, {2, 8, 4}, {9, 12, 4}, {1000, 16, 4}};
  const VkSpecializationInfo constants{5, entries, sizeof values, values};
  Application app;
  const Pipeline pipeline =
      app.pipeline(show, app.setLayout({kStorage}), [&](auto& info) { info.stage.pSpecializationInfo = &constants; });
  EXPECT_THAT(resultOf(app, pipeline, 5), ElementsAre(1, tenth, -5U, 33, 24));
}

TEST(Pipelines, MayRequireASubgroupSize) {
  Application app;
  for (const uint32_t size : {8, 16, 64}) {
    const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo required{
        VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO, nullptr, size};
    const Pipeline pipeline =
        app.pipeline(kShowWaveSize, app.setLayout({kStorage}), [&](auto& info) { info.stage.pNext = &required; });
    EXPECT_THAT(resultOf(app, pipeline, 2), ElementsAre(size, size));
  }
}

TEST(Pipelines, RunAtTheWaveSizeThatTheDeviceReports) {
  for (const uint32_t size : {4, 128}) {
    Application app({.environment = {{"WAVELANE_WAVE_SIZE", std::to_string(size)}}});
    VkPhysicalDeviceSubgroupSizeControlProperties range{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES};
    VkPhysicalDeviceSubgroupProperties subgroups{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES, &range};
    VkPhysicalDeviceProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &subgroups};
    vkGetPhysicalDeviceProperties2(app.physical, &properties);
    EXPECT_THAT((std::array{subgroups.subgroupSize, range.minSubgroupSize, range.maxSubgroupSize}),
                testing::Each(size));
    EXPECT_THAT(resultOf(app, app.pipeline(kShowWaveSize, 1), 2), ElementsAre(size, size));
  }
}

TEST(Pipelines, HaveTheSharedMemoryThatTheDeviceReports) {
  const char* large = R"(
    layout(local_size_x = 2) in;
    layout(binding = 0) buffer A { uint shown; };
    shared uint words[16384];
    void main() {
      words[16383 * gl_LocalInvocationIndex] = 5 + gl_LocalInvocationIndex;
      barrier();
      if (gl_LocalInvocationIndex == 0) shown = words[0] * words[16383];
    })";
  {
    Application app;
    EXPECT_THAT(resultOf(app, app.pipeline(large, 1), 1), ElementsAre(30));
  }
  Application app({.environment = {{"WAVELANE_SHARED_MEMORY", "32768"}}, .validates = false});
  testing::internal::CaptureStderr();
  EXPECT_THROW(app.pipeline(large, 1), std::runtime_error);
  EXPECT_THAT(testing::internal::GetCapturedStderr(),
              HasSubstr("65536 bytes of shared memory, and this device has 32768"));
}

/// Makes pipelines of one module.
class PipelineCaches : public testing::Test {
 protected:
  VkPipelineCache cache() {
    return app.make(vkCreatePipelineCache, vkDestroyPipelineCache, {VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO});
  }

  VkResult create(VkPipelineCache from, VkPipelineCreateFlags flags) {
    request.flags = flags;
    const VkResult result = vkCreateComputePipelines(app.device, from, 1, &request, nullptr, &pipeline.handle);
    app.own(pipeline.handle, vkDestroyPipeline);
    return result;
  }

  Application app;
  VkComputePipelineCreateInfo request{};
  Pipeline pipeline = app.pipeline(kShowWaveSize, app.setLayout({kStorage}), [&](auto& info) { request = info; });
};

TEST_F(PipelineCaches, KeepWhatWasMadeAndMayBeMerged) {
  constexpr VkPipelineCreateFlags kOnlyIfCached = VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT;
  const VkPipelineCache first = cache();
  const VkPipelineCache second = cache();
  EXPECT_EQ(create(first, kOnlyIfCached), VK_PIPELINE_COMPILE_REQUIRED);
  EXPECT_EQ(pipeline.handle, nullptr);
  succeed(create(first, 0));
  EXPECT_EQ(create(second, kOnlyIfCached), VK_PIPELINE_COMPILE_REQUIRED);
  succeed(vkMergePipelineCaches(app.device, second, 1, &first));
  succeed(create(second, kOnlyIfCached));
  EXPECT_THAT(resultOf(app, pipeline, 2), testing::Each(testing::Ge(8U)));
}

TEST_F(PipelineCaches, SaveTheHeaderThatVulkanDefines) {
  VkPipelineCacheHeaderVersionOne header{};
  size_t size = sizeof header - 1;
  EXPECT_EQ(vkGetPipelineCacheData(app.device, cache(), &size, &header), VK_INCOMPLETE);
  EXPECT_EQ(size, 0);
  size = sizeof header;
  succeed(vkGetPipelineCacheData(app.device, cache(), &size, &header));
  VkPhysicalDeviceProperties properties;
  vkGetPhysicalDeviceProperties(app.physical, &properties);
  EXPECT_EQ(header.headerSize, 32);
  EXPECT_EQ(header.vendorID, properties.vendorID);
  EXPECT_THAT(header.pipelineCacheUUID, testing::ElementsAreArray(properties.pipelineCacheUUID));
}

TEST(Pipelines, OneThatFailsLeavesTheOthers) {
  Application app({.validates = false});
  VkComputePipelineCreateInfo requests[2];
  app.pipeline(kShowWaveSize, app.setLayout({kStorage}), [&](auto& info) { requests[0] = requests[1] = info; });
  requests[0].stage.pName = "absent";
  VkPipeline made[2];
  testing::internal::CaptureStderr();
  EXPECT_EQ(vkCreateComputePipelines(app.device, VK_NULL_HANDLE, 2, requests, nullptr, made), VK_ERROR_UNKNOWN);
  EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr("no entry point 'absent'"));
  EXPECT_THAT(made, ElementsAre(nullptr, testing::NotNull()));
  app.own(made[1], vkDestroyPipeline);
}

}  // namespace
}  // namespace wavelane::driver_test
