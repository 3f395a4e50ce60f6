// A blit works a row at a time. A point filter picks the stored bits, and converts them only if the formats differ. A
// linear filter decodes each source row that it needs once, blends along it, and then blends the rows.
#include "texel/blit.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <optional>
#include <vector>

#include "process/modes.h"
#include "support/check.h"
#include "support/rounding.h"
#include "wavelane/texels.h"

namespace wavelane::texel {
namespace {

/// Where one texel alone counts, it is both taps, each with half the weight. A weight of 0 would spoil an infinity.
struct Taps {
  uint32_t first = 0;
  uint32_t second = 0;
  float weight = 0.5F;  ///< Of the second.
};

bool blends(const Blit& blit) { return blit.filter == Filter::Linear && !formatInfo(blit.from.format).integer(); }

Taps tapsAt(const Blit& blit, size_t axis, uint32_t texel) {
  const auto [begin, end] = blit.stretches[axis];
  const double centre = begin + (texel + 0.5) * (end - begin) / blit.to.size[axis];
  const double position = std::clamp(blends(blit) ? centre - 0.5 : std::floor(centre), 0.0, blit.from.size[axis] - 1.0);
  const auto first = static_cast<uint32_t>(position);
  if (position == first) return {first, first};
  return {first, first + 1, static_cast<float>(position - first)};
}

/// The box of whole blocks that a blit reads.
struct Reach {
  explicit Reach(const Blit& blit) {
    const FormatInfo& format = formatInfo(blit.from.format);
    const Size3 block = {format.blockWidth, format.blockHeight, 1};
    for (size_t axis = 0; axis < 3; ++axis) {
      const Taps one = tapsAt(blit, axis, 0);
      const Taps other = tapsAt(blit, axis, blit.to.size[axis] - 1);
      origin[axis] = std::min(one.first, other.first) / block[axis] * block[axis];
      const uint32_t end = roundUp(std::max(one.second, other.second) + 1, block[axis]);
      extent[axis] = std::min(end, blit.from.size[axis]) - origin[axis];
    }
  }

  Size3 origin{};
  Size3 extent{};
};

/// For each axis, the taps of each texel of the target.
using Plan = std::array<std::vector<Taps>, 3>;

/// The taps count from `origin`.
Plan planOf(const Blit& blit, Size3 origin) {
  Plan plan;
  for (size_t axis = 0; axis < 3; ++axis) {
    plan[axis].reserve(blit.to.size[axis]);
    for (uint32_t texel = 0; texel < blit.to.size[axis]; ++texel) {
      const Taps taps = tapsAt(blit, axis, texel);
      plan[axis].push_back({taps.first - origin[axis], taps.second - origin[axis], taps.weight});
    }
  }
  return plan;
}

// ---- The point filter

template <size_t kBytes>
void pickTexels(const std::byte* from, std::span<const Taps> columns, std::byte* to) {
  for (const Taps& column : columns) {
    std::memcpy(to, from + column.first * kBytes, kBytes);
    to += kBytes;
  }
}

auto pickerFor(uint32_t texelBytes) {
  switch (texelBytes) {
    case 1: return pickTexels<1>;
    case 2: return pickTexels<2>;
    case 4: return pickTexels<4>;
    case 8: return pickTexels<8>;
    case 12: return pickTexels<12>;
    case 16: return pickTexels<16>;
    default: internalError("a texel of an unknown size");
  }
}

/// `Real` holds every value of the source's format.
template <class Real>
void pickRows(const Surface& from, const Plan& plan, const Surface& to) {
  const FormatInfo& format = formatInfo(from.format);
  const auto pick = pickerFor(format.bytes);
  const auto isJump = [](const Taps& left, const Taps& right) { return right.first != left.first + 1; };
  const bool keepsColumns = std::ranges::adjacent_find(plan[0], isJump) == plan[0].end();
  const size_t rowBytes = to.rowBytes();
  std::vector<std::byte> picked(format.rowBytes(to.size[0]));
  std::vector<Real> numbers(size_t{to.size[0]} * 4);
  for (size_t z = 0; z < to.size[2]; ++z) {
    for (size_t y = 0; y < to.size[1]; ++y) {
      const std::byte* texels = from.row(plan[1][y].first, plan[2][z].first);
      if (keepsColumns) {
        texels += size_t{plan[0][0].first} * format.bytes;
      } else {
        pick(texels, plan[0], picked.data());
        texels = picked.data();
      }
      if (from.format == to.format) {
        std::memmove(to.row(y, z), texels, rowBytes);
        continue;
      }
      decodeTexels(from.format, {texels, picked.size()}, numbers);
      encodeTexels(to.format, numbers, {to.row(y, z), rowBytes});
    }
  }
}

// ---- The linear filter

using Row = std::vector<float>;

void blendRows(const Row& first, const Row& second, float weight, Row& result) {
  result.resize(first.size());
  for (size_t index = 0; index < result.size(); ++index)
    result[index] = first[index] * (1 - weight) + second[index] * weight;
}

/// Gives the rows of one slice of the source, blended along and between its rows.
class SliceFilter {
 public:
  SliceFilter(const Surface& from, std::span<const Taps> columns, uint32_t slice)
      : from_(from), columns_(columns), slice_(slice), decoded_(size_t{from.size[0]} * 4) {}

