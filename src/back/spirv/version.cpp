#include "back/spirv/version.h"

#include "back/spirv/lower/lowering.h"

namespace wavelane::spirv {
namespace {

bool concernsWaves(const ir::Inst& inst) {
  if (inst.op == ir::Op::Barrier)
    return inst.barrier.execution == ir::Scope::Wave || inst.barrier.memory == ir::Scope::Wave;
  return has(inst.op, ir::kWave) || inst.scope == ir::Scope::Wave;
}

/// Vulkan 1.0's kind of storage buffer cannot hold them.
bool accessesBytes(const ir::Inst& inst) {
  return hasOperand(inst.op, ir::Role::Offset) && inst.payload()[0]->type == ir::Type::I8;
}

}  // namespace

uint32_t chooseVersion(const ir::Kernel& kernel, const VulkanOptions& options) {
  uint32_t version = options.minorVersion.value_or(options.dxcDefaults ? kForVulkan10 : kForVulkan12);
  ir::walk(kernel.body(), [&](const ir::Inst& inst) {
    if (version >= kForVulkan11 || !(concernsWaves(inst) || accessesBytes(inst))) return;
    const std::string what = concernsWaves(inst) ? "waves" : "8-bit integers in buffers";
    if (options.minorVersion) refuseAt(kernel, inst, what + " need -fspv-target-env=vulkan1.1 or later");
    version = kForVulkan11;
  });
  return version;
}

std::string_view extensionFor(spv::Capability capability, uint32_t version) {
  switch (capability) {
    case spv::CapabilityStorageBuffer16BitAccess:
    case spv::CapabilityUniformAndStorageBuffer16BitAccess:
    case spv::CapabilityStoragePushConstant16: return version < 3 ? "SPV_KHR_16bit_storage" : "";
    case spv::CapabilityStorageBuffer8BitAccess:
    case spv::CapabilityUniformAndStorageBuffer8BitAccess:
    case spv::CapabilityStoragePushConstant8: return version < 5 ? "SPV_KHR_8bit_storage" : "";
    case spv::CapabilityDotProduct: return version < 6 ? "SPV_KHR_integer_dot_product" : "";
    case spv::CapabilityAtomicFloat32AddEXT: return "SPV_EXT_shader_atomic_float_add";
    case spv::CapabilityAtomicFloat32MinMaxEXT: return "SPV_EXT_shader_atomic_float_min_max";
    case spv::CapabilitySignedZeroInfNanPreserve:
    case spv::CapabilityDenormPreserve:
    case spv::CapabilityDenormFlushToZero:
    case spv::CapabilityRoundingModeRTE:
    case spv::CapabilityRoundingModeRTZ: return version < 4 ? "SPV_KHR_float_controls" : "";
    case spv::CapabilityShaderNonUniform:
    case spv::CapabilityRuntimeDescriptorArray: return version < 5 ? "SPV_EXT_descriptor_indexing" : "";
    case spv::CapabilityPhysicalStorageBufferAddresses: return version < 5 ? "SPV_KHR_physical_storage_buffer" : "";
    default: return "";
  }
}

}  // namespace wavelane::spirv
