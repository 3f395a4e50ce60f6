// Copies and fills of buffers.
#include <cstring>
#include <span>
#include <vector>

#include "driver/api/entry_points.h"
#include "driver/commands/command_buffer.h"
#include "driver/device.h"
#include "driver/memory/buffer.h"

namespace wavelane::driver {
namespace {

template <class Region>
void recordCopies(VkCommandBuffer handle, VkBuffer source, VkBuffer destination, std::span<const Region> regions) {
  constexpr const char* kCommand = "vkCmdCopyBuffer";
  for (const Region& region : regions) {
    const MemoryRange from = Buffer::from(source).exactRange(region.srcOffset, region.size, kCommand);
    const MemoryRange to = Buffer::from(destination).exactRange(region.dstOffset, region.size, kCommand);
    CommandBuffer::from(handle).recordTransfer({kCommand, {from}, {to}},
                                               [from, to] { std::memmove(to.data(), from.data(), to.size); });
  }
}

void CmdCopyBuffer(VkCommandBuffer buffer, VkBuffer from, VkBuffer to, uint32_t count, const VkBufferCopy* regions) {
  recordCopies(buffer, from, to, std::span(regions, count));
}

void CmdCopyBuffer2(VkCommandBuffer buffer, const VkCopyBufferInfo2* info) {
  recordCopies(buffer, info->srcBuffer, info->dstBuffer, std::span(info->pRegions, info->regionCount));
}

void CmdUpdateBuffer(VkCommandBuffer buffer, VkBuffer destination, VkDeviceSize offset, VkDeviceSize size,
                     const void* data) {
  constexpr const char* kCommand = "vkCmdUpdateBuffer";
  const MemoryRange to = Buffer::from(destination).exactRange(offset, size, kCommand);
  const auto* first = static_cast<const std::byte*>(data);
  auto write = [to, bytes = std::vector(first, first + size)] { std::memcpy(to.data(), bytes.data(), to.size); };
  CommandBuffer::from(buffer).recordTransfer({kCommand, {}, {to}}, std::move(write));
}

void CmdFillBuffer(VkCommandBuffer handle, VkBuffer destination, VkDeviceSize offset, VkDeviceSize size,
                   uint32_t word) {
  constexpr const char* kCommand = "vkCmdFillBuffer";
  const Buffer& filled = Buffer::from(destination);
  MemoryRange to = size == VK_WHOLE_SIZE ? filled.range(offset) : filled.exactRange(offset, size, kCommand);
  to.size -= to.size % sizeof word;
  if (to.size == 0) return;
  CommandBuffer& buffer = CommandBuffer::from(handle);
  runtime::Backend* backend = buffer.device.backend.get();
  buffer.recordTransfer({kCommand, {}, {to}}, [backend, to, word] { backend->fill(to.forBackend(), word); });
}

}  // namespace

EntryPoints transferEntryPoints() {
  return {ENTRY_POINT(CmdCopyBuffer), ENTRY_POINT(CmdCopyBuffer2), ENTRY_POINT(CmdUpdateBuffer),
          ENTRY_POINT(CmdFillBuffer)};
}

}  // namespace wavelane::driver
