#include "driver/memory/buffer.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "driver/api/entry_points.h"
#include "driver/device.h"
#include "driver/physical/physical_device.h"
#include "support/rounding.h"

namespace wavelane::driver {
namespace {

VkMemoryRequirements requirementsOf(VkDeviceSize size) {
  return {.size = roundUp(size, host::kCacheLine), .alignment = host::kCacheLine, .memoryTypeBits = kMemoryTypeBits};
}

VkResult CreateBuffer(VkDevice, const VkBufferCreateInfo* info, const VkAllocationCallbacks*, VkBuffer* made) {
  if (info->size > heapBytes()) return VK_ERROR_OUT_OF_DEVICE_MEMORY;
  return Buffer::create(made, info->size);
}

void GetBufferMemoryRequirements(VkDevice, VkBuffer buffer, VkMemoryRequirements* out) {
  *out = requirementsOf(Buffer::from(buffer).size);
}

void GetBufferMemoryRequirements2(VkDevice, const VkBufferMemoryRequirementsInfo2* info, VkMemoryRequirements2* out) {
  describeRequirements(*out, requirementsOf(Buffer::from(info->buffer).size));
}

void GetDeviceBufferMemoryRequirements(VkDevice, const VkDeviceBufferMemoryRequirements* info,
                                       VkMemoryRequirements2* out) {
  describeRequirements(*out, requirementsOf(info->pCreateInfo->size));
}

VkResult BindBufferMemory(VkDevice, VkBuffer buffer, VkDeviceMemory memory, VkDeviceSize offset) {
  Buffer::from(buffer).bind(Memory::from(memory), offset);
  return VK_SUCCESS;
}

VkResult BindBufferMemory2(VkDevice device, uint32_t count, const VkBindBufferMemoryInfo* infos) {
  for (const VkBindBufferMemoryInfo& info : std::span(infos, count)) {
    BindBufferMemory(device, info.buffer, info.memory, info.memoryOffset);
  }
  return VK_SUCCESS;
}

/// Memory gets its address only here, so shaders cannot reach that of buffers which were never asked.
VkDeviceAddress GetBufferDeviceAddress(VkDevice device, const VkBufferDeviceAddressInfo* info) {
  const MemoryRange whole = Buffer::from(info->buffer).range(0);
  return Device::from(device).backend->deviceAddress(whole.allocation->storage()) + whole.offset;
}

// Without bufferDeviceAddressCaptureReplay there is no address to capture.
uint64_t GetBufferOpaqueCaptureAddress(VkDevice, const VkBufferDeviceAddressInfo*) { return 0; }
uint64_t GetDeviceMemoryOpaqueCaptureAddress(VkDevice, const VkDeviceMemoryOpaqueCaptureAddressInfo*) { return 0; }

}  // namespace

void Buffer::bind(const Memory& memory, VkDeviceSize offset) {
  offset_ = memory.placeAt(offset, size).offset;
  allocation_ = memory.allocation;
}

MemoryRange Buffer::range(VkDeviceSize offset, VkDeviceSize bytes) const {
  if (!allocation_) throw Failure(VK_ERROR_UNKNOWN, "a buffer is used before any memory is bound to it");
  const VkDeviceSize start = std::min(offset, size);
  return {allocation_.get(), offset_ + start, std::min(bytes, size - start)};
}

MemoryRange Buffer::exactRange(VkDeviceSize offset, VkDeviceSize bytes, const char* command) const {
  const MemoryRange inside = range(offset, bytes);
  if (inside.size == bytes) return inside;
  throw Failure(VK_ERROR_UNKNOWN, fmt::format("{} reaches for {} bytes at offset {} of a buffer that has {}", command,
                                              bytes, offset, size));
}

EntryPoints bufferEntryPoints() {
  return {ENTRY_POINT(CreateBuffer),
          ENTRY_POINT_AS(DestroyBuffer, Buffer::destroy),
          ENTRY_POINT(GetBufferMemoryRequirements),
          ENTRY_POINT(GetBufferMemoryRequirements2),
          ENTRY_POINT(GetDeviceBufferMemoryRequirements),
          ENTRY_POINT(BindBufferMemory),
          ENTRY_POINT(BindBufferMemory2),
          ENTRY_POINT(GetBufferDeviceAddress),
          ENTRY_POINT(GetBufferOpaqueCaptureAddress),
          ENTRY_POINT(GetDeviceMemoryOpaqueCaptureAddress)};
}

}  // namespace wavelane::driver
