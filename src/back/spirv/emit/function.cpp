#include "back/spirv/emit/function.h"

#include "support/check.h"
#include "support/text.h"
#include "wavelane/data.h"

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

void needReflection(Assembler& out) {
  if (out.version() < 4) out.needExtension("SPV_GOOGLE_hlsl_functionality1");
}

/// The HLSL type as DXC spells it for `-fspv-reflect`, such as "rwtexture2d:<float4>".
std::string userTypeOf(const ResourceInfo& resource) {
  const std::string name = typeNameOf(resource);
  const size_t angle = name.find('<');
  if (angle == std::string::npos) return inLowerCase(name);
  return inLowerCase(name.substr(0, angle)) + ":" + name.substr(angle);
}

spv::Capability varyingIndexCapability(const ResourceInfo& resource) {
  switch (resource.kind) {
    case ResourceKind::ConstantBuffer:
      return resource.textureBuffer ? spv::CapabilityStorageBufferArrayNonUniformIndexing
                                    : spv::CapabilityUniformBufferArrayNonUniformIndexing;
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

Id Function::specConstant(uint32_t index) {
  const SpecializationConstant& info = kernel.entry.specializationConstants[index];
  Id& constant = specConstants[index];
  if (constant == 0) {
    constant = out.specConstant(info.scalar, info.bits);
    out.decorate(constant, spv::DecorationSpecId, {info.id});
    out.name(constant, info.name);
  }
  return bitcast(constant, out.type(info.scalar), out.type(ir::typeOf(info.scalar)));
}

Id Function::declareResource(uint32_t resource, spv::StorageClass storage, Id type, std::string_view suffix) {
  const ResourceInfo& info = kernel.entry.resources[resource];
  const Id variable = declareAt(*this, info, storage, type, info.descriptor.set, info.descriptor.binding);
  out.name(variable, info.name + std::string(suffix));
  if (info.coherent && info.writable) out.decorate(variable, spv::DecorationCoherent);
  if (options.vulkan.describesResources && info.kind != ResourceKind::Sampler && !info.pushConstant) {
    needReflection(out);
    out.needExtension("SPV_GOOGLE_user_type");
    out.decorateWithText(variable, spv::DecorationUserTypeGOOGLE, userTypeOf(info));
  }
  return variable;
}

Id Function::declareCounter(uint32_t resource, spv::StorageClass storage, Id type, Id buffer) {
  const ResourceInfo& info = kernel.entry.resources[resource];
  const VulkanBinding& binding = info.descriptor;
  require(binding.counter.has_value(), "a resource that counts has no counter");
  const Id variable = declareAt(*this, info, storage, type, binding.set, *binding.counter);
  out.name(variable, "counter.var." + info.name);
  if (options.vulkan.describesResources) {
    needReflection(out);
    out.decorateWithId(buffer, spv::DecorationCounterBuffer, variable);
  }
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
