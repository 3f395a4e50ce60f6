#include "front/spirv/translate/memory/resources.h"

#include <fmt/core.h>

#include <unordered_map>

#include "front/layout.h"
#include "ir/math.h"
#include "texel/image_formats.h"

namespace wavelane::spirv_reader {
namespace {

Format formatOf(uint32_t imageFormat) {
  for (const texel::ImageFormat& known : texel::kImageFormats) {
    if (known.inSpirv == imageFormat) return known.format;
  }
  return Format::Unknown;
}

ScalarType withSignedness(ScalarType integer, bool isSigned) {
  using enum ScalarType;
  switch (front::scalarSize(integer)) {
    case 2: return isSigned ? Int16 : UInt16;
    case 8: return isSigned ? Int64 : UInt64;
    default: return isSigned ? Int32 : UInt32;
  }
}

}  // namespace

ImageType::ImageType(const Type& type) {
  const Instruction& inst = (type.is(spv::OpTypeSampledImage) ? type.part() : type).declaration;
  dim = inst[1];
  layered = inst[3] != 0;
  multisampled = inst[4] != 0;
  storage = inst[5] == 2;
  format = inst[6];
}

size_t ImageType::dimensions() const {
  if (dim == spv::Dim3D || dim == spv::DimCube) return 3;
  return dim == spv::Dim2D ? 2 : 1;
}

bool Resources::includes(const Instruction& variable) const {
  if (variable[0] == spv::StorageClassFunction) return false;
  return variable[0] == spv::StorageClassPushConstant || c_.annotations.has(variable.result, spv::DecorationBinding);
}

void Resources::declare(const Instruction& variable) {
  c_.checkDecorations(variable.result);
  std::vector<ResourceInfo>& resources = c_.kernel.entry.resources;
  const auto index = static_cast<uint32_t>(resources.size());
  const auto decorated = [&](spv::Decoration which) { return c_.annotations.find(variable.result, which); };
  Object pointer{&types_[variable.type].part()};
  const Type& single = pointer.type->isArray() ? pointer.type->part() : *pointer.type;
  ResourceInfo info{.name = c_.annotations.name(variable.result)};
  info.pushConstant = variable[0] == spv::StorageClassPushConstant;
  if (!info.pushConstant) {
    info.hasRegister = true;
    info.slot = *decorated(spv::DecorationBinding);
    info.space = decorated(spv::DecorationDescriptorSet).value_or(0);
    info.vulkanBinding = info.slot;
    info.vulkanSet = info.space;
  }
  const bool isBlock = single.is(spv::OpTypeStruct) && single.isData;
  if (isBlock) {
    pointer.place.object = index;
    describeBuffer(info, pointer, single, variable[0]);
    if (decorated(spv::DecorationNonWritable) || c_.annotations.has(single.id, spv::DecorationNonWritable, 0))
      readOnly_.insert(index);
  } else if (single.is(spv::OpTypeSampler)) {
    info.kind = ResourceKind::Sampler;
    pointer.sampler = {index, c_.b.u32(0)};
  } else if (single.is(spv::OpTypeImage) || single.is(spv::OpTypeSampledImage)) {
    describeImage(info, single);
    if (ImageType(single).storage) storageImages_.insert(index);
    pointer.image = {index, c_.b.u32(0)};
  } else {
    c_.unsupported("a resource made of " + single.declaration.name());
  }
  if (pointer.type->isArray()) {
    info.arraySize = pointer.type->length != 0 ? pointer.type->length : ResourceInfo::kUnbounded;
    pointer.next = Object::Next::Resource;
  }
  if (info.name.empty()) info.name = info.pushConstant ? "push_constants" : fmt::format("{}.{}", info.space, info.slot);
  indices_[variable.result] = index;
  info.combined = single.is(spv::OpTypeSampledImage) && info.kind != ResourceKind::TypedBuffer;
  resources.push_back(info);
  if (info.combined) {
    pointer.sampler = {index + 1, c_.b.u32(0)};
    resources.push_back({.name = info.name + "_sampler",
                         .kind = ResourceKind::Sampler,
                         .arraySize = info.arraySize,
                         .slot = info.slot,
                         .space = info.space,
                         .defaultSampler = Sampler{},
                         .combined = true});
  }
  memory_.noteDecorations(pointer, variable.result);
  for (uint32_t i = 0; isBlock && i < single.parts.size(); ++i) memory_.noteDecorations(pointer, single.id, i);
  objects_.define(variable.result, std::move(pointer));
}

void Resources::describeBuffer(ResourceInfo& info, Object& pointer, const Type& block, uint32_t storage) {
  c_.spend(4 * block.nodes);  // Each part is a member with a name, which is copied.
  const DataType* layout = &layouts_.emplace_back(types_.explicitLayoutOf(block));
  const std::vector<Member>& members = layout->members;
  if (!layout->name.empty()) info.aliases.push_back(layout->name);
  info.element = *layout;
  if (storage != spv::StorageClassStorageBuffer && !c_.annotations.has(block.id, spv::DecorationBufferBlock)) {
    info.kind = ResourceKind::ConstantBuffer;
  } else if (members.size() == 1 && block.part(0).isArray() && members[0].offset == 0) {
    if (const std::string name = c_.annotations.name(block.id, 0); !name.empty()) info.aliases.push_back(name);
    layout = &members[0].type.members[0].type;
    info.element = *layout;
    info.element.size = members[0].type.stride;
    pointer.structured = true;
    pointer.next = Object::Next::SoleMember;
  } else if (!members.empty() && block.parts.back()->is(spv::OpTypeRuntimeArray)) {
    info.kind = ResourceKind::RawBuffer;
    info.element = {.size = 4};
  } else {
    info.fixedBlock = true;
  }
  if (info.name.empty() && !info.aliases.empty()) {
    info.name = info.aliases.front();
    info.aliases.erase(info.aliases.begin());
  }
  pointer.place = c_.places.buffer(pointer.place.object, *layout);
}

void Resources::describeImage(ResourceInfo& info, const Type& image) const {
  using enum ResourceKind;
  const ImageType type(image);
  switch (type.dim) {
    case spv::Dim1D: info.kind = type.layered ? Texture1DArray : Texture1D; break;
    case spv::Dim2D: info.kind = type.layered ? Texture2DArray : Texture2D; break;
    case spv::Dim3D: info.kind = Texture3D; break;
    case spv::DimCube:
      info.kind = type.layered ? TextureCubeArray : TextureCube;
      if (type.storage) info.kind = Texture2DArray;
      break;
    case spv::DimBuffer: info.kind = TypedBuffer; break;
    default: c_.unsupported(fmt::format("OpTypeImage with Dim {}", type.dim));
  }
  const bool wide = front::scalarSize(image.scalar) == 8;
  const Format format = wide ? Format::Unknown : formatOf(type.format);
  ScalarType scalar = image.scalar;
  uint32_t channels = wide ? 1 : 4;
  if (format != Format::Unknown) {
    const FormatInfo& stored = formatInfo(format);
    if (stored.integer() == isFloat(image.scalarType()))
      c_.invalid(fmt::format("the format {} does not suit the type of its image", stored.name));
    if (stored.integer()) scalar = withSignedness(scalar, stored.encoding == Encoding::SInt);
    if (stored.channelCount() <= 2) channels = stored.channelCount();
  }
  info.element = {channels == 1 ? DataType::Kind::Scalar : DataType::Kind::Vector, scalar, 1, channels};
  front::layOut(info.element, front::Packing::Structured);
  // HLSL names no format, and its compilers write down that of the texel's type. Vulkan ignores a sampled image's.
  const bool guessed = c_.binary.fromHlsl && format == naturalFormat(info.element);
  if (type.storage && !guessed) info.format = format;
}

ResourceInfo& Resources::resourceOf(const Object::Handle& handle) {
  if (handle.slot == nullptr) c_.unsupported("an image or a sampler that is chosen at run time");
  return c_.kernel.entry.resources[handle.resource];
}

ir::Inst* Resources::accessImage(ir::Op op, const Object& image, Values operands,
                                 const std::vector<ir::Type>& results) {
  ResourceInfo& texture = resourceOf(image.image);
  if (ImageType(*image.type).multisampled) c_.unsupported("a multisampled OpTypeImage");
  texture.used = true;
  texture.writable |= has(op, ir::kWrites);
  const bool samples = has(op, ir::kSampler);
  if (samples) {
    resourceOf(image.sampler).used = true;
    operands.insert(operands.begin(), image.sampler.slot);
  }
  operands.insert(operands.begin(), image.image.slot);
  ir::Inst* inst = c_.b.emit(op, std::move(operands), results);
  inst->object = image.image.resource;
  if (samples) inst->sampler = image.sampler.resource;
  return inst;
}

uint32_t Resources::samplerFor(uint32_t declared, bool compares) {
  std::vector<ResourceInfo>& resources = c_.kernel.entry.resources;
  const auto [entry, isNew] = samplers_.try_emplace({declared, compares}, declared);
  if (isNew && samplers_.contains({declared, !compares})) {
    ResourceInfo second = resources[declared];
    second.name += compares ? "_comparing" : "_not_comparing";
    entry->second = static_cast<uint32_t>(resources.size());
    resources.push_back(std::move(second));
  }
  resources[entry->second].comparison = compares;
  return entry->second;
}

void Resources::setSignedness(const Object& image, bool isSigned) {
  ResourceInfo& info = resourceOf(image.image);
  if (isFloat(ir::typeOf(info.element.scalar))) c_.invalid("SignExtend and ZeroExtend need an image of integers");
  if (info.format != Format::Unknown && ir::math::isSigned(info.element.scalar) != isSigned) {
    c_.fail(fmt::format("'{}' has the format {}, but is used with {}", info.name, formatInfo(info.format).name,
                        isSigned ? "SignExtend" : "ZeroExtend"));
  }
  if (signedness_.try_emplace(image.image.resource, isSigned).first->second != isSigned)
    c_.fail(fmt::format("'{}' is used with both SignExtend and ZeroExtend, and no format suits both", info.name));
  info.element.scalar = withSignedness(info.element.scalar, isSigned);
}

/// HLSL compilers tie a counter to its buffer by a decoration, or only by its name.
std::vector<std::pair<uint32_t, uint32_t>> Resources::counters() const {
  const std::vector<ResourceInfo>& all = c_.kernel.entry.resources;
  std::unordered_map<std::string, uint32_t> named;
  for (const auto& [id, index] : indices_) named.emplace(all[index].name, index);
  std::vector<std::pair<uint32_t, uint32_t>> pairs;
  for (const auto& [id, index] : indices_) {
    const auto decorated = indices_.find(c_.annotations.find(id, spv::DecorationCounterBuffer).value_or(0));
    auto found = named.find("counter.var." + all[index].name);
    if (found == named.end()) found = named.find(all[index].name + "@count");
    if (decorated != indices_.end()) {
      pairs.emplace_back(index, decorated->second);
    } else if (found != named.end()) {
      pairs.emplace_back(index, found->second);
    }
  }
  return pairs;
}

}  // namespace wavelane::spirv_reader
