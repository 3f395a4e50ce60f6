// The colour formats of DXGI, with their names and numbers there, and some of Vulkan's, named in the same way.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "wavelane/export.h"
#include "wavelane/reflection.h"

namespace wavelane {

enum class Format : uint8_t {
  Unknown = 0,
  R32G32B32A32_FLOAT = 2,
  R32G32B32A32_UINT = 3,
  R32G32B32A32_SINT = 4,
  R32G32B32_FLOAT = 6,
  R32G32B32_UINT = 7,
  R32G32B32_SINT = 8,
  R16G16B16A16_FLOAT = 10,
  R16G16B16A16_UNORM = 11,
  R16G16B16A16_UINT = 12,
  R16G16B16A16_SNORM = 13,
  R16G16B16A16_SINT = 14,
  R32G32_FLOAT = 16,
  R32G32_UINT = 17,
  R32G32_SINT = 18,
  R10G10B10A2_UNORM = 24,
  R10G10B10A2_UINT = 25,
  R11G11B10_FLOAT = 26,
  R8G8B8A8_UNORM = 28,
  R8G8B8A8_UNORM_SRGB = 29,
  R8G8B8A8_UINT = 30,
  R8G8B8A8_SNORM = 31,
  R8G8B8A8_SINT = 32,
  R16G16_FLOAT = 34,
  R16G16_UNORM = 35,
  R16G16_UINT = 36,
  R16G16_SNORM = 37,
  R16G16_SINT = 38,
  R32_FLOAT = 41,
  R32_UINT = 42,
  R32_SINT = 43,
  R8G8_UNORM = 49,
  R8G8_UINT = 50,
  R8G8_SNORM = 51,
  R8G8_SINT = 52,
  R16_FLOAT = 54,
  R16_UNORM = 56,
  R16_UINT = 57,
  R16_SNORM = 58,
  R16_SINT = 59,
  R8_UNORM = 61,
  R8_UINT = 62,
  R8_SNORM = 63,
  R8_SINT = 64,
  A8_UNORM = 65,
  R9G9B9E5_SHAREDEXP = 67,
  R8G8_B8G8_UNORM = 68,
  G8R8_G8B8_UNORM = 69,
  BC1_UNORM = 71,
  BC1_UNORM_SRGB = 72,
  BC2_UNORM = 74,
  BC2_UNORM_SRGB = 75,
  BC3_UNORM = 77,
  BC3_UNORM_SRGB = 78,
  BC4_UNORM = 80,
  BC4_SNORM = 81,
  BC5_UNORM = 83,
  BC5_SNORM = 84,
  B5G6R5_UNORM = 85,
  B5G5R5A1_UNORM = 86,
  B8G8R8A8_UNORM = 87,
  B8G8R8X8_UNORM = 88,
  B8G8R8A8_UNORM_SRGB = 91,
  B8G8R8X8_UNORM_SRGB = 93,
  BC6H_UF16 = 95,
  BC6H_SF16 = 96,
  BC7_UNORM = 98,
  BC7_UNORM_SRGB = 99,
  B4G4R4A4_UNORM = 115,
  A4B4G4R4_UNORM = 191,
  // DXGI has none of the rest. As above, a name lists the fields from the lowest bit up, and X is unused.
  A4R4G4B4_UNORM = 224,
  R4G4B4A4_UNORM,
  R5G6B5_UNORM,
  A1B5G5R5_UNORM,
  A1R5G5B5_UNORM,
  B10G10R10A2_UNORM,
  B10G10R10A2_UINT,
  X6R10_UNORM,
  X6R10X6G10_UNORM,
  X4R12_UNORM,
  X4R12X4G12_UNORM,
  BC1_RGB_UNORM,
  BC1_RGB_UNORM_SRGB,
};

/// Where a channel of a view comes from.
enum class Component : uint8_t { Red, Green, Blue, Alpha, Zero, One };
/// For red, green, blue and alpha.
using Swizzle = std::array<Component, 4>;
inline constexpr Swizzle kNoSwizzle = {Component::Red, Component::Green, Component::Blue, Component::Alpha};

/// What a channel's bits mean. Srgb is Unorm, with the sRGB curve on every channel but alpha.
enum class Encoding : uint8_t { Float, Unorm, Snorm, UInt, SInt, Srgb, SharedExponent };

/// A field of a little-endian texel. None crosses a 32-bit word.
struct Channel {
  uint8_t shift = 0;
  uint8_t bits = 0;  ///< 0 where the format lacks the channel.
};

struct FormatInfo {
  Format format = Format::Unknown;
  std::string_view name;  ///< As in "R8G8B8A8_UNORM".
  /// The VkFormat with the same bits, or 0. For B8G8R8X8 it has an alpha, which a view must replace with 1.
  uint32_t vulkan = 0;
  Encoding encoding = Encoding::Unorm;
  uint32_t bytes = 0;               ///< Of a texel, or of a compressed format's block.
  std::array<Channel, 4> channels;  ///< Red, green, blue, alpha. A compressed format has those of `decoded`.
  bool writable = false;            ///< A shader may store to it.
  uint32_t blockWidth = 1;
  uint32_t blockHeight = 1;
  Format decoded = Format::Unknown;  ///< What `decompress` makes of a compressed format; otherwise the format itself.

  bool inDxgi() const { return format < Format::A4R4G4B4_UNORM; }
  bool compressed() const { return blockWidth > 1; }
  bool integer() const { return encoding == Encoding::UInt || encoding == Encoding::SInt; }
  uint32_t channelCount() const {
    uint32_t count = 0;
    for (const Channel channel : channels) count += channel.bits != 0 ? 1 : 0;
    return count;
  }

  /// With no padding. A compressed format's rows are rows of blocks.
  size_t rowBytes(uint32_t width) const { return (size_t{width} + blockWidth - 1) / blockWidth * bytes; }
  size_t rowCount(uint32_t height) const { return (size_t{height} + blockHeight - 1) / blockHeight; }
  size_t byteCount(Size3 size) const { return rowBytes(size[0]) * rowCount(size[1]) * size[2]; }
};

/// Every format but Unknown.
WAVELANE_API std::span<const FormatInfo> allFormats();
/// Throws an InputError for Unknown, and for a number that names no format.
WAVELANE_API const FormatInfo& formatInfo(Format format);
/// In any case, with or without "DXGI_FORMAT_".
WAVELANE_API std::optional<Format> findFormat(std::string_view name);
/// The format whose texel is an array of `channels` numbers of `bits` each, red first.
WAVELANE_API std::optional<Format> findFormat(Encoding encoding, uint32_t bits, uint32_t channels);
/// The format that stores a texel type as it is, such as R32G32_FLOAT for float2. Three components take four's.
WAVELANE_API Format naturalFormat(const DataType& texel);
/// Whether a shader may see the format's texels as that type.
WAVELANE_API bool holds(const FormatInfo& format, const DataType& texel);

/// A size is width, height, and depth or layers. Only a 3D texture's third size shrinks from mip to mip.
WAVELANE_API Size3 mipSize(ResourceKind kind, Size3 size, uint32_t mip);
/// The length of the chain that ends in one texel.
WAVELANE_API uint32_t fullMipCount(ResourceKind kind, Size3 size);

}  // namespace wavelane
