#include "front/spirv/translate/execution_modes.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "front/spirv/binary/grammar.h"

namespace wavelane::spirv_reader {
namespace {

/// A mode's own operands follow the entry point and the mode.
constexpr size_t kFirst = 2;

constexpr uint32_t kFloatControls[] = {spv::ExecutionModeDenormPreserve, spv::ExecutionModeDenormFlushToZero,
                                       spv::ExecutionModeSignedZeroInfNanPreserve, spv::ExecutionModeRoundingModeRTE,
                                       spv::ExecutionModeRoundingModeRTZ};

/// None of these can change the result of a correct shader.
constexpr uint32_t kHarmless[] = {
    // Hints and permissions
    spv::ExecutionModeLocalSizeHint, spv::ExecutionModeLocalSizeHintId, spv::ExecutionModeVecTypeHint,
    newer::ExecutionModeArithmeticPoisonKHR,
    // What holds anyway: lanes are in the order of their threads, a derivative reads only its own quad, and a 64-bit
    // index is never cut short
    spv::ExecutionModeDerivativeGroupLinearNV, newer::ExecutionModeShader64BitIndexingEXT,
    newer::ExecutionModeQuadDerivativesKHR};

void requireSubgroupSize(Translator& t, uint32_t size) {
  if (!std::has_single_bit(size) || size < 4 || size > 128)
    t.fail(fmt::format("SubgroupSize must be a power of two from 4 to 128, not {}", size));
  t.kernel.entry.waveSize = size;
}

void apply(Translator& t, const Instruction& mode) {
  const auto constant = [&](size_t i) { return t.objects.number(mode[kFirst + i]); };
  ir::Reconvergence& reconvergence = t.kernel.reconvergence;
  switch (mode[1]) {
    case spv::ExecutionModeLocalSize:
      t.kernel.entry.groupSize = {mode[kFirst], mode[kFirst + 1], mode[kFirst + 2]};
      break;
    case spv::ExecutionModeLocalSizeId: t.kernel.entry.groupSize = {constant(0), constant(1), constant(2)}; break;
    case spv::ExecutionModeSubgroupSize: break;
    case spv::ExecutionModeDerivativeGroupQuadsNV: t.variables.arrangeInQuads(); break;
    case spv::ExecutionModeContractionOff: t.floats.forbidContraction(); break;
    case newer::ExecutionModeFPFastMathDefault: t.floats.setFastMath(t.types[mode[kFirst]], constant(1)); break;
    case spv::ExecutionModeSubgroupUniformControlFlowKHR:
      reconvergence = std::max(reconvergence, ir::Reconvergence::SubgroupUniform);
      break;
    case newer::ExecutionModeMaximallyReconvergesKHR: reconvergence = ir::Reconvergence::Maximal; break;
    default:
      if (std::ranges::count(kFloatControls, mode[1]) == 0 && std::ranges::count(kHarmless, mode[1]) == 0)
        t.unsupported("the execution mode " + operandName(mode, 1));
  }
}

/// A constant that is the built-in WorkgroupSize overrides the modes.
void applyWorkgroupSize(Translator& t) {
  for (const Instruction& inst : t.binary.declarations) {
    if (inst.op == spv::OpVariable ||
        t.annotations.find(inst.result, spv::DecorationBuiltIn) != spv::BuiltInWorkgroupSize)
      continue;
    const Values& size = t.objects.data(inst.result);
    const auto isWord = [](const Value* value) { return value->isConstant() && value->type == ir::Type::I32; };
    if (size.size() != 3 || !std::ranges::all_of(size, isWord))
      t.invalid("WorkgroupSize must be three 32-bit integers");
    for (size_t axis = 0; axis < 3; ++axis) t.kernel.entry.groupSize[axis] = static_cast<uint32_t>(size[axis]->bits);
  }
}

}  // namespace

void applyEarlyModes(Translator& t, Id entryPoint) {
  for (const Instruction& mode : t.binary.modes) {
    if (mode[0] != entryPoint) continue;
    if (std::ranges::count(kFloatControls, mode[1]) != 0) t.floats.setMode(mode[1], mode[kFirst]);
    if (mode[1] == spv::ExecutionModeSubgroupSize) requireSubgroupSize(t, mode[kFirst]);
  }
}

void applyOtherModes(Translator& t, Id entryPoint) {
  for (const Instruction& mode : t.binary.modes) {
    if (mode[0] == entryPoint) apply(t, mode);
  }
  applyWorkgroupSize(t);
}

}  // namespace wavelane::spirv_reader
