#include "front/spirv/translator.h"
#include "ir/sampling.h"

namespace wavelane::spirv_reader {
namespace {

using ir::Op;

const Instruction& declarationOf(const Object& image) {
  return (image.type->is(spv::OpTypeSampledImage) ? image.type->part() : *image.type).declaration;
}
bool isCube(const Object& image) { return declarationOf(image)[1] == spv::DimCube; }
bool isLayered(const Object& image) { return declarationOf(image)[3] != 0; }

/// How many coordinates there are, without the layer. A cube's third is its direction's, or its face.
size_t dimensionsOf(const Object& image) {
  const uint32_t dim = declarationOf(image)[1];
  return dim == spv::Dim2D ? 2 : dim == spv::Dim3D || dim == spv::DimCube ? 3 : 1;
}

ir::Type texelType(ir::Type scalar) {
  return scalar == ir::Type::I64 ? scalar : isFloat(scalar) ? ir::Type::F32 : ir::Type::I32;
}

}  // namespace

bool Translator::image(const Instruction& inst) {
  switch (inst.op) {
    case spv::OpSampledImage:
    case spv::OpImage: {
      Object result = object(inst[0]);
      if (inst.op == spv::OpSampledImage) result.sampler = object(inst[1]).sampler;
      objects_[inst.result] = std::move(result);
      break;
    }
    case spv::OpImageTexelPointer: {
      Object texel = object(inst[0]);
      texel.scalars = texelAddress(texel, data(inst[1]));
      objects_[inst.result] = std::move(texel);
      break;
    }
    case spv::OpImageFetch:
    case spv::OpImageRead: {
      const ImageOperands extra = imageOperands(inst, 2);
      Values address = texelAddress(object(inst[0]), data(inst[1]), extra.offset);
      address.push_back(extra.level != nullptr ? resize(extra.level, ir::Type::I32, true) : b_.u32(0));
      const ir::Type type = texelType(scalarType(inst));
      define(inst,
             fromTexel(
                 inst,
                 accessImage(Op::TextureLoad, object(inst[0]), address, type == ir::Type::I64 ? 1 : 4, type)->results));
      break;
    }
    case spv::OpImageWrite: write(inst); break;
    case spv::OpImageSampleExplicitLod:
    case spv::OpImageSampleDrefExplicitLod:
    case spv::OpImageSampleProjExplicitLod:
    case spv::OpImageGather:
    case spv::OpImageDrefGather: define(inst, fromTexel(inst, sample(inst))); break;
    case spv::OpImageQuerySize:
    case spv::OpImageQuerySizeLod:
    case spv::OpImageQueryLevels: define(inst, fromTexel(inst, measure(inst))); break;
    default: return false;
  }
  return true;
}

Translator::ImageOperands Translator::imageOperands(const Instruction& inst, size_t first) {
  const uint32_t mask = inst[first];
  constexpr uint32_t kRefused =
      uint32_t{spv::ImageOperandsBiasMask} | spv::ImageOperandsSampleMask | spv::ImageOperandsMinLodMask;
  if ((mask & kRefused) != 0) unsupported(inst.name() + " with a Bias, Sample or MinLod operand");
  constexpr uint32_t kCoherent = uint32_t{spv::ImageOperandsMakeTexelAvailableMask} |
                                 spv::ImageOperandsMakeTexelVisibleMask | spv::ImageOperandsVolatileTexelMask |
                                 spv::ImageOperandsNonPrivateTexelMask;
  if ((mask & kCoherent) != 0) kernel_.entry.resources[object(inst[0]).image.resource].coherent = true;
  ImageOperands operands;
  if ((mask & spv::ImageOperandsLodMask) != 0) operands.level = scalar(inst[++first]);
  if ((mask & spv::ImageOperandsGradMask) != 0) {
    for (Values& gradient : operands.gradients) gradient = data(inst[++first]);
  }
  operands.fourOffsets = (mask & spv::ImageOperandsConstOffsetsMask) != 0;
  if (operands.fourOffsets || (mask & (spv::ImageOperandsConstOffsetMask | spv::ImageOperandsOffsetMask)) != 0) {
    operands.offset = each([&](Value* x) { return resize(x, ir::Type::I32, true); }, data(inst[++first]));
  }
  return operands;
}

ir::Values Translator::texelAddress(const Object& image, const Values& coordinates, const Values& offset) {
  Values address(3, b_.u32(0));
  const size_t dimensions = dimensionsOf(image);
  for (size_t i = 0; i < std::min<size_t>(dimensions + (isLayered(image) ? 1 : 0), 3); ++i) {
    Value* coordinate = resize(coordinates.at(i), ir::Type::I32, true);
    address[i < dimensions ? i : 2] = i < offset.size() ? b_(Op::IAdd, coordinate, offset[i]) : coordinate;
  }
  return address;
}

ir::Inst* Translator::accessImage(Op op, const Object& image, Values operands, size_t results, ir::Type type) {
  if (image.image.slot == nullptr || (has(op, ir::kSampler) && image.sampler.slot == nullptr)) {
    unsupported("an image or a sampler that is chosen at run time");
  }
  if (declarationOf(image)[4] != 0) unsupported("a multisampled OpTypeImage");
  if (has(op, ir::kSampler)) operands.insert(operands.begin(), image.sampler.slot);
  operands.insert(operands.begin(), image.image.slot);
  ir::Inst* inst = b_.emit(op, std::move(operands), std::vector(results, type));
  ResourceInfo& resource = kernel_.entry.resources[inst->object = image.image.resource];
  resource.used = true;
  resource.writable |= has(op, ir::kWrites);
  if (has(op, ir::kSampler)) kernel_.entry.resources[inst->sampler = image.sampler.resource].used = true;
  return inst;
}

ir::Value* Translator::convertChannel(Value* value, ir::Type to, bool isSigned) {
  return isFloat(to) ? b_.convert(Op::FConvert, to, value) : resize(value, to, isSigned);
}

ir::Values Translator::fromTexel(const Instruction& inst, Values texel) {
  texel.resize(typeOf(inst.type).scalars, b_.constant(texel[0]->type, 0));
  return each([&](Value* channel) { return convertChannel(channel, scalarType(inst), false); }, texel);
}

void Translator::write(const Instruction& inst) {
  const ImageOperands extra = imageOperands(inst, 3);
  if (extra.level != nullptr) unsupported("OpImageWrite with a Lod operand");
  const bool isSigned = object(inst[2]).type->scalar == ScalarType::Int16;
  const ir::Type type = texelType(scalar(inst[2])->type);
  Values operands = texelAddress(object(inst[0]), data(inst[1]), extra.offset);
  const size_t channels = type == ir::Type::I64 ? 1 : 4;
  const size_t end = operands.size() + channels;
  for (Value* channel : data(inst[2])) operands.push_back(convertChannel(channel, type, isSigned));
  operands.resize(end, b_.constant(type, 0));
  accessImage(Op::TextureStore, object(inst[0]), std::move(operands), 0, type);
}

ir::Values Translator::sample(const Instruction& inst) {
  using namespace ir::sampling;
  const Object& image = object(inst[0]);
  const bool gathers = inst.op == spv::OpImageGather || inst.op == spv::OpImageDrefGather;
  const bool compares = inst.op == spv::OpImageSampleDrefExplicitLod || inst.op == spv::OpImageDrefGather;
  const ImageOperands extra = imageOperands(inst, gathers || compares ? 3 : 2);
  const Op op = gathers ? Op::Gather : extra.level != nullptr ? Op::Sample : Op::SampleGrad;
  Values operands(gathers ? size_t{kLevel} : op == Op::Sample ? kLevel + 1 : kLeastLevel + 1, b_.f32(0));
  const auto put = [&](size_t position, Value* value) {
    operands[position] = b_.convert(Op::FConvert, ir::Type::F32, value);
  };
  const Values& coordinates = data(inst[1]);
  const size_t dimensions = dimensionsOf(image);
  for (size_t i = 0; i < dimensions; ++i) {
    const bool projects = inst.op == spv::OpImageSampleProjExplicitLod;
    put(kCoordinates + i, projects ? b_(Op::FDiv, coordinates.at(i), coordinates.at(dimensions)) : coordinates.at(i));
    if (op == Op::SampleGrad) put(kGradientX + i, extra.gradients[0].at(i));
    if (op == Op::SampleGrad) put(kGradientY + i, extra.gradients[1].at(i));
  }
  if (isLayered(image)) put(kLayer, coordinates.at(dimensions));
  if (op == Op::Sample) put(kLevel, extra.level);
  if (compares) put(kReference, scalar(inst[2]));

  const auto at = [&](std::span<Value* const> offset) {
    for (size_t i = 0; i < 3; ++i) operands[kOffsets + i] = i < offset.size() ? offset[i] : b_.u32(0);
    ir::Inst* made =
        accessImage(op, image, {operands.begin() + kCoordinates, operands.end()}, 4, texelType(scalarType(inst)));
    if (inst.op == spv::OpImageGather) made->immediate = number(inst[2]) % 4;
    kernel_.entry.resources[made->sampler].comparison |= compares;
    return made->results;
  };
  if (!extra.fourOffsets) return at(extra.offset);
  // Each offset gives the texel that a gather puts last.
  Values texel;
  for (size_t i = 0; i < 4; ++i) texel.push_back(at(std::span(extra.offset).subspan(2 * i, 2)).back());
  return texel;
}

ir::Values Translator::measure(const Instruction& inst) {
  const Object& image = object(inst[0]);
  Value* level = inst.size() > 1 ? resize(scalar(inst[1]), ir::Type::I32, true) : b_.u32(0);
  const Values all = accessImage(Op::TextureSize, image, {level}, 4, ir::Type::I32)->results;
  if (inst.op == spv::OpImageQueryLevels) return {all[3]};
  Values size(all.begin(), all.begin() + static_cast<ptrdiff_t>(isCube(image) ? 2 : dimensionsOf(image)));
  if (isLayered(image)) size.push_back(isCube(image) ? b_(Op::UDiv, all[2], b_.u32(6)) : all[2]);
  return size;
}

}  // namespace wavelane::spirv_reader
