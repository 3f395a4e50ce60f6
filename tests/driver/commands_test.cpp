#include "driver/application.h"

namespace wavelane::driver_test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// Each group writes its id and the number of groups.
constexpr const char* kShowGroups = R"(
  layout(binding = 0) buffer A { uint shown[]; };
  void main() { shown[gl_WorkGroupID.x] = 10 * gl_WorkGroupID.x + gl_NumWorkGroups.x; })";

constexpr const char* kAddConstant = R"(
  layout(push_constant) uniform P { uint amount; uint place; };
  layout(binding = 0) buffer A { uint sums[]; };
  void main() { sums[place] += amount; })";

void pushWord(VkCommandBuffer commands, const Pipeline& pipeline, uint32_t offset, uint32_t word) {
  vkCmdPushConstants(commands, pipeline.layout, VK_SHADER_STAGE_COMPUTE_BIT, offset, sizeof word, &word);
}

TEST(Commands, CopyFillAndUpdateBuffers) {
  Application app;
  const Buffer from = app.bufferOf({1, 2, 3, 4});
  const Buffer to = app.buffer(30);
  to.data[28] = std::byte{77};
  app.run([&](VkCommandBuffer commands) {
    vkCmdFillBuffer(commands, to.handle, 0, VK_WHOLE_SIZE, 9);
    app.barrier(commands);
    const VkBufferCopy regions[] = {{0, 4, 4}, {8, 12, 8}};
    vkCmdCopyBuffer(commands, from.handle, to.handle, 2, regions);
    uint32_t word = 5;
    vkCmdUpdateBuffer(commands, to.handle, 24, sizeof word, &word);
    word = 6;
  });
  EXPECT_THAT(to.read(), ElementsAre(9, 1, 9, 3, 4, 9, 5));
  EXPECT_EQ(to.data[28], std::byte{77});
}

TEST(Commands, ADispatchKeepsThePushConstantsOfItsMoment) {
  Application app;
  const Pipeline pipeline = app.pipeline(kAddConstant, 1);
  const Buffer sums = app.bufferOf({0, 0});
  const VkCommandBuffer recorded = app.record([&](VkCommandBuffer commands) {
    app.bind(commands, pipeline, {sums.range()});
    pushWord(commands, pipeline, 0, 7);
    for (const uint32_t place : {0, 1, 1}) {
      pushWord(commands, pipeline, 4, place);
      vkCmdDispatch(commands, 1, 1, 1);
      app.barrier(commands);
    }
  });
  succeed(app.submitAndWait(recorded));
  succeed(app.submitAndWait(recorded));
  EXPECT_THAT(sums.read(), ElementsAre(14, 28));
}

TEST(Commands, ASecondaryBufferRunsWhereverItIsCalled) {
  Application app;
  const Pipeline pipeline = app.pipeline(kAddConstant, 1);
  const Buffer sums = app.bufferOf({0});
  const auto addThree = [&](VkCommandBuffer commands) {
    app.bind(commands, pipeline, {sums.range()});
    pushWord(commands, pipeline, 0, 3);
    pushWord(commands, pipeline, 4, 0);
    app.barrier(commands);
    vkCmdDispatch(commands, 1, 1, 1);
  };
  const std::vector twice(2, app.record(addThree, VK_COMMAND_BUFFER_LEVEL_SECONDARY));
  app.run([&](VkCommandBuffer commands) {
    vkCmdFillBuffer(commands, sums.handle, 0, 4, 100);
    vkCmdExecuteCommands(commands, 2, twice.data());
  });
  EXPECT_THAT(sums.read(), ElementsAre(106));
}

TEST(Commands, AnIndirectDispatchReadsItsCountsWhenItRuns) {
  Application app;
  const Buffer counts = app.bufferOf({0, 0, 1, 1});
  const Buffer shown = app.bufferOf({0, 0, 0, 0});
  app.run([&](VkCommandBuffer commands) {
    app.bind(commands, app.pipeline(kShowGroups, 1), {shown.range()});
    vkCmdDispatchIndirect(commands, counts.handle, 4);
    app.barrier(commands);
    vkCmdFillBuffer(commands, counts.handle, 4, 4, 3);
    app.barrier(commands);
    vkCmdDispatchIndirect(commands, counts.handle, 4);
  });
  EXPECT_THAT(shown.read(), ElementsAre(3, 13, 23, 0));
}

