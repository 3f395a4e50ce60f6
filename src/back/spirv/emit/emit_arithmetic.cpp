#include <spirv/unified1/GLSL.std.450.h>

#include "back/spirv/emit/function.h"
#include "ir/evaluate.h"
#include "support/check.h"

namespace wavelane::spirv {
namespace {

using ir::Op;
using ir::Type;

struct Translation {
  Op op;
  spv::Op core = spv::OpNop;
  spv::Op onBooleans = spv::OpNop;
  GLSLstd450 extended = GLSLstd450Bad;
};

constexpr Translation glsl(Op op, GLSLstd450 instruction) { return {.op = op, .extended = instruction}; }

constexpr Translation kTranslations[] = {
    {Op::IAdd, spv::OpIAdd},
    {Op::ISub, spv::OpISub},
    {Op::IMul, spv::OpIMul},
    {Op::UDiv, spv::OpUDiv},
    {Op::URem, spv::OpUMod},
    {Op::SDiv, spv::OpSDiv},
    {Op::And, spv::OpBitwiseAnd, spv::OpLogicalAnd},
    {Op::Or, spv::OpBitwiseOr, spv::OpLogicalOr},
    {Op::Xor, spv::OpBitwiseXor, spv::OpLogicalNotEqual},
    {Op::Not, spv::OpNot, spv::OpLogicalNot},
    {Op::Shl, spv::OpShiftLeftLogical},
    {Op::LShr, spv::OpShiftRightLogical},
    {Op::AShr, spv::OpShiftRightArithmetic},
    glsl(Op::SMin, GLSLstd450SMin),
    glsl(Op::SMax, GLSLstd450SMax),
    glsl(Op::UMin, GLSLstd450UMin),
    glsl(Op::UMax, GLSLstd450UMax),
    {Op::CountBits, spv::OpBitCount},
    glsl(Op::LowestBit, GLSLstd450FindILsb),
    glsl(Op::HighestBit, GLSLstd450FindUMsb),
    {Op::ReverseBits, spv::OpBitReverse},
    {Op::SDot4, spv::OpSDot},
    {Op::UDot4, spv::OpUDot},
    {Op::SUDot4, spv::OpSUDot},
    {Op::IEq, spv::OpIEqual, spv::OpLogicalEqual},
    {Op::INe, spv::OpINotEqual, spv::OpLogicalNotEqual},
    {Op::SLt, spv::OpSLessThan},
    {Op::SLe, spv::OpSLessThanEqual},
    {Op::ULt, spv::OpULessThan},
    {Op::ULe, spv::OpULessThanEqual},
    {Op::FAdd, spv::OpFAdd},
    {Op::FSub, spv::OpFSub},
    {Op::FMul, spv::OpFMul},
    {Op::FDiv, spv::OpFDiv},
    glsl(Op::Fma, GLSLstd450Fma),
    {Op::FNeg, spv::OpFNegate},
    glsl(Op::FAbs, GLSLstd450FAbs),
    glsl(Op::FMin, GLSLstd450NMin),
    glsl(Op::FMax, GLSLstd450NMax),
    glsl(Op::Saturate, GLSLstd450NClamp),
    glsl(Op::Floor, GLSLstd450Floor),
    glsl(Op::Ceil, GLSLstd450Ceil),
    glsl(Op::Trunc, GLSLstd450Trunc),
    glsl(Op::Round, GLSLstd450RoundEven),
    glsl(Op::Sqrt, GLSLstd450Sqrt),
    glsl(Op::Rsqrt, GLSLstd450InverseSqrt),
    glsl(Op::Exp2, GLSLstd450Exp2),
    glsl(Op::Log2, GLSLstd450Log2),
    glsl(Op::Sin, GLSLstd450Sin),
    glsl(Op::Cos, GLSLstd450Cos),
    {Op::FEq, spv::OpFOrdEqual},
    {Op::FNe, spv::OpFUnordNotEqual},
    {Op::FLt, spv::OpFOrdLessThan},
    {Op::FLe, spv::OpFOrdLessThanEqual},
    {Op::Select, spv::OpSelect},
    {Op::ZExt, spv::OpUConvert},
    {Op::ITrunc, spv::OpUConvert},
    {Op::FConvert, spv::OpFConvert},
    {Op::SToF, spv::OpConvertSToF},
    {Op::UToF, spv::OpConvertUToF},
    {Op::FToS, spv::OpConvertFToS},
    {Op::FToU, spv::OpConvertFToU},
    {Op::Bitcast, spv::OpBitcast},
    glsl(Op::PackHalf, GLSLstd450PackHalf2x16),
    glsl(Op::UnpackHalf, GLSLstd450UnpackHalf2x16),
};

constexpr auto kByOp = [] {
  std::array<Translation, std::size(ir::kOps)> table{};
  for (const Translation& translation : kTranslations) table[static_cast<size_t>(translation.op)] = translation;
  return table;
}();

Id translate(Function& f, const ir::Inst& inst) {
  Assembler& out = f.out;
  const Translation& translation = kByOp[static_cast<size_t>(inst.op)];
  const Type result = inst.result()->type;
  const Id type = out.type(result);
  Words operands = f.idsOf(inst.operands);
  if (inst.op == Op::UnpackHalf) {
    return out.value(spv::OpCompositeExtract, type,
                     {out.extended(translation.extended, out.type(Type::F32, 2), operands), 0});
  }
  if (inst.op == Op::PackHalf) {
    operands = {join(out, out.type(Type::F32, 2), {operands[0], out.constant(Type::F32, 0)})};
  }
  if (isOneOf(inst.op, {Op::SDot4, Op::UDot4, Op::SUDot4})) {
    out.need(spv::CapabilityDotProduct);
    out.need(spv::CapabilityDotProductInput4x8BitPacked);
    operands.push_back(spv::PackedVectorFormatPackedVectorFormat4x8Bit);
  }
  if (inst.op == Op::Saturate) {
    operands.insert(operands.end(), {out.constant(result, 0), out.constant(result, ir::floatBits(result, 1))});
  }
  if (translation.extended != GLSLstd450Bad) return out.extended(translation.extended, type, operands);
  const spv::Op opcode =
      inst.operandType() == Type::Bool && inst.op != Op::Select ? translation.onBooleans : translation.core;
  require(opcode != spv::OpNop, "an operation was not lowered");
  return out.value(opcode, type, operands);
}

}  // namespace

void emitArithmetic(Function& function, const ir::Inst& inst) {
  const Id result = translate(function, inst);
  const bool fusable = isOneOf(inst.op, {Op::FAdd, Op::FSub, Op::FMul, Op::FDiv});
  if (inst.op == Op::Fma || (inst.precise && fusable)) function.out.decorate(result, spv::DecorationNoContraction);
  function.define(inst.result(), result);
}

}  // namespace wavelane::spirv
