#include "runtime/arguments.h"

#include <algorithm>

#include <cmath>
#include "texel/default_format.h"

#include "texel/limits.h"

namespace wavelane::runtime {
namespace {

constexpr uint32_t kMaxArrayElements = 1U << 20;

/// A variable, or one element of an array of them.
struct Variable {
  const ResourceInfo* info;
  uint32_t element;

  std::string name() const { return info->arraySize != 0 ? fmt::format("{}[{}]", info->name, element) : info->name; }

  template <class... Values>
  [[noreturn]] void mismatch(fmt::format_string<Values...> format, Values&&... values) const {
    refuse("'{}' is a {}, but {}", name(), typeNameOf(*info), fmt::format(format, std::forward<Values>(values)...));
  }
};

struct Use {
  Variable variable;
  View view;
};

View* viewOf(const Resource& resource) {
  if (const auto* buffer = std::get_if<Buffer>(&resource)) return buffer->view().get();
  if (const auto* texture = std::get_if<Texture>(&resource)) return texture->view().get();
  return nullptr;
}

bool same(const Resource& a, const Resource& b) {
  if (a.index() != b.index()) return false;
  return viewOf(a) != nullptr ? viewOf(a) == viewOf(b) : std::get<Sampler>(a) == std::get<Sampler>(b);
}

void checkFormat(const Variable& variable, Format bound, bool atomic) {
  const FormatInfo& format = formatInfo(bound);
  const FormatInfo& natural = formatInfo(naturalFormat(variable.info->element));
  if (const Format declared = variable.info->format; declared != Format::Unknown && declared != bound) {
    variable.mismatch("it is declared with the format {}, and is bound to {}", formatInfo(declared).name, format.name);
  }
  if (variable.info->writable && !format.writable) {
    variable.mismatch("a shader cannot write the {}format {}", format.compressed() ? "compressed " : "", format.name);
  }
  const bool wide = sizeOf(variable.info->element.scalar) == 8;
  if (!holds(format, variable.info->element))
    variable.mismatch("its format {} holds another type; use one such as {}", format.name, natural.name);
  if (atomic && !wide && (format.bytes != 4 || format.channelCount() != 1)) {
    variable.mismatch("its atomics need a format of one 32-bit channel, not {}", format.name);
  }
}

void checkAlignment(const Variable& variable, const View& view, uint32_t alignment) {
  const bool direct = !view.allocation->mirrored;
  const uintptr_t address = direct ? reinterpret_cast<uintptr_t>(view.allocation->wrapped.data()) : 0;
  if ((address + view.buffer.offset) % alignment != 0) {
    variable.mismatch("its memory does not start at a multiple of {} bytes", alignment);
  }
}

uint32_t alignmentOf(const DataType& type) {
  uint32_t alignment = type.members.empty() ? sizeOf(type.scalar) : 1;
  for (const Member& member : type.members) alignment = std::max(alignment, alignmentOf(member.type));
  return alignment;
}

uint32_t alignmentOf(Format format) { return std::min(formatInfo(format).bytes, 4U); }

/// An array may be cut short, as Direct3D allows. Any other constant past the end shows a mistake in packing.
void checkConstantsFit(const Variable& variable, size_t bytes) {
  for (const Member& member : variable.info->element.members) {
    if (!member.used || member.type.kind == DataType::Kind::Array || member.offset + member.type.size <= bytes)
      continue;
    variable.mismatch("the buffer has {} bytes, and '{}' lies at {} to {}", bytes, member.name, member.offset,
                      member.offset + member.type.size);
  }
}

Bound boundBuffer(const Variable& variable, View& view, bool atomic) {
  const ResourceInfo& info = *variable.info;
  Bound bound{.buffer = view.buffer};
  uint32_t elementBytes = 1;
  uint32_t alignment = 4;
  if (info.fixedBlock) {
    // What follows the block, such as the padding of a C struct, is out of the shader's reach.
    if (view.buffer.size < info.element.size)
      variable.mismatch("the buffer has {} bytes, and the block takes {}", view.buffer.size, info.element.size);
    bound.buffer.size = info.element.size;
    alignment = alignmentOf(info.element);
  } else if (info.kind == ResourceKind::StructuredBuffer) {
    elementBytes = std::max(info.element.size, 1U);
    alignment = alignmentOf(info.element);
    if (view.stride != 0 && view.stride != elementBytes) {
      variable.mismatch("the buffer's stride is {} bytes, not the element's {}", view.stride, elementBytes);
    }
  } else if (info.kind == ResourceKind::TypedBuffer) {
    bound.format = view.format != Format::Unknown ? view.format : texel::defaultFormat(info);
    checkFormat(variable, bound.format, atomic);
    elementBytes = formatInfo(bound.format).bytes;
    alignment = alignmentOf(bound.format);
  } else if (info.kind == ResourceKind::ConstantBuffer) {
    checkConstantsFit(variable, view.buffer.size);
  }
  if (view.buffer.size % elementBytes != 0) {
    variable.mismatch("the buffer's {} bytes are no whole number of {}-byte elements", view.buffer.size, elementBytes);
  }
  checkAlignment(variable, view, alignment);
  if (info.hasCounter) bound.counter = view.counter().storage;
  return bound;
}

Bound boundTexture(const Variable& variable, const View& view, bool atomic) {
  using enum ResourceKind;
  const ResourceKind kind = variable.info->kind;
  const TextureShape& shape = view.texture.shape;
  const uint32_t layers = shape.layers();
  if (shape.dimensions != dimensionsOf(kind)) variable.mismatch("it is bound to a {}D texture", shape.dimensions);
  if ((kind == Texture1D || kind == Texture2D) && layers != 1) {
    variable.mismatch("the texture has {} layers; bind a view of one", layers);
  }
  if (kind == TextureCube || kind == TextureCubeArray) {
    if (shape.size[0] != shape.size[1] || layers % 6 != 0 || (kind == TextureCube && layers != 6)) {
      variable.mismatch("a cube is six square layers, and the texture has {} of {}x{}", layers, shape.size[0],
                        shape.size[1]);
    }
  }
  checkFormat(variable, shape.format, atomic);
  checkAlignment(variable, view, alignmentOf(shape.format));
  Bound bound{.texture = view.texture};
  if (variable.info->writable) bound.texture.shape.mips = 1;
  return bound;
}

Bound boundSampler(const Variable& variable, const Sampler& sampler) {
  if (sampler.maxAnisotropy > texel::kMaxAnisotropy)
    variable.mismatch("its maxAnisotropy is {}, and the limit is {}", sampler.maxAnisotropy, texel::kMaxAnisotropy);
  const auto isNan = [](float number) { return std::isnan(number); };
  if (std::ranges::any_of(sampler.border, isNan)) variable.mismatch("its border holds NaN");
  if (isNan(sampler.lodBias) || isNan(sampler.minLod) || isNan(sampler.maxLod))
    variable.mismatch("its lodBias, minLod or maxLod is NaN");
  return {.sampler = sampler};
}

Bound bound(const Variable& variable, const Resource& resource, bool atomic) {
  const ResourceKind kind = variable.info->kind;
  const size_t expected = kind == ResourceKind::Sampler ? 2 : isTexture(kind) ? 1 : 0;
  if (resource.index() != expected) {
    variable.mismatch("it is bound to a {}", std::array{"buffer", "texture", "sampler"}[resource.index()]);
  }
  View* view = viewOf(resource);
  if (view == nullptr) return boundSampler(variable, std::get<Sampler>(resource));
  if (variable.info->writable && view->allocation->readOnly) variable.mismatch("its memory is read-only");
  return view->isTexture() ? boundTexture(variable, *view, atomic) : boundBuffer(variable, *view, atomic);
}

Bound boundIfItFits(const Variable& variable, const Resource& resource, bool atomic) {
  try {
    return bound(variable, resource, atomic);
  } catch (const InputError&) {
    return {};
  }
}

void checkOverlap(const Use& output, const Use& other) {
  if (!output.variable.info->writable || !output.view.overlaps(other.view)) return;
  if (!other.variable.info->writable) {
    refuse("the same memory is bound as the input '{}' and as the output '{}'; Direct3D would unbind the input",
           other.variable.name(), output.variable.name());
  }
  if (output.view.allocation != other.view.allocation && output.view.allocation->mirrored) {
    refuse("the outputs '{}' and '{}' wrap overlapping memory, of which this device needs separate copies",
           output.variable.name(), other.variable.name());
  }
}

/// In the order of their starts, a view can overlap only those that start before it ends.
void checkOverlaps(std::vector<Use> uses) {
  std::ranges::sort(uses, {}, [](const Use& use) {
    const View::Span span = use.view.span();
    return std::pair(reinterpret_cast<uintptr_t>(span.memory), span.begin);
  });
  for (size_t first = 0; first < uses.size(); ++first) {
    const View::Span span = uses[first].view.span();
    for (const Use& later : std::span(uses).subspan(first + 1)) {
      if (later.view.span().memory != span.memory || later.view.span().begin >= span.end) break;
      checkOverlap(uses[first], later);
      checkOverlap(later, uses[first]);
    }
  }
}

}  // namespace

Arguments::Arguments(const Entry& entry, const DeviceState& device) : entry_(&entry), device_(&device) {
  for (const ResourceInfo& info : entry.kernel.entry.resources) {
    Argument& argument = arguments_.emplace_back();
    if (info.kind != ResourceKind::ConstantBuffer || info.arraySize != 0) continue;
    argument.constants.resize(constantBufferBytes(info.element));
    argument.assigned.resize(info.element.members.size());
    for (const Member& member : info.element.members) {
      std::ranges::copy(member.initial, argument.constants.begin() + member.offset);
    }
  }
}

bool Arguments::isBound(Slot slot, const Resource& resource) const {
  if (slot.resource >= arguments_.size()) return false;
  const auto& elements = arguments_[holderOf(slot.resource)].elements;
  return slot.element < elements.size() && elements[slot.element] && same(*elements[slot.element], resource);
}

void Arguments::bind(Slot slot, const Resource& resource) {
  if (slot.resource >= arguments_.size()) refuse("there is no resource number {}", slot.resource);
  const ResourceInfo& info = entry_->kernel.entry.resources[slot.resource];
  const uint32_t length = std::clamp(info.arraySize, 1U, kMaxArrayElements);
  if (slot.element >= length) refuse("'{}' has no element {}; it holds at most {}", info.name, slot.element, length);
  if (const View* view = viewOf(resource); view != nullptr && &view->device() != device_) {
    refuse("what is bound to '{}' belongs to another device", info.name);
  }
  auto& elements = arguments_[holderOf(slot.resource)].elements;
  if (elements.size() <= slot.element) elements.resize(slot.element + 1);
  elements[slot.element] = resource;
}

void Arguments::set(std::string_view name, std::span<const Number> values) {
  const Constant constant = constantNamed(entry_->kernel.entry, name);
  const ResourceInfo& info = entry_->kernel.entry.resources[constant.resource];
  Argument& argument = arguments_[constant.resource];
  if (!argument.elements.empty()) refuse("cannot set '{}': a buffer is bound to the whole of '{}'", name, info.name);

  const std::vector<Field> fields = fieldsOf(*constant.type);
  if (fields.size() != values.size()) {
    refuse("'{}' is a {}, which takes {} value{}, not {}", name, nameOf(*constant.type), fields.size(),
           fields.size() == 1 ? "" : "s", values.size());
  }
  try {
    // A value that does not fit leaves all of them as they were.
    std::array<std::byte, 8> trial;
    for (size_t i = 0; i < fields.size(); ++i) values[i].store(fields[i].scalar, trial.data());
  } catch (const InputError& error) {
    refuse("cannot set '{}': {}", name, error.what());
  }
  for (size_t i = 0; i < fields.size(); ++i) {
    values[i].store(fields[i].scalar, &argument.constants[constant.offset + fields[i].offset]);
  }
  for (size_t i = 0; i < argument.assigned.size(); ++i) {
    const Member& member = info.element.members[i];
    if (member.offset < constant.offset + constant.type->size && constant.offset < member.offset + member.type.size) {
      argument.assigned[i] = true;
    }
  }
}

uint32_t Arguments::holderOf(uint32_t resource) const {
  const std::vector<ResourceInfo>& all = entry_->kernel.entry.resources;
  if (!isHeap(all[resource])) return resource;
  return static_cast<uint32_t>(std::ranges::find(all, all[resource].name, &ResourceInfo::name) - all.begin());
}

std::vector<Bound> Arguments::defaultsOf(uint32_t resource) const {
  const EntryPointInfo& entry = entry_->kernel.entry;
  const ResourceInfo& info = entry.resources[resource];
  if (info.defaultSampler) {
    return std::vector(std::clamp(info.arraySize, 1U, kMaxArrayElements), Bound{.sampler = *info.defaultSampler});
  }
  if (arguments_[resource].constants.empty()) {
    refuse("'{}' uses the {} '{}', which is not bound", entry.name, typeNameOf(info), info.name);
  }
  const std::vector<Member>& members = info.element.members;
  std::string unset;
  size_t count = 0;
  for (size_t i = 0; i < members.size(); ++i) {
    if (!members[i].used || !members[i].initial.empty() || arguments_[resource].assigned[i]) continue;
    unset += fmt::format("{}'{}' ({})", count++ == 0 ? "" : ", ", members[i].name, nameOf(members[i].type));
  }
  if (count == 1) refuse("'{}' uses the constant {}, which is not set", entry.name, unset);
  if (count > 1) refuse("'{}' uses the constants {}, which are not set", entry.name, unset);
  return {{.constants = arguments_[resource].constants}};
}

Arguments::Validated Arguments::validate() const {
  const EntryPointInfo& entry = entry_->kernel.entry;
  Validated result{Bindings(entry.resources.size())};
  std::vector<Use> uses;
  for (uint32_t index = 0; index < entry.resources.size(); ++index) {
    const ResourceInfo& info = entry.resources[index];
    const auto& elements = arguments_[holderOf(index)].elements;
    std::vector<Bound>& bounds = result.bindings[index];
    if (!info.used) continue;
    if (elements.empty()) bounds = defaultsOf(index);
    for (uint32_t element = 0; element < elements.size(); ++element) {
      const Variable variable{&info, element};
      const bool atomic = (entry_->traits[index] & ir::kAtomic) != 0;
      Bound& made = bounds.emplace_back();
      if (elements[element]) made = (isHeap(info) ? boundIfItFits : bound)(variable, *elements[element], atomic);
      if (made.buffer.storage == nullptr && made.texture.storage == nullptr) continue;
      const std::shared_ptr<Allocation>& allocation = viewOf(*elements[element])->allocation;
      if (allocation->mirrored) result.mirrors.push_back({allocation.get(), info.writable});
      // A bindless shader is given everything both ways, and chooses for itself.
      if (info.arraySize == ResourceInfo::kUnbounded) continue;
      uses.push_back({variable, {.allocation = allocation, .buffer = made.buffer, .texture = made.texture}});
    }
  }
  checkOverlaps(std::move(uses));
  return result;
}

}  // namespace wavelane::runtime
