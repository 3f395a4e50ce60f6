// Pictures and textures in files: PNG, JPEG, TIFF, EXR, HDR, TGA, BMP, DDS and arrays.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>

#include "io/array.h"
#include "io/file.h"
#include "wavelane/format.h"

namespace wavelane::io {

/// What a file says of its fourth channel.
enum class Alpha : uint8_t { Straight, Premultiplied, Unrelated };

struct Image {
  Format format = Format::Unknown;
  ResourceKind kind = ResourceKind::Texture2D;
  Size3 size = {1, 1, 1};  ///< Width, height, and depth or layers (six for each cube).
  uint32_t mips = 1;
  /// Mip after mip, each with all of its layers or slices, rows from the top, and no padding.
  Bytes bytes;
  /// The channels that a picture file has, or is to have: 1 grey, 2 grey and alpha, 3 colour, 4 colour and alpha.
  /// 0 leaves it to the format.
  uint32_t fileChannels = 0;
  Alpha alpha = Alpha::Straight;
  /// What else its file holds that the image cannot, in words for a message; usually nothing.
  std::string leftOut;

  /// Where a mip starts in `bytes`; for `mips` itself, their whole size.
  size_t mipOffset(uint32_t mip) const;
  std::span<const std::byte> mip(uint32_t mip) const;
};

/// Throws InputError for a size of zero or past the limits. It does not look at the bytes.
void checkSize(const Image& image);

/// Whether the path's extension is that of a picture or of DDS. Not so for .npy.
bool isPicturePath(std::string_view path);

/// Pictures are read as RGBA, upright and with grey in all three colours, in a format that holds the file's numbers.
/// DDS keeps its own format, and an array is `toImage` of it. docs/reference/formats.md has the details.
Image readImage(const std::string& path);
/// The same for a file's contents; `path` is for its extension, its part and for messages.
Image decodeImage(const std::string& path, std::span<const std::byte> contents);

/// The contents of a file of the type that `path` names, as `encodeArray` gives them. DDS and .bin hold everything, and
/// the others mip 0. TIFF has a page for each layer or slice, and other pictures have them one under another.
Bytes encodeImage(const std::string& path, const Image& image);

/// Changes a picture's texels, and keeps its format and size.
using Edit = std::function<Image(Image)>;
/// Reads, edits and writes a picture. An output of the input's type keeps the input's other channels, colour profile
/// and the like. Where the output is the input itself, what it cannot keep is an InputError.
void editImage(const std::string& input, const std::string& output, const Edit& edit);

/// Every mip in another, uncompressed format. Between sRGB and UNORM the stored codes are kept, not the light, as
/// picture files do not say which they hold.
Image convert(Image image, Format format);

/// Mip 0 as height x width x channels, after an axis for layers or depth where the kind has them. Formats whose
/// channels are whole 8, 16 or 32-bit numbers give those, red first; the others give the values that a shader loads.
Array toArray(const Image& image);

struct Grid {
  Size3 size;
  uint32_t channels;
};
/// The texels that an array of that shape holds, laid out as by `toArray`. Throws InputError for any other shape.
Grid gridOf(std::vector<size_t> shape, ResourceKind kind);
/// The format that holds such numbers as they are, or as 32 bits if they have more. Three channels take that of four.
/// Integers of 8 and 16 bits are normalised, unless `integers`.
Format formatFor(Number type, uint32_t channels, bool integers = false);
/// The reverse of `toArray`; one channel needs no axis. The format is `formatFor` its numbers by default. With another,
/// integers are the stored codes, and floats the values that a shader loads.
Image toImage(const Array& array, ResourceKind kind = ResourceKind::Texture2D, std::optional<Format> format = {});

}  // namespace wavelane::io
