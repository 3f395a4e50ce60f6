#include "driver/commands/command_buffer.h"

#include <span>

#include "driver/api/entry_points.h"
#include "driver/api/pool.h"
#include "driver/device.h"
#include "driver/pipelines/pipeline.h"
#include "driver/queues/queue.h"

namespace wavelane::driver {
namespace {

struct CommandPool : Handled<CommandPool, VkCommandPool> {
  Pool<CommandBuffer, VkCommandBuffer> buffers;
};

VkResult CreateCommandPool(VkDevice, const VkCommandPoolCreateInfo*, const VkAllocationCallbacks*,
                           VkCommandPool* made) {
  return CommandPool::create(made);
}

VkResult ResetCommandPool(VkDevice, VkCommandPool pool, VkCommandPoolResetFlags) {
  for (const auto& [handle, buffer] : CommandPool::from(pool).buffers.members) buffer->reset();
  return VK_SUCCESS;
}

VkResult AllocateCommandBuffers(VkDevice device, const VkCommandBufferAllocateInfo* info, VkCommandBuffer* made) {
  const auto make = [&](size_t) { return std::make_unique<CommandBuffer>(Device::from(device)); };
  CommandPool::from(info->commandPool).buffers.allocate({made, info->commandBufferCount}, make);
  return VK_SUCCESS;
}

void FreeCommandBuffers(VkDevice, VkCommandPool pool, uint32_t count, const VkCommandBuffer* buffers) {
  CommandPool::from(pool).buffers.free({buffers, count});
}

VkResult ResetCommandBuffer(VkCommandBuffer buffer, VkCommandBufferResetFlags) {
  CommandBuffer::from(buffer).reset();
  return VK_SUCCESS;
}

VkResult BeginCommandBuffer(VkCommandBuffer buffer, const VkCommandBufferBeginInfo*) {
  return ResetCommandBuffer(buffer, 0);
}

VkResult EndCommandBuffer(VkCommandBuffer buffer) { return CommandBuffer::from(buffer).failure; }

void CmdExecuteCommands(VkCommandBuffer primary, uint32_t count, const VkCommandBuffer* secondaries) {
  for (const VkCommandBuffer secondary : std::span(secondaries, count)) {
    CommandBuffer::from(primary).recordCall(CommandBuffer::from(secondary));
  }
}

}  // namespace

void failRecording(VkCommandBuffer commandBuffer, VkResult result) noexcept {
  VkResult& failure = CommandBuffer::from(commandBuffer).failure;
  if (failure == VK_SUCCESS) failure = result;
}

void CommandBuffer::recordTransfer(Transfer transfer, std::function<void()> run) {
  record([transfer = std::move(transfer), run = std::move(run)](Queue& queue) {
    const std::lock_guard lock(queue.device.execution);
    queue.device.observer->transfer(queue, transfer);
    run();
  });
}

void CommandBuffer::recordDispatch(const Grid& grid) {
  const auto dispatch = std::make_shared<const RecordedDispatch>(RecordedDispatch{state, grid});
  record([dispatch](Queue& queue) { dispatch->run(queue); });
  if (!state.pipeline->shader->hasRun) coldDispatches_.push_back(dispatch);
}

void CommandBuffer::recordCall(const CommandBuffer& secondary) {
  record([&secondary](Queue& queue) { secondary.run(queue); });
  coldDispatches_.insert(coldDispatches_.end(), secondary.coldDispatches_.begin(), secondary.coldDispatches_.end());
}

void CommandBuffer::reset() {
  coldDispatches_.clear();
  commands_.clear();
  state = {};
  failure = VK_SUCCESS;
}

void CommandBuffer::run(Queue& queue) const {
  if (failure != VK_SUCCESS) throw Failure(failure, "a command buffer was submitted although it could not be recorded");
  compileAhead(device, coldDispatches_);
  for (const Command& command : commands_) {
    if (device.signals.deviceIsLost()) return;
    command(queue);
  }
}

EntryPoints commandBufferEntryPoints() {
  return {ENTRY_POINT(CreateCommandPool),  ENTRY_POINT_AS(DestroyCommandPool, CommandPool::destroy),
          ENTRY_POINT(ResetCommandPool),   ENTRY_POINT(AllocateCommandBuffers),
          ENTRY_POINT(FreeCommandBuffers), ENTRY_POINT(ResetCommandBuffer),
          ENTRY_POINT(BeginCommandBuffer), ENTRY_POINT(EndCommandBuffer),
          ENTRY_POINT(CmdExecuteCommands), NOTHING_TO_DO(TrimCommandPool),
          NOTHING_TO_DO(CmdSetDeviceMask)};
}

}  // namespace wavelane::driver
