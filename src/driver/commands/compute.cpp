// Dispatches, and the commands that bind what they use.
#include <cstring>
#include <span>

#include "driver/api/entry_points.h"
#include "driver/commands/command_buffer.h"
#include "driver/memory/buffer.h"
#include "driver/pipelines/pipeline.h"
#include "support/refuse.h"

namespace wavelane::driver {
namespace {

ComputeState& stateOf(VkCommandBuffer buffer) { return CommandBuffer::from(buffer).state; }

void CmdBindPipeline(VkCommandBuffer buffer, VkPipelineBindPoint point, VkPipeline pipeline) {
  if (point == VK_PIPELINE_BIND_POINT_COMPUTE) stateOf(buffer).pipeline = Pipeline::find(pipeline);
}

void CmdBindDescriptorSets(VkCommandBuffer buffer, VkPipelineBindPoint point, VkPipelineLayout, uint32_t firstSet,
                           uint32_t count, const VkDescriptorSet* sets, uint32_t offsetCount, const uint32_t* offsets) {
  if (point != VK_PIPELINE_BIND_POINT_COMPUTE) return;
  std::span<const uint32_t> remaining(offsets, offsetCount);
  for (uint32_t index = 0; index < count; ++index) {
    if (sets[index] == VK_NULL_HANDLE) continue;
    const std::shared_ptr<SetContents>& contents = DescriptorSet::from(sets[index]).contents;
    const uint32_t taken = contents->layout().dynamicCount;
    if (taken > remaining.size()) refuse("vkCmdBindDescriptorSets has too few dynamic offsets for its sets");
    stateOf(buffer).sets.at(firstSet + index) = {contents, {remaining.begin(), remaining.begin() + taken}};
    remaining = remaining.subspan(taken);
  }
}

/// A copy of the descriptors that were pushed so far, which takes their place. Earlier dispatches keep the old ones.
SetContents& pushInto(VkCommandBuffer buffer, VkPipelineLayout pipelineLayout, uint32_t index) {
  const std::shared_ptr<const SetLayout>& layout = PipelineLayout::from(pipelineLayout).sets.at(index);
  ComputeState::Set& set = stateOf(buffer).sets.at(index);
  const bool continues = set.contents && set.contents->layout().hasSameShape(*layout);
  const auto pushed =
      continues ? std::make_shared<SetContents>(*set.contents) : std::make_shared<SetContents>(layout, 0);
  set = {pushed};
  return *pushed;
}

void CmdPushDescriptorSetKHR(VkCommandBuffer buffer, VkPipelineBindPoint point, VkPipelineLayout layout, uint32_t set,
                             uint32_t count, const VkWriteDescriptorSet* writes) {
  if (point != VK_PIPELINE_BIND_POINT_COMPUTE) return;
  SetContents& contents = pushInto(buffer, layout, set);
  for (const VkWriteDescriptorSet& write : std::span(writes, count)) contents.write(write);
}

void CmdPushDescriptorSetWithTemplateKHR(VkCommandBuffer buffer, VkDescriptorUpdateTemplate handle,
                                         VkPipelineLayout layout, uint32_t set, const void* data) {
  const UpdateTemplate& update = UpdateTemplate::from(handle);
  if (update.bindPoint == VK_PIPELINE_BIND_POINT_COMPUTE) update.apply(pushInto(buffer, layout, set), data);
}

void CmdPushConstants(VkCommandBuffer buffer, VkPipelineLayout, VkShaderStageFlags stages, uint32_t offset,
                      uint32_t size, const void* values) {
  if ((stages & VK_SHADER_STAGE_COMPUTE_BIT) == 0) return;
  if (uint64_t{offset} + size > kMaxPushConstantBytes) {
    refuse("vkCmdPushConstants sets {} bytes at offset {}, but there are {}", size, offset, kMaxPushConstantBytes);
  }
  std::memcpy(stateOf(buffer).pushConstants.data() + offset, values, size);
}

void record(VkCommandBuffer handle, const Grid& grid) {
  CommandBuffer& buffer = CommandBuffer::from(handle);
  if (buffer.state.pipeline == nullptr || !buffer.state.pipeline->shader) {
    refuse("a dispatch is recorded with no compute pipeline bound");
  }
  buffer.recordDispatch(grid);
}

void CmdDispatch(VkCommandBuffer buffer, uint32_t x, uint32_t y, uint32_t z) { record(buffer, {.groups = {x, y, z}}); }

void CmdDispatchBase(VkCommandBuffer buffer, uint32_t firstX, uint32_t firstY, uint32_t firstZ, uint32_t x, uint32_t y,
                     uint32_t z) {
  record(buffer, {.first = {firstX, firstY, firstZ}, .groups = {x, y, z}});
}

void CmdDispatchIndirect(VkCommandBuffer buffer, VkBuffer counts, VkDeviceSize offset) {
  record(buffer, {.counts = Buffer::from(counts).exactRange(offset, sizeof(Size3), "vkCmdDispatchIndirect")});
}

}  // namespace

EntryPoints computeEntryPoints() {
  return {ENTRY_POINT(CmdBindPipeline),         ENTRY_POINT(CmdBindDescriptorSets),
          ENTRY_POINT(CmdPushDescriptorSetKHR), ENTRY_POINT(CmdPushDescriptorSetWithTemplateKHR),
          ENTRY_POINT(CmdPushConstants),        ENTRY_POINT(CmdDispatch),
          ENTRY_POINT(CmdDispatchBase),         ENTRY_POINT(CmdDispatchIndirect)};
}

}  // namespace wavelane::driver
