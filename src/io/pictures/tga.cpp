// Reads Truevision TGA, version 1 or 2.
#include <algorithm>

#include "io/pictures/pictures.h"

namespace wavelane::io {
namespace {

struct [[gnu::packed]] Header {
  enum Type : uint8_t { kIndexed = 1, kColour = 2, kGrey = 3, kRunLength = 8 };
  enum Descriptor : uint8_t { kAlphaBits = 0xf, kRightToLeft = 0x10, kTopDown = 0x20, kInterleaved = 0xc0 };

  uint8_t idBytes;
  uint8_t hasPalette;
  uint8_t type;
  uint16_t firstColour;
  uint16_t colours;
  uint8_t colourBits;
  uint16_t left;
  uint16_t bottom;
  uint16_t width;
  uint16_t height;
  uint8_t bits;
  uint8_t descriptor;
};

/// What the extension area of version 2 says that the attribute bits are.
enum Attributes : uint8_t { kAbsent, kIgnored, kRetained, kAlpha, kPremultipliedAlpha };

std::optional<uint8_t> attributesOf(Contents file) {
  constexpr std::string_view kSignature("TRUEVISION-XFILE.\0", 18);
  constexpr size_t kFooterBytes = 26;
  constexpr size_t kOffsetInExtension = 494;
  if (file.size() < kFooterBytes || !textOf(file).ends_with(kSignature)) return std::nullopt;
  Contents footer = file.last(kFooterBytes);
  const size_t extension = take<uint32_t>(footer);
  if (extension == 0 || extension + kOffsetInExtension >= file.size()) return std::nullopt;
  return std::to_integer<uint8_t>(file[extension + kOffsetInExtension]);
}

[[noreturn]] void refuseHeader() { throw InputError("its TGA header is damaged, or of a rare kind"); }

Masks masksOf(const Header& header, unsigned bits, bool isGrey) {
  if (isGrey && bits <= 8) return {0xff, 0xff, 0xff, 0};
  if (isGrey && bits == 16) return {0xff, 0xff, 0xff, 0xff00};
  if (isGrey) refuseHeader();
  const bool hasAlphaBit = bits == 16 && (header.descriptor & Header::kAlphaBits) != 0;
  if (bits == 15 || bits == 16) return {0x7c00, 0x3e0, 0x1f, hasAlphaBit ? 0x8000U : 0};
  if (bits == 24 || bits == 32) return {0xff0000, 0xff00, 0xff, bits == 32 ? 0xff000000 : 0};
  refuseHeader();
}

/// A run may go on from one row into the next.
Bytes takeRuns(Contents data, size_t bytes, size_t unit) {
  constexpr uint8_t kRepeats = 0x80;
  Bytes expanded;
  while (expanded.size() < bytes) {
    const auto code = take<uint8_t>(data);
    const size_t count = (code & ~kRepeats) + 1;
    const bool repeats = (code & kRepeats) != 0;
    const Contents values = takeBytes(data, repeats ? unit : count * unit);
    for (size_t turn = 0; turn < (repeats ? count : 1); ++turn) append(expanded, values.data(), values.size());
  }
  expanded.resize(bytes);
  return expanded;
}

/// Rows of one bit for each texel, as bytes of black and white.
Bytes expandBits(Contents rows, size_t width) {
  Bytes grey;
  while (!rows.empty()) {
    const Contents row = takeBytes(rows, (width + 7) / 8);
    for (size_t x = 0; x < width; ++x) grey.push_back(std::byte(bitsAt(row, x, 1) * 255));
  }
  return grey;
}

}  // namespace

Image decodeTga(Contents contents) {
  const std::optional<uint8_t> attributes = attributesOf(contents);
  const auto header = take<Header>(contents);
  const unsigned type = header.type & ~Header::kRunLength;
  const bool isIndexed = type == Header::kIndexed;
  const bool isGrey = type == Header::kGrey;
  if (type < Header::kIndexed || type > Header::kGrey || header.hasPalette > 1) refuseHeader();
  if ((header.descriptor & Header::kInterleaved) != 0 || (header.bits < 8 && !(isGrey && header.bits == 1)))
    refuseHeader();
  if (isIndexed && (header.hasPalette == 0 || (header.bits != 8 && header.bits != 16))) refuseHeader();

  Masks masks = masksOf(header, isIndexed ? header.colourBits : header.bits, isGrey);
  if (attributes && (*attributes == kAbsent || *attributes == kIgnored)) masks[3] = 0;
  Image image =
      emptyPicture(Format::R8G8B8A8_UNORM, header.width, header.height, (isGrey ? 1 : 3) + (masks[3] != 0 ? 1 : 0));
  if (attributes == kRetained) image.alpha = Alpha::Unrelated;
  if (attributes == kPremultipliedAlpha) image.alpha = Alpha::Premultiplied;
  if (image.alpha != Alpha::Straight) image.leftOut = "the meaning of its alpha";

  takeBytes(contents, header.idBytes);
  const size_t colourBytes = (header.colourBits + 7) / 8;
  const Contents palette = takeBytes(contents, header.hasPalette != 0 ? header.colours * colourBytes : 0);
  const size_t unit = (header.bits + 7) / 8;
  const size_t bytes = (header.bits == 1 ? (header.width + size_t{7}) / 8 : header.width * unit) * header.height;
  Bytes expanded;
  if ((header.type & Header::kRunLength) != 0) {
    expanded = takeRuns(contents, bytes, unit);
    contents = expanded;
  }
  contents = takeBytes(contents, bytes);
  if (header.bits == 1) {
    expanded = expandBits(contents, header.width);
    contents = expanded;
  }
  image.bytes = isIndexed ? lookUp(unpack(masks, palette, colourBytes), contents, unit, header.firstColour)
                          : unpack(masks, contents, unit);
  // Programs disagree on whether spare bits are alpha, unless the file says so for a whole byte.
  const bool declaresAlpha = attributes || (header.descriptor & Header::kAlphaBits) == 8;
  if (masks[3] != 0 && !declaresAlpha) dropUnusedAlpha(image);
  return upright(std::move(image), orientationOf((header.descriptor & Header::kRightToLeft) != 0,
                                                 (header.descriptor & Header::kTopDown) == 0));
}

}  // namespace wavelane::io
