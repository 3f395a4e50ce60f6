#include <algorithm>
#include <cmath>

#include "process/modes.h"
#include "texel/blocks.h"
#include "texel/check_bytes.h"
#include "wavelane/texels.h"

namespace wavelane {
namespace {

using texel::BlockReader;
using texel::Tile;
using Colour = std::array<uint8_t, 4>;

/// The colour half of BC1, BC2 and BC3. Only BC1 has a mode with a transparent code.
Tile<uint8_t, 4> takeColours(BlockReader& block, bool mayBeTransparent) {
  const auto widen = [](uint32_t code) {
    return Colour{texel::widenToByte(code >> 11, 5), texel::widenToByte(code >> 5 & 63, 6),
                  texel::widenToByte(code & 31, 5), 255};
  };
  const uint32_t first = block.take(16);
  const uint32_t second = block.take(16);
  const bool hasThirds = first > second || !mayBeTransparent;
  std::array<Colour, 4> palette = {widen(first), widen(second)};
  for (size_t channel = 0; channel < 4; ++channel) {
    const int a = palette[0][channel];
    const int b = palette[1][channel];
    palette[2][channel] = hasThirds ? (2 * a + b + 1) / 3 : (a + b + 1) / 2;
    palette[3][channel] = hasThirds ? (a + 2 * b + 1) / 3 : 0;
  }
  Tile<uint8_t, 4> tile;
  for (Colour& colour : tile) colour = palette[block.take(2)];
  return tile;
}

/// The code that BC1 makes transparent is black.
Tile<uint8_t, 4> decodeOpaqueBc1(BlockReader block) {
  Tile<uint8_t, 4> tile = takeColours(block, true);
  for (Colour& colour : tile) colour[3] = 255;
  return tile;
}

/// A channel of BC4 or BC5, or the alpha of BC3, as codes in which `one` stands for 1.
std::array<int, 16> takeRamp(BlockReader& block, bool isSigned, int one) {
  const auto takeEnd = [&] { return isSigned ? int{static_cast<int8_t>(block.take(8))} : int(block.take(8)); };
  const int first = takeEnd();
  const int second = takeEnd();
  const int steps = first > second ? 7 : 5;
  const auto at = [&](int step) {
    const int sum = std::max(first, -127) * (steps - step) + std::max(second, -127) * step;
    return static_cast<int>(std::lround(static_cast<double>(sum) * one / (steps * (isSigned ? 127 : 255))));
  };
  std::array<int, 8> palette = {at(0), at(steps), 0, 0, 0, 0, isSigned ? -one : 0, one};
  for (int step = 1; step < steps; ++step) palette[step + 1] = at(step);
  std::array<int, 16> values{};
  for (int& value : values) value = palette[block.take(3)];
  return values;
}

Tile<uint8_t, 4> withColours(const std::array<int, 16>& alphas, BlockReader& block) {
  Tile<uint8_t, 4> tile = takeColours(block, false);
  for (size_t texel = 0; texel < tile.size(); ++texel) tile[texel][3] = alphas[texel];
  return tile;
}

Tile<uint8_t, 4> decodeBc2(BlockReader block) {
  std::array<int, 16> alphas{};
  for (int& alpha : alphas) alpha = texel::widenToByte(block.take(4), 4);
  return withColours(alphas, block);
}

/// Sixteen bits keep the fractions between the endpoints.
template <size_t channels>
Tile<uint16_t, channels> decodeRamps(BlockReader block, bool isSigned) {
  Tile<uint16_t, channels> tile;
  for (size_t channel = 0; channel < channels; ++channel) {
    const auto values = takeRamp(block, isSigned, isSigned ? INT16_MAX : UINT16_MAX);
    for (size_t texel = 0; texel < tile.size(); ++texel) tile[texel][channel] = values[texel];
  }
  return tile;
}

/// Two texels that share their red and blue.
std::array<Colour, 2> decodePair(BlockReader block, bool greenFirst) {
  Colour bytes;
  for (size_t index = 0; index < bytes.size(); ++index) bytes[greenFirst ? index ^ 1 : index] = block.take(8);
  return {{{bytes[0], bytes[1], bytes[2], 255}, {bytes[0], bytes[3], bytes[2], 255}}};
}

template <class Decoder>
void decodeAll(const FormatInfo& info, Size3 size, const std::byte* block, std::byte* texels, const Decoder& decode) {
  const auto [width, height, depth] = size;
  for (size_t slice = 0; slice < depth; ++slice) {
    for (size_t top = 0; top < height; top += info.blockHeight) {
      for (size_t left = 0; left < width; left += info.blockWidth, block += info.bytes) {
        const auto tile = decode(BlockReader(block, info.bytes));
        const size_t columns = std::min<size_t>(info.blockWidth, width - left);
        for (size_t row = 0; row < std::min<size_t>(info.blockHeight, height - top); ++row) {
          std::memcpy(texels + ((slice * height + top + row) * width + left) * sizeof(tile[0]),
                      &tile[row * info.blockWidth], columns * sizeof(tile[0]));
        }
      }
    }
  }
}

}  // namespace

void decompress(Format format, Size3 size, std::span<const std::byte> blocks, std::span<std::byte> texels) {
  const process::StandardFloats floats;
  const FormatInfo& info = formatInfo(format);
  texel::checkBytes(info, size, blocks.size());
  texel::checkBytes(formatInfo(info.decoded), size, texels.size());
  const auto each = [&](const auto& decode) { decodeAll(info, size, blocks.data(), texels.data(), decode); };
  const bool isSigned = info.encoding == Encoding::Snorm || format == Format::BC6H_SF16;
  switch (format) {
    using enum Format;
    case BC1_UNORM:
    case BC1_UNORM_SRGB: return each([](BlockReader block) { return takeColours(block, true); });
    case BC1_RGB_UNORM:
    case BC1_RGB_UNORM_SRGB: return each(decodeOpaqueBc1);
    case BC2_UNORM:
    case BC2_UNORM_SRGB: return each(decodeBc2);
    case BC3_UNORM:
    case BC3_UNORM_SRGB: return each([](BlockReader block) { return withColours(takeRamp(block, false, 255), block); });
    case BC4_UNORM:
    case BC4_SNORM: return each([=](BlockReader block) { return decodeRamps<1>(block, isSigned); });
    case BC5_UNORM:
    case BC5_SNORM: return each([=](BlockReader block) { return decodeRamps<2>(block, isSigned); });
    case BC6H_UF16:
    case BC6H_SF16: return each([=](BlockReader block) { return texel::decodeBc6h(block, isSigned); });
    case BC7_UNORM:
    case BC7_UNORM_SRGB: return each(texel::decodeBc7);
    case R8G8_B8G8_UNORM:
    case G8R8_G8B8_UNORM: return each([=](BlockReader block) { return decodePair(block, format == G8R8_G8B8_UNORM); });
    default: std::ranges::copy(blocks, texels.begin());
  }
}

}  // namespace wavelane
