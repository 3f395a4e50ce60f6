#include "back/spirv/function.h"

#include "support/check.h"

namespace wavelane::spirv {
namespace {

Id declareAt(Function& f, const ResourceInfo& resource, spv::StorageClass storage, Id type, uint32_t set,
             uint32_t binding) {
  if (resource.arraySize == ResourceInfo::kUnbounded) {
    f.out.need(spv::CapabilityRuntimeDescriptorArray);
    type = f.out.type(spv::OpTypeRuntimeArray, {type});
  } else if (resource.arraySize != 0) {
    type = f.out.type(spv::OpTypeArray, {type, f.out.u32(resource.arraySize)});
  }
  const Id variable = f.out.variable(storage, type);
  if (storage == spv::StorageClassPushConstant) return variable;
  f.out.decorate(variable, spv::DecorationDescriptorSet, {set});
  f.out.decorate(variable, spv::DecorationBinding, {binding});
  return variable;
}

spv::Capability varyingIndexCapability(const ResourceInfo& resource) {
  switch (resource.kind) {
    case ResourceKind::ConstantBuffer: return spv::CapabilityUniformBufferArrayNonUniformIndexing;
    case ResourceKind::StructuredBuffer:
    case ResourceKind::RawBuffer: return spv::CapabilityStorageBufferArrayNonUniformIndexing;
    case ResourceKind::TypedBuffer:
      return resource.writable ? spv::CapabilityStorageTexelBufferArrayNonUniformIndexing
                               : spv::CapabilityUniformTexelBufferArrayNonUniformIndexing;
    default:
      return resource.writable ? spv::CapabilityStorageImageArrayNonUniformIndexing
                               : spv::CapabilitySampledImageArrayNonUniformIndexing;
  }
}

}  // namespace

Words Function::idsOf(std::span<ir::Value* const> values) {
  Words words;
  for (const ir::Value* value : values) words.push_back(id(value));
  return words;
}

void Function::define(const ir::Values& values, const Words& as) {
  for (size_t i = 0; i < values.size(); ++i) define(values[i], as[i]);
}

Id Function::builtIn(spv::BuiltIn which, uint32_t components) {
  const Id type = out.type(ir::Type::I32, components);
  Id& variable = builtIns[which];
  if (variable == 0) {
    variable = out.variable(spv::StorageClassInput, type);
    out.decorate(variable, spv::DecorationBuiltIn, {which});
  }
  return out.value(spv::OpLoad, type, {variable});
}

Id Function::declareResource(uint32_t resource, spv::StorageClass storage, Id type, std::string_view suffix) {
  const ResourceInfo& info = kernel.entry.resources[resource];
  const Id variable = declareAt(*this, info, storage, type, bindings[resource].set, bindings[resource].binding);
  out.name(variable, info.name + std::string(suffix));
  if (info.coherent && info.writable) out.decorate(variable, spv::DecorationCoherent);
  return variable;
}

Id Function::declareCounter(uint32_t resource, Id type) {
  const ResourceInfo& info = kernel.entry.resources[resource];
  const Binding& binding = bindings[resource];
  require(binding.counter.has_value(), "a resource that counts has no counter");
  const Id variable = declareAt(*this, info, spv::StorageClassStorageBuffer, type, binding.set, *binding.counter);
  out.name(variable, "counter.var." + info.name);
  return variable;
}

Id Function::chain(Id variable, uint32_t resource, const ir::Value* index, Id pointerType, const Words& path) {
  Words operands = {variable};
  if (kernel.entry.resources[resource].arraySize != 0) operands.push_back(id(index));
  operands.insert(operands.end(), path.begin(), path.end());
  if (operands.size() == 1) return variable;
  const Id pointer = out.value(spv::OpAccessChain, pointerType, operands);
  markVarying(pointer, resource, index);
  return pointer;
}

// Whatever the source promises, since the other devices take any index.
void Function::markVarying(Id what, uint32_t resource, const ir::Value* index) {
  const ResourceInfo& info = kernel.entry.resources[resource];
  if (info.arraySize == 0 || index->isConstant()) return;
  out.need(spv::CapabilityShaderNonUniform);
  out.need(varyingIndexCapability(info));
  out.decorate(what, spv::DecorationNonUniform);
}

}  // namespace wavelane::spirv
