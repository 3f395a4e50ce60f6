#include <algorithm>

#include "process/modes.h"
#include "texel/check_bytes.h"
#include "wavelane/texels.h"

namespace wavelane {
namespace {

struct Share {
  uint32_t source;
  double weight;
};

/// For each texel along an axis, the source texels that it covers.
std::vector<std::vector<Share>> coverage(uint64_t from, uint64_t to) {
  std::vector<std::vector<Share>> all(to);
  for (uint64_t texel = 0; texel < to; ++texel) {
    // In these units a source texel is `to` long, and a target texel `from`.
    const uint64_t begin = texel * from;
    const uint64_t end = begin + from;
    for (uint64_t source = begin / to; source * to < end; ++source) {
      const uint64_t overlap = std::min(end, (source + 1) * to) - std::max(begin, source * to);
      all[texel].push_back({static_cast<uint32_t>(source), static_cast<double>(overlap) / static_cast<double>(from)});
    }
  }
  return all;
}

void addRow(const std::vector<std::vector<Share>>& columns, const std::vector<double>& row, double weight,
            std::vector<double>& sums) {
  for (size_t x = 0; x < columns.size(); ++x) {
    for (const Share column : columns[x]) {
      for (size_t channel = 0; channel < 4; ++channel) {
        sums[x * 4 + channel] += row[size_t{column.source} * 4 + channel] * (column.weight * weight);
      }
    }
  }
}

}  // namespace

void downsample(Format format, Size3 fromSize, std::span<const std::byte> from, Size3 toSize, std::span<std::byte> to) {
  const process::StandardFloats floats;
  const FormatInfo& info = formatInfo(format);
  texel::checkBytes(info, fromSize, from.size());
  texel::checkBytes(info, toSize, to.size());
  const auto columns = coverage(fromSize[0], toSize[0]);
  const auto rows = coverage(fromSize[1], toSize[1]);
  const size_t fromPitch = info.rowBytes(fromSize[0]);
  const size_t toPitch = info.rowBytes(toSize[0]);
  std::vector<double> sourceRow(size_t{fromSize[0]} * 4);
  std::vector<double> sums(size_t{toSize[0]} * 4);

  for (const std::vector<Share>& slices : coverage(fromSize[2], toSize[2])) {
    for (const std::vector<Share>& shares : rows) {
      std::ranges::fill(sums, 0);
      for (const Share slice : slices) {
        for (const Share row : shares) {
          const size_t rowIndex = size_t{slice.source} * fromSize[1] + row.source;
          decodeTexels(format, from.subspan(rowIndex * fromPitch, fromPitch), sourceRow);
          addRow(columns, sourceRow, slice.weight * row.weight, sums);
        }
      }
      encodeTexels(format, sums, to.first(toPitch));
      to = to.subspan(toPitch);
    }
  }
}

}  // namespace wavelane
