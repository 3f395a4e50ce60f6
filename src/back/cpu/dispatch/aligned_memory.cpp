#include "back/cpu/dispatch/aligned_memory.h"

#include "back/host.h"
#include "wavelane/error.h"

namespace wavelane::cpu {

void AlignedMemory::reserve(size_t bytes) {
  if (bytes <= size_ && memory_) return;
  size_t space = bytes + 2 * host::kCacheLine;
  size_ = 0;
  memory_.reset(static_cast<std::byte*>(std::calloc(space, 1)));
  void* start = memory_.get();
  if (start == nullptr) throw DeviceError("the cpu device is out of memory");
  start_ = static_cast<std::byte*>(std::align(host::kCacheLine, bytes, start, space));
  size_ = bytes;
}

}  // namespace wavelane::cpu
