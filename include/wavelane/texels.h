// Texel conversion on the host, by the rules that shaders follow. Texels are tightly packed.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "wavelane/format.h"

namespace wavelane {

/// Four numbers for each texel of an uncompressed format, as a shader loads them: missing channels are (0, 0, 0, 1),
/// sRGB is linear, and integers keep their values. A double holds every value of every format.
WAVELANE_API void decodeTexels(Format format, std::span<const std::byte> texels, std::span<float> rgba);
WAVELANE_API void decodeTexels(Format format, std::span<const std::byte> texels, std::span<double> rgba);

/// The reverse, as a shader stores them. An integer format takes the nearest value in its range.
WAVELANE_API void encodeTexels(Format format, std::span<const float> rgba, std::span<std::byte> texels);
WAVELANE_API void encodeTexels(Format format, std::span<const double> rgba, std::span<std::byte> texels);

/// Blocks to texels of `formatInfo(format).decoded`. `size` is in texels.
WAVELANE_API void decompress(Format format, Size3 size, std::span<const std::byte> blocks, std::span<std::byte> texels);

/// Decodes and encodes. Only `from` may be compressed.
WAVELANE_API std::vector<std::byte> convertTexels(Format from, Format to, Size3 size,
                                                  std::span<const std::byte> texels);

/// The format with the same bits whose values are the stored codes rather than the light.
WAVELANE_API Format withoutSrgb(Format format);

/// Makes a mip from a larger one: each texel is the mean of the area that it covers. Not for compressed formats.
WAVELANE_API void downsample(Format format, Size3 fromSize, std::span<const std::byte> from, Size3 toSize,
                             std::span<std::byte> to);

}  // namespace wavelane
