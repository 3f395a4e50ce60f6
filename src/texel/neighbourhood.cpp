#include "texel/neighbourhood.h"

#include "ir/sampling.h"
#include "support/check.h"
#include "texel/limits.h"

namespace wavelane::texel {
namespace {

using enum ir::Op;
using ir::Type;
using namespace ir::sampling;

constexpr float kMaxLayer = kMaxDepth - 1;

bool isCube(ResourceKind kind) { return kind == ResourceKind::TextureCube || kind == ResourceKind::TextureCubeArray; }

Expr passes(Comparison comparison, const Expr& reference, const Expr& texel) {
  switch (comparison) {
    case Comparison::Never: return texel.like(texel.builder().boolean(false));
    case Comparison::Less: return reference < texel;
    case Comparison::Equal: return reference.equals(texel);
    case Comparison::LessEqual: return reference <= texel;
    case Comparison::Greater: return reference > texel;
    case Comparison::NotEqual: return reference.differs(texel);
    case Comparison::GreaterEqual: return reference >= texel;
    case Comparison::Always: return texel.like(texel.builder().boolean(true));
  }
  internalError("unknown comparison");
}

}  // namespace

size_t filteredAxes(ResourceKind kind) {
  if (kind == ResourceKind::Texture1D || kind == ResourceKind::Texture1DArray) return 1;
  return kind == ResourceKind::Texture3D ? 3 : 2;
}

NeighbourhoodReader::NeighbourhoodReader(const TextureView& view, const Sampler& sampler, const ir::Inst& inst)
    : view_(view), sampler_(sampler), inst_(inst), size_(view.size()), zero_(size_[0].like(0)), layer_(firstLayer()) {
  const bool compares = view.builder().kernel().entry.resources[inst.sampler].comparison;
  if (compares || inst.op == Gather) source_ = view.source(inst.op == Gather ? inst.channel() : 0);
  if (compares && source_ < Component::Zero) {
    // A depth map has one channel, which GatherCmpGreen, Blue and Alpha compare as well.
    if (view.format().channelCount() == 1 && view.format().channels[0].bits != 0) source_ = Component::Red;
    reference_ = view.nearestCodeTo(channel(), operand(kReference));
  }
  if (isCube(view.kind())) {
    face_ = CubeFace::hitBy({operand(kCoordinates), operand(kCoordinates + 1), operand(kCoordinates + 2)});
  }
}

/// Of a cube array, the chosen cube's first face.
Expr NeighbourhoodReader::firstLayer() const {
  const ResourceKind kind = view_.kind();
  const bool cubes = kind == ResourceKind::TextureCubeArray;
  if (!cubes && kind != ResourceKind::Texture1DArray && kind != ResourceKind::Texture2DArray) return zero_;
  const Expr layer = operand(kLayer).apply(FMax, 0).apply(FMin, kMaxLayer).apply(Round).to(FToS, Type::I32);
  return cubes ? (layer * 6).apply(UMin, size_[2] - 6) : layer.apply(UMin, size_[2] - 1);
}

Expr NeighbourhoodReader::sizeAt(size_t axis, const Expr& mip) const {
  return mip.value()->is(0) ? size_[axis] : (size_[axis] >> mip).apply(UMax, 1);
}

/// Drops the channels that the result does not need, and compares.
Texel NeighbourhoodReader::needed(const Texel& codes) const {
  if (!reference_) return inst_.op == Gather ? Texel{codes[channel()]} : codes;
  const Expr code = codes[channel()].to(Bitcast, Type::F32);
  return {code.like(0).unless(passes(sampler_.comparison, *reference_, code), 1)};
}

Neighbourhood NeighbourhoodReader::read(Footprint footprint, const Direction& coordinates, const Expr& mip) const {
  if (face_) return readCube(footprint, coordinates, mip);
  const size_t axes = filteredAxes(view_.kind());
  Neighbourhood result;
  std::vector<Taps> taps;
  for (size_t axis = 0; axis < axes; ++axis) {
    const Coordinate coordinate = {coordinates[axis], sampler_.unnormalized};
    taps.push_back(address(sampler_.address[axis], footprint, coordinate, sizeAt(axis, mip), operand(kOffsets + axis)));
    result.weights.push_back(taps.back().weight);
  }
  for (size_t corner = 0; corner < (footprint == Footprint::Point ? 1U : 1U << axes); ++corner) {
    Position position = {zero_, zero_, layer_};
    for (size_t axis = 0; axis < axes; ++axis) {
      position[axis] = (corner >> axis & 1) != 0 ? taps[axis].second : taps[axis].first;
    }
    result.texels.push_back(needed(fetchOrBorder(position, mip)));
  }
  return result;
}

Texel NeighbourhoodReader::fetchOrBorder(const Position& position, const Expr& mip) const {
  Texel codes = view_.fetch(position, mip, ir::Hint::Tap);
  std::optional<Expr> outside;
  for (size_t axis = 0; axis < filteredAxes(view_.kind()); ++axis) {
    if (sampler_.address[axis] != AddressMode::Border) continue;
    const Expr off = position[axis] >= sizeAt(axis, mip);
    outside = outside ? *outside | off : off;
  }
  for (size_t channel = 0; outside && channel < codes.size(); ++channel) {
    // A fetch out of range gives zero already.
    const Expr border = view_.codeOf(channel, sampler_.border[channel]);
    if (!border.value()->is(0)) codes[channel] = codes[channel].unless(*outside, border);
  }
  return codes;
}

Neighbourhood NeighbourhoodReader::readCube(Footprint footprint, const Direction& direction, const Expr& mip) const {
  const Expr size = sizeAt(0, mip);
  const FaceVector at = face_->toFace(direction);
  const Expr scale = at.out.like(0.5) / at.out;
  const AddressMode mode = footprint == Footprint::Point ? AddressMode::Clamp : AddressMode::Border;
  const Taps x = address(mode, footprint, {(at.s * scale + 0.5).apply(Saturate)}, size, zero_);
  const Taps y = address(mode, footprint, {(at.t * scale + 0.5).apply(Saturate)}, size, zero_);
  const auto fetch = [&](const Expr& column, const Expr& row, const Expr& face) {
    return needed(view_.fetch({column, row, layer_ + face}, mip, ir::Hint::Tap));
  };
  if (footprint == Footprint::Point) return {{fetch(x.first, y.first, face_->index())}, {}};

  const CubeTaps taps = {{{x.first, y.first}, {x.second, y.first}, {x.first, y.second}, {x.second, y.second}}};
  const auto locate = [&](bool crossing) {
    std::vector<Expr> all;
    for (const auto& [column, row] : taps) {
      const Position position = crossing ? face_->acrossEdge(column, row, size) : Position{column, row, face_->index()};
      all.insert(all.end(), position.begin(), position.end());
    }
    return all;
  };
  const Expr offX = x.first >= size - 1;
  const Expr offY = y.first >= size - 1;
  const std::vector<Expr> all = choose(offX | offY, [&] { return locate(true); }, [&] { return locate(false); });

  Neighbourhood result{.weights = {x.weight, y.weight}};
  for (size_t first = 0; first < all.size(); first += 3) {
    result.texels.push_back(fetch(all[first], all[first + 1], all[first + 2]));
  }
  if (!view_.format().integer()) fillCorner(result.texels, offX & offY, taps, size);
  return result;
}

/// Three texels meet at a cube's corner. The fourth tap is their mean.
void NeighbourhoodReader::fillCorner(std::vector<Texel>& texels, const Expr& atCorner, const CubeTaps& taps,
                                     const Expr& size) const {
  const size_t channels = texels[0].size();
  const auto flattened = [&](bool fill) {
    std::vector<Expr> all;
    for (size_t tap = 0; tap < 4; ++tap) {
      for (size_t channel = 0; channel < channels; ++channel) {
        all.push_back(texels[tap][channel]);
        if (!fill) continue;
        const Expr others = texels[tap ^ 1][channel] + texels[tap ^ 2][channel] + texels[tap ^ 3][channel];
        all.back() = all.back().unless((taps[tap].first >= size) & (taps[tap].second >= size), others * (1.0 / 3));
      }
    }
    return all;
  };
  const std::vector<Expr> all = choose(atCorner, [&] { return flattened(true); }, [&] { return flattened(false); });
  for (size_t index = 0; index < all.size(); ++index) {
    Expr& value = texels[index / channels][index % channels];
    if (!value.value()->isConstant()) value = all[index];
  }
}

}  // namespace wavelane::texel
