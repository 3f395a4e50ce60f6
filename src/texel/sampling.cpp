// The filters of sections 7.18 and 22.4 of the Direct3D 11.3 Functional Specification. They nest: an anisotropic
// filter combines several probes along a line, a probe combines one or two mips, and each mip gives a neighbourhood of
// up to eight texels. All of that works on codes, which are scaled to values once, at the end.
#include "texel/sampling.h"

#include <algorithm>
#include <functional>
#include <numeric>
#include <optional>
#include <span>

#include "ir/sampling.h"
#include "texel/level_of_detail.h"
#include "texel/neighbourhood.h"

namespace wavelane::texel {
namespace {

using enum ir::Op;
using ir::Type;
using namespace ir::sampling;

constexpr float kMaxLevel = 15;

/// Combines two taps, given the weight of the second, which is less than 1.
using Combine = Expr (*)(const Expr& first, const Expr& second, const Expr& weight);

/// Exact where the two are equal, as Direct3D demands, but NaN where either is infinite.
Expr blend(const Expr& first, const Expr& second, const Expr& weight) { return (second - first) * weight + first; }

Expr blendNonFinite(const Expr& first, const Expr& second, const Expr& weight) {
  return first.unless(weight > 0, first * (weight.like(1) - weight) + second * weight);
}

template <ir::Op extreme>
Expr pick(const Expr& first, const Expr& second, const Expr& weight) {
  return first.unless(weight > 0, first.apply(extreme, second));
}

/// Combines one channel of the texels in pairs, axis by axis.
Expr fold(const Neighbourhood& around, size_t channel, Combine combine) {
  std::vector<Expr> taps;
  for (const Texel& texel : around.texels) taps.push_back(texel[channel]);
  for (size_t axis = 0, count = taps.size(); count > 1; ++axis, count /= 2) {
    for (size_t pair = 0; pair < count / 2; ++pair) {
      const Expr first = taps[2 * pair];
      const Expr second = taps[2 * pair + 1];
      taps[pair] = first.value() == second.value() ? first : combine(first, second, around.weights[axis]);
    }
  }
  return taps[0];
}

Combine combineOf(FilterReduction reduction) {
  if (reduction == FilterReduction::Minimum) return pick<FMin>;
  return reduction == FilterReduction::Maximum ? pick<FMax> : blend;
}

/// Blends again those of the `means` that came out as NaN, behind one branch. They are the channels from `first` on.
void repairNonFinite(const Neighbourhood& around, size_t first, std::span<Expr> means) {
  std::vector<size_t> read;
  for (size_t i = 0; i < means.size(); ++i) {
    if (!means[i].value()->isConstant()) read.push_back(i);
  }
  if (read.empty()) return;
  Texel plain;
  for (const size_t i : read) plain.push_back(means[i]);
  const Expr sum = std::accumulate(plain.begin() + 1, plain.end(), plain.front());
  const auto repaired = [&] {
    Texel texel;
    for (const size_t i : read)
      texel.push_back(means[i].unless(means[i].differs(means[i]), fold(around, first + i, blendNonFinite)));
    return texel;
  };
  const Texel chosen = choose(sum.differs(sum), repaired, [&] { return plain; }, ir::Hint::Branch);
  for (size_t i = 0; i < read.size(); ++i) means[read[i]] = chosen[i];
}

/// Coordinates in texels take one probe, and integers cannot be blended.
Sampler suitedTo(const FormatInfo& format, Sampler sampler) {
  if (sampler.unnormalized) sampler.maxAnisotropy = 1;
  if (!format.integer()) return sampler;
  sampler.minFilter = sampler.magFilter = sampler.mipFilter = Filter::Point;
  sampler.maxAnisotropy = 1;
  return sampler;
}

class SampleEmitter {
 public:
  SampleEmitter(const TextureView& view, const Sampler& sampler, const ir::Inst& inst)
      : builder_(view.builder()),
        view_(view),
        sampler_(suitedTo(view.format(), sampler)),
        inst_(inst),
        reader_(view, sampler_, inst),
        firstMip_(builder_, builder_.u32(0)) {}

  Texel emit() const {
    if (inst_.op == SampleGrad && inst_.measures()) return measure();
    if (reader_.source() >= Component::Zero) return Texel(4, view_.constant(reader_.source()));
    if (inst_.op == Gather) return gather();
    const Texel texel = isAnisotropic() ? filterAlongLine() : probe(vector(kCoordinates), [&] { return level(); });
    return reader_.compares() ? Texel(4, texel[0]) : view_.swizzled(view_.scale(texel));
  }

