#include "driver/application.h"

namespace wavelane::driver_test {
namespace {

using testing::ElementsAre;

constexpr VkDescriptorType kStorage = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
constexpr VkShaderStageFlags kCompute = VK_SHADER_STAGE_COMPUTE_BIT;

constexpr const char* kDouble = R"(
  layout(local_size_x = 4) in;
  layout(binding = 0) readonly buffer A { uint from[]; };
  layout(binding = 1) writeonly buffer B { uint to[]; };
  void main() { to[gl_GlobalInvocationID.x] = 2 * from[gl_GlobalInvocationID.x]; })";

/// Each test runs on cpu and on check.
class Descriptors : public testing::TestWithParam<const char*> {
 protected:
  VkDescriptorSetLayout layoutOf(const std::vector<VkDescriptorSetLayoutBinding>& bindings,
                                 const std::vector<VkDescriptorBindingFlags>& flags = {}) {
    const VkDescriptorSetLayoutBindingFlagsCreateInfo more{
        VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO, nullptr, static_cast<uint32_t>(flags.size()),
        flags.data()};
    return app.make(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
                    {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, &more,
                     flags.empty() ? 0U : VK_DESCRIPTOR_SET_LAYOUT_CREATE_UPDATE_AFTER_BIND_POOL_BIT,
                     static_cast<uint32_t>(bindings.size()), bindings.data()});
  }

  void dispatch(const Pipeline& pipeline, VkDescriptorSet set) {
    app.run([&](VkCommandBuffer commands) {
      app.bind(commands, pipeline, set);
      vkCmdDispatch(commands, 1, 1, 1);
    });
  }

  Application app{{.environment = {{"WAVELANE_DEVICE", GetParam()}}, .robust = true}};
};

INSTANTIATE_TEST_SUITE_P(, Descriptors, testing::Values("cpu", "check"), [](const auto& one) { return one.param; });

TEST_P(Descriptors, ARangeBoundsWhatAShaderReaches) {
  const Buffer from = app.bufferOf({1, 2, 3, 4, 5, 6, 7, 8});
  const Buffer to = app.bufferOf({9, 9, 9, 9, 9, 9, 9, 9});
  app.run([&](VkCommandBuffer commands) {
    app.bind(commands, app.pipeline(kDouble, 2), {from.range(16, 8), to.range(16, 12)});
    vkCmdDispatch(commands, 2, 1, 1);
  });
  EXPECT_THAT(to.read(), ElementsAre(9, 9, 9, 9, 10, 12, 0, 9));
}

TEST_P(Descriptors, AnOperatorMayWorkInPlace) {
  const char* twice = R"(
    layout(local_size_x = 4) in;
    layout(binding = 0) readonly buffer A { uint from[]; };
    layout(binding = 1) writeonly buffer B { uint to[]; };
    void main() {
      uint i = gl_GlobalInvocationID.x;
      to[i] = from[i] + 10;
      memoryBarrierBuffer();
      to[i] = from[i] * 2;
    })";
  const Buffer both = app.bufferOf({1, 2, 3, 4});
  app.run([&](VkCommandBuffer commands) {
    app.bind(commands, app.pipeline(twice, 2), {both.range(), both.range()});
    vkCmdDispatch(commands, 1, 1, 1);
  });
  EXPECT_THAT(both.read(), ElementsAre(22, 24, 26, 28));
}

TEST_P(Descriptors, ANullOneReadsZero) {
  const Buffer to = app.bufferOf({9, 9, 9, 9});
  app.run([&](VkCommandBuffer commands) {
    app.bind(commands, app.pipeline(kDouble, 2), {{VK_NULL_HANDLE, 0, VK_WHOLE_SIZE}, to.range()});
    vkCmdDispatch(commands, 1, 1, 1);
  });
  EXPECT_THAT(to.read(), ElementsAre(0, 0, 0, 0));
}

TEST_P(Descriptors, DynamicOffsetsGoInTheOrderOfTheBindings) {
  const char* add = R"(
    layout(binding = 2) uniform A { uint a; };
    layout(binding = 7) buffer B { uint b; };
    void main() { b += a; })";
  const VkDescriptorSetLayout layout = layoutOf({{7, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC, 1, kCompute},
                                                 {2, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC, 1, kCompute}});
  const Pipeline pipeline = app.pipeline(add, layout);
  const Buffer data = app.bufferOf({0, 0, 0, 0, 5, 0, 0, 0, 0, 0, 0, 0, 100});
  const VkDescriptorSet set = app.set(layout);
  app.write(set, 2, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC, {data.range(0, 4)});
  app.write(set, 7, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC, {data.range(16, 4)});
  app.run([&](VkCommandBuffer commands) {
    const uint32_t offsets[] = {16, 32};
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.handle);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.layout, 0, 1, &set, 2, offsets);
    vkCmdDispatch(commands, 1, 1, 1);
  });
  EXPECT_EQ(data.read()[12], 105);
}

