#include "runtime/binding/arguments.h"

#include <algorithm>

#include "runtime/binding/rules.h"
#include "support/text.h"

namespace wavelane::runtime {
namespace {

constexpr uint32_t kMaxArrayElements = 1U << 20;

bool same(const Resource& a, const Resource& b) {
  if (a.index() != b.index()) return false;
  return viewOf(a) != nullptr ? viewOf(a) == viewOf(b) : std::get<Sampler>(a) == std::get<Sampler>(b);
}

/// A descriptor heap holds resources of all types, and each of its arrays sees only those that suit it.
Bound checkHeapBinding(const Variable& variable, const Resource& resource, bool atomic) {
  try {
    return checkBinding(variable, resource, atomic);
  } catch (const InputError&) {
    return {};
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

  // Most constants are one scalar, which needs no list.
  const Field lone{0, constant.type->scalar};
  const bool isScalar = constant.type->kind == DataType::Kind::Scalar;
  const std::vector<Field> several = isScalar ? std::vector<Field>() : fieldsOf(*constant.type);
  const std::span<const Field> fields = isScalar ? std::span(&lone, 1) : std::span(several);
  if (fields.size() != values.size()) {
    refuse("'{}' is a {}, which takes {} value{}, not {}", name, nameOf(*constant.type), fields.size(),
           fields.size() == 1 ? "" : "s", values.size());
  }
  try {
    // A value that does not fit leaves all of them as they were, so the later ones are tried first.
    std::array<std::byte, 8> trial;
    for (size_t i = 1; i < fields.size(); ++i) values[i].store(fields[i].scalar, trial.data());
    for (size_t i = 0; i < fields.size(); ++i)
      values[i].store(fields[i].scalar, &argument.constants[constant.offset + fields[i].offset]);
  } catch (const InputError& error) {
    refuse("cannot set '{}': {}", name, error.what());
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
  std::vector<std::string> unset;
  for (size_t i = 0; i < members.size(); ++i) {
    if (!members[i].used || !members[i].initial.empty() || arguments_[resource].assigned[i]) continue;
    unset.push_back(fmt::format("'{}' ({})", members[i].name, nameOf(members[i].type)));
  }
  if (unset.size() == 1) refuse("'{}' uses the constant {}, which is not set", entry.name, unset[0]);
  if (unset.size() > 1) refuse("'{}' uses the constants {}, which are not set", entry.name, joined(unset));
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
      const Variable variable{&info, element, entry_->kernel.memoryModel != ir::MemoryModel::Direct3D};
      const bool atomic = (entry_->traits[index] & ir::kAtomic) != 0;
      Bound& made = bounds.emplace_back();
      if (!elements[element]) continue;
      const Resource& resource = *elements[element];
      made = isHeap(info) ? checkHeapBinding(variable, resource, atomic) : checkBinding(variable, resource, atomic);
      if (made.buffer.storage == nullptr && made.texture.storage == nullptr) continue;
      const std::shared_ptr<Allocation>& allocation = viewOf(resource)->allocation;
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
