// Integers, booleans and bits. What SPIR-V leaves undefined, such as a division by zero, follows Direct3D.
#include "front/spirv/instructions/handlers.h"
#include "front/spirv/translate/scalars.h"
#include "ir/expr.h"
#include "ir/math.h"

namespace wavelane::spirv_reader {
namespace {

using ir::Expr;
using ir::Op;

struct Direct {
  spv::Op from;
  Op to;
  bool swapped = false;
};

constexpr Direct kDirect[] = {{spv::OpIAdd, Op::IAdd},
                              {spv::OpISub, Op::ISub},
                              {spv::OpIMul, Op::IMul},
                              {spv::OpUDiv, Op::UDiv},
                              {spv::OpSDiv, Op::SDiv},
                              {spv::OpUMod, Op::URem},
                              {spv::OpSRem, Op::SRem},
                              {spv::OpBitwiseAnd, Op::And},
                              {spv::OpBitwiseOr, Op::Or},
                              {spv::OpBitwiseXor, Op::Xor},
                              {spv::OpShiftLeftLogical, Op::Shl},
                              {spv::OpShiftRightLogical, Op::LShr},
                              {spv::OpShiftRightArithmetic, Op::AShr},
                              {spv::OpLogicalAnd, Op::And},
                              {spv::OpLogicalOr, Op::Or},
                              {spv::OpLogicalEqual, Op::IEq},
                              {spv::OpLogicalNotEqual, Op::INe},
                              {spv::OpIEqual, Op::IEq},
                              {spv::OpINotEqual, Op::INe},
                              {spv::OpULessThan, Op::ULt},
                              {spv::OpULessThanEqual, Op::ULe},
                              {spv::OpUGreaterThan, Op::ULt, true},
                              {spv::OpUGreaterThanEqual, Op::ULe, true},
                              {spv::OpSLessThan, Op::SLt},
                              {spv::OpSLessThanEqual, Op::SLe},
                              {spv::OpSGreaterThan, Op::SLt, true},
                              {spv::OpSGreaterThanEqual, Op::SLe, true}};

Handlers::Expression direct(const Direct& row) {
  return [row](Translator& t, const Instruction& inst) {
    const auto apply = [&](Value* x, Value* y) {
      y = resize(t.b, y, x->type, false);  // A shift's count has a width of its own.
      return row.swapped ? t.b(row.to, y, x) : t.b(row.to, x, y);
    };
    return each(apply, t.objects.data(inst[0]), t.objects.data(inst[1]));
  };
}

/// The result has the width of the instruction's type, as OpBitCount's may differ from its operand's.
Handlers::Expression unary(Op op) {
  return [op](Translator& t, const Instruction& inst) {
    return each([&](Value* x) { return resize(t.b, t.b(op, x), t.resultScalar(inst), false); },
                t.objects.data(inst[0]));
  };
}

Values negate(Translator& t, const Instruction& inst) {
  return each([&](Value* x) { return ir::math::negate(t.b, x); }, t.objects.data(inst[0]));
}

Values convert(Translator& t, const Instruction& inst) {
  const bool isSigned = inst.op == spv::OpSConvert;
  return each([&](Value* x) { return resize(t.b, x, t.resultScalar(inst), isSigned); }, t.objects.data(inst[0]));
}

/// The remainder with the sign of the divisor.
Values signedModulo(Translator& t, const Instruction& inst) {
  const auto modulo = [&](Value* x, Value* y) {
    const Expr rest = Expr(t.b, x).apply(Op::SRem, y);
    const Expr signsDiffer = (rest ^ y).apply(Op::SLt, 0);
    const Expr adjusted = rest.unless(signsDiffer, rest + y);
    return adjusted.unless(rest.equals(0), 0).value();
  };
  return each(modulo, t.objects.data(inst[0]), t.objects.data(inst[1]));
}

struct BitField {
  Expr offset;
  Expr mask;  ///< Before it is shifted to the offset.
};

/// From the offset at operand `first`, and the count after it, which may be the whole width.
BitField bitFieldOf(Translator& t, const Instruction& inst, size_t first) {
  const ir::Type type = t.resultScalar(inst);
  const Expr offset(t.b, resize(t.b, t.objects.scalar(inst[first]), type, false));
  const Expr count(t.b, resize(t.b, t.objects.scalar(inst[first + 1]), type, false));
  const Expr mask = (count.like(1) << count) - 1;
  return {offset, mask.unless(count >= bitWidth(type), allBits(type))};
}

Values insertBits(Translator& t, const Instruction& inst) {
  const BitField field = bitFieldOf(t, inst, 2);
  const auto insert = [&](Value* base, Value* inserted) {
    const Expr kept = ~(field.mask << field.offset) & base;
    return (kept | (field.mask & inserted) << field.offset).value();
  };
  return each(insert, t.objects.data(inst[0]), t.objects.data(inst[1]));
}

Values extractBits(Translator& t, const Instruction& inst) {
  const BitField field = bitFieldOf(t, inst, 1);
  const auto extract = [&](Value* base) {
    const Expr bits = (Expr(t.b, base) >> field.offset) & field.mask;
    if (inst.op == spv::OpBitFieldUExtract) return bits.value();
    const Expr sign = field.mask ^ (field.mask >> 1);
    return ((bits ^ sign) - sign).value();
  };
  return each(extract, t.objects.data(inst[0]));
}

/// The result is a struct of the low halves, which `op` gives, and then the carries, borrows or high halves.
Handlers::Expression extended(Op op) {
  return [op](Translator& t, const Instruction& inst) {
    const Values& left = t.objects.data(inst[0]);
    const Values& right = t.objects.data(inst[1]);
    const auto high = [&](Value* low, Value* x, Value* y) {
      if (op == Op::IMul) return ir::math::mulHigh(t.b, x, y, inst.op == spv::OpSMulExtended);
      const Expr wrapped = op == Op::IAdd ? Expr(t.b, low) < x : Expr(t.b, x) < y;
      return Expr(t.b, x).like(0).unless(wrapped, 1).value();
    };
    Values result = each([&](Value* x, Value* y) { return t.b(op, x, y); }, left, right);
    for (Value* value : each(high, result, left, right)) result.push_back(value);
    return result;
  };
}

Values reinterpret(Translator& t, const Instruction& inst) {
  return bitcast(t.b, t.objects.data(inst[0]), t.resultScalar(inst));
}

}  // namespace

void addIntegerInstructions(Handlers& on) {
  for (const Direct& row : kDirect) on.expression(row.from, direct(row));
  on.expression(spv::OpNot, unary(Op::Not));
  on.expression(spv::OpLogicalNot, unary(Op::Not));
  on.expression(spv::OpBitReverse, unary(Op::ReverseBits));
  on.expression(spv::OpBitCount, unary(Op::CountBits));
  on.expression(spv::OpSNegate, negate);
  on.expression(spv::OpUConvert, convert);
  on.expression(spv::OpSConvert, convert);
  on.expression(spv::OpSMod, signedModulo);
  on.expression(spv::OpBitFieldInsert, insertBits);
  on.expression(spv::OpBitFieldUExtract, extractBits);
  on.expression(spv::OpBitFieldSExtract, extractBits);
  on.expression(spv::OpIAddCarry, extended(Op::IAdd));
  on.expression(spv::OpISubBorrow, extended(Op::ISub));
  on.expression(spv::OpUMulExtended, extended(Op::IMul));
  on.expression(spv::OpSMulExtended, extended(Op::IMul));
  on.expression(spv::OpBitcast, reinterpret);
}

}  // namespace wavelane::spirv_reader
