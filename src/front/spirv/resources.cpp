// Descriptors as Direct3D's kinds of resource. A resource is writable only if the entry point writes it.
#include <fmt/core.h>

#include "front/layout.h"
#include "front/spirv/translator.h"

namespace wavelane::spirv_reader {
namespace {

uint32_t channelsOf(uint32_t format) {
  constexpr spv::ImageFormat kOne[] = {spv::ImageFormatR32f,  spv::ImageFormatR16f,     spv::ImageFormatR16,
                                       spv::ImageFormatR8,    spv::ImageFormatR16Snorm, spv::ImageFormatR8Snorm,
                                       spv::ImageFormatR32i,  spv::ImageFormatR16i,     spv::ImageFormatR8i,
                                       spv::ImageFormatR32ui, spv::ImageFormatR16ui,    spv::ImageFormatR8ui,
                                       spv::ImageFormatR64ui, spv::ImageFormatR64i};
  constexpr spv::ImageFormat kTwo[] = {spv::ImageFormatRg32f,  spv::ImageFormatRg16f,     spv::ImageFormatRg16,
                                       spv::ImageFormatRg8,    spv::ImageFormatRg16Snorm, spv::ImageFormatRg8Snorm,
                                       spv::ImageFormatRg32i,  spv::ImageFormatRg16i,     spv::ImageFormatRg8i,
                                       spv::ImageFormatRg32ui, spv::ImageFormatRg16ui,    spv::ImageFormatRg8ui};
  return std::ranges::count(kOne, format) != 0 ? 1 : std::ranges::count(kTwo, format) != 0 ? 2 : 4;
}

}  // namespace

void Translator::declareResource(const Instruction& inst) {
  std::vector<ResourceInfo>& resources = kernel_.entry.resources;
  const auto index = static_cast<uint32_t>(resources.size());
  const auto decorated = [&](spv::Decoration which) { return binary_.decoration(inst.result, which); };
  Object pointer{&typeOf(inst.type).part()};
  const Type& single = pointer.type->isArray() ? pointer.type->part() : *pointer.type;
  ResourceInfo info{.name = binary_.nameOf(inst.result)};
  info.coherent = decorated(spv::DecorationCoherent) || decorated(spv::DecorationVolatile);
  info.pushConstant = inst[0] == spv::StorageClassPushConstant;
  if (!info.pushConstant) {
    info.hasRegister = true;
    info.vulkanBinding = info.slot = *decorated(spv::DecorationBinding);
    info.vulkanSet = info.space = decorated(spv::DecorationDescriptorSet).value_or(0);
  }
  if (single.is(spv::OpTypeStruct) && single.isData) {
    pointer.place.object = index;
    describeBuffer(info, pointer, single, inst[0]);
    if (decorated(spv::DecorationNonWritable) || binary_.decoration(single.id, spv::DecorationNonWritable, 0))
      readOnly_.insert(index);
  } else if (single.is(spv::OpTypeSampler)) {
    info.kind = ResourceKind::Sampler;
    pointer.sampler = {index, b_.u32(0)};
  } else if (single.is(spv::OpTypeImage) || single.is(spv::OpTypeSampledImage)) {
    describeImage(info, single.is(spv::OpTypeImage) ? single : single.part());
    pointer.image = {index, b_.u32(0)};
  } else {
    unsupported("a resource made of " + single.declaration.name());
  }
  if (pointer.type->isArray()) {
    info.arraySize = pointer.type->length != 0 ? pointer.type->length : ResourceInfo::kUnbounded;
    pointer.next = Object::Next::Resource;
  }
  if (info.name.empty()) info.name = info.pushConstant ? "push_constants" : fmt::format("{}.{}", info.space, info.slot);
  resources_[inst.result] = index;
  resources.push_back(info);
  if (single.is(spv::OpTypeSampledImage) && info.kind != ResourceKind::TypedBuffer) {
    pointer.sampler = {index + 1, b_.u32(0)};
    resources.push_back({.name = info.name + "_sampler",
                         .kind = ResourceKind::Sampler,
                         .arraySize = info.arraySize,
                         .slot = info.slot,
                         .space = info.space,
                         .defaultSampler = Sampler{}});
  }
  objects_[inst.result] = std::move(pointer);
}

void Translator::describeBuffer(ResourceInfo& info, Object& pointer, const Type& block, uint32_t storage) {
  work_ += 4 * block.nodes;  // Each part is a member with a name, which is copied.
  const DataType* layout = &bufferLayouts_.emplace_back(describe(block, true));
  const std::vector<Member>& members = layout->members;
  for (uint32_t i = 0; i < members.size(); ++i) {
    info.coherent |= binary_.decoration(block.id, spv::DecorationCoherent, i) ||
                     binary_.decoration(block.id, spv::DecorationVolatile, i);
  }
  const bool constant =
      storage != spv::StorageClassStorageBuffer && !binary_.decoration(block.id, spv::DecorationBufferBlock);
  if (!layout->name.empty()) info.aliases.push_back(layout->name);
  info.element = *layout;
  if (constant) {
    info.kind = ResourceKind::ConstantBuffer;
  } else if (members.size() == 1 && block.part(0).isArray() && members[0].offset == 0) {
    if (const std::string name = binary_.nameOf(block.id, 0); !name.empty()) info.aliases.push_back(name);
    layout = &members[0].type.members[0].type;
    info.element = *layout;
    info.element.size = members[0].type.stride;
    pointer.structured = true;
    pointer.next = Object::Next::SoleMember;
  } else if (!members.empty() && block.parts.back()->is(spv::OpTypeRuntimeArray)) {
    info.kind = ResourceKind::RawBuffer;
    info.element = {.size = 4};
  }
  if (info.name.empty() && !info.aliases.empty()) {
    info.name = info.aliases.front();
    info.aliases.erase(info.aliases.begin());
  }
  pointer.place = places_.buffer(pointer.place.object, *layout);
}

void Translator::describeImage(ResourceInfo& info, const Type& image) const {
  using enum ResourceKind;
  const Instruction& inst = image.declaration;
  const bool layered = inst[3] != 0;
  const bool storage = inst[5] == 2;
  switch (inst[1]) {
    case spv::Dim1D: info.kind = layered ? Texture1DArray : Texture1D; break;
    case spv::Dim2D: info.kind = layered ? Texture2DArray : Texture2D; break;
    case spv::Dim3D: info.kind = Texture3D; break;
    case spv::DimCube: info.kind = storage ? Texture2DArray : layered ? TextureCubeArray : TextureCube; break;
    case spv::DimBuffer: info.kind = TypedBuffer; break;
    default: unsupported(fmt::format("OpTypeImage with Dim {}", inst[1]));
  }
  const uint32_t channels = front::scalarSize(image.scalar) == 8 ? 1 : channelsOf(inst[6]);
  info.element = {channels == 1 ? DataType::Kind::Scalar : DataType::Kind::Vector, image.scalar, 1, channels};
  front::layOut(info.element, front::Packing::Structured);
}

/// HLSL compilers tie a counter to its buffer by a decoration, or only by its name.
std::vector<std::pair<uint32_t, uint32_t>> Translator::counters() const {
  const std::vector<ResourceInfo>& all = kernel_.entry.resources;
  std::unordered_map<std::string, uint32_t> named;
  for (const auto& [id, index] : resources_) named.emplace(all[index].name, index);
  std::vector<std::pair<uint32_t, uint32_t>> pairs;
  for (const auto& [id, index] : resources_) {
    const auto decorated = resources_.find(binary_.decoration(id, spv::DecorationCounterBuffer).value_or(0));
    auto found = named.find("counter.var." + all[index].name);
    if (found == named.end()) found = named.find(all[index].name + "@count");
    if (decorated != resources_.end()) {
      pairs.emplace_back(index, decorated->second);
    } else if (found != named.end()) {
      pairs.emplace_back(index, found->second);
    }
  }
  return pairs;
}

}  // namespace wavelane::spirv_reader
