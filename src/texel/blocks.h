// Decoders of single blocks, for the compressed formats that are too long for decompress.cpp.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace wavelane::texel {

/// A block's texels, row by row.
template <class Code, size_t channels>
using Tile = std::array<std::array<Code, channels>, 16>;

/// Reads a block's fields from its lowest bit up.
class BlockReader {
 public:
  BlockReader(const std::byte* block, size_t bytes) { std::memcpy(&bits_, block, bytes); }

  uint32_t take(unsigned count) {
    const auto field = static_cast<uint32_t>(bits_) & ((1U << count) - 1);
    bits_ >>= count;
    return field;
  }

 private:
  __uint128_t bits_ = 0;
};

/// Repeats a code's top bits below it, so that the largest code becomes 255.
constexpr uint8_t widenToByte(uint32_t code, unsigned bits) { return code << (8 - bits) | code >> (2 * bits - 8); }

Tile<uint8_t, 4> decodeBc7(BlockReader block);
/// Halves.
Tile<uint16_t, 4> decodeBc6h(BlockReader block, bool isSigned);

}  // namespace wavelane::texel