TEST_P(Descriptors, AnArrayMayVaryInLengthAndBeUpdatedAfterItIsBound) {
  const char* pick = R"(
    #extension GL_EXT_nonuniform_qualifier : require
    layout(local_size_x = 2) in;
    layout(binding = 0) buffer A { uint to[]; };
    layout(binding = 1) buffer B { uint value; } all[];
    void main() { to[gl_LocalInvocationIndex] = all[nonuniformEXT(gl_LocalInvocationIndex * 2)].value; })";
  constexpr VkDescriptorBindingFlags kLoose = VK_DESCRIPTOR_BINDING_VARIABLE_DESCRIPTOR_COUNT_BIT |
                                              VK_DESCRIPTOR_BINDING_PARTIALLY_BOUND_BIT |
                                              VK_DESCRIPTOR_BINDING_UPDATE_AFTER_BIND_BIT;
  const VkDescriptorSetLayout layout =
      layoutOf({{0, kStorage, 1, kCompute}, {1, kStorage, 1000, kCompute}}, {0, kLoose});
  const uint32_t count = 3;
  const VkDescriptorSetVariableDescriptorCountAllocateInfo counts{
      VK_STRUCTURE_TYPE_DESCRIPTOR_SET_VARIABLE_DESCRIPTOR_COUNT_ALLOCATE_INFO, nullptr, 1, &count};
  const VkDescriptorSet set = app.set(layout, &counts);
  const Buffer to = app.bufferOf({0, 0});
  app.write(set, 0, kStorage, {to.range()});
  const VkCommandBuffer recorded = app.record([&](VkCommandBuffer commands) {
    app.bind(commands, app.pipeline(pick, layout), set);
    vkCmdDispatch(commands, 1, 1, 1);
  });
  app.write(set, 1, kStorage, {app.bufferOf({11}).range()}, 0);
  app.write(set, 1, kStorage, {app.bufferOf({33}).range()}, 2);
  succeed(app.submitAndWait(recorded));
  EXPECT_THAT(to.read(), ElementsAre(11, 33));
}

TEST_P(Descriptors, AnInlineBlockIsWrittenAndCopiedByTheByte) {
  const char* show = R"(
    layout(binding = 0) uniform A { uvec4 given; };
    layout(binding = 1) buffer B { uvec4 shown; };
    void main() { shown = given; })";
  const VkDescriptorSetLayout layout =
      layoutOf({{0, VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK, 16, kCompute}, {1, kStorage, 1, kCompute}});
  const VkDescriptorSet first = app.set(layout);
  const VkDescriptorSet second = app.set(layout);
  const Buffer shown = app.buffer(16);
  app.write(first, 1, kStorage, {shown.range()});

  const uint32_t values[] = {1, 2, 3, 4};
  const VkWriteDescriptorSetInlineUniformBlock bytes{VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_INLINE_UNIFORM_BLOCK,
                                                     nullptr, sizeof values, values};
  std::vector<VkWriteDescriptorSet> writes;
  for (const VkDescriptorSet set : {first, second}) {
    writes.push_back({VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, &bytes, set, 0, 0, sizeof values,
                      VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK});
  }
  const VkCopyDescriptorSet copies[] = {{VK_STRUCTURE_TYPE_COPY_DESCRIPTOR_SET, nullptr, first, 0, 8, second, 0, 0, 8},
                                        {VK_STRUCTURE_TYPE_COPY_DESCRIPTOR_SET, nullptr, first, 1, 0, second, 1, 0, 1}};
  vkUpdateDescriptorSets(app.device, 2, writes.data(), 2, copies);
  dispatch(app.pipeline(show, layout), second);
  EXPECT_THAT(shown.read(), ElementsAre(3, 4, 3, 4));
}

