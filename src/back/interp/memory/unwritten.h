// Memory that was never written is known by its contents: the Vulkan driver fills each new allocation with a mark.
//
// So nothing has to follow the writes. Whatever writes a byte removes its mark, even the host through a mapping; a copy
// carries the mark along; and a job file that holds the bytes holds the marks too. Real data may equal the mark, once
// in 2^32 random words, so a word counts only if another word of its cache line has the mark as well.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace wavelane::interp {

/// As a float, or as two halves, it is nearly zero. So a program that only passes it through its sums stays right.
inline constexpr uint32_t kUnwrittenMark = 0x01530287;

/// What a load of 1, 2 or 4 bytes gives at this address in memory that was never written.
template <class Unit>
constexpr uint32_t markAt(uint32_t address) {
  return static_cast<Unit>(kUnwrittenMark >> (address & (4 - sizeof(Unit))) * 8);
}

/// Whether a value may have been loaded from such memory, anywhere.
template <class Unit>
constexpr bool isMark(uint32_t value) {
  bool matches = false;
  for (uint32_t address = 0; address < 4; address += sizeof(Unit)) matches |= value == markAt<Unit>(address);
  return matches;
}

/// The memory is whole cache lines.
void markUnwritten(std::span<std::byte> memory);
bool isUnwritten(const std::byte* byte);

}  // namespace wavelane::interp