  const Row& at(const Taps& rows) {
    const Row& first = stretched(rows.first);
    if (rows.second == rows.first) return first;
    blendRows(first, stretched(rows.second), rows.weight, blended_);
    return blended_;
  }

 private:
  using Rgba = float __attribute__((vector_size(16), aligned(4), may_alias));

  /// The last even row and the last odd one are kept, since taps are neighbours and move one way.
  const Row& stretched(uint32_t y) {
    auto& [number, row] = kept_[y % 2];
    if (number == y) return row;
    number = y;
    decodeTexels(from_.format, {from_.row(y, slice_), from_.rowBytes()}, decoded_);
    row.resize(columns_.size() * 4);
    const auto* texels = reinterpret_cast<const Rgba*>(decoded_.data());
    auto* results = reinterpret_cast<Rgba*>(row.data());
    for (size_t x = 0; x < columns_.size(); ++x) {
      const Taps& column = columns_[x];
      results[x] = texels[column.first] * (1 - column.weight) + texels[column.second] * column.weight;
    }
    return row;
  }

  const Surface& from_;
  std::span<const Taps> columns_;
  uint32_t slice_;
  Row decoded_;
  std::array<std::pair<std::optional<uint32_t>, Row>, 2> kept_;
  Row blended_;
};

void filterRows(const Surface& from, const Plan& plan, const Surface& to) {
  Row blended;
  for (size_t z = 0; z < to.size[2]; ++z) {
    const Taps& slices = plan[2][z];
    SliceFilter near(from, plan[0], slices.first);
    SliceFilter far(from, plan[0], slices.second);
    for (size_t y = 0; y < to.size[1]; ++y) {
      const Row* row = &near.at(plan[1][y]);
      if (slices.second != slices.first) {
        blendRows(*row, far.at(plan[1][y]), slices.weight, blended);
        row = &blended;
      }
      encodeTexels(to.format, *row, {to.row(y, z), to.rowBytes()});
    }
  }
}

bool liesBetweenTexels(const std::vector<Taps>& axis) {
  return std::ranges::any_of(axis, [](const Taps& taps) { return taps.second != taps.first; });
}

/// Texels convert fastest with red first, and the order makes no difference between two surfaces that share it.
Surface withRedFirst(Surface surface) {
  if (surface.format == Format::B8G8R8A8_UNORM) surface.format = Format::R8G8B8A8_UNORM;
  return surface;
}

}  // namespace

Surface Blit::source() const {
  if (to.isEmpty()) return from.part({}, {});
  const Reach reach(*this);
  return from.part(reach.origin, reach.extent);
}

void Blit::run() const {
  if (to.isEmpty()) return;
  const process::StandardFloats floats;
  const Plan plan = planOf(*this, Reach(*this).origin);
  Surface texels = source();
  std::vector<std::byte> decoded;
  if (const FormatInfo& format = formatInfo(from.format); format.compressed()) {
    decoded.resize(formatInfo(format.decoded).byteCount(texels.size));
    texels = Surface::tight(format.decoded, texels.size, decoded.data());
    decompress(source(), texels);
  }
  const bool filters = std::ranges::any_of(plan, liesBetweenTexels);
  if (filters && texels.format == to.format) {
    filterRows(withRedFirst(texels), plan, withRedFirst(to));
  } else if (filters) {
    filterRows(texels, plan, to);
  } else if (formatInfo(from.format).integer()) {
    pickRows<double>(texels, plan, to);
  } else {
    pickRows<float>(texels, plan, to);
  }
}

}  // namespace wavelane::texel
