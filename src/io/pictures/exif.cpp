#include "io/pictures/exif.h"

#include <algorithm>

#include "io/pictures/pictures.h"

namespace wavelane::io {
namespace {

constexpr uint32_t kOrientationTag = 0x112;
constexpr uint32_t kThumbnailOffsetTag = 0x201;
constexpr uint32_t kThumbnailBytesTag = 0x202;

/// Some bytes, from the start of the TIFF structure.
struct Extent {
  size_t offset = 0;
  size_t size = 0;
};

/// Exif is a TIFF structure: a chain of directories, each a list of entries of a tag, a type, a count and a value.
class Directories {
 public:
  explicit Directories(Contents exif)
      : start_(textOf(exif).starts_with(kExifName) ? kExifName.size() : 0),
        tiff_(exif.subspan(start_)),
        bigEndian_(textOf(tiff_).starts_with("MM")) {}

  size_t first() const { return number({4, 4}); }
  /// Where a directory has the offset of the next.
  Extent linkOf(size_t directory) const { return {entry(directory, number({directory, 2})), 4}; }

  /// Where a directory has a tag's one number; empty if it has no such tag.
  Extent valueOf(size_t directory, uint32_t tag) const {
    constexpr uint32_t kLong = 4;
    for (size_t index = 0; directory != 0 && index < number({directory, 2}); ++index) {
      const size_t at = entry(directory, index);
      if (number({at, 2}) == tag) return {at + 8, number({at + 2, 2}) == kLong ? 4U : 2U};
    }
    return {};
  }

  /// 0 past the end.
  uint32_t number(Extent extent) const {
    uint32_t value = 0;
    for (size_t index = 0; fits(extent) && index < extent.size; ++index) {
      value =
          value << 8 | std::to_integer<uint32_t>(tiff_[extent.offset + (bigEndian_ ? index : extent.size - 1 - index)]);
    }
    return value;
  }

  /// Makes the extent, in a copy of the Exif, a number of any length with this small value.
  void overwrite(Bytes& copy, Extent extent, uint8_t value) const {
    if (extent.size == 0 || !fits(extent)) return;
    const std::span<std::byte> bytes = std::span(copy).subspan(start_ + extent.offset, extent.size);
    std::ranges::fill(bytes, std::byte{0});
    (bigEndian_ ? bytes.back() : bytes.front()) = std::byte{value};
  }

 private:
  static size_t entry(size_t directory, size_t index) { return directory + 2 + 12 * index; }
  bool fits(Extent extent) const { return extent.offset + extent.size <= tiff_.size(); }

  size_t start_;
  Contents tiff_;
  bool bigEndian_;
};

}  // namespace

uint32_t exifOrientation(Contents exif) {
  const Directories tiff(exif);
  return std::max<uint32_t>(tiff.number(tiff.valueOf(tiff.first(), kOrientationTag)), kUpright);
}

Bytes exifAfterEditing(Contents exif) {
  const Directories tiff(exif);
  Bytes copy(exif.begin(), exif.end());
  tiff.overwrite(copy, tiff.valueOf(tiff.first(), kOrientationTag), kUpright);
  // The second directory is the thumbnail's, which would show what a blur hides.
  const Extent link = tiff.linkOf(tiff.first());
  const size_t second = tiff.number(link);
  const Extent thumbnail = {tiff.number(tiff.valueOf(second, kThumbnailOffsetTag)),
                            tiff.number(tiff.valueOf(second, kThumbnailBytesTag))};
  tiff.overwrite(copy, thumbnail, 0);
  tiff.overwrite(copy, link, 0);
  return copy;
}

}  // namespace wavelane::io