TEST(Commands, ADispatchMayStartAtABaseGroup) {
  Application app;
  const Pipeline pipeline = app.pipeline(kShowGroups, app.setLayout({VK_DESCRIPTOR_TYPE_STORAGE_BUFFER}),
                                         [](auto& info) { info.flags = VK_PIPELINE_CREATE_DISPATCH_BASE_BIT; });
  const Buffer shown = app.bufferOf({0, 0, 0, 0});
  app.run([&](VkCommandBuffer commands) {
    app.bind(commands, pipeline, {shown.range()});
    vkCmdDispatchBase(commands, 1, 0, 0, 2, 1, 1);
  });
  EXPECT_THAT(shown.read(), ElementsAre(0, 12, 22, 0));
}

TEST(Commands, TimestampsAreInOrderAndUnavailableUntilWritten) {
  Application app;
  const VkQueryPool pool = app.make(
      vkCreateQueryPool, vkDestroyQueryPool,
      {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, .queryType = VK_QUERY_TYPE_TIMESTAMP, .queryCount = 3});
  const Buffer copied = app.buffer(16);
  vkResetQueryPool(app.device, pool, 0, 3);
  app.run([&](VkCommandBuffer commands) {
    vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, pool, 0);
    vkCmdWriteTimestamp2(commands, VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT, pool, 1);
    vkCmdCopyQueryPoolResults(commands, pool, 0, 2, copied.handle, 0, 8,
                              VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
  });
  uint64_t results[3][2] = {{}, {}, {5, 5}};
  EXPECT_EQ(vkGetQueryPoolResults(app.device, pool, 0, 3, sizeof results, results, sizeof results[0],
                                  VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WITH_AVAILABILITY_BIT),
            VK_NOT_READY);
  EXPECT_THAT(results[0], ElementsAre(testing::Gt(0U), 1));
  EXPECT_THAT(results[1], ElementsAre(testing::Ge(results[0][0]), 1));
  EXPECT_THAT(results[2], ElementsAre(5, 0));
  EXPECT_THAT(copied.read<uint64_t>(), ElementsAre(results[0][0], results[1][0]));
}

/// What the driver says when the commands cannot be recorded.
std::string refusalOf(Application& app, const std::function<void(VkCommandBuffer)>& commands) {
  testing::internal::CaptureStderr();
  EXPECT_THROW(app.record(commands), std::runtime_error);
  return testing::internal::GetCapturedStderr();
}

TEST(Commands, ATransferPastItsBufferIsRefused) {
  Application app({.validates = false});
  const Buffer small = app.buffer(16);
  const VkBufferCopy region{8, 0, 12};
  const auto copy = [&](VkCommandBuffer commands) {
    vkCmdCopyBuffer(commands, small.handle, small.handle, 1, &region);
  };
  EXPECT_THAT(refusalOf(app, copy),
              HasSubstr("vkCmdCopyBuffer reaches for 12 bytes at offset 8 of a buffer that has 16"));
  const auto fill = [&](VkCommandBuffer commands) { vkCmdFillBuffer(commands, small.handle, UINT64_MAX - 3, 8, 0); };
  EXPECT_THAT(refusalOf(app, fill), HasSubstr("vkCmdFillBuffer reaches for 8 bytes"));
}

TEST(Commands, ADrawIsRefusedByName) {
  Application app({.environment = {{"WAVELANE_POSE_AS_GPU", "1"}}, .validates = false});
  EXPECT_THAT(refusalOf(app, [](VkCommandBuffer commands) { vkCmdDraw(commands, 3, 1, 0, 0); }),
              HasSubstr("the application called vkCmdDraw, but this driver only computes"));
}

TEST(Commands, ADispatchThatLacksItsSetLosesTheDevice) {
  Application app({.validates = false});
  const Pipeline pipeline = app.pipeline(kShowGroups, 1);
  const VkCommandBuffer recorded = app.record([&](VkCommandBuffer commands) {
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.handle);
    vkCmdDispatch(commands, 1, 1, 1);
  });
  testing::internal::CaptureStderr();
  EXPECT_EQ(app.submitAndWait(recorded), VK_ERROR_DEVICE_LOST);
  EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr("no descriptor set 0 is bound"));
}

}  // namespace
}  // namespace wavelane::driver_test
