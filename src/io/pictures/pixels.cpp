// The steps that several decoders share.
#include <algorithm>
#include <bit>

#include "io/pictures/pictures.h"

namespace wavelane::io {
namespace {

uint32_t wordAt(Contents words, size_t index, size_t bytes) {
  uint32_t word = 0;
  for (size_t byte = 0; byte < bytes; ++byte)
    word |= std::to_integer<uint32_t>(words[index * bytes + byte]) << 8 * byte;
  return word;
}

template <class Code>
Bytes unpackAs(const Masks& masks, Contents words, size_t wordBytes) {
  constexpr uint64_t kOne = static_cast<Code>(-1);
  const size_t count = words.size() / wordBytes;
  Bytes texels(count * 4 * sizeof(Code));
  const std::span<Code> codes = numbersIn<Code>(texels);
  for (size_t channel = 0; channel < 4; ++channel) {
    if (masks[channel] == 0) {
      for (size_t index = 0; index < count; ++index) codes[4 * index + channel] = channel == 3 ? kOne : 0;
      continue;
    }
    const int shift = std::countr_zero(masks[channel]);
    const uint64_t most = masks[channel] >> shift;
    for (size_t index = 0; index < count; ++index) {
      const uint64_t value = wordAt(words, index, wordBytes) >> shift & most;
      codes[4 * index + channel] = most == kOne ? value : (value * kOne + most / 2) / most;
    }
  }
  return texels;
}

/// The usual case, of blue, green and red bytes and perhaps alpha, in one pass.
Bytes unpackBgr(Contents words, size_t wordBytes, bool hasAlpha) {
  Bytes texels(words.size() / wordBytes * 4);
  const std::byte* from = words.data();
  for (auto& texel : numbersIn<std::array<std::byte, 4>>(texels)) {
    texel = {from[2], from[1], from[0], hasAlpha ? from[3] : std::byte{0xff}};
    from += wordBytes;
  }
  return texels;
}

void flipRows(Image& image) {
  const size_t words = image.bytes.size() / image.size[1] / sizeof(uint32_t);
  uint32_t* first = numbersIn<uint32_t>(image.bytes).data();
  std::vector<uint32_t> spare(words);
  for (size_t top = 0, bottom = image.size[1] - 1; top < bottom; ++top, --bottom) {
    std::copy_n(first + top * words, words, spare.begin());
    std::copy_n(first + bottom * words, words, first + top * words);
    std::ranges::copy(spare, first + bottom * words);
  }
}

/// For each orientation from 1: how the stored picture is mirrored, and whether it is then transposed, to be upright.
struct Turn {
  bool flipsColumns;
  bool flipsRows;
  bool transposes;

  bool operator==(const Turn&) const = default;
};
constexpr Turn kTurns[] = {{false, false, false}, {true, false, false}, {true, true, false}, {false, true, false},
                           {false, false, true},  {false, true, true},  {true, true, true},  {true, false, true}};

}  // namespace

Image emptyPicture(Format format, uint32_t width, uint32_t height, uint32_t fileChannels) {
  Image image{.format = format, .size = {width, height, 1}, .fileChannels = fileChannels};
  checkSize(image);
  return image;
}

Image blankPicture(Format format, uint32_t width, uint32_t height, uint32_t fileChannels) {
  Image image = emptyPicture(format, width, height, fileChannels);
  image.bytes.resize(image.mipOffset(1));
  return image;
}

Format formatForMasks(const Masks& masks) {
  const bool isWide = std::ranges::any_of(masks, [](uint32_t mask) { return std::popcount(mask) > 8; });
  return isWide ? Format::R16G16B16A16_UNORM : Format::R8G8B8A8_UNORM;
}

Bytes unpack(const Masks& masks, Contents words, size_t wordBytes) {
  if (wordBytes >= 3 && masks == Masks{0xff0000, 0xff00, 0xff, 0}) return unpackBgr(words, wordBytes, false);
  if (wordBytes == 4 && masks == Masks{0xff0000, 0xff00, 0xff, 0xff000000}) return unpackBgr(words, wordBytes, true);
  if (formatForMasks(masks) == Format::R8G8B8A8_UNORM) return unpackAs<uint8_t>(masks, words, wordBytes);
  return unpackAs<uint16_t>(masks, words, wordBytes);
}

Bytes lookUp(Contents palette, Contents indices, size_t indexBytes, size_t first) {
  Bytes texels(indices.size() / indexBytes * 4);
  for (size_t texel = 0; texel < texels.size() / 4; ++texel) {
    const size_t index = wordAt(indices, texel, indexBytes);
    if (index - first >= palette.size() / 4) refuse("the picture is damaged: its palette has no colour {}", index);
    std::memcpy(&texels[4 * texel], &palette[4 * (index - first)], 4);
  }
  return texels;
}

uint32_t bitsAt(Contents row, size_t index, unsigned bits) {
  const size_t start = index * bits;
  const size_t end = start + bits;
  const size_t endByte = (end + 7) / 8;
  uint32_t window = 0;
  for (size_t byte = start / 8; byte < endByte; ++byte) window = window << 8 | std::to_integer<uint32_t>(row[byte]);
  return window >> (8 * endByte - end) & ((1U << bits) - 1);
}

void dropUnusedAlpha(Image& image) {
  constexpr uint32_t kAlpha = 0xff000000;
  const std::span<uint32_t> texels = numbersIn<uint32_t>(image.bytes);
  if (std::ranges::any_of(texels, [](uint32_t texel) { return (texel & kAlpha) != 0; })) return;
  for (uint32_t& texel : texels) texel |= kAlpha;
  --image.fileChannels;
}

uint32_t orientationOf(bool rightToLeft, bool bottomUp, bool transposed) {
  // A transposed picture's stored rows are the columns that are seen.
  const Turn turn = transposed ? Turn{bottomUp, rightToLeft, true} : Turn{rightToLeft, bottomUp, false};
  return std::ranges::find(kTurns, turn) - kTurns + 1;
}

Image upright(Image image, uint32_t orientation) {
  if (orientation <= kUpright || orientation > std::size(kTurns)) return image;
  if (orientation == kBottomUp) {
    flipRows(image);
    return image;
  }
  const Turn turn = kTurns[orientation - 1];
  const size_t width = image.size[0];
  const size_t height = image.size[1];
  // Every picture's texel is a whole number of words.
  const size_t words = formatInfo(image.format).bytes / sizeof(uint32_t);
  Bytes turned(image.bytes.size());
  const uint32_t* from = numbersIn<uint32_t>(image.bytes).data();
  uint32_t* to = numbersIn<uint32_t>(turned).data();
  for (size_t row = 0; row < height; ++row) {
    for (size_t column = 0; column < width; ++column) {
      const size_t x = turn.flipsColumns ? width - 1 - column : column;
      const size_t y = turn.flipsRows ? height - 1 - row : row;
      const size_t texel = turn.transposes ? x * height + y : y * width + x;
      for (size_t word = 0; word < words; ++word) to[texel * words + word] = *from++;
    }
  }
  if (turn.transposes) std::swap(image.size[0], image.size[1]);
  image.bytes = std::move(turned);
  return image;
}

}  // namespace wavelane::io
