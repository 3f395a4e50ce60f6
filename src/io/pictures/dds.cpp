// DirectDraw Surface files, with or without the DX10 header.
#include <algorithm>
#include <array>
#include <bit>

#include "io/pictures/pictures.h"

namespace wavelane::io {
namespace {

constexpr uint32_t fourCc(std::string_view name) { return name[0] | name[1] << 8 | name[2] << 16 | name[3] << 24; }

struct PixelFormat {
  enum Flags : uint32_t {
    kAlphaPixels = 1,
    kAlphaOnly = 2,
    kFourCc = 4,
    kPalette = 0x20,
    kRgb = 0x40,
    kLuminance = 0x20000,
    kSigned = 0x80000
  };

  uint32_t size = sizeof(PixelFormat);
  uint32_t flags = kFourCc;
  uint32_t code = fourCc("DX10");
  uint32_t bits = 0;
  Masks masks{};

  bool has(uint32_t anyOf) const { return (flags & anyOf) != 0; }
};

struct Header {
  enum Flags : uint32_t {
    kRequired = 0x1007,
    kPitch = 8,
    kMipCount = 0x20000,
    kLinearSize = 0x80000,
    kDepth = 0x800000
  };
  enum Caps : uint32_t { kComplex = 8, kTexture = 0x1000, kMipmap = 0x400000 };
  enum Caps2 : uint32_t { kCube = 0x200, kAllFaces = 0xfc00, kVolume = 0x200000 };

  uint32_t magic = fourCc("DDS ");
  uint32_t size = sizeof(Header) - sizeof(magic);
  uint32_t flags = 0;
  uint32_t height = 0;
  uint32_t width = 0;
  uint32_t pitch = 0;
  uint32_t depth = 0;
  uint32_t mips = 0;
  std::array<uint32_t, 11> reserved{};
  PixelFormat pixels;
  uint32_t caps = 0;
  uint32_t caps2 = 0;
  std::array<uint32_t, 3> unused{};
};

struct Dx10Header {
  enum Dimension : uint32_t { k1D = 2, k2D = 3, k3D = 4 };
  enum AlphaMode : uint32_t { kUnknown = 0, kPremultiplied = 2, kCustom = 4, kAlphaModeMask = 7 };
  static constexpr uint32_t kCube = 4;

