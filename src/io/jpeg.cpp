#include <turbojpeg.h>

#include <memory>
#include <utility>

#include "io/codecs.h"

namespace wavelane::io {
namespace {

using Handle = std::unique_ptr<void, decltype(&tjDestroy)>;

/// 0 past the end.
uint32_t numberAt(Contents bytes, size_t offset, size_t size, bool bigEndian = true) {
  uint32_t value = 0;
  for (size_t index = 0; index < size && offset + size <= bytes.size(); ++index) {
    value = value << 8 | std::to_integer<uint32_t>(bytes[offset + (bigEndian ? index : size - 1 - index)]);
  }
  return value;
}

/// The TIFF structure in the Exif segment, or nothing.
Contents findExif(Contents file) {
  constexpr uint32_t kApp1 = 0xffe1;
  constexpr uint32_t kStartOfScan = 0xffda;
  constexpr std::string_view kName("Exif\0\0", 6);
  for (size_t at = 2; at + 4 <= file.size() && numberAt(file, at, 2) != kStartOfScan;
       at += 2 + numberAt(file, at + 2, 2)) {
    const Contents body = file.subspan(at + 4);
    if (numberAt(file, at, 2) == kApp1 && textOf(body).starts_with(kName)) return body.subspan(kName.size());
  }
  return {};
}

uint32_t exifOrientation(Contents file) {
  constexpr uint32_t kOrientationTag = 0x112;
  constexpr size_t kEntryBytes = 12;
  const Contents tiff = findExif(file);
  const bool bigEndian = textOf(tiff).starts_with("MM");
  const size_t directory = numberAt(tiff, 4, 4, bigEndian);
  for (size_t index = 0; index < numberAt(tiff, directory, 2, bigEndian); ++index) {
    const size_t entry = directory + 2 + index * kEntryBytes;
    if (numberAt(tiff, entry, 2, bigEndian) == kOrientationTag) return numberAt(tiff, entry + 8, 2, bigEndian);
  }
  return 1;
}

Image upright(Image stored, uint32_t orientation) {
  if (orientation < 2 || orientation > 8) return stored;
  const bool transposed = orientation >= 5;
  const bool flipsColumns = orientation == 2 || orientation == 3 || orientation >= 7;
  const bool flipsRows = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  const auto [width, height, depth] = stored.size;
  Image image =
      blankPicture(stored.format, transposed ? height : width, transposed ? width : height, stored.fileChannels);
  const uint32_t* from = numbersIn<uint32_t>(stored.bytes).data();
  const std::span to = numbersIn<uint32_t>(image.bytes);
  for (size_t row = 0; row < height; ++row) {
    for (size_t column = 0; column < width; ++column) {
      const size_t x = flipsColumns ? width - 1 - column : column;
      const size_t y = flipsRows ? height - 1 - row : row;
      to[transposed ? x * height + y : y * width + x] = *from++;
    }
  }
  return image;
}

/// Files hold the inks inverted, so that 255 is none.
void cmykToRgba(std::span<uint8_t> texels) {
  for (size_t at = 0; at < texels.size(); at += 4) {
    const int black = std::exchange(texels[at + 3], 255);
    for (uint8_t& ink : texels.subspan(at, 3)) ink = (ink * black + 127) / 255;
  }
}

}  // namespace

Image decodeJpeg(Contents contents) {
  const Handle handle(tjInitDecompress(), tjDestroy);
  const auto check = [&](int status) {
    if (status == 0) return;
    const std::string cause = tjGetErrorStr2(handle.get());
    const bool endsEarly =
        cause.find("remature end") != std::string::npos || textOf(contents).find("\xff\xd9") == std::string_view::npos;
    throw InputError(endsEarly ? kTruncated : "the JPEG is damaged or of a rare kind: " + cause);
  };
  const auto* data = reinterpret_cast<const uint8_t*>(contents.data());
  int width = 0;
  int height = 0;
  int subsampling = 0;
  int colours = 0;
  check(tjDecompressHeader3(handle.get(), data, contents.size(), &width, &height, &subsampling, &colours));
  // A file that ends before its frame passes as one of tables alone.
  if (width == 0) throw InputError(kTruncated);

  const bool isCmyk = colours == TJCS_CMYK || colours == TJCS_YCCK;
  Image image = blankPicture(Format::R8G8B8A8_UNORM, width, height, colours == TJCS_GRAY ? 1 : 3);
  const std::span texels = numbersIn<uint8_t>(image.bytes);
  check(tjDecompress2(handle.get(), data, contents.size(), texels.data(), width, 0, height,
                      isCmyk ? TJPF_CMYK : TJPF_RGBA, TJFLAG_ACCURATEDCT | TJFLAG_STOPONWARNING | TJFLAG_LIMITSCANS));
  if (isCmyk) cmykToRgba(texels);
  return upright(std::move(image), exifOrientation(contents));
}

Bytes encodeJpeg(const Pixels& pixels) {
  constexpr int kQuality = 95;
  const Handle handle(tjInitCompress(), tjDestroy);
  const bool isGrey = pixels.channels == 1;
  uint8_t* data = nullptr;
  unsigned long size = 0;
  const int status = tjCompress2(handle.get(), numbersIn<uint8_t>(pixels.bytes).data(), int(pixels.width), 0,
                                 int(pixels.height), isGrey ? TJPF_GRAY : TJPF_RGB, &data, &size,
                                 isGrey ? TJSAMP_GRAY : TJSAMP_444, kQuality, TJFLAG_ACCURATEDCT);
  const std::unique_ptr<uint8_t, decltype(&tjFree)> owner(data, tjFree);
  if (status != 0) throw InputError(tjGetErrorStr2(handle.get()));
  Bytes file;
  append(file, data, size);
  return file;
}

}  // namespace wavelane::io