 private:
  Expr operand(size_t index) const { return {builder_, inst_.operands[index]}; }
  Direction vector(size_t first) const { return {operand(first), operand(first + 1), operand(first + 2)}; }
  Expr side(size_t axis) const { return reader_.size()[axis].to(SToF, Type::F32); }
  Expr lastMip() const { return reader_.size()[3] - 1; }

  Texel gather() const {
    const std::vector<Texel> texels = reader_.read(Footprint::Gather, vector(kCoordinates), firstMip_).texels;
    Texel result;
    for (const size_t tap : {2, 3, 1, 0}) {
      result.push_back(reader_.compares() ? texels[tap][0] : view_.scale(reader_.channel(), texels[tap][0]));
    }
    return result;
  }

  // ---- The level of detail

  bool isAnisotropic() const {
    const bool is2D = view_.kind() == ResourceKind::Texture2D || view_.kind() == ResourceKind::Texture2DArray;
    return is2D && inst_.op == SampleGrad && sampler_.maxAnisotropy > 1;
  }

  Gradient gradient(size_t firstOperand) const {
    const Direction given = vector(firstOperand);
    Gradient steps(given.begin(), given.begin() + filteredAxes(view_.kind()));
    if (const std::optional<CubeFace>& face = reader_.face()) {
      const FaceVector at = face->toFace(vector(kCoordinates));
      const FaceVector change = face->toFace(given);
      const Expr growth = change.out / at.out;
      const Expr scale = at.out.like(0.5) / at.out;
      steps = {(change.s - at.s * growth) * scale, (change.t - at.t * growth) * scale};
    }
    for (size_t axis = 0; axis < steps.size(); ++axis) steps[axis] = steps[axis] * side(axis);
    return steps;
  }

  LineOfAnisotropy line() const {
    const Gradient dx = gradient(kGradientX);
    return lineOfAnisotropy(dx, gradient(kGradientY), sampler_.maxAnisotropy);
  }

  /// Before the sampler's bias and bounds.
  Expr level() const {
    if (inst_.op == Sample) return operand(kLevel);
    if (isAnisotropic()) return line().level;
    const Gradient dx = gradient(kGradientX);
    return isotropicLevel(dx, gradient(kGradientY));
  }

  Expr biased(const Expr& level) const { return sampler_.lodBias != 0 ? level + sampler_.lodBias : level; }

  /// From 0 to kMaxLevel.
  Expr clamped(const Expr& level) const {
    const float least = std::clamp(sampler_.minLod, 0.0F, kMaxLevel);
    const Expr bounded = level.apply(FMax, least).apply(FMin, std::clamp(sampler_.maxLod, least, kMaxLevel));
    if (inst_.op == Sample || operand(kLeastLevel).value()->is(0)) return bounded;
    return bounded.apply(FMax, operand(kLeastLevel)).apply(FMin, kMaxLevel);
  }

  /// Also held to the mips that the view has.
  Expr available(const Expr& level) const { return clamped(level).apply(FMin, lastMip().to(SToF, Type::F32)); }

  Texel measure() const {
    const Expr unclamped = biased(level());
    const Expr zero = unclamped.like(0);
    const Expr used = available(unclamped);
    // Vulkan names the mip that is read, where Direct3D leaves the fraction.
    const bool rounds =
        sampler_.mipFilter == Filter::Point && builder_.kernel().memoryModel != ir::MemoryModel::Direct3D;
    return {rounds ? (used + 0.5).apply(Floor) : used, unclamped, zero, zero};
  }

  // ---- Filters, from the outermost in

