#include "front/spirv/translate/translator.h"

#include <numeric>
#include <stdexcept>
#include <string>
#include <utility>

#include "front/group_limits.h"
#include "front/spirv/finish/finish.h"
#include "front/spirv/instructions/handlers.h"
#include "front/spirv/translate/execution_modes.h"
#include "front/spirv/translate/memory/choices.h"
#include "front/spirv/translate/scalars.h"
#include "ir/validate.h"

namespace wavelane::spirv_reader {
namespace {

bool convertsFloats(spv::Op op) {
  return op == spv::OpFConvert || op == spv::OpConvertSToF || op == spv::OpConvertUToF || op == spv::OpConvertFToS ||
         op == spv::OpConvertFToU;
}

}  // namespace

// SPIRV-Tools does not check the operands of every instruction: not those of OpSpecConstantOp, nor, in old versions, of
// subgroups. Wrong ones trip a checked index, the constant folder or the IR's validator.
void Translator::guarded(const std::function<void()>& work) {
  const auto refuse = [&](const std::exception& cause) {
    fail(std::string("the module cannot be translated; it may be invalid: ") + cause.what());
  };
  try {
    work();
  } catch (const InputError&) {
    throw;
  } catch (const Error& error) {
    refuse(error);
  } catch (const std::out_of_range& error) {
    refuse(error);
  }
}

ir::Kernel Translator::run(const EntryPoint& entryPoint, uint32_t waveSize) {
  guarded([&] { build(entryPoint, waveSize); });
  return std::move(kernel);
}

uint32_t Translator::usualWaveSize(const EntryPoint& entryPoint) {
  constexpr uint32_t kUsual = 32;
  guarded([&] { declareAll(entryPoint, kUsual); });
  return std::max(std::gcd(kernel.threadsPerGroup(), kUsual), 4U);
}

void Translator::declareAll(const EntryPoint& entryPoint, uint32_t waveSize) {
  if (binary.hasCooperativeMatrices) kernel.entry.waveSize = waveSize;
  kernel.entry.name = entryPoint.name;
  kernel.sources = binary.sources;
  kernel.memoryModel = binary.vulkanMemoryModel ? ir::MemoryModel::Vulkan : ir::MemoryModel::Glsl;
  applyEarlyModes(*this, entryPoint.function);
  for (const Instruction& inst : binary.declarations) declareOrPostpone(inst.result, [&] { translate(inst); });
  b.location = {};
  specializations.checkAllTaken();
  applyOtherModes(*this, entryPoint.function);
}

void Translator::build(const EntryPoint& entryPoint, uint32_t waveSize) {
  declareAll(entryPoint, waveSize);
  Diagnostics diagnostics(*binary.sources);
  front::checkGroupSize(kernel.entry.groupSize, {}, diagnostics, kernel.memoryModel);
  diagnostics.throwIfErrors();
  if (binary.hasCooperativeMatrices) matrices.requireWholeWaves();

  checkDecorations(entryPoint.function);
  control.run(binary.functions.at(entryPoint.function));
  finish();
  front::measureGroupMemory(kernel, diagnostics);
  diagnostics.throwIfErrors();
}

void Translator::finish() {
  memory.finish();
  variables.finish();
  kernel.prepend(prologue);
  repairScopes(kernel);
  mergeResources(kernel, resources.counters(), resources.readOnly());
  b.location = {};
  ir::validate(kernel);
}

void Translator::begin(const Instruction& inst) {
  b.location = inst.location;
  floats.begin(inst);
  spend(1);
  checkWork();
}

void Translator::translate(const Instruction& inst) {
  begin(inst);
  const Handlers::Statement* handler = Handlers::all().find(inst.op);
  if (handler == nullptr) unsupported(inst.name());
  if (inst.type != 0 && resultType(inst).isCooperative()) matrices.checkConversion(inst);
  forEachChoice(*this, inst, [&] { (*handler)(*this, inst); });
  // Those of a type or a variable matter only once it is used.
  if (inst.type != 0 && inst.op != spv::OpVariable && inst.op != spv::OpSpecConstantOp) applyDecorations(inst);
}

/// Those that the instruction's handler has not read.
void Translator::applyDecorations(const Instruction& inst) {
  checkDecorations(inst.result);
  if (floats.ownRounding(inst) && !convertsFloats(inst.op))
    unsupported("the decoration FPRoundingMode on " + inst.name());
  if (!annotations.has(inst.result, spv::DecorationNonUniform)) return;
  // Vulkan asks for it on the pointer, image or sampler. But glslang leaves some of those out, such as the pointer
  // for an array's length, so the copy that nonuniformEXT makes of the index counts too.
  Object chosen = objects[inst.result];
  if (inst.op == spv::OpCopyObject) {
    for (Value*& index : chosen.scalars) index = b.nonUniform(index);
  }
  for (Value** slot : {&chosen.place.slot, &chosen.image.slot, &chosen.sampler.slot}) {
    if (*slot != nullptr) *slot = b.nonUniform(*slot);
  }
  objects.define(inst.result, std::move(chosen));
}

Values Translator::floatOperand(Id id) {
  return each([&](Value* x) { return floats.asOperand(x); }, objects.data(id));
}

}  // namespace wavelane::spirv_reader
