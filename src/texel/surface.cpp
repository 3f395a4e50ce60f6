#include "texel/surface.h"

#include <algorithm>
#include <cstring>
#include <vector>

#include "wavelane/texels.h"

namespace wavelane::texel {

Surface Surface::tight(Format format, Size3 size, std::byte* data) {
  const FormatInfo& info = formatInfo(format);
  return {format, size, data, info.rowBytes(size[0]), info.byteCount({size[0], size[1], 1})};
}

Surface Surface::part(Size3 origin, Size3 extent) const {
  const FormatInfo& info = formatInfo(format);
  std::byte* corner = row(origin[1] / info.blockHeight, origin[2]) + size_t{origin[0]} / info.blockWidth * info.bytes;
  return {format, extent, corner, rowPitch, slicePitch};
}

bool KnownTexels::update(const Surface& surface) {
  bool hasChanged = bits_.empty();
  bits_.resize(formatInfo(surface.format).byteCount(surface.size));
  std::byte* known = bits_.data();
  surface.forEachRun([&](std::span<const std::byte> run) {
    hasChanged = hasChanged || std::memcmp(known, run.data(), run.size()) != 0;
    if (hasChanged) std::memcpy(known, run.data(), run.size());
    known += run.size();
  });
  return hasChanged;
}

void copy(const Surface& from, const Surface& to) {
  const size_t bytes = to.rowBytes();
  const size_t rows = to.rowCount();
  const size_t rowsInRun = from.rowPitch == bytes && to.rowPitch == bytes ? rows : 1;
  for (size_t z = 0; z < to.size[2]; ++z) {
    for (size_t y = 0; y < rows; y += rowsInRun) std::memmove(to.row(y, z), from.row(y, z), bytes * rowsInRun);
  }
}

void fill(const Surface& surface, std::span<const std::byte> texel) {
  surface.forEachRun([&](std::span<std::byte> run) { repeat(texel, run); });
}

void repeat(std::span<const std::byte> pattern, std::span<std::byte> to) {
  if (to.empty()) return;
  std::memcpy(to.data(), pattern.data(), pattern.size());
  // The copies double in size for as long as their source fits the first cache.
  constexpr size_t kCachedBytes = 8192;
  size_t step = pattern.size();
  for (size_t done = step; done < to.size(); done += step) {
    if (done <= kCachedBytes) step = done;
    std::memcpy(&to[done], to.data(), std::min(step, to.size() - done));
  }
}

void decompress(const Surface& from, const Surface& to) {
  const uint32_t blockHeight = formatInfo(from.format).blockHeight;
  std::vector<std::byte> texels;
  for (uint32_t z = 0; z < from.size[2]; ++z) {
    for (uint32_t top = 0; top < from.size[1]; top += blockHeight) {
      const Size3 band = {from.size[0], std::min(blockHeight, from.size[1] - top), 1};
      texels.resize(to.rowBytes() * band[1]);
      wavelane::decompress(from.format, band, {from.row(top / blockHeight, z), from.rowBytes()}, texels);
      copy(Surface::tight(to.format, band, texels.data()), to.part({0, top, z}, band));
    }
  }
}

}  // namespace wavelane::texel
