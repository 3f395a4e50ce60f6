// The core instructions on numbers. What SPIR-V leaves undefined, such as a division by zero, follows Direct3D.
#include "front/spirv/translator.h"
#include "ir/expr.h"
#include "ir/math.h"

namespace wavelane::spirv_reader {
namespace {

using namespace ir;

struct Direct {
  spv::Op from;
  Op to;
  bool swapped = false;
  bool inverted = false;
};

constexpr Direct kDirect[] = {{spv::OpIAdd, Op::IAdd},
                              {spv::OpISub, Op::ISub},
                              {spv::OpIMul, Op::IMul},
                              {spv::OpUDiv, Op::UDiv},
                              {spv::OpSDiv, Op::SDiv},
                              {spv::OpUMod, Op::URem},
                              {spv::OpSRem, Op::SRem},
                              {spv::OpFAdd, Op::FAdd},
                              {spv::OpFSub, Op::FSub},
                              {spv::OpFMul, Op::FMul},
                              {spv::OpFDiv, Op::FDiv},
                              {spv::OpVectorTimesScalar, Op::FMul},
                              {spv::OpMatrixTimesScalar, Op::FMul},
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
                              {spv::OpSGreaterThanEqual, Op::SLe, true},
                              {spv::OpFOrdEqual, Op::FEq},
                              {spv::OpFUnordNotEqual, Op::FNe},
                              {spv::OpFOrdLessThan, Op::FLt},
                              {spv::OpFOrdLessThanEqual, Op::FLe},
                              {spv::OpFOrdGreaterThan, Op::FLt, true},
                              {spv::OpFOrdGreaterThanEqual, Op::FLe, true},
                              {spv::OpFUnordLessThan, Op::FLe, true, true},
                              {spv::OpFUnordLessThanEqual, Op::FLt, true, true},
                              {spv::OpFUnordGreaterThan, Op::FLe, false, true},
                              {spv::OpFUnordGreaterThanEqual, Op::FLt, false, true}};

Value* signedModulo(const Expr& x, const Expr& y) {
  const Expr rest = x.apply(Op::SRem, y);
  const Expr signsDiffer = (rest ^ y).apply(Op::SLt, 0);
  const Expr adjusted = rest.unless(signsDiffer, rest + y);
  return adjusted.unless(rest.equals(0), 0).value();
}

Value* orderedNotEqual(const Expr& x, const Expr& y) {
  const Expr less = x < y;
  return (less | (y < x)).value();
}

/// The `count` lowest bits, where the count may be the whole width.
Expr lowBits(const Expr& count) {
  const Expr mask = (count.like(1) << count) - 1;
  return mask.unless(count >= bitWidth(count.type()), allBits(count.type()));
}

}  // namespace

bool Translator::binary(const Instruction& inst) {
  const auto apply = [&](auto&& function) {
    define(inst,
           each([&](Value* x, Value* y) { return function(Expr(b_, x), Expr(b_, y)); }, data(inst[0]), data(inst[1])));
    return true;
  };
  if (const auto* row = std::ranges::find(kDirect, inst.op, &Direct::from); row != std::end(kDirect)) {
    return apply([&](const Expr& x, const Expr& y) {
      Value* second = resize(y.value(), x.type(), false);  // A shift's count has a width of its own.
      const Expr result = row->swapped ? y.apply(row->to, x) : x.apply(row->to, second);
      return (row->inverted ? ~result : result).value();
    });
  }
  switch (inst.op) {
    case spv::OpSMod: return apply(signedModulo);
    case spv::OpFRem: return apply([&](const Expr& x, const Expr& y) { return math::fmod(b_, x.value(), y.value()); });
    case spv::OpFMod:
      return apply([&](const Expr& x, const Expr& y) {
        return precisely(b_, [&] { return x - (x / y).apply(Op::Floor) * y; }).value();
      });
    case spv::OpFOrdNotEqual: return apply(orderedNotEqual);
    case spv::OpFUnordEqual:
      return apply([&](const Expr& x, const Expr& y) { return b_(Op::Not, orderedNotEqual(x, y)); });
    default: return false;
  }
}

bool Translator::unary(const Instruction& inst) {
  const auto apply = [&](auto&& function) { return define(inst, each(function, data(inst[0]))), true; };
  const auto convert = [&](Op op) { return apply([&](Value* x) { return b_.convert(op, scalarType(inst), x); }); };
  switch (inst.op) {
    case spv::OpSNegate:
    case spv::OpFNegate: return apply([&](Value* x) { return math::negate(b_, x); });
    case spv::OpNot:
    case spv::OpLogicalNot: return apply([&](Value* x) { return b_(Op::Not, x); });
    case spv::OpBitReverse: return apply([&](Value* x) { return b_(Op::ReverseBits, x); });
    case spv::OpBitCount: return apply([&](Value* x) { return resize(b_(Op::CountBits, x), scalarType(inst), false); });
    case spv::OpIsNan: return apply([&](Value* x) { return math::isNan(b_, x); });
    case spv::OpIsInf: return apply([&](Value* x) { return math::isInf(b_, x); });
    case spv::OpConvertFToU: return convert(Op::FToU);
    case spv::OpConvertFToS: return convert(Op::FToS);
    case spv::OpConvertSToF: return convert(Op::SToF);
    case spv::OpConvertUToF: return convert(Op::UToF);
    case spv::OpFConvert: return convert(Op::FConvert);
    case spv::OpUConvert:
    case spv::OpSConvert:
      return apply([&](Value* x) { return resize(x, scalarType(inst), inst.op == spv::OpSConvert); });
    case spv::OpQuantizeToF16:
      return apply([&](Value* x) {
        const Expr rounded = Expr(b_, x).to(Op::FConvert, ir::Type::F16).to(Op::FConvert, ir::Type::F32);
        return rounded.unless(rounded.apply(Op::FAbs) < 0x1p-14, 0).value();
      });
    case spv::OpBitcast: return define(inst, bitcast(data(inst[0]), scalarType(inst))), true;
    default: return false;
  }
}

Values Translator::bitcast(const Values& from, ir::Type to) {
  const unsigned fromBits = bitWidth(from.at(0)->type);
  const unsigned toBits = bitWidth(to);
  const auto bitsOf = [&](Value* value) { return Expr(b_, value).to(Op::Bitcast, math::integerOf(value->type)); };
  Values result;
  for (size_t bit = 0; bit + toBits <= from.size() * fromBits; bit += toBits) {
    Value* value = from[bit / fromBits];
    if (toBits < fromBits) value = resize((bitsOf(value) >> bit % fromBits).value(), math::integerOf(to), false);
    if (toBits > fromBits) {
      Values pieces;
      for (unsigned shift = 0; shift < toBits; shift += fromBits) {
        pieces.push_back((bitsOf(from[(bit + shift) / fromBits]).to(Op::ZExt, math::integerOf(to)) << shift).value());
      }
      value = vectors::fold(b_, Op::Or, pieces);
    }
    result.push_back(b_.convert(Op::Bitcast, to, value));
  }
  return result;
}

bool Translator::bitField(const Instruction& inst) {
  const bool inserts = inst.op == spv::OpBitFieldInsert;
  if (!inserts && inst.op != spv::OpBitFieldUExtract && inst.op != spv::OpBitFieldSExtract) return false;
  const Expr offset(b_, resize(scalar(inst[inserts ? 2 : 1]), scalarType(inst), false));
  const Expr count(b_, resize(scalar(inst[inserts ? 3 : 2]), scalarType(inst), false));
  const Expr mask = lowBits(count);
  const auto field = [&](Value* base, Value* inserted) {
    if (inserts) {
      const Expr kept = ~(mask << offset) & base;
      return (kept | (mask & inserted) << offset).value();
    }
    const Expr bits = (Expr(b_, base) >> offset) & mask;
    if (inst.op == spv::OpBitFieldUExtract) return bits.value();
    const Expr sign = mask ^ (mask >> 1);
    return ((bits ^ sign) - sign).value();
  };
  define(inst, each(field, data(inst[0]), data(inst[inserts ? 1 : 0])));
  return true;
}

/// The instructions that give two halves, and the integer dot products.
bool Translator::extended(const Instruction& inst) {
  if (inst.op >= spv::OpSDot && inst.op <= spv::OpSUDot) return define(inst, {integerDot(inst)}), true;
  if (inst.op < spv::OpIAddCarry || inst.op > spv::OpSMulExtended) return false;
  const Op op = inst.op == spv::OpIAddCarry ? Op::IAdd : inst.op == spv::OpISubBorrow ? Op::ISub : Op::IMul;
  Values result = each([&](Value* x, Value* y) { return b_(op, x, y); }, data(inst[0]), data(inst[1]));
  const auto high = [&](Value* low, Value* x, Value* y) {
    if (op == Op::IMul) return math::mulHigh(b_, x, y, inst.op == spv::OpSMulExtended);
    return Expr(b_, x).like(0).unless(op == Op::IAdd ? Expr(b_, low) < x : Expr(b_, x) < y, 1).value();
  };
  for (Value* value : each(high, result, data(inst[0]), data(inst[1]))) result.push_back(value);
  define(inst, std::move(result));
  return true;
}

Value* Translator::integerDot(const Instruction& inst) {
  const auto components = [&](Id id, bool isSigned) {
    Values values = data(id);
    if (values.size() == 1) {
      const Expr packed(b_, values[0]);
      values.clear();
      for (int unused : {24, 16, 8, 0})
        values.push_back((packed << unused).apply(isSigned ? Op::AShr : Op::LShr, 24).value());
    }
    return each([&](Value* x) { return resize(x, scalarType(inst), isSigned); }, values);
  };
  const Values left = components(inst[0], inst.op != spv::OpUDot);
  const Values right = components(inst[1], inst.op == spv::OpSDot);
  if (left.size() != right.size()) fail("the operands of " + inst.name() + " differ in length");
  return vectors::fold(b_, Op::IAdd, each([&](Value* x, Value* y) { return b_(Op::IMul, x, y); }, left, right));
}

}  // namespace wavelane::spirv_reader
