// Follows sections 7.18 and 22.4 of the Direct3D 11.3 Functional Specification. Blend weights keep full precision,
// where it asks for eight bits or more.
#include "texel/sampling.h"

#include <algorithm>
#include <functional>
#include <optional>

#include "ir/sampling.h"
#include "support/check.h"
#include "texel/addressing.h"
#include "texel/cube.h"

namespace wavelane::texel {
namespace {

using enum ir::Op;
using ir::Type;
using namespace ir::sampling;

constexpr float kMaxLayer = 2047;
constexpr float kMaxLevel = 15;

bool isCube(ResourceKind kind) { return kind == ResourceKind::TextureCube || kind == ResourceKind::TextureCubeArray; }

size_t filteredAxes(ResourceKind kind) {
  return kind == ResourceKind::Texture3D ? 3 : kind <= ResourceKind::Texture1DArray ? 1 : 2;
}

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

Texel blend(Texel from, const Texel& to, const Expr& weight) {
  for (size_t channel = 0; channel < from.size(); ++channel) {
    Expr& value = from[channel];
    if (value.value() != to[channel].value()) value = (to[channel] - value) * weight + value;
  }
  return from;
}

/// The texels around a point, x changing fastest, and for each axis the weight of its second tap.
struct Neighbourhood {
  std::vector<Texel> texels;
  std::vector<Expr> weights;
};

/// Until `emit` scales them, its texels are codes, or the 0 or 1 of a comparison. They hold only the channels that
/// the result needs.
class SampleEmitter {
 public:
  SampleEmitter(const TextureView& view, const Sampler& sampler, const ir::Inst& inst)
      : builder_(view.builder()),
        view_(view),
        sampler_(sampler),
        inst_(inst),
        size_(view.size()),
        zero_(builder_, builder_.u32(0)),
        layer_(firstLayer()) {
    if (builder_.kernel().entry.resources[inst.sampler].comparison) {
      reference_ = view.quantized(operand(kReference));
    }
    if (isCube(view.kind())) face_ = CubeFace::hitBy(vector(kCoordinates));
    // Integers cannot be blended.
    if (view.format().integer()) sampler_.minFilter = sampler_.magFilter = sampler_.mipFilter = Filter::Point;
  }

  Texel emit() const {
    if (inst_.op == Gather) return gather();
    if (inst_.immediate == kMeasures) return measure();
    const Texel texel = filterByLevel();
    return reference_ ? Texel(4, texel[0]) : view_.scale(texel);
  }

 private:
  Expr operand(size_t index) const { return {builder_, inst_.operands[index]}; }
  Direction vector(size_t first) const { return {operand(first), operand(first + 1), operand(first + 2)}; }

  std::vector<Expr> choose(const Expr& condition, const std::function<std::vector<Expr>()>& whenTrue,
                           const std::function<std::vector<Expr>()>& whenFalse) const {
    if (condition.value()->isConstant()) return condition.value()->is(0) ? whenFalse() : whenTrue();
    const auto arm = [](const auto& make) { return [&make](ir::Inst*) { return valuesOf(make()); }; };
    return exprsOf(builder_, builder_.branch(condition.value(), arm(whenTrue), arm(whenFalse))->results);
  }

  /// Of a cube array, the chosen cube's first face.
  Expr firstLayer() const {
    const ResourceKind kind = view_.kind();
    const bool cubes = kind == ResourceKind::TextureCubeArray;
    if (!cubes && kind != ResourceKind::Texture1DArray && kind != ResourceKind::Texture2DArray) return zero_;
    const Expr layer = operand(kLayer).apply(FMax, 0).apply(FMin, kMaxLayer).apply(Round).to(FToS, Type::I32);
    return cubes ? (layer * 6).apply(UMin, size_[2] - 6) : layer.apply(UMin, size_[2] - 1);
  }

  Expr sizeAt(size_t axis, const Expr& mip) const {
    return mip.value()->is(0) ? size_[axis] : (size_[axis] >> mip).apply(UMax, 1);
  }

  Texel gather() const {
    const std::vector<Texel> texels = neighbourhood(Footprint::Gather, zero_).texels;
    Texel result;
    for (const size_t tap : {2, 3, 1, 0}) {
      result.push_back(reference_ ? texels[tap][0] : view_.scale(inst_.immediate, texels[tap][0]));
    }
    return result;
  }

  /// The square of a gradient's length, in texels of the first mip.
  Expr squaredStep(const Direction& gradient) const {
    std::vector<Expr> steps(gradient.begin(), gradient.begin() + filteredAxes(view_.kind()));
    if (face_) {
      const FaceVector at = face_->toFace(vector(kCoordinates));
      const FaceVector change = face_->toFace(gradient);
      const Expr growth = change.out / at.out;
      const Expr scale = at.out.like(0.5) / at.out;
      steps = {(change.s - at.s * growth) * scale, (change.t - at.t * growth) * scale};
    }
    std::optional<Expr> sum;
    for (size_t axis = 0; axis < steps.size(); ++axis) {
      const Expr texels = steps[axis] * size_[axis].to(SToF, Type::F32);
      sum = sum ? texels * texels + *sum : texels * texels;
    }
    return *sum;
  }

  Expr unclampedLevel() const {
    const Expr level =
        inst_.op == Sample
            ? operand(kLevel)
            : squaredStep(vector(kGradientX)).apply(FMax, squaredStep(vector(kGradientY))).apply(Log2) * 0.5;
    return sampler_.lodBias != 0 ? level + sampler_.lodBias : level;
  }

