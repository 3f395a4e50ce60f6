#pragma once

#include <sys/mman.h>

#include <cstddef>

namespace wavelane {

/// Whether the process could map this much more memory. LLVM ends it when it cannot, so we ask first.
inline bool hasRoomFor(size_t bytes) {
  void* room = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return room != MAP_FAILED && munmap(room, bytes) == 0;
}

}  // namespace wavelane
