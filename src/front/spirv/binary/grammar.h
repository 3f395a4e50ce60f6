// What the words of a module are called, and which of them define something. The installed SPIRV-Headers and
// SPIRV-Tools know most of that. Debian 12's date from January 2023, so this file adds what is newer.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "front/spirv/binary/instruction.h"

namespace wavelane::spirv_reader {

inline constexpr size_t kHeaderWords = 5;

namespace newer {

inline constexpr auto OpFmaKHR = static_cast<spv::Op>(4427);
inline constexpr auto OpExtInstWithForwardRefsKHR = static_cast<spv::Op>(4433);
inline constexpr auto OpTypeCooperativeMatrixKHR = static_cast<spv::Op>(4456);
inline constexpr auto OpCooperativeMatrixLoadKHR = static_cast<spv::Op>(4457);
inline constexpr auto OpCooperativeMatrixStoreKHR = static_cast<spv::Op>(4458);
inline constexpr auto OpCooperativeMatrixMulAddKHR = static_cast<spv::Op>(4459);
inline constexpr auto OpCooperativeMatrixLengthKHR = static_cast<spv::Op>(4460);
inline constexpr auto OpConstantCompositeReplicateEXT = static_cast<spv::Op>(4461);
inline constexpr auto OpSpecConstantCompositeReplicateEXT = static_cast<spv::Op>(4462);
inline constexpr auto OpCompositeConstructReplicateEXT = static_cast<spv::Op>(4463);
inline constexpr auto OpGroupNonUniformQuadAllKHR = static_cast<spv::Op>(5110);
inline constexpr auto OpGroupNonUniformQuadAnyKHR = static_cast<spv::Op>(5111);
inline constexpr auto OpPoisonKHR = static_cast<spv::Op>(5158);
inline constexpr auto OpFreezeKHR = static_cast<spv::Op>(5159);

inline constexpr uint32_t CapabilityCooperativeMatrixKHR = 6022;

inline constexpr uint32_t ExecutionModeQuadDerivativesKHR = 5088;
inline constexpr uint32_t ExecutionModeArithmeticPoisonKHR = 5157;
inline constexpr uint32_t ExecutionModeShader64BitIndexingEXT = 5427;
inline constexpr uint32_t ExecutionModeMaximallyReconvergesKHR = 6023;
inline constexpr uint32_t ExecutionModeFPFastMathDefault = 6028;

inline constexpr uint32_t FPFastMathModeAllowContractMask = 0x10000;
inline constexpr uint32_t FPFastMathModeAllowReassocMask = 0x20000;
inline constexpr uint32_t FPFastMathModeAllowTransformMask = 0x40000;

/// An instruction that is translated, though the validator may not know it.
struct Opcode {
  spv::Op op;
  std::string_view name;
  /// What the validator is shown in its place: an instruction that has a type and a result if this one does, and no
  /// operands. So the validator checks the uses of the result, and the instruction's handler must check its operands.
  spv::Op standIn;
};

/// Null for any other.
const Opcode* find(spv::Op op);

/// Whether the capability is a newer one, all of whose instructions and modes are translated.
bool isSupported(uint32_t capability);

/// The vendor's extension from which a newer one was made with the same numbers, or nothing.
std::string_view formerNameOf(std::string_view extension);

}  // namespace newer

struct Definitions {
  bool type = false;
  bool result = false;
};

/// Which of its first operands are the instruction's type and result.
Definitions definitionsOf(spv::Op op);
bool endsBlock(spv::Op op);
bool validatorKnowsCapability(uint32_t capability);

// Names for messages. Each falls back on the number.
std::string capabilityName(uint32_t capability);
std::string storageClassName(uint32_t storageClass);
std::string builtInName(uint32_t builtIn);
/// Of the mode or the decoration that is that operand of the instruction.
std::string operandName(const Instruction& inst, size_t operand);

}  // namespace wavelane::spirv_reader
