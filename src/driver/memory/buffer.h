#pragma once

#include <memory>

#include "driver/memory/memory.h"

namespace wavelane::driver {

class Buffer : public Handled<Buffer, VkBuffer> {
 public:
  explicit Buffer(VkDeviceSize bytes) : size(bytes) {}

  void bind(const Memory& memory, VkDeviceSize offset);

  /// The part of a range that is inside the buffer, so VK_WHOLE_SIZE is the rest. Throws a Failure if the buffer has no
  /// memory.
  MemoryRange range(VkDeviceSize offset, VkDeviceSize bytes = VK_WHOLE_SIZE) const;
  /// The same, but it also throws unless all of the range is inside.
  MemoryRange exactRange(VkDeviceSize offset, VkDeviceSize bytes, const char* command) const;

  const VkDeviceSize size;

 private:
  std::shared_ptr<Allocation> allocation_;
  size_t offset_ = 0;
};

}  // namespace wavelane::driver
