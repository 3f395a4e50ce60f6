#include "back/interp/memory/unwritten.h"

#include <algorithm>

#include "back/host.h"
#include "back/interp/races/relaxed.h"

namespace wavelane::interp {

void markUnwritten(std::span<std::byte> memory) {
  std::fill_n(reinterpret_cast<uint32_t*>(memory.data()), memory.size() / sizeof(uint32_t), kUnwrittenMark);
}

bool isUnwritten(const std::byte* byte) {
  const size_t offset = reinterpret_cast<uintptr_t>(byte) % host::kCacheLine;
  std::byte* line = const_cast<std::byte*>(byte) - offset;
  const auto isMarked = [&](size_t word) { return loadRelaxed<uint32_t>(line + word * 4) == kUnwrittenMark; };
  if (!isMarked(offset / 4)) return false;
  for (size_t word = 0; word < host::kCacheLine / 4; ++word) {
    if (word != offset / 4 && isMarked(word)) return true;
  }
  return false;
}

}  // namespace wavelane::interp
