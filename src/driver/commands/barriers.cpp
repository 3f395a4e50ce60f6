// Barriers and events. Commands run one after another, so a barrier only tells the observer what the application
// has promised. Images have one layout.
#include <span>
#include <vector>

#include "driver/api/entry_points.h"
#include "driver/commands/command_buffer.h"
#include "driver/device.h"
#include "driver/images/images.h"
#include "driver/memory/buffer.h"
#include "driver/queues/queue.h"

namespace wavelane::driver {
namespace {

struct Event : Handled<Event, VkEvent> {
  bool isSet = false;  ///< Under the device's Signals.
};

/// Each plane and mip of an image has a range of its own.
template <class Barrier>
std::vector<std::optional<MemoryRange>> rangesOf(const Barrier& barrier) {
  if constexpr (requires { barrier.buffer; }) {
    return {Buffer::from(barrier.buffer).range(barrier.offset, barrier.size)};
  } else if constexpr (requires { barrier.image; }) {
    const std::vector<MemoryRange> ranges = memoryOf(barrier.image, barrier.subresourceRange);
    return {ranges.begin(), ranges.end()};
  } else {
    return {std::nullopt};
  }
}

/// The barriers of Vulkan 1.0 take their stages from their command, and the later ones have their own.
template <class Barrier>
void add(std::vector<Dependency>& all, uint32_t count, const Barrier* barriers, Dependency dependency = {}) {
  for (const Barrier& barrier : std::span(barriers, count)) {
    if constexpr (requires { barrier.srcStageMask; }) {
      dependency.sourceStages = barrier.srcStageMask;
      dependency.destinationStages = barrier.dstStageMask;
    }
    dependency.sourceAccess = barrier.srcAccessMask;
    dependency.destinationAccess = barrier.dstAccessMask;
    for (const std::optional<MemoryRange>& range : rangesOf(barrier)) {
      dependency.range = range;
      all.push_back(dependency);
    }
  }
}

void recordBarrier(VkCommandBuffer buffer, std::vector<Dependency> dependencies) {
  CommandBuffer::from(buffer).record([dependencies = std::move(dependencies)](Queue& queue) {
    const std::lock_guard lock(queue.device.execution);
    queue.device.observer->barrier(queue, dependencies);
  });
}

void CmdPipelineBarrier(VkCommandBuffer buffer, VkPipelineStageFlags sourceStages,
                        VkPipelineStageFlags destinationStages, VkDependencyFlags, uint32_t memoryCount,
                        const VkMemoryBarrier* memory, uint32_t bufferCount, const VkBufferMemoryBarrier* buffers,
                        uint32_t imageCount, const VkImageMemoryBarrier* images) {
  const Dependency execution{.sourceStages = sourceStages, .destinationStages = destinationStages};
  std::vector<Dependency> all = {execution};
  add(all, memoryCount, memory, execution);
  add(all, bufferCount, buffers, execution);
  add(all, imageCount, images, execution);
  recordBarrier(buffer, std::move(all));
}

void CmdPipelineBarrier2(VkCommandBuffer buffer, const VkDependencyInfo* info) {
  std::vector<Dependency> all;
  add(all, info->memoryBarrierCount, info->pMemoryBarriers);
  add(all, info->bufferMemoryBarrierCount, info->pBufferMemoryBarriers);
  add(all, info->imageMemoryBarrierCount, info->pImageMemoryBarriers);
  recordBarrier(buffer, std::move(all));
}

void setEvent(Device& device, VkEvent event, bool isSet) {
  device.signals.change([&] { Event::from(event).isSet = isSet; });
}

void recordWaits(VkCommandBuffer buffer, std::span<const VkEvent> events) {
  for (const VkEvent handle : events) {
    const Event* event = Event::find(handle);
    CommandBuffer::from(buffer).record(
        [event](Queue& queue) { queue.device.signals.await([&] { return event->isSet; }); });
  }
}

VkResult CreateEvent(VkDevice, const VkEventCreateInfo*, const VkAllocationCallbacks*, VkEvent* made) {
  return Event::create(made);
}

VkResult GetEventStatus(VkDevice device, VkEvent event) {
  const VkResult result = Device::from(device).signals.poll([&] { return Event::from(event).isSet; });
  if (result == VK_ERROR_DEVICE_LOST) return result;
  return result == VK_SUCCESS ? VK_EVENT_SET : VK_EVENT_RESET;
}

template <bool IsSet>
VkResult SetEvent(VkDevice device, VkEvent event) {
  setEvent(Device::from(device), event, IsSet);
  return VK_SUCCESS;
}

/// `When` names the work that the change waits for. All of that has ended by then.
template <bool IsSet, class When>
void CmdSetEvent(VkCommandBuffer buffer, VkEvent event, When) {
  CommandBuffer::from(buffer).record([event](Queue& queue) { setEvent(queue.device, event, IsSet); });
}

void CmdWaitEvents(VkCommandBuffer buffer, uint32_t count, const VkEvent* events, VkPipelineStageFlags sourceStages,
                   VkPipelineStageFlags destinationStages, uint32_t memoryCount, const VkMemoryBarrier* memory,
                   uint32_t bufferCount, const VkBufferMemoryBarrier* buffers, uint32_t imageCount,
                   const VkImageMemoryBarrier* images) {
  recordWaits(buffer, {events, count});
  CmdPipelineBarrier(buffer, sourceStages, destinationStages, 0, memoryCount, memory, bufferCount, buffers, imageCount,
                     images);
}

void CmdWaitEvents2(VkCommandBuffer buffer, uint32_t count, const VkEvent* events, const VkDependencyInfo* infos) {
  recordWaits(buffer, {events, count});
  for (const VkDependencyInfo& info : std::span(infos, count)) CmdPipelineBarrier2(buffer, &info);
}

}  // namespace

EntryPoints barrierEntryPoints() {
  return {ENTRY_POINT(CmdPipelineBarrier),
          ENTRY_POINT(CmdPipelineBarrier2),
          ENTRY_POINT(CreateEvent),
          ENTRY_POINT_AS(DestroyEvent, Event::destroy),
          ENTRY_POINT(GetEventStatus),
          ENTRY_POINT_AS(SetEvent, SetEvent<true>),
          ENTRY_POINT_AS(ResetEvent, SetEvent<false>),
          ENTRY_POINT_AS(CmdSetEvent, (CmdSetEvent<true, VkPipelineStageFlags>)),
          ENTRY_POINT_AS(CmdResetEvent, (CmdSetEvent<false, VkPipelineStageFlags>)),
          ENTRY_POINT_AS(CmdSetEvent2, (CmdSetEvent<true, const VkDependencyInfo*>)),
          ENTRY_POINT_AS(CmdResetEvent2, (CmdSetEvent<false, VkPipelineStageFlags2>)),
          ENTRY_POINT(CmdWaitEvents),
          ENTRY_POINT(CmdWaitEvents2)};
}

}  // namespace wavelane::driver
