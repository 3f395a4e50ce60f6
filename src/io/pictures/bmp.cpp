// Reads BMP, with any of Windows' and OS/2's headers.
#include <algorithm>
#include <cstdlib>

#include "io/pictures/pictures.h"

namespace wavelane::io {
namespace {

enum Compression : uint32_t { kNone, kRle8, kRle4, kBitFields, kJpeg, kPng, kAlphaBitFields };

/// Each of Windows' headers is the start of the next. What a shorter one lacks is 0.
struct Header {
  uint32_t size;
  int32_t width;
  int32_t height;  ///< Negative if the top row comes first.
  uint16_t planes;
  uint16_t bits;
  uint32_t compression;
  std::array<uint32_t, 3> unused;
  uint32_t colours;
  uint32_t importantColours;
  Masks masks;
};

/// OS/2's first header has 16-bit sizes, and palette entries of three bytes.
constexpr uint32_t kCoreHeaderBytes = 12;
/// The header that ends just before the masks.
constexpr uint32_t kInfoHeaderBytes = offsetof(Header, masks);
/// OS/2's second header has other fields in place of the masks, and other meanings for their compressions.
constexpr uint32_t kOs2HeaderBytes = 64;

[[noreturn]] void refuseHeader() { throw InputError("its BMP header is damaged"); }

Header takeHeader(Contents& contents) {
  Header header{.size = take<uint32_t>(contents)};
  if (header.size == kCoreHeaderBytes) {
    const auto [width, height, planes, bits] = take<std::array<uint16_t, 4>>(contents);
    return {header.size, width, height, planes, bits};
  }
  if (header.size < offsetof(Header, compression)) refuseHeader();
  const Contents fields = takeBytes(contents, header.size - sizeof(header.size));
  std::memcpy(reinterpret_cast<std::byte*>(&header) + sizeof(header.size), fields.data(),
              std::min(fields.size(), sizeof(Header) - sizeof(header.size)));
  if (header.compression > (header.size == kOs2HeaderBytes ? kRle4 : kAlphaBitFields)) {
    throw InputError("it is compressed in a rare way");
  }
  if (header.size == kInfoHeaderBytes && (header.compression == kBitFields || header.compression == kAlphaBitFields)) {
    for (size_t channel = 0; channel < (header.compression == kBitFields ? 3 : 4); ++channel) {
      header.masks[channel] = take<uint32_t>(contents);
    }
  }
  return header;
}

size_t paletteEntryBytes(const Header& header) { return header.size == kCoreHeaderBytes ? 3 : 4; }

/// All that lies between the header and the texels. Some programs give the texels' offset as 0, or leave the palette
/// out of it. The texels then follow as many colours as the header counts.
size_t paletteBytes(const Header& header, size_t headerEnd, size_t dataOffset) {
  const bool isIndexed = header.bits >= 1 && header.bits <= 8;
  if (dataOffset == 0 || (dataOffset == headerEnd && isIndexed)) {
    const size_t colours = isIndexed && header.colours == 0 ? size_t{1} << header.bits : header.colours;
    return colours * paletteEntryBytes(header);
  }
  if (dataOffset < headerEnd) refuseHeader();
  return dataOffset - headerEnd;
}

/// Rows are padded to four bytes. Gives them without that, and with a byte for each index of fewer bits.
Bytes takeRows(Contents data, size_t width, size_t height, unsigned bits) {
  const size_t rowBytes = (width * bits + 7) / 8;
  const size_t stride = (rowBytes + 3) / 4 * 4;
  data = takeBytes(data, stride * (height - 1) + rowBytes);
  Bytes rows;
  rows.reserve(width * height * std::max(bits / 8, 1U));
  for (size_t y = 0; y < height; ++y) {
    const Contents row = data.subspan(y * stride, rowBytes);
    if (bits >= 8) append(rows, row.data(), rowBytes);
    for (size_t x = 0; bits < 8 && x < width; ++x) rows.push_back(std::byte(bitsAt(row, x, bits)));
  }
  return rows;
}

/// A byte for each index. Texels that the runs skip have the first colour.
Bytes takeRuns(Contents data, size_t width, size_t height, unsigned bits) {
  enum Escape : uint8_t { kEndOfRow, kEndOfPicture, kMove };
  Bytes indices(width * height);
  size_t x = 0;
  size_t y = 0;
  // ImageMagick's runs go on into the padding of a row.
  const auto put = [&](uint32_t index) {
    if (x < width) indices[y * width + x] = std::byte(index);
    ++x;
  };
  while (y + 1 < height || (y + 1 == height && x < width)) {
    const auto repeats = take<uint8_t>(data);
    const Contents second = takeBytes(data, 1);
    const auto escape = std::to_integer<uint8_t>(second[0]);
    if (repeats != 0) {
      for (size_t index = 0; index < repeats; ++index) put(bitsAt(second, index % (8 / bits), bits));
    } else if (escape == kEndOfRow) {
      x = 0;
      ++y;
    } else if (escape == kEndOfPicture) {
      break;
    } else if (escape == kMove) {
      x += take<uint8_t>(data);
      y += take<uint8_t>(data);
    } else {
      // That many indices follow as they are, padded to two bytes.
      const Contents literal = takeBytes(data, (size_t{escape} * bits + 15) / 16 * 2);
      for (size_t index = 0; index < escape; ++index) put(bitsAt(literal, index, bits));
    }
  }
  return indices;
}

constexpr Masks kBgr = {0xff0000, 0xff00, 0xff, 0};

Image decodeIndexed(const Header& header, uint32_t height, Contents palette, Contents data) {
  if (header.bits != 1 && header.bits != 2 && header.bits != 4 && header.bits != 8) refuseHeader();
  const bool hasRuns = header.compression == (header.bits == 8 ? kRle8 : kRle4) && header.bits >= 4;
  if (header.compression != kNone && !hasRuns) refuseHeader();
  Image image = emptyPicture(Format::R8G8B8A8_UNORM, header.width, height, 3);
  const size_t entryBytes = paletteEntryBytes(header);
  palette = palette.first(std::min(palette.size(), entryBytes << header.bits));
  const Bytes indices = (hasRuns ? takeRuns : takeRows)(data, header.width, height, header.bits);
  image.bytes = lookUp(unpack(kBgr, palette, entryBytes), indices, 1);
  return image;
}

Image decodeDirect(const Header& header, uint32_t height, Contents data) {
  if (header.bits != 16 && header.bits != 24 && header.bits != 32) refuse("it has {} bits for a texel", header.bits);
  if (header.compression == kRle8 || header.compression == kRle4) refuseHeader();
  const bool hasMasks = header.compression != kNone;
  Masks masks = header.bits == 16 ? Masks{0x7c00, 0x3e0, 0x1f, 0} : kBgr;
  // Without masks the fourth byte is unused, but programs such as Pillow put alpha there.
  if (header.bits == 32) masks[3] = 0xff000000;
  if (hasMasks) masks = header.masks;
  if (masks == Masks{}) refuseHeader();
  Image image = emptyPicture(formatForMasks(masks), header.width, height, masks[3] != 0 ? 4 : 3);
  image.bytes = unpack(masks, takeRows(data, header.width, height, header.bits), header.bits / 8);
  if (!hasMasks && header.bits == 32) dropUnusedAlpha(image);
  return image;
}

}  // namespace

Image decodeBmp(Contents contents) {
  constexpr size_t kBytesBeforeOffset = 10;
  Contents data = contents;
  takeBytes(data, kBytesBeforeOffset);
  const size_t dataOffset = take<uint32_t>(data);
  const Header header = takeHeader(data);
  const size_t headerEnd = contents.size() - data.size();
  if (header.width < 0) refuseHeader();
  const Contents palette = takeBytes(data, paletteBytes(header, headerEnd, dataOffset));
  if (header.compression == kJpeg) return decodeJpeg(data);
  if (header.compression == kPng) return decodePng(data);

  const auto height = static_cast<uint32_t>(std::abs(int64_t{header.height}));
  Image image = header.bits <= 8 ? decodeIndexed(header, height, palette, data) : decodeDirect(header, height, data);
  return upright(std::move(image), header.height < 0 ? kUpright : kBottomUp);
}

}  // namespace wavelane::io
