// Reading, writing, sampling and measuring images.
#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <span>
#include <utility>

#include "front/derivative.h"
#include "front/spirv/instructions/handlers.h"
#include "front/spirv/translate/scalars.h"
#include "ir/math.h"
#include "ir/sampling.h"

namespace wavelane::spirv_reader {
namespace {

using ir::Op;

/// What an instruction's optional image operands say.
struct ImageOperands {
  Value* level = nullptr;
  Value* bias = nullptr;
  Value* leastLevel = nullptr;
  Values gradients[2];
  Values offset;
  bool fourOffsets = false;
  std::optional<bool> isSigned;
  Sharing sharing;
};

/// The mask is at `next`, and the operands follow it in the order of their bits.
ImageOperands readImageOperands(Translator& t, const Instruction& inst, size_t next) {
  ImageOperands operands;
  const uint32_t mask = inst[next++];
  const auto takeOffsets = [&] {
    operands.offset = each([&](Value* x) { return toIndex(t.b, x); }, t.objects.data(inst[next++]));
  };
  for (uint32_t bit = 1; bit != 0 && bit <= mask; bit <<= 1) {
    switch (mask & bit) {
      case 0:
      case spv::ImageOperandsNontemporalMask: break;  // A hint.
      case spv::ImageOperandsBiasMask: operands.bias = t.objects.scalar(inst[next++]); break;
      case spv::ImageOperandsLodMask: operands.level = t.objects.scalar(inst[next++]); break;
      case spv::ImageOperandsMinLodMask: operands.leastLevel = t.objects.scalar(inst[next++]); break;
      case spv::ImageOperandsGradMask:
        for (Values& gradient : operands.gradients) gradient = t.objects.data(inst[next++]);
        break;
      case spv::ImageOperandsConstOffsetMask:
      case spv::ImageOperandsOffsetMask: takeOffsets(); break;
      case spv::ImageOperandsConstOffsetsMask:
      case spv::ImageOperandsOffsetsMask:
        takeOffsets();
        operands.fourOffsets = true;
        if (operands.offset.size() != 8) t.invalid("a gather's Offsets must be four pairs");
        break;
      case spv::ImageOperandsMakeTexelAvailableMask:
      case spv::ImageOperandsMakeTexelVisibleMask: operands.sharing.coherentFor = t.memory.scope(inst[next++]); break;
      case spv::ImageOperandsNonPrivateTexelMask: operands.sharing.nonPrivate = true; break;
      case spv::ImageOperandsVolatileTexelMask: operands.sharing.isVolatile = true; break;
      case spv::ImageOperandsSignExtendMask: operands.isSigned = true; break;
      case spv::ImageOperandsZeroExtendMask: operands.isSigned = false; break;
      case spv::ImageOperandsSampleMask: t.unsupported(inst.name() + " with a Sample operand");
      default: t.unsupported(fmt::format("the image operand {:#x} of {}", bit, inst.name()));
    }
  }
  if (operands.isSigned) t.resources.setSignedness(t.objects[inst[0]], *operands.isSigned);
  return operands;
}

/// The channels of the IR's texel that holds scalars of this type.
std::vector<ir::Type> texelOf(ir::Type scalar) {
  if (scalar == ir::Type::I64) return {scalar};
  return std::vector(4, isFloat(scalar) ? ir::Type::F32 : ir::Type::I32);
}

Value* convertChannel(Translator& t, Value* value, ir::Type to, bool isSigned) {
  return isFloat(to) ? t.b.convert(Op::FConvert, to, value) : resize(t.b, value, to, isSigned);
}

/// As the instruction's result, which may have fewer channels, and narrower ones.
Values asResult(Translator& t, const Instruction& inst, Values channels) {
  // A 64-bit texel has only red. Its alpha is 1, unless the descriptor is null and so has no width.
  if (channels[0]->type == ir::Type::I64 && t.resultType(inst).scalars == 4) {
    const ir::Inst* size =
        t.resources.accessImage(Op::TextureSize, t.objects[inst[0]], {t.b.u32(0)}, texelOf(ir::Type::I32));
    channels.resize(3, t.b.constant(ir::Type::I64, 0));
    channels.push_back(resize(t.b, t.b(Op::UMin, size->results[0], t.b.u32(1)), ir::Type::I64, false));
  }
  channels.resize(t.resultType(inst).scalars, t.b.constant(channels[0]->type, 0));
  return each([&](Value* channel) { return convertChannel(t, channel, t.resultScalar(inst), false); }, channels);
}

/// x, y and z, where a layer is always z.
Values texelAddress(Translator& t, const Object& image, Id coordinates, const Values& offset = {}) {
  const ImageType type(*image.type);
  const Values& given = t.objects.data(coordinates);
  Values address(3, t.b.u32(0));
  for (size_t i = 0; i < std::min<size_t>(type.dimensions() + (type.layered ? 1 : 0), 3); ++i) {
    Value* coordinate = toIndex(t.b, given.at(i));
    if (i < offset.size()) coordinate = t.b(Op::IAdd, coordinate, offset[i]);
    address[i < type.dimensions() ? i : 2] = coordinate;
  }
  return address;
}

void combineWithSampler(Translator& t, const Instruction& inst) {
  Object combined = t.objects[inst[0]];
  const Object& sampler = t.objects[inst[1]];
  combined.sampler = sampler.sampler;
  combined.origin = t.origins.after({Origins::Step::Kind::Sampler, combined.origin, sampler.origin});
  t.objects.define(inst.result, std::move(combined));
}

void imageOf(Translator& t, const Instruction& inst) { t.objects.define(inst.result, t.objects[inst[0]]); }

void pointToTexel(Translator& t, const Instruction& inst) {
  Object texel = t.objects[inst[0]];
  texel.scalars = texelAddress(t, texel, inst[1]);
  t.objects.define(inst.result, std::move(texel));
}

Values read(Translator& t, const Instruction& inst) {
  const Object& image = t.objects[inst[0]];
  const ImageOperands extra = readImageOperands(t, inst, 2);
  if (extra.level != nullptr && inst.op == spv::OpImageRead) t.unsupported("OpImageRead with a Lod operand");
  Values address = texelAddress(t, image, inst[1], extra.offset);
  address.push_back(extra.level != nullptr ? toIndex(t.b, extra.level) : t.b.u32(0));
  t.memory.beforeRead(image, extra.sharing);
  return asResult(t, inst,
                  t.resources.accessImage(Op::TextureLoad, image, address, texelOf(t.resultScalar(inst)))->results);
}

void write(Translator& t, const Instruction& inst) {
  const Object& image = t.objects[inst[0]];
  const ImageOperands extra = readImageOperands(t, inst, 3);
  if (extra.level != nullptr) t.unsupported("OpImageWrite with a Lod operand");
  const Type& given = *t.objects[inst[2]].type;
  const bool isSigned = extra.isSigned.value_or(ir::math::isSigned(given.scalar));
  const std::vector<ir::Type> texel = texelOf(given.scalarType());
  Values operands = texelAddress(t, image, inst[1], extra.offset);
  const size_t end = operands.size() + texel.size();
  for (Value* channel : t.objects.data(inst[2])) operands.push_back(convertChannel(t, channel, texel[0], isSigned));
  operands.resize(end, t.b.constant(texel[0], 0));
  t.memory.beforeWrite(image, extra.sharing);
  t.resources.accessImage(Op::TextureStore, image, std::move(operands), {});
}

/// How an instruction samples.
struct Sampling {
  bool gathers = false;
  bool compares = false;
  bool projects = false;  ///< It divides by the coordinate after the last.
};

/// All that ir/sampling.h lists, with zeros for the indices and the offsets.
Values samplingOperands(Translator& t, const Instruction& inst, Sampling how, Op op, const ImageOperands& extra) {
  using namespace ir::sampling;
  const ImageType type(*t.objects[inst[0]].type);
  Values operands(ir::operandCount(op), t.b.f32(0));
  std::fill_n(operands.begin() + kOffsets, 3, t.b.u32(0));
  const auto put = [&](size_t position, Value* value) {
    operands[position] = t.b.convert(Op::FConvert, ir::Type::F32, value);
  };
  const Values& coordinates = t.objects.data(inst[1]);
  const auto projected = [&](Value* value) {
    return how.projects ? t.b(Op::FDiv, value, coordinates.at(type.dimensions())) : value;
  };
  for (size_t i = 0; i < type.dimensions(); ++i) put(kCoordinates + i, projected(coordinates.at(i)));
  if (type.layered && inst.op != spv::OpImageQueryLod) put(kLayer, coordinates.at(type.dimensions()));
  if (how.compares) put(kReference, projected(t.objects.scalar(inst[2])));
  if (op == Op::Sample) put(kLevel, extra.level);
  if (op == Op::SampleGrad) {
    // A bias adds to the level, which is the logarithm of the gradients' length.
    Value* scale =
        extra.bias != nullptr ? t.b(Op::Exp2, t.b.convert(Op::FConvert, ir::Type::F32, extra.bias)) : nullptr;
    const auto gradient = [&](unsigned axis, size_t i) {
      if (!extra.gradients[axis].empty()) return extra.gradients[axis].at(i);
      Value* slope = front::derivative(t.b, operands[kCoordinates + i], axis, false);
      return scale != nullptr ? t.b(Op::FMul, slope, scale) : slope;
    };
    for (size_t i = 0; i < type.dimensions(); ++i) {
      put(kGradientX + i, gradient(0, i));
      put(kGradientY + i, gradient(1, i));
    }
    if (extra.leastLevel != nullptr) put(kLeastLevel, extra.leastLevel);
  }
  return operands;
}

Values sample(Translator& t, const Instruction& inst, Sampling how) {
  using namespace ir::sampling;
  const Object& image = t.objects[inst[0]];
  const ImageOperands extra = readImageOperands(t, inst, how.gathers || how.compares ? 3 : 2);
  if (how.gathers && (extra.level != nullptr || extra.bias != nullptr || extra.leastLevel != nullptr))
    t.unsupported(inst.name() + " with a Lod, Bias or MinLod operand");
  Op op = extra.level != nullptr ? Op::Sample : Op::SampleGrad;
  if (how.gathers) op = Op::Gather;
  Values operands = samplingOperands(t, inst, how, op, extra);
  const auto at = [&](std::span<Value* const> offset) {
    for (size_t i = 0; i < std::min<size_t>(offset.size(), 3); ++i) operands[kOffsets + i] = offset[i];
    ir::Inst* made = t.resources.accessImage(op, image, {operands.begin() + kCoordinates, operands.end()},
                                             texelOf(t.resultScalar(inst)));
    if (how.gathers && !how.compares) made->set(ir::Immediate::Channel, t.objects.number(inst[2]) % 4);
    made->sampler = t.resources.samplerFor(made->sampler, how.compares);
    return made->results;
  };
  if (!extra.fourOffsets) return asResult(t, inst, at(extra.offset));
  // Each offset gives the texel that a gather puts last.
  Values texel;
  for (size_t i = 0; i < 4; ++i) texel.push_back(at(std::span(extra.offset).subspan(2 * i, 2)).back());
  return asResult(t, inst, texel);
}

Handlers::Expression sampling(Sampling how) {
  return [how](Translator& t, const Instruction& inst) { return sample(t, inst, how); };
}

/// The level that an implicit sample would use, and that level before it is clamped.
Values queryLevel(Translator& t, const Instruction& inst) {
  using namespace ir::sampling;
  const Values operands = samplingOperands(t, inst, {}, Op::SampleGrad, {});
  ir::Inst* made = t.resources.accessImage(Op::SampleGrad, t.objects[inst[0]],
                                           {operands.begin() + kCoordinates, operands.end()}, texelOf(ir::Type::F32));
  made->set(ir::Immediate::Measures, kMeasures);
  return asResult(t, inst, made->results);
}

Values measure(Translator& t, const Instruction& inst) {
  const Object& image = t.objects[inst[0]];
  const ImageType type(*image.type);
  Value* level = inst.op == spv::OpImageQuerySizeLod ? toIndex(t.b, t.objects.scalar(inst[1])) : t.b.u32(0);
  const Values all = t.resources.accessImage(Op::TextureSize, image, {level}, texelOf(ir::Type::I32))->results;
  if (inst.op == spv::OpImageQueryLevels) return asResult(t, inst, {all[3]});
  Values size(all.begin(), all.begin() + static_cast<ptrdiff_t>(type.isCube() ? 2 : type.dimensions()));
  if (type.layered) size.push_back(type.isCube() ? t.b(Op::UDiv, all[2], t.b.u32(6)) : all[2]);
  return asResult(t, inst, size);
}

}  // namespace

void addImageInstructions(Handlers& on) {
  on.statement(spv::OpSampledImage, combineWithSampler);
  on.statement(spv::OpImage, imageOf);
  on.statement(spv::OpImageTexelPointer, pointToTexel);
  on.expression(spv::OpImageFetch, read);
  on.expression(spv::OpImageRead, read);
  on.statement(spv::OpImageWrite, write);
  on.expression(spv::OpImageSampleExplicitLod, sampling({}));
  on.expression(spv::OpImageSampleImplicitLod, sampling({}));
  on.expression(spv::OpImageSampleDrefExplicitLod, sampling({.compares = true}));
  on.expression(spv::OpImageSampleDrefImplicitLod, sampling({.compares = true}));
  on.expression(spv::OpImageSampleProjExplicitLod, sampling({.projects = true}));
  on.expression(spv::OpImageSampleProjImplicitLod, sampling({.projects = true}));
  on.expression(spv::OpImageSampleProjDrefExplicitLod, sampling({.compares = true, .projects = true}));
  on.expression(spv::OpImageSampleProjDrefImplicitLod, sampling({.compares = true, .projects = true}));
  on.expression(spv::OpImageQueryLod, queryLevel);
  on.expression(spv::OpImageGather, sampling({.gathers = true}));
  on.expression(spv::OpImageDrefGather, sampling({.gathers = true, .compares = true}));
  for (const spv::Op op : {spv::OpImageQuerySize, spv::OpImageQuerySizeLod, spv::OpImageQueryLevels})
    on.expression(op, measure);
}

}  // namespace wavelane::spirv_reader