  uint32_t format = 0;
  uint32_t dimension = k2D;
  uint32_t flags = 0;
  uint32_t arraySize = 1;
  uint32_t alphaMode = kUnknown;
};

/// The small numbers are those of Direct3D 9's formats.
constexpr std::pair<uint32_t, Format> kCodes[] = {
    {fourCc("DXT1"), Format::BC1_UNORM},
    {fourCc("DXT2"), Format::BC2_UNORM},
    {fourCc("DXT3"), Format::BC2_UNORM},
    {fourCc("DXT4"), Format::BC3_UNORM},
    {fourCc("DXT5"), Format::BC3_UNORM},
    {fourCc("ATI1"), Format::BC4_UNORM},
    {fourCc("BC4U"), Format::BC4_UNORM},
    {fourCc("BC4S"), Format::BC4_SNORM},
    {fourCc("ATI2"), Format::BC5_UNORM},
    {fourCc("BC5U"), Format::BC5_UNORM},
    {fourCc("BC5S"), Format::BC5_SNORM},
    {fourCc("BC6H"), Format::BC6H_UF16},
    {fourCc("BC7L"), Format::BC7_UNORM},
    {fourCc({"BC7\0", 4}), Format::BC7_UNORM},
    {fourCc("RGBG"), Format::R8G8_B8G8_UNORM},
    {fourCc("GRGB"), Format::G8R8_G8B8_UNORM},
    {36, Format::R16G16B16A16_UNORM},
    {110, Format::R16G16B16A16_SNORM},
    {111, Format::R16_FLOAT},
    {112, Format::R16G16_FLOAT},
    {113, Format::R16G16B16A16_FLOAT},
    {114, Format::R32_FLOAT},
    {115, Format::R32G32_FLOAT},
    {116, Format::R32G32B32A32_FLOAT},
};

Format formatOfDxgi(uint32_t number) {
  // Typeless formats that can only mean UNORM, and depth formats, each just before the format that reads it.
  constexpr uint32_t kReadAsNext[] = {23, 27, 40, 48, 55, 60, 70, 73, 76, 79, 82, 94, 97};
  constexpr uint32_t kTypelessBgra = 90;
  constexpr uint32_t kTypelessBgrx = 92;
  if (number == kTypelessBgra) return Format::B8G8R8A8_UNORM;
  if (number == kTypelessBgrx) return Format::B8G8R8X8_UNORM;
  if (std::ranges::count(kReadAsNext, number) != 0) ++number;
  if (number > UINT8_MAX || !FormatInfo{static_cast<Format>(number)}.inDxgi())
    throw InputError("it has the unknown DXGI format " + std::to_string(number));
  return formatInfo(static_cast<Format>(number)).format;
}

/// Some programs count only the grey of A8L8, and DirectXTex reads their files as 16 bits.
uint32_t texelBitsOf(const PixelFormat& pixels) {
  const bool isA8L8 = pixels.has(PixelFormat::kLuminance) && pixels.has(PixelFormat::kAlphaPixels) &&
                      pixels.masks[0] == 0xff && pixels.masks[3] == 0xff00;
  return isA8L8 && pixels.bits == 8 ? 16 : pixels.bits;
}

Masks masksOf(const PixelFormat& pixels) {
  Masks masks = pixels.masks;
  if (pixels.has(PixelFormat::kLuminance)) {
    // Pillow writes masks that lie outside its 8-bit grey and alpha.
    if (pixels.bits <= 16 && (masks[0] | masks[3]) > 0xffff) masks = {0xff, 0, 0, pixels.bits == 16 ? 0xff00U : 0};
    masks[1] = masks[0];
    masks[2] = masks[0];
  }
  if (!pixels.has(PixelFormat::kAlphaPixels | PixelFormat::kAlphaOnly | PixelFormat::kSigned)) masks[3] = 0;
  if (pixels.has(PixelFormat::kAlphaOnly) && !pixels.has(PixelFormat::kRgb | PixelFormat::kLuminance)) {
    masks = {0, 0, 0, masks[3]};
  }
  // D3DX writes R10G10B10A2 with the masks of red and blue exchanged, and DirectXTex does the same to match it.
  if (pixels.bits == 32 && masks == Masks{0x3ff00000, 0xffc00, 0x3ff, 0xc0000000}) std::swap(masks[0], masks[2]);
  return masks;
}

/// Unknown where the texels must be unpacked.
Format formatOfLegacy(const PixelFormat& pixels) {
  if (pixels.has(PixelFormat::kFourCc)) {
    const auto* found = std::ranges::find(kCodes, pixels.code, &std::pair<uint32_t, Format>::first);
    if (found == std::end(kCodes)) throw InputError("its FourCC code names no format that Direct3D 11 reads");
    return found->second;
  }
  if (pixels.has(PixelFormat::kPalette) && pixels.bits == 8) return Format::Unknown;
  const Encoding encoding = pixels.has(PixelFormat::kSigned) ? Encoding::Snorm : Encoding::Unorm;
  for (const FormatInfo& info : allFormats()) {
    if (info.compressed() || info.encoding != encoding || info.bytes * 8 != pixels.bits || info.bytes > 4) continue;
    if (info.format > Format::B4G4R4A4_UNORM) continue;  // Direct3D 11 has none of the later ones.
    Masks masks{};
    std::ranges::transform(info.channels, masks.begin(), [](Channel c) { return ((1U << c.bits) - 1) << c.shift; });
    if (masks == masksOf(pixels)) return info.format;
  }
  const bool isPlain = pixels.has(PixelFormat::kRgb | PixelFormat::kLuminance) && !pixels.has(PixelFormat::kPalette);
  if (!isPlain || masksOf(pixels) == Masks{} || pixels.bits == 0 || pixels.bits > 32 || pixels.bits % 8 != 0) {
    throw InputError("its pixel format is not one that Direct3D 11 reads");
  }
  return Format::Unknown;
}

void takeDx10Shape(Contents& contents, const Header& header, Image& image) {
  using enum ResourceKind;
  const auto dx10 = take<Dx10Header>(contents);
  const uint32_t count = std::clamp(dx10.arraySize, 1U, UINT32_MAX / 6);
  image.format = formatOfDxgi(dx10.format);
  image.size[2] = count;
  const uint32_t alphaMode = dx10.alphaMode & Dx10Header::kAlphaModeMask;
  if (alphaMode == Dx10Header::kPremultiplied) image.alpha = Alpha::Premultiplied;
  if (alphaMode == Dx10Header::kCustom) image.alpha = Alpha::Unrelated;
  if (dx10.dimension == Dx10Header::k1D) {
    image.kind = count > 1 ? Texture1DArray : Texture1D;
    image.size[1] = 1;
  } else if (dx10.dimension == Dx10Header::k3D) {
    image.kind = Texture3D;
    image.size[2] = header.depth;
  } else if ((dx10.flags & Dx10Header::kCube) != 0) {
    image.kind = count > 1 ? TextureCubeArray : TextureCube;
    image.size[2] = count * 6;
  } else {
    image.kind = count > 1 ? Texture2DArray : Texture2D;
  }
}

void setLegacyShape(const Header& header, Image& image) {
  image.format = formatOfLegacy(header.pixels);
  const uint32_t code = header.pixels.has(PixelFormat::kFourCc) ? header.pixels.code : 0;
  if (code == fourCc("DXT2") || code == fourCc("DXT4")) image.alpha = Alpha::Premultiplied;
  if ((header.caps2 & Header::kVolume) != 0 || ((header.flags & Header::kDepth) != 0 && header.depth > 1)) {
    image.kind = ResourceKind::Texture3D;
    image.size[2] = header.depth;
  } else if ((header.caps2 & Header::kCube) != 0) {
    if ((header.caps2 & Header::kAllFaces) != Header::kAllFaces) throw InputError("its cube lacks some faces");
    image.kind = ResourceKind::TextureCube;
    image.size[2] = 6;
  }
}

/// Calls `visit(offset, size)` for the parts of `image.bytes` in the file's order: layer by layer, each with its mips.
template <class Visitor>
void forEachSurface(const Image& image, const Visitor& visit) {
  const size_t layers = image.kind == ResourceKind::Texture3D ? 1 : image.size[2];
  for (size_t layer = 0; layer < layers; ++layer) {
    for (uint32_t mip = 0; mip < image.mips; ++mip) {
      const size_t size = image.mip(mip).size() / layers;
      visit(image.mipOffset(mip) + layer * size, size);
    }
  }
}

/// Calls `visit(width, rows)` for the same parts.
template <class Visitor>
void forEachSurfaceSize(const Image& image, const Visitor& visit) {
  const bool isVolume = image.kind == ResourceKind::Texture3D;
  for (size_t layer = 0; layer < (isVolume ? 1 : image.size[2]); ++layer) {
    for (uint32_t mip = 0; mip < image.mips; ++mip) {
      const Size3 size = mipSize(image.kind, image.size, mip);
      visit(size_t{size[0]}, size_t{size[1]} * (isVolume ? size[2] : 1));
    }
  }
}

/// Some old programs pad each row to four bytes. Gives the rows without that, or nothing if they have none.
Bytes withoutRowPadding(const Header& header, const Image& image, Contents data) {
  const size_t texelBytes = header.pixels.bits / 8;
  const auto padded = [&](size_t width) { return (width * texelBytes + 3) / 4 * 4; };
  if (header.pixels.has(PixelFormat::kFourCc) || texelBytes == 4) return {};
  size_t tightBytes = 0;
  size_t paddedBytes = 0;
  forEachSurfaceSize(image, [&](size_t width, size_t rows) {
    tightBytes += width * texelBytes * rows;
    paddedBytes += padded(width) * rows;
  });
  if (paddedBytes == tightBytes || data.size() != paddedBytes) return {};
  Bytes tight;
  forEachSurfaceSize(image, [&](size_t width, size_t rows) {
    for (size_t row = 0; row < rows; ++row) append(tight, takeBytes(data, padded(width)).data(), width * texelBytes);
  });
  return tight;
}

}  // namespace

Image decodeDds(Contents contents) {
  constexpr size_t kPaletteBytes = 1024;
  auto header = take<Header>(contents);
  header.pixels.bits = texelBitsOf(header.pixels);
  const PixelFormat& pixels = header.pixels;
  if (header.size != Header().size) throw InputError("its DDS header is damaged");
  Image image{.size = {header.width, header.height, 1}, .mips = std::max(header.mips, 1U)};
  if (pixels.has(PixelFormat::kFourCc) && pixels.code == fourCc("DX10")) {
    takeDx10Shape(contents, header, image);
  } else {
    setLegacyShape(header, image);
  }
  const bool unpacks = image.format == Format::Unknown;
  const bool hasPalette = unpacks && pixels.has(PixelFormat::kPalette);
  const Masks masks = hasPalette ? Masks{} : masksOf(pixels);
  if (unpacks) image.format = formatForMasks(masks);
  if (unpacks && pixels.has(PixelFormat::kLuminance)) image.fileChannels = masks[3] != 0 ? 2 : 1;
  const Contents palette = takeBytes(contents, hasPalette ? kPaletteBytes : 0);
  const auto storedBytes = [&] {
    const size_t bytes = image.mipOffset(image.mips);
    return unpacks ? bytes / formatInfo(image.format).bytes * (pixels.bits / 8) : bytes;
  };
  // Without its flag, the count of mips may be right or may be anything.
  const bool isCountInDoubt = (header.flags & Header::kMipCount) == 0;
  if (isCountInDoubt && (image.mips > fullMipCount(image.kind, image.size) || storedBytes() > contents.size()))
    image.mips = 1;
  checkSize(image);

  const Bytes tight = withoutRowPadding(header, image, contents);
  if (!tight.empty()) contents = tight;
  contents = takeBytes(contents, storedBytes());
  Bytes unpacked;
  if (unpacks) {
    unpacked = hasPalette ? lookUp(palette, contents, 1) : unpack(masks, contents, pixels.bits / 8);
    contents = unpacked;
  }
  image.bytes.resize(image.mipOffset(image.mips));
  forEachSurface(image, [&](size_t offset, size_t size) {
    std::memcpy(&image.bytes[offset], takeBytes(contents, size).data(), size);
  });
  return image;
}

Bytes encodeDds(const Image& image) {
  using enum ResourceKind;
  const FormatInfo& info = formatInfo(image.format);
  if (!info.inDxgi()) throw InputError("a DDS file cannot hold " + std::string(info.name) + "; use a .bin file");
  const auto [width, height, depth] = image.size;
  Header header{
      .flags = Header::kRequired | Header::kMipCount | (info.compressed() ? Header::kLinearSize : Header::kPitch),
      .height = height,
      .width = width,
      .pitch = static_cast<uint32_t>(info.byteCount({width, info.compressed() ? height : 1, 1})),
      .mips = image.mips,
      .caps = Header::kTexture | (image.mips > 1 ? Header::kMipmap | Header::kComplex : 0)};
  Dx10Header dx10{.format = static_cast<uint32_t>(image.format), .arraySize = depth};
  if (image.alpha == Alpha::Premultiplied) dx10.alphaMode = Dx10Header::kPremultiplied;
  if (image.alpha == Alpha::Unrelated) dx10.alphaMode = Dx10Header::kCustom;
  if (image.kind == Texture1D || image.kind == Texture1DArray) {
    dx10.dimension = Dx10Header::k1D;
  } else if (image.kind == Texture3D) {
    header.flags |= Header::kDepth;
    header.depth = depth;
    header.caps2 = Header::kVolume;
    dx10.dimension = Dx10Header::k3D;
    dx10.arraySize = 1;
  } else if (image.kind == TextureCube || image.kind == TextureCubeArray) {
    header.caps |= Header::kComplex;
    header.caps2 = Header::kCube | Header::kAllFaces;
    dx10.flags = Dx10Header::kCube;
    dx10.arraySize = depth / 6;
  }

  Bytes file;
  file.reserve(sizeof(header) + sizeof(dx10) + image.bytes.size());
  append(file, &header, sizeof(header));
  append(file, &dx10, sizeof(dx10));
  forEachSurface(image, [&](size_t offset, size_t size) { append(file, &image.bytes[offset], size); });
  return file;
}

}  // namespace wavelane::io
