#include "driver/memory/memory.h"

#include <fmt/core.h>

#include <atomic>

#include "driver/api/arguments.h"
#include "driver/api/entry_points.h"
#include "driver/device.h"
#include "runtime/host/memory.h"
#include "support/rounding.h"

namespace wavelane::driver {
namespace {

std::atomic<VkDeviceSize> allocatedBytes = 0;

/// The system would promise more than it has, and end the process when that is used.
std::unique_ptr<runtime::Storage> allocate(runtime::Backend& backend, size_t bytes) {
  if (allocatedBytes + bytes > heapBytes()) throw Failure(VK_ERROR_OUT_OF_DEVICE_MEMORY);
  try {
    return backend.createBuffer(bytes);
  } catch (const DeviceError&) {
    throw Failure(VK_ERROR_OUT_OF_DEVICE_MEMORY);
  }
}

VkResult AllocateMemory(VkDevice handle, const VkMemoryAllocateInfo* info, const VkAllocationCallbacks*,
                        VkDeviceMemory* made) {
  if (info->allocationSize > heapBytes()) return VK_ERROR_OUT_OF_DEVICE_MEMORY;
  return Memory::create(made, Device::from(handle), info->allocationSize);
}

VkResult MapMemory(VkDevice, VkDeviceMemory memory, VkDeviceSize offset, VkDeviceSize, VkMemoryMapFlags, void** data) {
  *data = Memory::from(memory).allocation->data() + offset;
  return VK_SUCCESS;
}

void GetDeviceMemoryCommitment(VkDevice, VkDeviceMemory memory, VkDeviceSize* bytes) {
  *bytes = Memory::from(memory).allocation->size();
}

}  // namespace

Allocation::Allocation(Device& device, VkDeviceSize bytes)
    : device_(device),
      size_(roundUp(bytes, host::kCacheLine)),
      storage_(allocate(*device.backend, size_)),
      data_(runtime::addressOf({storage_.get()})) {
  device_.observer->allocated(*this);
  allocatedBytes += size_;
}

Allocation::~Allocation() { allocatedBytes -= size_; }

VkDeviceSize Allocation::bytesInUse() { return allocatedBytes; }

MemoryRange Memory::placeAt(VkDeviceSize offset, VkDeviceSize size) const {
  if (offset > allocation->size() || size > allocation->size() - offset) {
    throw Failure(VK_ERROR_OUT_OF_DEVICE_MEMORY,
                  fmt::format("{} bytes are bound at offset {} of a memory object that has only {}", size, offset,
                              allocation->size()));
  }
  return {allocation.get(), offset, size};
}

void describeRequirements(VkMemoryRequirements2& out, const VkMemoryRequirements& requirements) {
  out.memoryRequirements = requirements;
  if (auto* dedicated =
          findInChain<VkMemoryDedicatedRequirements>(out.pNext, VK_STRUCTURE_TYPE_MEMORY_DEDICATED_REQUIREMENTS)) {
    dedicated->prefersDedicatedAllocation = VK_FALSE;
    dedicated->requiresDedicatedAllocation = VK_FALSE;
  }
}

EntryPoints memoryEntryPoints() {
  return {ENTRY_POINT(AllocateMemory), ENTRY_POINT_AS(FreeMemory, Memory::destroy), ENTRY_POINT(MapMemory),
          ENTRY_POINT(GetDeviceMemoryCommitment),
          // All memory is the host's own.
          NOTHING_TO_DO(UnmapMemory), NOTHING_TO_DO(FlushMappedMemoryRanges),
          NOTHING_TO_DO(InvalidateMappedMemoryRanges)};
}

}  // namespace wavelane::driver