TEST_P(Descriptors, ATemplateReadsAtItsOffsetAndStride) {
  const Pipeline pipeline = app.pipeline(kDouble, 2);
  const Buffer to = app.buffer(16);
  struct Padded {
    uint64_t padding;
    VkDescriptorBufferInfo range;
  };
  const Padded data[] = {{0, app.bufferOf({1, 2, 3, 4}).range()}, {0, to.range()}};
  const VkDescriptorUpdateTemplateEntry entry{0, 0, 2, kStorage, offsetof(Padded, range), sizeof(Padded)};
  const VkDescriptorUpdateTemplate update =
      app.make(vkCreateDescriptorUpdateTemplate, vkDestroyDescriptorUpdateTemplate,
               {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_UPDATE_TEMPLATE_CREATE_INFO,
                .descriptorUpdateEntryCount = 1,
                .pDescriptorUpdateEntries = &entry,
                .descriptorSetLayout = pipeline.setLayout});
  const VkDescriptorSet set = app.set(pipeline.setLayout);
  vkUpdateDescriptorSetWithTemplate(app.device, set, update, data);
  dispatch(pipeline, set);
  EXPECT_THAT(to.read(), ElementsAre(2, 4, 6, 8));
}

TEST_P(Descriptors, APushKeepsTheOthersAndLeavesEarlierDispatchesAlone) {
  const Pipeline pipeline = app.pipeline(
      kDouble, app.setLayout({kStorage, kStorage}, VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR));
  const Buffer from = app.bufferOf({1, 2, 3, 4});
  const Buffer first = app.buffer(16);
  const Buffer second = app.buffer(16);
  app.run([&](VkCommandBuffer commands) {
    const auto push = [&](uint32_t binding, const VkDescriptorBufferInfo& range) {
      const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                       .dstBinding = binding,
                                       .descriptorCount = 1,
                                       .descriptorType = kStorage,
                                       .pBufferInfo = &range};
      app.command<PFN_vkCmdPushDescriptorSetKHR>("vkCmdPushDescriptorSetKHR")(commands, VK_PIPELINE_BIND_POINT_COMPUTE,
                                                                              pipeline.layout, 0, 1, &write);
    };
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.handle);
    push(0, from.range());
    push(1, first.range());
    vkCmdDispatch(commands, 1, 1, 1);
    push(1, second.range());
    vkCmdDispatch(commands, 1, 1, 1);
  });
  EXPECT_THAT(first.read(), ElementsAre(2, 4, 6, 8));
  EXPECT_THAT(second.read(), ElementsAre(2, 4, 6, 8));
}

TEST(DescriptorPool, GivesAllOfARequestOrNone) {
  Application app({.validates = false});
  const VkDescriptorPoolSize size{kStorage, 2};
  const VkDescriptorPool pool = app.make(vkCreateDescriptorPool, vkDestroyDescriptorPool,
                                         {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, 2, 1, &size});
  const std::vector layouts(3, app.setLayout({kStorage}));
  VkDescriptorSetAllocateInfo info{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr, pool, 3, layouts.data()};
  std::vector<VkDescriptorSet> sets(3);
  EXPECT_EQ(vkAllocateDescriptorSets(app.device, &info, sets.data()), VK_ERROR_OUT_OF_POOL_MEMORY);
  EXPECT_THAT(sets, testing::Each(nullptr));
  info.descriptorSetCount = 2;
  EXPECT_EQ(vkAllocateDescriptorSets(app.device, &info, sets.data()), VK_SUCCESS);
  EXPECT_EQ(vkAllocateDescriptorSets(app.device, &info, sets.data()), VK_ERROR_OUT_OF_POOL_MEMORY);
  succeed(vkResetDescriptorPool(app.device, pool, 0));
  EXPECT_EQ(vkAllocateDescriptorSets(app.device, &info, sets.data()), VK_SUCCESS);
}

TEST(StaleDescriptor, ReachesNothing) {
  Application app({.validates = false});
  const Pipeline pipeline = app.pipeline(kDouble, 2);
  const VkBufferCreateInfo bufferInfo{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = 1 << 20};
  const VkMemoryAllocateInfo memoryInfo{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, 1 << 20};
  VkBuffer gone = VK_NULL_HANDLE;
  VkDeviceMemory memory = VK_NULL_HANDLE;
  succeed(vkCreateBuffer(app.device, &bufferInfo, nullptr, &gone));
  succeed(vkAllocateMemory(app.device, &memoryInfo, nullptr, &memory));
  succeed(vkBindBufferMemory(app.device, gone, memory, 0));
  const Buffer to = app.bufferOf({9, 9, 9, 9});
  const VkCommandBuffer recorded = app.record([&](VkCommandBuffer commands) {
    app.bind(commands, pipeline, {{gone, 0, VK_WHOLE_SIZE}, to.range()});
    vkCmdDispatch(commands, 1, 1, 1);
  });
  vkDestroyBuffer(app.device, gone, nullptr);
  vkFreeMemory(app.device, memory, nullptr);
  succeed(app.submitAndWait(recorded));
  EXPECT_THAT(to.read(), ElementsAre(0, 0, 0, 0));
}

}  // namespace
}  // namespace wavelane::driver_test
