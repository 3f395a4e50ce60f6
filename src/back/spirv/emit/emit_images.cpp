#include <fmt/core.h>

#include <algorithm>

#include "back/spirv/emit/memory.h"
#include "back/spirv/lower/lowering.h"
#include "ir/sampling.h"
#include "support/check.h"

namespace wavelane::spirv {
namespace {

using ir::Op;
using ir::Type;

bool allConstant(std::span<ir::Value* const> values) { return std::ranges::all_of(values, &ir::Value::isConstant); }

/// Whether the two are the halves of one combined image sampler.
bool areCombined(const ResourceInfo& texture, const ResourceInfo& sampler) {
  return texture.combined && sampler.combined && isTexture(texture.kind) &&
         texture.descriptor.set == sampler.descriptor.set && texture.descriptor.binding == sampler.descriptor.binding;
}

}  // namespace

Images::Images(Function& function) : f_(function), images_(function.kernel.entry.resources.size()) {
  ir::walk(f_.kernel.body(), [&](const ir::Inst& inst) {
    if (inst.op == Op::TextureAtomic) images_[inst.object].hasAtomics = true;
    if (has(inst.op, ir::kResource) && has(inst.op, ir::kReads)) images_[inst.object].isRead = true;
  });
}

const Images::Image& Images::declare(uint32_t resource) {
  Image& image = images_[resource];
  if (image.variable != 0) return image;
  const ResourceInfo& info = f_.kernel.entry.resources[resource];
  image.type = info.kind == ResourceKind::Sampler ? ImageType{.id = f_.out.type(spv::OpTypeSampler)}
                                                  : declareImage(f_.out, info, f_.formats[resource], image.hasAtomics);
  const bool holdsSampler = info.combined && info.kind != ResourceKind::Sampler;
  image.held = holdsSampler ? f_.out.type(spv::OpTypeSampledImage, {image.type.id}) : image.type.id;
  image.variable = f_.declareResource(resource, spv::StorageClassUniformConstant, image.held);
  if (info.writable && f_.options.resourcesMayAlias) f_.out.decorate(image.variable, spv::DecorationAliased);
  if (info.writable && !image.isRead) f_.out.decorate(image.variable, spv::DecorationNonReadable);
  return image;
}

Id Images::pointTo(uint32_t resource, const ir::Value* index) {
  const Image& image = declare(resource);
  return f_.chain(image.variable, resource, index, f_.out.pointer(spv::StorageClassUniformConstant, image.held), {});
}

void Images::keep(uint32_t resource) {
  const ResourceInfo& info = f_.kernel.entry.resources[resource];
  if (info.kind != ResourceKind::Sampler || !info.combined) declare(resource);
}

Id Images::loadHeld(uint32_t resource, const ir::Value* index) {
  const Id loaded = f_.out.value(spv::OpLoad, declare(resource).held, {pointTo(resource, index)});
  f_.markVarying(loaded, resource, index);
  return loaded;
}

Id Images::load(uint32_t resource, const ir::Value* index) {
  const Image& image = declare(resource);
  const Id loaded = loadHeld(resource, index);
  if (image.held == image.type.id) return loaded;
  const Id alone = f_.out.value(spv::OpImage, image.type.id, {loaded});
  f_.markVarying(alone, resource, index);
  return alone;
}

/// Vulkan lets a sampler variable stand at the binding of a combined image sampler, so any two can go together.
Id Images::sampledImage(const ir::Inst& inst, const ImageType& type) {
  const std::vector<ResourceInfo>& resources = f_.kernel.entry.resources;
  const ResourceInfo& sampler = resources[inst.sampler];
  const ir::Value* textureIndex = inst.arrayIndex();
  const ir::Value* samplerIndex = inst.samplerIndex();
  if (areCombined(resources[inst.object], sampler)) {
    if (textureIndex == samplerIndex || sampler.arraySize == 0) return loadHeld(inst.object, textureIndex);
  } else if (sampler.combined &&
             std::ranges::none_of(resources, [&](const ResourceInfo& other) { return areCombined(other, sampler); })) {
    refuseAt(
        f_.kernel, inst,
        fmt::format("'{}' is a vk::combinedImageSampler, but no texture with that attribute is at binding {} of set {}",
                    sampler.name, sampler.descriptor.binding, sampler.descriptor.set));
  }
  const Id both = f_.out.value(spv::OpSampledImage, f_.out.type(spv::OpTypeSampledImage, {type.id}),
                               {load(inst.object, textureIndex), load(inst.sampler, samplerIndex)});
  if (textureIndex->isConstant()) {
    f_.markVarying(both, inst.sampler, samplerIndex);
  } else {
    f_.markVarying(both, inst.object, textureIndex);
  }
  return both;
}

Id Images::position(const ir::Inst& inst, const ImageType& type) {
  const ir::Values coordinates = {inst.x(), inst.y(), inst.z()};
  Words axes = f_.idsOf(std::span(coordinates).first(type.dimensions));
  if (type.layered) axes.push_back(f_.id(inst.z()));
  return join(f_.out, f_.out.type(Type::I32, axes.size()), axes);
}

void Images::defineTexel(const ir::Inst& inst, Id texel, const ImageType& type) {
  Assembler& out = f_.out;
  const Type wanted = inst.results[0]->type;
  const Id scalar = out.type(type.scalar);
  if (type.scalar == ScalarType::UInt64) {
    const size_t count = 8 / byteSize(wanted);
    const Id bits = f_.bitcast(out.value(spv::OpCompositeExtract, scalar, {texel, 0}), scalar, out.type(wanted, count));
    return f_.define(inst.results, split(out, bits, out.type(wanted), count));
  }
  const Id channels = f_.bitcast(texel, out.type(type.scalar, 4), out.type(wanted, 4));
  f_.define(inst.results, split(out, channels, out.type(wanted), 4));
}

void Images::emitLoad(const ir::Inst& inst, const ImageType& type) {
  Assembler& out = f_.out;
  if (type.cube) refuseAt(f_.kernel, inst, "Vulkan cannot load a texel of a cube");
  const bool storage = f_.kernel.resource(inst).writable;
  if (storage && type.format == spv::ImageFormatUnknown) out.need(spv::CapabilityStorageImageReadWithoutFormat);
  Words operands = {load(inst.object, inst.arrayIndex()), position(inst, type)};
  if (type.hasMips) operands.insert(operands.end(), {spv::ImageOperandsLodMask, f_.id(inst.mip())});
  defineTexel(inst, out.value(storage ? spv::OpImageRead : spv::OpImageFetch, out.type(type.scalar, 4), operands),
              type);
}

void Images::emitStore(const ir::Inst& inst, const ImageType& type) {
  Assembler& out = f_.out;
  if (type.format == spv::ImageFormatUnknown) out.need(spv::CapabilityStorageImageWriteWithoutFormat);
  Type given = inst.data().front()->type;
  Words channels = f_.idsOf(inst.data());
  if (type.scalar == ScalarType::UInt64) {
    const Id parts = out.type(given, channels.size());
    given = Type::I64;
    channels = {f_.bitcast(join(out, parts, channels), parts, out.type(given))};
  }
  channels.resize(4, out.constant(given, 0));
  const Id texel = f_.bitcast(join(out, out.type(given, 4), channels), out.type(given, 4), out.type(type.scalar, 4));
  out.statement(spv::OpImageWrite, {load(inst.object, inst.arrayIndex()), position(inst, type), texel});
}

void Images::emitAtomic(const ir::Inst& inst, const ImageType& type) {
  Assembler& out = f_.out;
  const Id texel = out.value(spv::OpImageTexelPointer, out.pointer(spv::StorageClassImage, out.type(type.scalar)),
                             {pointTo(inst.object, inst.arrayIndex()), position(inst, type), out.u32(0)});
  f_.markVarying(texel, inst.object, inst.arrayIndex());
  f_.emitAtomic(inst, {texel, type.scalar}, spv::ScopeDevice);
}

void Images::emitSize(const ir::Inst& inst, const ImageType& type) {
  Assembler& out = f_.out;
  out.need(spv::CapabilityImageQuery);
  const Id u32 = out.type(Type::I32);
  const Id image = load(inst.object, inst.arrayIndex());
  const size_t count = type.dimensions + (type.layered ? 1 : 0);
  const Id vector = out.type(Type::I32, count);
  const Id queried = type.hasMips ? out.value(spv::OpImageQuerySizeLod, vector, {image, f_.id(inst.mip())})
                                  : out.value(spv::OpImageQuerySize, vector, {image});
  const Words axes = split(out, queried, u32, count);

  Words size(4, out.u32(1));
  std::copy_n(axes.begin(), type.dimensions, size.begin());
  if (type.layered) size[2] = axes.back();
  if (type.cube) size[2] = out.value(spv::OpIMul, u32, {size[2], out.u32(6)});
  if (type.hasMips) size[3] = out.value(spv::OpImageQueryLevels, u32, {image});
  f_.define(inst.results, size);
}

/// The mask, and the operands that it announces.
Words Images::samplingOperands(const ir::Inst& inst, const ImageType& type) {
  using namespace ir::sampling;
  Assembler& out = f_.out;
  const auto part = [&](size_t first) {
    return std::span(inst.operands).subspan(first, type.cube ? 3 : type.dimensions);
  };
  const auto vectorOf = [&](std::span<ir::Value* const> values) {
    return join(out, out.type(values[0]->type, values.size()), f_.idsOf(values));
  };

  Words operands = {0};
  if (inst.op == Op::Sample) operands = {spv::ImageOperandsLodMask, f_.id(inst.operands[kLevel])};
  if (inst.op == Op::SampleGrad) {
    operands = {spv::ImageOperandsGradMask, vectorOf(part(kGradientX)), vectorOf(part(kGradientY))};
  }
  const auto offsets = part(kOffsets);
  if (type.cube || std::ranges::all_of(offsets, [](const ir::Value* offset) { return offset->is(0); })) return operands;

  // Vulkan extends an offset by its type's sign.
  const Id signedType = out.type(ScalarType::Int32, offsets.size());
  if (allConstant(offsets)) {
    Words parts;
    for (const ir::Value* offset : offsets) parts.push_back(out.i32(static_cast<uint32_t>(offset->bits)));
    operands[0] |= spv::ImageOperandsConstOffsetMask;
    operands.push_back(parts.size() == 1 ? parts[0] : out.composite(signedType, parts));
    return operands;
  }
  require(inst.op == Op::Gather, "the offset of a sample was not fixed");
  out.need(spv::CapabilityImageGatherExtended);
  return {spv::ImageOperandsOffsetMask, out.value(spv::OpBitcast, signedType, {vectorOf(offsets)})};
}

void Images::emitSample(const ir::Inst& inst, const ImageType& type) {
  using namespace ir::sampling;
  Assembler& out = f_.out;
  const Id both = sampledImage(inst, type);

  Words coordinates = f_.idsOf(std::span(inst.operands).subspan(kCoordinates, type.cube ? 3 : type.dimensions));
  if (type.layered) coordinates.push_back(f_.id(inst.operands[kLayer]));
  Words operands = {both, join(out, out.type(Type::F32, coordinates.size()), coordinates)};
  const bool compares = f_.kernel.entry.resources[inst.sampler].comparison;
  const bool gathers = inst.op == Op::Gather;
  if (inst.op == Op::SampleGrad && inst.measures())
    refuseAt(f_.kernel, inst, "in SPIR-V, the level of detail cannot be calculated");
  if (compares && gathers && inst.channel() != 0)
    refuseAt(f_.kernel, inst, "in SPIR-V, a comparing gather can read only the red channel");
  if (compares || gathers) operands.push_back(compares ? f_.id(inst.operands[kReference]) : out.u32(inst.channel()));
  Words more = samplingOperands(inst, type);
  if (inst.op == Op::SampleGrad && !inst.operands[kLeastLevel]->is(0)) {
    out.need(spv::CapabilityMinLod);
    more[0] |= spv::ImageOperandsMinLodMask;
    more.push_back(f_.id(inst.operands[kLeastLevel]));
  }
  if (more[0] != 0) operands.insert(operands.end(), more.begin(), more.end());

  if (compares && !gathers) {
    return f_.define(inst.results,
                     Words(4, out.value(spv::OpImageSampleDrefExplicitLod, out.type(Type::F32), operands)));
  }
  const spv::Op opcode = !gathers   ? spv::OpImageSampleExplicitLod
                         : compares ? spv::OpImageDrefGather
                                    : spv::OpImageGather;
  defineTexel(inst, out.value(opcode, out.type(type.scalar, 4), operands), type);
}

void Images::emit(const ir::Inst& inst) {
  const ImageType& type = declare(inst.object).type;
  switch (inst.op) {
    case Op::TextureLoad:
    case Op::TexelLoad: return emitLoad(inst, type);
    case Op::TextureStore:
    case Op::TexelStore: return emitStore(inst, type);
    case Op::TextureAtomic: return emitAtomic(inst, type);
    case Op::TextureSize: return emitSize(inst, type);
    default: return emitSample(inst, type);
  }
}

}  // namespace wavelane::spirv
