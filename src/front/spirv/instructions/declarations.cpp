// Types, scalar constants and variables.
#include "front/spirv/binary/grammar.h"
#include "front/spirv/instructions/handlers.h"

namespace wavelane::spirv_reader {
namespace {

void declareType(Translator& t, const Instruction& inst) {
  t.types.declare(inst, inst.op == spv::OpTypeArray ? t.objects.number(inst[1]) : 0);
}

Values scalarConstant(Translator& t, const Instruction& inst) {
  const bool isTrue = inst.op == spv::OpConstantTrue || inst.op == spv::OpSpecConstantTrue;
  const uint64_t bits = isTrue ? 1 : inst[0] | uint64_t{inst[1]} << 32;
  const ir::Type type = t.resultScalar(inst);
  return {t.b.constant(type, t.specializations.valueOf(inst.result, type, bits))};
}

/// It wraps another instruction, which the builder folds.
void constantExpression(Translator& t, const Instruction& inst) {
  t.translate({static_cast<spv::Op>(inst[0]), inst.type, inst.result, inst.from(1), inst.location});
}

void zeroConstant(Translator& t, const Instruction& inst) { t.objects.define(inst, t.types.zeros(t.resultType(inst))); }

void declareVariable(Translator& t, const Instruction& inst) {
  if (t.resources.includes(inst) || inst[0] == spv::StorageClassWorkgroup) t.objects.makeOrigin(inst.result);
  if (t.resources.includes(inst)) {
    t.resources.declare(inst);
  } else {
    t.variables.declare(inst);
  }
}

}  // namespace

void addDeclarations(Handlers& on) {
  for (const spv::Op op :
       {spv::OpTypeVoid, spv::OpTypeBool, spv::OpTypeInt, spv::OpTypeFloat, spv::OpTypeVector, spv::OpTypeMatrix,
        spv::OpTypeImage, spv::OpTypeSampler, spv::OpTypeSampledImage, spv::OpTypeArray, spv::OpTypeRuntimeArray,
        spv::OpTypeStruct, spv::OpTypePointer, spv::OpTypeForwardPointer, spv::OpTypeFunction}) {
    on.statement(op, declareType);
  }
  for (const spv::Op op : {spv::OpConstant, spv::OpConstantTrue, spv::OpConstantFalse, spv::OpSpecConstant,
                           spv::OpSpecConstantTrue, spv::OpSpecConstantFalse}) {
    on.expression(op, scalarConstant);
  }
  on.statement(spv::OpSpecConstantOp, constantExpression);
  for (const spv::Op op : {spv::OpConstantNull, spv::OpUndef, newer::OpPoisonKHR}) on.statement(op, zeroConstant);
  on.statement(spv::OpVariable, declareVariable);
}

}  // namespace wavelane::spirv_reader
