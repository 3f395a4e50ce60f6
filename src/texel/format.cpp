#include "wavelane/format.h"

#include <algorithm>
#include <bit>
#include <string>

#include "support/refuse.h"
#include "support/text.h"
#include "wavelane/data.h"

namespace wavelane {
namespace {

using enum Encoding;

constexpr bool kWritable = true;
constexpr bool kReadOnly = false;

/// A DXGI name spells out the layout: a letter and a width for each field, from the lowest bit up.
constexpr FormatInfo plain(Format format, std::string_view name, uint32_t vulkan, Encoding encoding, bool writable) {
  FormatInfo info{format, name, vulkan, encoding, 0, {}, writable, 1, 1, format};
  uint8_t shift = 0;
  for (size_t at = 0; name[at] != '_';) {
    const size_t channel = std::string_view("RGBA").find(name[at++]);
    uint8_t bits = 0;
    while (name[at] >= '0' && name[at] <= '9') bits = bits * 10 + (name[at++] - '0');
    if (channel != std::string_view::npos) info.channels[channel] = {shift, bits};
    shift += bits;
  }
  info.bytes = shift / 8;
  return info;
}

constexpr FormatInfo blocks(Format format, std::string_view name, uint32_t vulkan, uint32_t bytes,
                            const FormatInfo& decoded, uint32_t width = 4, uint32_t height = 4) {
  return {format, name, vulkan, decoded.encoding, bytes, decoded.channels, kReadOnly, width, height, decoded.format};
}

#define NAMED(name) Format::name, #name

constexpr FormatInfo kPlainFormats[] = {
    plain(NAMED(R32G32B32A32_FLOAT), 109, Float, kWritable),
    plain(NAMED(R32G32B32A32_UINT), 107, UInt, kWritable),
    plain(NAMED(R32G32B32A32_SINT), 108, SInt, kWritable),
    plain(NAMED(R32G32B32_FLOAT), 106, Float, kReadOnly),
    plain(NAMED(R32G32B32_UINT), 104, UInt, kReadOnly),
    plain(NAMED(R32G32B32_SINT), 105, SInt, kReadOnly),
    plain(NAMED(R16G16B16A16_FLOAT), 97, Float, kWritable),
    plain(NAMED(R16G16B16A16_UNORM), 91, Unorm, kWritable),
    plain(NAMED(R16G16B16A16_UINT), 95, UInt, kWritable),
    plain(NAMED(R16G16B16A16_SNORM), 92, Snorm, kWritable),
    plain(NAMED(R16G16B16A16_SINT), 96, SInt, kWritable),
    plain(NAMED(R32G32_FLOAT), 103, Float, kWritable),
    plain(NAMED(R32G32_UINT), 101, UInt, kWritable),
    plain(NAMED(R32G32_SINT), 102, SInt, kWritable),
    plain(NAMED(R10G10B10A2_UNORM), 64, Unorm, kWritable),
    plain(NAMED(R10G10B10A2_UINT), 68, UInt, kWritable),
    plain(NAMED(R11G11B10_FLOAT), 122, Float, kWritable),
    plain(NAMED(R8G8B8A8_UNORM), 37, Unorm, kWritable),
    plain(NAMED(R8G8B8A8_UNORM_SRGB), 43, Srgb, kReadOnly),
    plain(NAMED(R8G8B8A8_UINT), 41, UInt, kWritable),
    plain(NAMED(R8G8B8A8_SNORM), 38, Snorm, kWritable),
    plain(NAMED(R8G8B8A8_SINT), 42, SInt, kWritable),
    plain(NAMED(R16G16_FLOAT), 83, Float, kWritable),
    plain(NAMED(R16G16_UNORM), 77, Unorm, kWritable),
    plain(NAMED(R16G16_UINT), 81, UInt, kWritable),
    plain(NAMED(R16G16_SNORM), 78, Snorm, kWritable),
    plain(NAMED(R16G16_SINT), 82, SInt, kWritable),
    plain(NAMED(R32_FLOAT), 100, Float, kWritable),
    plain(NAMED(R32_UINT), 98, UInt, kWritable),
    plain(NAMED(R32_SINT), 99, SInt, kWritable),
    plain(NAMED(R8G8_UNORM), 16, Unorm, kWritable),
    plain(NAMED(R8G8_UINT), 20, UInt, kWritable),
    plain(NAMED(R8G8_SNORM), 17, Snorm, kWritable),
    plain(NAMED(R8G8_SINT), 21, SInt, kWritable),
    plain(NAMED(R16_FLOAT), 76, Float, kWritable),
    plain(NAMED(R16_UNORM), 70, Unorm, kWritable),
    plain(NAMED(R16_UINT), 74, UInt, kWritable),
    plain(NAMED(R16_SNORM), 71, Snorm, kWritable),
    plain(NAMED(R16_SINT), 75, SInt, kWritable),
    plain(NAMED(R8_UNORM), 9, Unorm, kWritable),
    plain(NAMED(R8_UINT), 13, UInt, kWritable),
    plain(NAMED(R8_SNORM), 10, Snorm, kWritable),
    plain(NAMED(R8_SINT), 14, SInt, kWritable),
    plain(NAMED(A8_UNORM), 1000470001, Unorm, kWritable),
    plain(NAMED(R9G9B9E5_SHAREDEXP), 123, SharedExponent, kReadOnly),
    plain(NAMED(B5G6R5_UNORM), 4, Unorm, kWritable),
    plain(NAMED(B5G5R5A1_UNORM), 8, Unorm, kWritable),
    plain(NAMED(B8G8R8A8_UNORM), 44, Unorm, kWritable),
    plain(NAMED(B8G8R8X8_UNORM), 44, Unorm, kReadOnly),
    plain(NAMED(B8G8R8A8_UNORM_SRGB), 50, Srgb, kReadOnly),
    plain(NAMED(B8G8R8X8_UNORM_SRGB), 50, Srgb, kReadOnly),
    plain(NAMED(B4G4R4A4_UNORM), 1000340000, Unorm, kWritable),
    plain(NAMED(A4B4G4R4_UNORM), 2, Unorm, kWritable),
    plain(NAMED(A4R4G4B4_UNORM), 3, Unorm, kWritable),
    plain(NAMED(R4G4B4A4_UNORM), 1000340001, Unorm, kWritable),
    plain(NAMED(R5G6B5_UNORM), 5, Unorm, kWritable),
    plain(NAMED(A1B5G5R5_UNORM), 6, Unorm, kWritable),
    plain(NAMED(A1R5G5B5_UNORM), 7, Unorm, kWritable),
    plain(NAMED(B10G10R10A2_UNORM), 58, Unorm, kWritable),
    plain(NAMED(B10G10R10A2_UINT), 62, UInt, kWritable),
    plain(NAMED(X6R10_UNORM), 1000156007, Unorm, kWritable),
    plain(NAMED(X6R10X6G10_UNORM), 1000156008, Unorm, kWritable),
    plain(NAMED(X4R12_UNORM), 1000156017, Unorm, kWritable),
    plain(NAMED(X4R12X4G12_UNORM), 1000156018, Unorm, kWritable),
};

constexpr const FormatInfo& as(Format format) { return *std::ranges::find(kPlainFormats, format, &FormatInfo::format); }

constexpr FormatInfo kCompressedFormats[] = {
    blocks(NAMED(R8G8_B8G8_UNORM), 0, 4, as(Format::R8G8B8A8_UNORM), 2, 1),
    blocks(NAMED(G8R8_G8B8_UNORM), 0, 4, as(Format::R8G8B8A8_UNORM), 2, 1),
    blocks(NAMED(BC1_UNORM), 133, 8, as(Format::R8G8B8A8_UNORM)),
    blocks(NAMED(BC1_UNORM_SRGB), 134, 8, as(Format::R8G8B8A8_UNORM_SRGB)),
    blocks(NAMED(BC2_UNORM), 135, 16, as(Format::R8G8B8A8_UNORM)),
    blocks(NAMED(BC2_UNORM_SRGB), 136, 16, as(Format::R8G8B8A8_UNORM_SRGB)),
    blocks(NAMED(BC3_UNORM), 137, 16, as(Format::R8G8B8A8_UNORM)),
    blocks(NAMED(BC3_UNORM_SRGB), 138, 16, as(Format::R8G8B8A8_UNORM_SRGB)),
    blocks(NAMED(BC4_UNORM), 139, 8, as(Format::R16_UNORM)),
    blocks(NAMED(BC4_SNORM), 140, 8, as(Format::R16_SNORM)),
    blocks(NAMED(BC5_UNORM), 141, 16, as(Format::R16G16_UNORM)),
    blocks(NAMED(BC5_SNORM), 142, 16, as(Format::R16G16_SNORM)),
    blocks(NAMED(BC6H_UF16), 143, 16, as(Format::R16G16B16A16_FLOAT)),
    blocks(NAMED(BC6H_SF16), 144, 16, as(Format::R16G16B16A16_FLOAT)),
    blocks(NAMED(BC7_UNORM), 145, 16, as(Format::R8G8B8A8_UNORM)),
    blocks(NAMED(BC7_UNORM_SRGB), 146, 16, as(Format::R8G8B8A8_UNORM_SRGB)),
    blocks(NAMED(BC1_RGB_UNORM), 131, 8, as(Format::R8G8B8A8_UNORM)),
    blocks(NAMED(BC1_RGB_UNORM_SRGB), 132, 8, as(Format::R8G8B8A8_UNORM_SRGB)),
};

#undef NAMED

constexpr auto kFormats = [] {
  std::array<FormatInfo, std::size(kPlainFormats) + std::size(kCompressedFormats)> all;
  std::ranges::copy(kCompressedFormats, std::ranges::copy(kPlainFormats, all.begin()).out);
  return all;
}();

constexpr auto kByNumber = [] {
  std::array<const FormatInfo*, 256> byNumber{};
  for (const FormatInfo& info : kFormats) byNumber[static_cast<size_t>(info.format)] = &info;
  return byNumber;
}();

}  // namespace

std::span<const FormatInfo> allFormats() { return kFormats; }

const FormatInfo& formatInfo(Format format) {
  const auto number = static_cast<size_t>(format);
  if (kByNumber[number] == nullptr) refuse("DXGI format {} is not a colour format that a shader can read", number);
  return *kByNumber[number];
}

std::optional<Format> findFormat(std::string_view name) {
  constexpr std::string_view kPrefix = "DXGI_FORMAT_";
  std::string upper = inUpperCase(name);
  if (upper.starts_with(kPrefix)) upper.erase(0, kPrefix.size());
  const auto* found = std::ranges::find(kFormats, upper, &FormatInfo::name);
  return found != kFormats.end() ? std::optional(found->format) : std::nullopt;
}

std::optional<Format> findFormat(Encoding encoding, uint32_t bits, uint32_t channels) {
  for (const FormatInfo& info : kPlainFormats) {
    const Channel red = info.channels[0];
    if (info.encoding == encoding && red.shift == 0 && red.bits == bits && info.channelCount() == channels &&
        info.bytes * 8 == bits * channels) {
      return info.format;
    }
  }
  return std::nullopt;
}

Format naturalFormat(const DataType& texel) {
  if (sizeOf(texel.scalar) == 8) return texel.columns == 1 ? Format::R32G32_UINT : Format::R32G32B32A32_UINT;
  const Encoding encoding = isFloat(texel.scalar)    ? Encoding::Float
                            : isSigned(texel.scalar) ? Encoding::SInt
                                                     : Encoding::UInt;
  return findFormat(encoding, 8 * sizeOf(texel.scalar), texel.columns > 2 ? 4 : texel.columns).value();
}

bool holds(const FormatInfo& format, const DataType& texel) {
  const FormatInfo& natural = formatInfo(naturalFormat(texel));
  if (sizeOf(texel.scalar) == 8)
    return format.integer() && format.bytes == natural.bytes && format.channels[0].bits == 32;
  return natural.integer() ? format.encoding == natural.encoding : !format.integer();
}

Size3 mipSize(ResourceKind kind, Size3 size, uint32_t mip) {
  const size_t axes = kind == ResourceKind::Texture3D ? 3 : 2;
  for (size_t axis = 0; axis < axes; ++axis) size[axis] = mip < 32 ? std::max(size[axis] >> mip, 1U) : 1;
  return size;
}

uint32_t fullMipCount(ResourceKind kind, Size3 size) {
  return std::bit_width(std::max({size[0], size[1], kind == ResourceKind::Texture3D ? size[2] : 1}));
}

}  // namespace wavelane
