// Boxes of texels in host memory.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "wavelane/format.h"

namespace wavelane::texel {

/// One mip with its layers or slices, or a part of one. A compressed format's rows are rows of blocks.
struct Surface {
  /// With no gaps between rows or slices.
  static Surface tight(Format format, Size3 size, std::byte* data);

  /// Both are in texels, and the origin is a block's corner.
  Surface part(Size3 origin, Size3 extent) const;
  bool isEmpty() const { return size[0] == 0 || size[1] == 0 || size[2] == 0; }
  size_t rowBytes() const { return formatInfo(format).rowBytes(size[0]); }
  size_t rowCount() const { return formatInfo(format).rowCount(size[1]); }
  std::byte* row(size_t y, size_t z) const { return data + z * slicePitch + y * rowPitch; }

  /// Calls `visit(bytes)` for each run of texels that has no gap.
  template <class Visitor>
  void forEachRun(const Visitor& visit) const {
    const size_t bytes = rowBytes();
    const size_t rows = rowCount();
    const size_t rowsInRun = rowPitch == bytes ? rows : 1;
    for (size_t z = 0; z < size[2]; ++z) {
      for (size_t y = 0; y < rows; y += rowsInRun) visit(std::span(row(y, z), bytes * rowsInRun));
    }
  }

  Format format = Format::Unknown;
  Size3 size = {1, 1, 1};
  std::byte* data = nullptr;
  size_t rowPitch = 0;
  size_t slicePitch = 0;
};

/// Remembers a surface's bits, to tell whether anything has written them since.
class KnownTexels {
 public:
  /// Returns whether they differ from those of the last call, or there was none.
  bool update(const Surface& surface);

 private:
  std::vector<std::byte> bits_;
};

/// The bits, from a surface that has as many texels or blocks, of the same size.
void copy(const Surface& from, const Surface& to);

/// `texel` is the stored bytes of one texel or block.
void fill(const Surface& surface, std::span<const std::byte> texel);

/// Fills memory whose size is a multiple of the pattern's.
void repeat(std::span<const std::byte> pattern, std::span<std::byte> to);

/// Into a surface of the same size, in the format that `from` decodes to.
void decompress(const Surface& from, const Surface& to);

}  // namespace wavelane::texel