  Expr levelOfDetail() const {
    const Expr level = unclampedLevel().apply(FMax, std::max(sampler_.minLod, 0.0F));
    const Expr bounded = level.apply(FMin, std::clamp(sampler_.maxLod, 0.0F, kMaxLevel));
    if (inst_.op == Sample || operand(kLeastLevel).value()->is(0)) return bounded;
    return bounded.apply(FMax, operand(kLeastLevel)).apply(FMin, kMaxLevel);
  }

  Texel measure() const {
    const Expr level = levelOfDetail().apply(FMin, (size_[3] - 1).to(SToF, Type::F32));
    return {level, unclampedLevel(), level.like(0), level.like(0)};
  }

  Texel filterByLevel() const {
    if (sampler_.minFilter == sampler_.magFilter && !view_.hasMips()) return filter(sampler_.magFilter, zero_);
    const Expr level = levelOfDetail();
    if (sampler_.minFilter == sampler_.magFilter) return minify(level);
    return choose(level > 0, [&] { return minify(level); }, [&] { return filter(sampler_.magFilter, zero_); });
  }

  Texel minify(const Expr& level) const {
    if (!view_.hasMips()) return filter(sampler_.minFilter, zero_);
    const Expr last = size_[3] - 1;
    const auto mipAt = [&](const Expr& real) {
      const Expr mip = real.to(FToS, Type::I32);
      return mip.value()->is(0) ? mip : mip.apply(UMin, last);
    };
    if (sampler_.mipFilter == Filter::Point) return filter(sampler_.minFilter, mipAt(level + 0.5));

    const Expr mip = mipAt(level);
    const Expr weight = level - level.apply(Floor);
    const Expr between = weight > 0;
    const Texel finer = filter(sampler_.minFilter, mip);
    if (between.value()->is(0)) return finer;
    return choose(
        between & (mip < last), [&] { return blend(finer, filter(sampler_.minFilter, mip + 1), weight); },
        [&] { return finer; });
  }

  Texel filter(Filter filter, const Expr& mip) const {
    auto [texels, weights] = neighbourhood(filter == Filter::Point ? Footprint::Point : Footprint::Linear, mip);
    for (size_t axis = 0, count = texels.size(); count > 1; ++axis, count /= 2) {
      for (size_t pair = 0; pair < count / 2; ++pair) {
        texels[pair] = blend(texels[2 * pair], texels[2 * pair + 1], weights[axis]);
      }
    }
    return texels[0];
  }

  /// Drops the channels that the result does not need, and compares.
  Texel needed(const Texel& codes) const {
    const size_t channel = inst_.op == Gather ? inst_.immediate : 0;
    if (!reference_) return inst_.op == Gather ? Texel{codes[channel]} : codes;
    const Expr value = view_.scale(channel, codes[channel]).to(Bitcast, Type::F32);
    return {value.like(0).unless(passes(sampler_.comparison, *reference_, value), 1)};
  }

  Neighbourhood neighbourhood(Footprint footprint, const Expr& mip) const {
    if (face_) return cubeNeighbourhood(footprint, mip);
    const size_t axes = filteredAxes(view_.kind());
    Neighbourhood result;
    std::vector<Taps> taps;
    for (size_t axis = 0; axis < axes; ++axis) {
      taps.push_back(address(sampler_.address[axis], footprint, operand(kCoordinates + axis), sizeAt(axis, mip),
                             operand(kOffsets + axis)));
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

  Texel fetchOrBorder(const Position& position, const Expr& mip) const {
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

  Neighbourhood cubeNeighbourhood(Footprint footprint, const Expr& mip) const {
    const Expr size = sizeAt(0, mip);
    const FaceVector at = face_->toFace(vector(kCoordinates));
    const Expr scale = at.out.like(0.5) / at.out;
    const AddressMode mode = footprint == Footprint::Point ? AddressMode::Clamp : AddressMode::Border;
    const Taps x = address(mode, footprint, (at.s * scale + 0.5).apply(Saturate), size, zero_);
    const Taps y = address(mode, footprint, (at.t * scale + 0.5).apply(Saturate), size, zero_);
    const auto fetch = [&](const Expr& column, const Expr& row, const Expr& face) {
      return needed(view_.fetch({column, row, layer_ + face}, mip, ir::Hint::Tap));
    };
    if (footprint == Footprint::Point) return {{fetch(x.first, y.first, face_->index())}, {}};

    const std::pair<Expr, Expr> taps[] = {
        {x.first, y.first}, {x.second, y.first}, {x.first, y.second}, {x.second, y.second}};
    const auto locate = [&](bool crossing) {
      std::vector<Expr> all;
      for (const auto& [column, row] : taps) {
        const Position position =
            crossing ? face_->acrossEdge(column, row, size) : Position{column, row, face_->index()};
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
  void fillCorner(std::vector<Texel>& texels, const Expr& atCorner, std::span<const std::pair<Expr, Expr>> taps,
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

  ir::Builder& builder_;
  const TextureView& view_;
  Sampler sampler_;
  const ir::Inst& inst_;
  std::vector<Expr> size_;
  Expr zero_;
  Expr layer_;
  std::optional<Expr> reference_;
  std::optional<CubeFace> face_;
};

}  // namespace

Texel sample(const TextureView& view, const Sampler& sampler, const ir::Inst& inst) {
  return SampleEmitter(view, sampler, inst).emit();
}

}  // namespace wavelane::texel
