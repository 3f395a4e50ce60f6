#define SPV_ENABLE_UTILITY_CODE
#include "front/spirv/binary/grammar.h"

#include <array>
#include <optional>
#include <spirv-tools/libspirv.hpp>
#include <sstream>
#include <vector>

namespace wavelane::spirv_reader {
namespace {

constexpr newer::Opcode kOpcodes[] = {
    {newer::OpFmaKHR, "OpFmaKHR", spv::OpUndef},
    {newer::OpTypeCooperativeMatrixKHR, "OpTypeCooperativeMatrixKHR", spv::OpTypeCooperativeMatrixNV},
    {newer::OpCooperativeMatrixLoadKHR, "OpCooperativeMatrixLoadKHR", spv::OpUndef},
    {newer::OpCooperativeMatrixStoreKHR, "OpCooperativeMatrixStoreKHR", spv::OpNoLine},
    {newer::OpCooperativeMatrixMulAddKHR, "OpCooperativeMatrixMulAddKHR", spv::OpUndef},
    {newer::OpCooperativeMatrixLengthKHR, "OpCooperativeMatrixLengthKHR", spv::OpUndef},
    {newer::OpConstantCompositeReplicateEXT, "OpConstantCompositeReplicateEXT", spv::OpConstantNull},
    {newer::OpSpecConstantCompositeReplicateEXT, "OpSpecConstantCompositeReplicateEXT", spv::OpConstantNull},
    {newer::OpCompositeConstructReplicateEXT, "OpCompositeConstructReplicateEXT", spv::OpUndef},
    {newer::OpGroupNonUniformQuadAllKHR, "OpGroupNonUniformQuadAllKHR", spv::OpUndef},
    {newer::OpGroupNonUniformQuadAnyKHR, "OpGroupNonUniformQuadAnyKHR", spv::OpUndef},
    {newer::OpPoisonKHR, "OpPoisonKHR", spv::OpUndef},
    {newer::OpFreezeKHR, "OpFreezeKHR", spv::OpUndef}};

struct Capability {
  uint32_t number;
  std::string_view name;
  bool supported = false;
};

/// The newer capabilities of compute shaders.
constexpr Capability kCapabilities[] = {{4174, "TensorsARM"},
                                        {4201, "CooperativeMatrixLayoutsARM"},
                                        {4212, "Float8EXT"},
                                        {4213, "Float8CooperativeMatrixEXT"},
                                        {4473, "UntypedPointersKHR"},
                                        {4495, "TileShadingQCOM"},
                                        {4496, "CooperativeMatrixConversionQCOM"},
                                        {5087, "QuadControlKHR", true},
                                        {5116, "BFloat16TypeKHR"},
                                        {5117, "BFloat16DotProductKHR"},
                                        {5118, "BFloat16CooperativeMatrixKHR"},
                                        {5120, "AbortKHR"},
                                        {5128, "DescriptorHeapEXT"},
                                        {5146, "ConstantDataKHR"},
                                        {5156, "PoisonFreezeKHR", true},
                                        {5380, "DisplacementMicromapNV"},
                                        {5391, "RayQueryPositionFetchKHR"},
                                        {5394, "CooperativeVectorNV"},
                                        {5404, "AtomicFloat16VectorNV"},
                                        {5414, "RawAccessChainsNV"},
                                        {5423, "PushConstantBanksNV"},
                                        {5425, "LongVectorEXT"},
                                        {5426, "Shader64BitIndexingEXT"},
                                        {5430, "CooperativeMatrixReductionsNV"},
                                        {5431, "CooperativeMatrixConversionsNV"},
                                        {5432, "CooperativeMatrixPerElementOperationsNV"},
                                        {5433, "CooperativeMatrixTensorAddressingNV"},
                                        {5434, "CooperativeMatrixBlockLoadsNV"},
                                        {5439, "TensorAddressingNV"},
                                        {6022, "CooperativeMatrixKHR", true},
                                        {6024, "ReplicatedCompositesEXT", true},
                                        {6029, "FloatControls2", true},
                                        {6030, "FMAKHR", true}};

constexpr std::pair<std::string_view, std::string_view> kFormerNames[] = {
    {"SPV_KHR_compute_shader_derivatives", "SPV_NV_compute_shader_derivatives"},
    {"SPV_EXT_shader_subgroup_partitioned", "SPV_NV_shader_subgroup_partitioned"},
    {"SPV_EXT_optnone", "SPV_INTEL_optnone"}};

/// One word of the instruction's assembly text, if SPIRV-Tools knows all that the instruction holds.
std::optional<std::string> assemblyWord(spv::Op op, std::span<const uint32_t> operands, size_t position) {
  std::vector<uint32_t> module = {spv::MagicNumber, 0x10600, 0, UINT32_MAX, 0};
  module.push_back(static_cast<uint32_t>(1 + operands.size()) << spv::WordCountShift | op);
  module.insert(module.end(), operands.begin(), operands.end());
  std::string text;
  if (!spvtools::SpirvTools(SPV_ENV_UNIVERSAL_1_6).Disassemble(module, &text, SPV_BINARY_TO_TEXT_OPTION_NO_HEADER))
    return std::nullopt;
  std::istringstream words(text);
  std::string word;
  for (size_t i = 0; i <= position; ++i) words >> word;
  return word;
}

std::optional<std::string> installedCapabilityName(uint32_t capability) {
  return assemblyWord(spv::OpCapability, std::array{capability}, 1);
}

}  // namespace

const newer::Opcode* newer::find(spv::Op op) {
  const auto* found = std::ranges::find(kOpcodes, op, &Opcode::op);
  return found != std::end(kOpcodes) ? found : nullptr;
}

bool newer::isSupported(uint32_t capability) {
  const auto* found = std::ranges::find(kCapabilities, capability, &Capability::number);
  return found != std::end(kCapabilities) && found->supported;
}

std::string_view newer::formerNameOf(std::string_view extension) {
  for (const auto& [name, former] : kFormerNames) {
    if (name == extension) return former;
  }
  return {};
}

std::string Instruction::name() const {
  if (const newer::Opcode* found = newer::find(op)) return std::string(found->name);
  const std::string known = spvOpcodeString(op);
  return known != "unknown" ? "Op" + known : "opcode " + std::to_string(op);
}

Definitions definitionsOf(spv::Op op) {
  if (const newer::Opcode* found = newer::find(op)) op = found->standIn;
  Definitions definitions;
  spv::HasResultAndType(op, &definitions.result, &definitions.type);
  return definitions;
}

bool endsBlock(spv::Op op) {
  return (op >= spv::OpBranch && op <= spv::OpUnreachable) || op == spv::OpTerminateInvocation ||
         op == spv::OpIgnoreIntersectionKHR || op == spv::OpTerminateRayKHR || op == spv::OpEmitMeshTasksEXT;
}

bool validatorKnowsCapability(uint32_t capability) { return installedCapabilityName(capability).has_value(); }

std::string capabilityName(uint32_t capability) {
  const auto* found = std::ranges::find(kCapabilities, capability, &Capability::number);
  if (found != std::end(kCapabilities)) return std::string(found->name);
  return installedCapabilityName(capability).value_or(std::to_string(capability));
}

std::string storageClassName(uint32_t storageClass) {
  return assemblyWord(spv::OpTypeForwardPointer, std::array{1U, storageClass}, 2)
      .value_or(std::to_string(storageClass));
}

std::string builtInName(uint32_t builtIn) {
  const std::array<uint32_t, 3> operands = {1, spv::DecorationBuiltIn, builtIn};
  return assemblyWord(spv::OpDecorate, operands, 3).value_or(std::to_string(builtIn));
}

std::string operandName(const Instruction& inst, size_t operand) {
  return assemblyWord(inst.op, inst.operands, 1 + operand).value_or(std::to_string(inst[operand]));
}

}  // namespace wavelane::spirv_reader
