// A decoder and an encoder for each type of picture, and the steps that they share.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "io/codecs.h"
#include "io/image.h"

namespace wavelane::io {

/// Rows of interleaved numbers, as a picture file holds them.
struct Pixels {
  uint32_t width = 0;
  uint32_t height = 0;    ///< Of all the layers, one under another.
  uint32_t channels = 0;  ///< As Image::fileChannels.
  Number type = Number::UInt8;
  Bytes bytes;
  uint32_t layers = 1;
  Alpha alpha = Alpha::Straight;
  /// The file that they are an edit of, if it is of the same type. The encoder copies what still holds from it.
  Contents original;
};

Image decodePng(Contents contents);
Image decodeJpeg(Contents contents);
/// `part` is the number of a page, or empty for all of them.
Image decodeTiff(Contents contents, std::string_view part = {});
/// `part` is a layer or a list of channels, or empty for the file's main picture.
Image decodeExr(Contents contents, std::string_view part = {});
Image decodeHdr(Contents contents);
Image decodeTga(Contents contents);
Image decodeBmp(Contents contents);
Image decodeDds(Contents contents);

Bytes encodePng(const Pixels& pixels);   ///< UInt8 or UInt16.
Bytes encodeJpeg(const Pixels& pixels);  ///< UInt8, without alpha.
Bytes encodeTiff(const Pixels& pixels);
Bytes encodeExr(const Pixels& pixels);  ///< Float16, Float32 or UInt32.
Bytes encodeHdr(const Pixels& pixels);  ///< Float32, without alpha.
Bytes encodeTga(const Pixels& pixels);  ///< UInt8.
Bytes encodeBmp(const Pixels& pixels);  ///< UInt8.
Bytes encodeDds(const Image& image);

/// The same file with the data window of that part edited. Nothing where the part cannot be written as it is stored.
std::optional<Bytes> editExr(Contents contents, std::string_view part, const Edit& edit);

/// A picture with no bytes yet, after checkSize.
Image emptyPicture(Format format, uint32_t width, uint32_t height, uint32_t fileChannels);
/// The same, zeroed.
Image blankPicture(Format format, uint32_t width, uint32_t height, uint32_t fileChannels);

/// Where red, green, blue and alpha lie in a little-endian word; 0 for a channel that it lacks.
using Masks = std::array<uint32_t, 4>;
/// RGBA8, or RGBA16 if a channel is wider than that.
Format formatForMasks(const Masks& masks);
/// Words of `wordBytes` as texels of that format.
Bytes unpack(const Masks& masks, Contents words, size_t wordBytes);
/// Little-endian indices as the RGBA8 texels that a palette has for them. Its first entry has the index `first`.
Bytes lookUp(Contents palette, Contents indices, size_t indexBytes, size_t first = 0);
/// The number at an index in a row of numbers of up to 16 bits, packed from the high bits of each byte down.
uint32_t bitsAt(Contents row, size_t index, unsigned bits);
/// For RGBA8 whose fourth bytes may be mere padding: if they are all 0, the picture has no alpha.
void dropUnusedAlpha(Image& image);

/// Exif's and TIFF's numbers for how a picture is stored. Those from 5 to 8 have columns in place of rows.
enum Orientation : uint8_t { kUpright = 1, kRightToLeft = 2, kHalfTurn = 3, kBottomUp = 4 };
uint32_t orientationOf(bool rightToLeft, bool bottomUp, bool transposed = false);
/// A picture of one layer, as it is meant to be seen.
Image upright(Image stored, uint32_t orientation);

}  // namespace wavelane::io
