#pragma once

#include <cstddef>
#include <memory>

#include "driver/api/object.h"
#include "runtime/backend/backend.h"

namespace wavelane::driver {

struct Device;

/// The bytes of a VkDeviceMemory. Buffers and images share it, and descriptors watch it, so that one which outlives
/// its memory reaches nothing.
class Allocation : public std::enable_shared_from_this<Allocation> {
 public:
  /// Throws a Failure when there is no room.
  Allocation(Device& device, VkDeviceSize bytes);
  ~Allocation();

  /// By all devices of the process.
  static VkDeviceSize bytesInUse();

  runtime::Storage& storage() const { return *storage_; }
  /// It starts a cache line.
  std::byte* data() const { return data_; }
  /// A whole number of cache lines.
  size_t size() const { return size_; }

 private:
  Device& device_;
  size_t size_;
  std::unique_ptr<runtime::Storage> storage_;
  std::byte* data_;
};

struct MemoryRange {
  const Allocation* allocation = nullptr;
  size_t offset = 0;
  size_t size = 0;

  std::byte* data() const { return allocation->data() + offset; }
  runtime::BufferRange forBackend() const { return {&allocation->storage(), offset, size}; }
};

struct Memory : Handled<Memory, VkDeviceMemory> {
  Memory(Device& device, VkDeviceSize bytes) : allocation(std::make_shared<Allocation>(device, bytes)) {}

  /// Where a buffer or an image of `size` bytes is to be bound. Throws a Failure unless all of it is inside.
  MemoryRange placeAt(VkDeviceSize offset, VkDeviceSize size) const;

  const std::shared_ptr<Allocation> allocation;
};

/// Answers vkGetBufferMemoryRequirements2 and its kin.
void describeRequirements(VkMemoryRequirements2& out, const VkMemoryRequirements& requirements);

}  // namespace wavelane::driver
