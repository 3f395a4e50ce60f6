// Timestamps, in nanoseconds of the system's monotonic clock. The other kinds of query count what is drawn.
#include <chrono>
#include <cstring>
#include <optional>
#include <span>
#include <vector>

#include "driver/api/entry_points.h"
#include "driver/commands/command_buffer.h"
#include "driver/device.h"
#include "driver/memory/buffer.h"
#include "driver/queues/queue.h"
#include "support/refuse.h"

namespace wavelane::driver {
namespace {

/// Empty until it is available. It is read and written under the device's Signals.
using Query = std::optional<uint64_t>;

struct QueryPool : Handled<QueryPool, VkQueryPool> {
  explicit QueryPool(uint32_t count) : queries(count) {}

  std::vector<Query> queries;
};

std::span<Query> queriesOf(VkQueryPool pool, uint32_t first, uint32_t count) {
  std::vector<Query>& all = QueryPool::from(pool).queries;
  if (uint64_t{first} + count > all.size()) {
    refuse("{} queries from number {} on are not all in a pool of {}", count, first, all.size());
  }
  return std::span(all).subspan(first, count);
}

bool allAvailable(std::span<const Query> queries) {
  return std::ranges::all_of(queries, [](const Query& query) { return query.has_value(); });
}

/// How results lie in memory.
struct ResultLayout {
  VkDeviceSize stride;
  VkQueryResultFlags flags;

  bool has(VkQueryResultFlagBits flag) const { return (flags & flag) != 0; }
  size_t wordBytes() const { return has(VK_QUERY_RESULT_64_BIT) ? 8 : 4; }
  size_t bytesFor(size_t count) const {
    return count == 0 ? 0 : (count - 1) * stride + wordBytes() * (has(VK_QUERY_RESULT_WITH_AVAILABILITY_BIT) ? 2 : 1);
  }

  void write(std::span<const Query> queries, std::byte* to) const {
    for (const Query& query : queries) {
      const uint64_t available = query.has_value() ? 1 : 0;
      if (query) std::memcpy(to, &*query, wordBytes());
      if (has(VK_QUERY_RESULT_WITH_AVAILABILITY_BIT)) std::memcpy(to + wordBytes(), &available, wordBytes());
      to += stride;
    }
  }
};

void reset(Device& device, std::span<Query> queries) {
  device.signals.change([&] { std::ranges::fill(queries, std::nullopt); });
}

VkResult CreateQueryPool(VkDevice, const VkQueryPoolCreateInfo* info, const VkAllocationCallbacks*, VkQueryPool* made) {
  return QueryPool::create(made, info->queryCount);
}

void ResetQueryPool(VkDevice device, VkQueryPool pool, uint32_t first, uint32_t count) {
  reset(Device::from(device), queriesOf(pool, first, count));
}

VkResult GetQueryPoolResults(VkDevice device, VkQueryPool pool, uint32_t first, uint32_t count, size_t, void* data,
                             VkDeviceSize stride, VkQueryResultFlags flags) {
  const std::span<const Query> queries = queriesOf(pool, first, count);
  const ResultLayout layout{stride, flags};
  const auto writeAndTest = [&] {
    layout.write(queries, static_cast<std::byte*>(data));
    return allAvailable(queries);
  };
  Signals& signals = Device::from(device).signals;
  return layout.has(VK_QUERY_RESULT_WAIT_BIT) ? signals.wait(writeAndTest) : signals.poll(writeAndTest);
}

void CmdResetQueryPool(VkCommandBuffer buffer, VkQueryPool pool, uint32_t first, uint32_t count) {
  CommandBuffer::from(buffer).record(
      [queries = queriesOf(pool, first, count)](Queue& queue) { reset(queue.device, queries); });
}

template <class Stage>
void CmdWriteTimestamp(VkCommandBuffer buffer, Stage, VkQueryPool pool, uint32_t index) {
  Query* query = queriesOf(pool, index, 1).data();
  CommandBuffer::from(buffer).record([query](Queue& queue) {
    const std::chrono::nanoseconds now = std::chrono::steady_clock::now().time_since_epoch();
    queue.device.signals.change([&] { *query = now.count(); });
  });
}

void CmdCopyQueryPoolResults(VkCommandBuffer handle, VkQueryPool pool, uint32_t first, uint32_t count,
                             VkBuffer destination, VkDeviceSize offset, VkDeviceSize stride, VkQueryResultFlags flags) {
  constexpr const char* kCommand = "vkCmdCopyQueryPoolResults";
  const std::span<const Query> queries = queriesOf(pool, first, count);
  const ResultLayout layout{stride, flags};
  const MemoryRange to = Buffer::from(destination).exactRange(offset, layout.bytesFor(count), kCommand);
  CommandBuffer& buffer = CommandBuffer::from(handle);
  Signals* signals = &buffer.device.signals;
  if (layout.has(VK_QUERY_RESULT_WAIT_BIT)) {
    buffer.record([=](Queue&) { signals->await([&] { return allAvailable(queries); }); });
  }
  buffer.recordTransfer({kCommand, {}, {to}}, [=] { signals->locked([&] { layout.write(queries, to.data()); }); });
}

}  // namespace

EntryPoints queryEntryPoints() {
  return {ENTRY_POINT(CreateQueryPool),
          ENTRY_POINT_AS(DestroyQueryPool, QueryPool::destroy),
          ENTRY_POINT(ResetQueryPool),
          ENTRY_POINT(GetQueryPoolResults),
          ENTRY_POINT(CmdResetQueryPool),
          ENTRY_POINT_AS(CmdWriteTimestamp, CmdWriteTimestamp<VkPipelineStageFlagBits>),
          ENTRY_POINT_AS(CmdWriteTimestamp2, CmdWriteTimestamp<VkPipelineStageFlags2>),
          ENTRY_POINT(CmdCopyQueryPoolResults)};
}

}  // namespace wavelane::driver