  /// Direct3D leaves the probes to the hardware, and these are NVIDIA's. They stand a texel apart, in pairs around the
  /// centre, and weigh what they cover of a line that is `ratio` texels long. As the ratio falls from 2 to 1, the only
  /// pair closes up into one probe.
  Texel filterAlongLine() const {
    const LineOfAnisotropy ellipse = line();
    const Expr ratio = toFixedPoint(ellipse.ratio);
    const Expr count = ((ratio * 0.5).apply(Ceil) * 2).unless(ratio.equals(1), 1);
    const Expr texelWidth = available(biased(ellipse.level)).apply(Exp2);
    const Expr spacing = texelWidth * ((ratio - 1) * 2 / ratio).apply(FMin, 1);
    const std::array steps = {ellipse.direction[0] * spacing / side(0), ellipse.direction[1] * spacing / side(1)};
    const Direction centre = vector(kCoordinates);

    // The loop carries the number of probes so far, their weight, and each channel of what they combine to.
    const size_t channels = reader_.compares() ? 1 : 4;
    const ir::Inst* loop = builder_.loop(ir::Values(2 + channels, builder_.f32(0)), [&](ir::Inst* self) {
      const std::vector<Expr> carried = exprsOf(builder_, self->parameters);
      const Expr& done = carried[0];
      const Expr place = done - (count - 1) * 0.5;
      const Direction at = {steps[0] * place + centre[0], steps[1] * place + centre[1], centre[2]};
      const Texel next = probe(at, [&] { return ellipse.level; });

      const Expr weight = ((ratio + 1) * 0.5 - place.apply(FAbs)).apply(FMin, 1);
      const Expr total = carried[1] + weight;
      const Texel combined = reduce({{Texel(carried.begin() + 2, carried.end()), next}, {weight / total}});
      Texel result;
      for (size_t channel = 0; channel < channels; ++channel) {
        result.push_back(combined[channel].unless(done.equals(0), next[channel]));
      }
      builder_.exitIf((done + 1 >= count).value(), self, valuesOf(result));
      result.insert(result.begin(), {done + 1, total});
      return valuesOf(result);
    });
    return exprsOf(builder_, loop->results);
  }

  /// `levelOf` is called only if the level matters.
  Texel probe(const Direction& at, const std::function<Expr()>& levelOf) const {
    const auto magnify = [&] { return filter(sampler_.magFilter, at, firstMip_); };
    if (sampler_.unnormalized || (sampler_.minFilter == sampler_.magFilter && !view_.hasMips())) return magnify();
    const Expr level = clamped(biased(levelOf()));
    if (sampler_.minFilter == sampler_.magFilter) return minify(at, level);
    return choose(level > 0, [&] { return minify(at, level); }, magnify);
  }

  Texel minify(const Direction& at, const Expr& exactLevel) const {
    if (!view_.hasMips()) return filter(sampler_.minFilter, at, firstMip_);
    const auto mipAt = [&](const Expr& real) {
      const Expr mip = real.to(FToS, Type::I32);
      return mip.value()->is(0) ? mip : mip.apply(UMin, lastMip());
    };
    if (sampler_.mipFilter == Filter::Point) return filter(sampler_.minFilter, at, mipAt(exactLevel + 0.5));

    const Expr level = toFixedPoint(exactLevel);
    const Expr mip = mipAt(level);
    const Expr weight = level - level.apply(Floor);
    const Expr between = weight > 0;
    const Texel finer = filter(sampler_.minFilter, at, mip);
    if (between.value()->is(0)) return finer;
    const auto both = [&] { return reduce({{finer, filter(sampler_.minFilter, at, mip + 1)}, {weight}}); };
    return choose(between & (mip < lastMip()), both, [&] { return finer; });
  }

  Texel filter(Filter filter, const Direction& at, const Expr& mip) const {
    return reduce(reader_.read(filter == Filter::Point ? Footprint::Point : Footprint::Linear, at, mip));
  }

  Texel reduce(const Neighbourhood& around) const {
    if (around.texels.size() == 1) return around.texels[0];
    const Combine combine = combineOf(sampler_.reduction);
    Texel result;
    for (size_t channel = 0; channel < around.texels[0].size(); ++channel)
      result.push_back(fold(around, channel, combine));
    if (combine != blend || view_.format().encoding != Encoding::Float || reader_.compares()) return result;
    // A shared test keeps all its channels alive, and shaders often leave alpha unused.
    const size_t colours = std::min<size_t>(result.size(), 3);
    repairNonFinite(around, 0, std::span(result).first(colours));
    repairNonFinite(around, colours, std::span(result).subspan(colours));
    return result;
  }

  ir::Builder& builder_;
  const TextureView& view_;
  Sampler sampler_;
  const ir::Inst& inst_;
  NeighbourhoodReader reader_;
  Expr firstMip_;
};

}  // namespace

Texel sample(const TextureView& view, const Sampler& sampler, const ir::Inst& inst) {
  return SampleEmitter(view, sampler, inst).emit();
}

}  // namespace wavelane::texel
