#include "front/hlsl/lower/bindings.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <utility>

#include "front/hlsl/bounds.h"
#include "front/hlsl/check/constants.h"
#include "support/rounding.h"
#include "wavelane/data.h"

namespace wavelane::hlsl {
namespace {

using front::Packing;

/// A constant buffer that the entry point does not use may pass Direct3D's limit, but not so far that offsets wrap.
constexpr uint32_t kMaxUnusedBufferBytes = 32 << 20;

[[noreturn]] void failTooLarge(const std::string& buffer, uint32_t bytes, Location location) {
  fail(diag::Limit, location, "constant buffer '{}' has {} bytes; Direct3D allows {}", buffer, bytes,
       kMaxConstantBufferBytes);
}

DataType texelOf(const Type* element) {
  DataType texel{.scalar = storageOf(firstScalar(element)), .columns = element->size()};
  if (front::scalarSize(texel.scalar) == 8 && Memory::texelTypes(element).size() == 4) {
    texel = {.scalar = ScalarType::UInt32, .columns = 2 * texel.columns};
  }
  texel.kind = texel.columns == 1 ? DataType::Kind::Scalar : DataType::Kind::Vector;
  front::layOut(texel, Packing::Structured);
  return texel;
}

void writeBytes(const DataType& type, std::byte* out, const uint64_t*& next) {
  if (type.kind == DataType::Kind::Array) {
    for (size_t i = 0; i < type.count; ++i) writeBytes(type.members[0].type, out + i * type.stride, next);
  } else if (type.kind == DataType::Kind::Struct) {
    for (const Member& member : type.members) writeBytes(member.type, out + member.offset, next);
  } else {
    for (uint32_t i = 0; i < type.rows * type.columns; ++i) {
      std::memcpy(out + front::componentOffset(type, i / type.columns, i % type.columns), next++,
                  front::scalarSize(type.scalar));
    }
  }
}

bool endsInMinimumPrecision(const Type* type) {
  const Type& inner = type->innermost();
  if (inner.isStruct()) return !inner.fields.empty() && endsInMinimumPrecision(inner.fields.back().type);
  return isMinimumPrecision(inner.scalar);
}

/// As in DXC, `$Globals` comes where its first member does, and a cbuffer just after its last, which may be a resource.
/// So uniforms have the odd numbers.
uint32_t orderOfUniform(size_t position) { return static_cast<uint32_t>(2 * position + 1); }

/// From the first register of each range to its end.
using Ranges = std::map<uint64_t, uint64_t>;

/// Takes the first gap that is long enough, or with `last` what follows every range. It joins the ranges that it
/// passes.
uint64_t claim(Ranges& taken, uint64_t length, bool last) {
  auto before = taken.try_emplace(0, 0).first;
  for (auto next = std::next(before); next != taken.end(); next = std::next(before)) {
    if (next->first <= before->second) {
      before->second = std::max(before->second, next->second);
      taken.erase(next);
    } else if (!last && next->first >= before->second + length) {
      break;
    } else {
      before = next;
    }
  }
  return std::exchange(before->second, before->second + length);
}

}  // namespace

Bindings::Bindings(Program& program, const std::vector<Variable*>& parameters, Constants& constants,
                   EntryPointInfo& entry, bool unspecialized)
    : program_(program), constants_(constants), resources_(entry.resources) {
  std::unordered_map<const ConstantBuffer*, std::vector<Variable*>> members;
  for (Variable* uniform : program.uniforms) members[uniform->buffer].push_back(uniform);
  const auto addLoose = [&](const char* name, const std::vector<Variable*>& loose) {
    const auto first = std::ranges::find_if(loose, [](const Variable* v) { return v->type->hasData(); });
    if (first != loose.end()) addBuffer({name, (*first)->location}, loose);
  };
  const auto addObjectsOf = [&](const Variable& variable) {
    Placement placement = variable.placement;
    if (variable.type->extent.objects != 0) bindings_[&variable].firstObject = resources_.size() + 1;
    addObjects(variable, variable.type, std::string(variable.name->text), 0, placement);
  };
  const auto isLooseData = [](const Variable* v) { return v->buffer == nullptr && v->type->hasData(); };
  order_ = orderOfUniform(std::ranges::find_if(program.uniforms, isLooseData) - program.uniforms.begin());
  addLoose("$Globals", members[nullptr]);
  order_ = orderOfUniform(program.uniforms.size());
  addLoose("$Params", parameters);
  auto buffer = program.buffers.begin();
  for (size_t i = 0; i <= program.uniforms.size(); ++i) {
    for (; buffer != program.buffers.end() && buffer->position == i; ++buffer) {
      order_ = orderOfUniform(i + members[&*buffer].size()) - 1;
      addBuffer(*buffer, members[&*buffer]);
    }
    order_ = orderOfUniform(i);
    if (i < program.uniforms.size()) addObjectsOf(*program.uniforms[i]);
  }
  for (const Variable* parameter : parameters) addObjectsOf(*parameter);
  addSpecializationConstants(entry, unspecialized);
}

void Bindings::addSpecializationConstants(EntryPointInfo& entry, bool unspecialized) {
  std::vector<std::pair<const Variable*, uint64_t>> defaults;
  for (const Variable* variable : program_.statics) {
    if (!variable->constantId) continue;
    const std::optional<std::vector<uint64_t>> value = constants_.evaluate(*variable->initializer);
    if (!value)
      fail(diag::NotConstant, variable->location, "the default of a specialisation constant must be a constant");
    defaults.emplace_back(variable, value->front());
  }
  // Only now is it known which are fixed, as one default may have read another constant.
  for (const auto& [variable, bits] : defaults) {
    const bool fixed = program_.fixedConstants.contains(variable);
    if (unspecialized && !fixed) openConstants_[variable] = entry.specializationConstants.size();
    entry.specializationConstants.push_back(
        {std::string(variable->name->text), *variable->constantId, storageOf(variable->type->scalar), bits, fixed});
  }
}

Operand Bindings::openConstant(const Variable& variable, ir::Builder& b) const {
  ir::Inst* constant = b.emit(ir::Op::SpecConstant, {}, {irType(variable.type->scalar)});
  constant->set(ir::Immediate::ConstantIndex, openConstants_.at(&variable));
  return Operand::of(variable.type, constant->results);
}

const DataType& Bindings::layoutOf(const Type* type, BufferUse use, Location location) {
  members_ += type->members;
  if (members_ > kMaxMembersInAll)
    exceed(location, "uniforms and buffers' elements have more than {} members", kMaxMembersInAll);
  return program_.types.layoutOf(type, use);
}

ResourceInfo Bindings::describe(std::string name, const Type* type, Location location) {
  ResourceInfo resource{.name = std::move(name),
                        .kind = type->object->kind,
                        .element = {.size = 4},
                        .writable = type->isObject(kWritable),
                        .coherent = type->coherent,
                        .comparison = type->isObject(kComparison),
                        .textureBuffer = type->isObject(kTextureBuffer),
                        .appendOrConsume = type->isObject(kAppend | kConsume),
                        .combined = type->isObject(kCombined) && type->object->name.starts_with("Sampled")};
  if (type->isObject(kTexels)) resource.element = texelOf(type->element);
  if (type->isObject(kRecords | kConstants)) resource.element = layoutOf(type->element, type->object->use(), location);
  return resource;
}

uint32_t Bindings::add(ResourceInfo resource, const Placement& placement, Location location) {
  const auto slot = placement.slots.find(registerClassOf(resource));
  resource.hasRegister = slot != placement.slots.end();
  if (resource.hasRegister) resource.slot = slot->second;
  const uint32_t defaultSpace = program_.dialect.defaultSpace;
  resource.space = placement.space.value_or(resource.hasRegister ? 0 : defaultSpace);
  resource.vulkanBinding = placement.vulkanBinding;
  resource.vulkanSet = placement.vulkanSet;
  // A register without a space is in space 0, but in the default set.
  if (!placement.vulkanSet && !placement.space && defaultSpace != 0) resource.vulkanSet = defaultSpace;
  resource.vulkanCounterBinding = placement.vulkanCounterBinding;
  resource.format = placement.format;
  resource.pushConstant = placement.pushConstant;
  resource.combined |= placement.combined;
  resource.declarationOrder = order_;
  // Device memory may have joined the resources, and is declared nowhere.
  locations_.resize(resources_.size());
  resources_.push_back(std::move(resource));
  locations_.push_back(location);
  return resources_.size();
}

/// Members without a `packoffset` follow all that have one.
void Bindings::addBuffer(const ConstantBuffer& buffer, const std::vector<Variable*>& members) {
  DataType record{.kind = DataType::Kind::Struct, .name = buffer.name};
  const BufferUse use = buffer.isTextureBuffer ? BufferUse::TextureBuffer : BufferUse::Constants;
  const Packing packing = program_.types.packingOf(use);
  std::vector<std::pair<const Variable*, Binding*>> placed;
  for (const Variable* variable : members) {
    if (!variable->type->hasData()) continue;
    Binding& binding = bindings_[variable];
    binding.buffer = resources_.size() + 1;
    binding.layout = &layoutOf(variable->type, use, variable->location);
    if (const auto offset = variable->placement.offset)
      record.size = std::max(record.size, *offset + binding.layout->size);
    placed.emplace_back(variable, &binding);
  }
  bool minimumRow = false;
  for (const auto& [variable, binding] : placed) {
    const DataType& layout = *binding->layout;
    // Types of minimum precision share no row with the others.
    const bool minimum = packing == Packing::ConstantBuffer && endsInMinimumPrecision(variable->type);
    const uint32_t free = minimumRow == minimum ? record.size : roundUp(record.size, front::kRowBytes);
    minimumRow = minimum;
    binding->offset = variable->placement.offset.value_or(front::placeMember(free, layout, packing));
    if (front::placeMember(binding->offset, layout, packing) != binding->offset) {
      fail(diag::InvalidLayout, variable->location,
           "'{}' cannot start at that offset, as it would straddle a row of 16 bytes", variable->name->text);
    }
    record.size = std::max(record.size, binding->offset + layout.size);
    if (record.size > kMaxUnusedBufferBytes) failTooLarge(buffer.name, record.size, buffer.location);
    record.members.push_back(
        {std::string(variable->name->text), binding->offset, layout, false, initialBytes(*variable, layout)});
  }
  add({.name = buffer.name,
       .kind = ResourceKind::ConstantBuffer,
       .element = std::move(record),
       .textureBuffer = buffer.isTextureBuffer},
      buffer.placement, buffer.location);
}

std::vector<std::byte> Bindings::initialBytes(const Variable& variable, const DataType& layout) {
  if (variable.initializer == nullptr || !program_.dialect.appliesInitializers || variable.type->extent.objects != 0) {
    // A uniform that the shader assigns to is mostly its scratch space, which nobody sets.
    return std::vector<std::byte>(variable.assigned ? layout.size : 0);
  }
  const std::optional<std::vector<uint64_t>> scalars = constants_.evaluate(*variable.initializer);
  if (!scalars) return {};
  std::vector<std::byte> bytes(layout.size);
  const uint64_t* next = scalars->data();
  writeBytes(layout, bytes.data(), next);
  return bytes;
}

/// `count` is the product of the arrays around `type`, and 0 without any.
void Bindings::addObjects(const Variable& variable, const Type* type, const std::string& name, uint64_t count,
                          Placement& placement) {
  if (type->extent.objects == 0) return;
  if (resources_.size() > kMaxResources)
    exceed(variable.location, "the shader declares more than {} resources", kMaxResources);
  if (type->isArray())
    return addObjects(variable, type->element, name, std::max<uint64_t>(count, 1) * type->count, placement);
  for (const Field& field : type->fields)
    addObjects(variable, field.type, name + "." + std::string(field.name->text), count, placement);
  if (type->isObject() && (!type->isObject(kBindable) || type->isObject(kCombined)) &&
      variable.type->innermost().isStruct()) {
    fail(diag::InvalidType, variable.location, "'{}' is a {}, which cannot be part of a uniform struct", name,
         nameOf(type));
  }
  if (!type->isObject(kBindable)) return;
  ResourceInfo resource = describe(name, type, variable.location);
  resource.arraySize = std::min<uint64_t>(count, ResourceInfo::kUnbounded);
  resource.defaultSampler = variable.sampler;
  add(resource, placement, variable.location);
  if (type->isObject(kCombined)) {
    add({.name = name + "_sampler",
         .kind = ResourceKind::Sampler,
         .arraySize = resource.arraySize,
         .combined = resource.combined},
        placement, variable.location);
  }
  // The next object of this class in a struct takes the next register, and any next object the next binding.
  const auto slot = placement.slots.find(registerClassOf(resource));
  if (slot != placement.slots.end()) slot->second += std::max(resource.arraySize, 1U);
  if (placement.vulkanBinding) *placement.vulkanBinding += std::max(resource.arraySize, 1U);
}

Operand Bindings::operandOf(const Variable& uniform, Memory& memory, ir::Builder& b) const {
  if (uniform.buffer != nullptr && !uniform.buffer->placement.unsupported.empty())
    throw unsupportedAttribute(uniform.buffer->placement.unsupported, uniform.buffer->location);
  const Binding& binding = bindings_.at(&uniform);
  Operand operand = memory.uniform(uniform.type, {b.u32(binding.buffer), b.u32(0)}, binding.layout, binding.offset);
  if (uniform.type->innermost().isObject(kBindable) || !uniform.type->innermost().isObject())
    operand.uniform.firstObject = binding.firstObject;
  return operand;
}

uint32_t Bindings::heap(const Type* type) {
  if (!type->isObject(kBindable)) return 0;
  const auto [entry, added] = heaps_.try_emplace(type);
  if (added) {
    ResourceInfo resource =
        describe(type->isObject(kSampler) ? "SamplerDescriptorHeap" : "ResourceDescriptorHeap", type, {});
    resource.arraySize = ResourceInfo::kUnbounded;
    entry->second = add(std::move(resource), {}, {});
  }
  return entry->second;
}

void Bindings::finish() {
  for (size_t i = 0; i < resources_.size(); ++i) {
    const ResourceInfo& resource = resources_[i];
    if (!resource.used) continue;
    const Location location = locations_[i];
    if (resource.kind == ResourceKind::ConstantBuffer && resource.element.size > kMaxConstantBufferBytes) {
      failTooLarge(resource.name, resource.element.size, location);
    }
    if (resource.kind == ResourceKind::StructuredBuffer && resource.element.size == 0) {
      fail(diag::InvalidType, location, "the elements of '{}' are empty", resource.name);
    }
  }
  const auto isPushed = [](const ResourceInfo& resource) { return resource.used && resource.pushConstant; };
  const auto pushed = std::ranges::find_if(resources_, isPushed);
  if (std::ranges::count_if(resources_, isPushed) > 1) {
    const auto second = std::find_if(pushed + 1, resources_.end(), isPushed);
    fail(diag::ResourceUse, locations_[second - resources_.begin()],
         "an entry point can use one block of push constants, not '{}' and '{}'", pushed->name, second->name);
  }
  assignRegisters();
}

/// Each takes the first free range, as in Direct3D, whose compilers give none to unused resources: those come last.
void Bindings::assignRegisters() {
  std::map<std::pair<char, uint32_t>, Ranges> taken;
  const auto length = [](const ResourceInfo& r) {
    return r.arraySize == ResourceInfo::kUnbounded ? 1 : std::max(r.arraySize, 1U);
  };
  for (const auto& [used, bounded] : {std::pair{true, true}, {true, false}, {false, true}, {false, false}}) {
    for (const ResourceInfo& resource : resources_) {
      if (!resource.hasRegister || (used && !resource.used && !program_.dialect.reservesUnusedRegisters)) continue;
      uint64_t& end = taken[{registerClassOf(resource), resource.space}][resource.slot];
      end = std::max(end, uint64_t{resource.slot} + length(resource));
    }
    for (ResourceInfo& resource : resources_) {
      if (resource.kind == ResourceKind::DeviceMemory) continue;
      if (resource.hasRegister || resource.used != used || (resource.arraySize != ResourceInfo::kUnbounded) != bounded)
        continue;
      resource.slot =
          static_cast<uint32_t>(claim(taken[{registerClassOf(resource), resource.space}], length(resource), !bounded));
    }
  }
}

}  // namespace wavelane::hlsl
