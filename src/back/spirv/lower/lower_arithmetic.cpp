#include <cmath>
#include <numbers>

#include "back/spirv/lower/lowering.h"
#include "ir/evaluate.h"
#include "ir/expr.h"

namespace wavelane::spirv {
namespace {

using ir::Expr;
using ir::Op;
using ir::Type;

constexpr uint64_t kAllBits = UINT64_MAX;

/// The divisor itself is made safe, since a driver may assume that it is and drop a later Select.
Expr divideUnsigned(Op op, const Expr& x, const Expr& y) {
  if (y.value()->isConstant()) return y.value()->is(0) ? x.like(kAllBits) : x.apply(op, y);
  return x.apply(op, y.apply(Op::UMax, 1)).unless(y.equals(0), kAllBits);
}

Expr divideSigned(Op op, const Expr& x, const Expr& y) {
  if (y.value()->isConstant() && ir::signExtend(y.type(), y.value()->bits) > 0) {
    const Expr quotient = x.apply(Op::SDiv, y);
    return op == Op::SDiv ? quotient : x - quotient * y;
  }
  const auto negatedIf = [](const Expr& value, const Expr& sign) {
    // Not by a comparison: Mesa 22 gets that of a sign-extended value with a constant wrong.
    const Expr mask = sign.apply(Op::AShr, bitWidth(sign.type()) - 1);
    return (value ^ mask) - mask;
  };
  const Expr magnitude = divideUnsigned(op == Op::SDiv ? Op::UDiv : Op::URem, negatedIf(x, x), negatedIf(y, y));
  return negatedIf(magnitude, op == Op::SDiv ? x ^ y : x);
}

/// Vulkan has these only for 32 bits.
Expr onWords(Op op, const Expr& x) {
  if (bitWidth(x.type()) < 32) {
    const Expr wide = x.to(Op::ZExt, Type::I32).apply(op);
    return op == Op::ReverseBits ? (wide >> (32 - bitWidth(x.type()))).to(Op::ITrunc, x.type()) : wide;
  }
  const Expr low = x.to(Op::ITrunc, Type::I32).apply(op);
  const Expr high = (x >> 32).to(Op::ITrunc, Type::I32).apply(op);
  if (op == Op::CountBits) return low + high;
  if (op == Op::ReverseBits) return low.to(Op::ZExt, Type::I64) << 32 | high.to(Op::ZExt, Type::I64);
  // No bit is -1, which the `| 32` keeps.
  return low.apply(op == Op::LowestBit ? Op::UMin : Op::SMax, high | 32);
}

Expr dotOfBytes(Op op, const Expr& x, const Expr& y) {
  const auto product = [&](int above) {
    const Expr left = (x << above).apply(op == Op::UDot4 ? Op::LShr : Op::AShr, 24);
    return left * (y << above).apply(op == Op::SDot4 ? Op::AShr : Op::LShr, 24);
  };
  Expr sum = product(24);
  for (const int above : {16, 8, 0}) sum = sum + product(above);
  return sum;
}

/// Mesa 22 gets it wrong when it compares the result of OpSConvert with a constant.
Expr extendSign(const Expr& x, Type to) {
  const unsigned added = bitWidth(to) - bitWidth(x.type());
  return (x.to(Op::ZExt, to) << added).apply(Op::AShr, added);
}

/// The operand itself is brought into range, as for a divisor.
Expr toInteger(Op op, Expr x, Type to) {
  if (x.type() == Type::F16) x = x.to(Op::FConvert, Type::F32);
  const bool isSigned = op == Op::FToS;
  const double limit = std::ldexp(1.0, static_cast<int>(bitWidth(to)) - (isSigned ? 1 : 0));
  const ir::Value* exactLimit = x.like(limit).value();
  ir::Value* justBelow = x.builder().constant(x.type(), exactLimit->bits - 1);
  const Expr whole = x.apply(Op::FMax, isSigned ? -limit : 0).apply(Op::FMin, justBelow).to(op, to);
  const Expr saturated = whole.unless(x >= limit, allBits(to) >> (isSigned ? 1 : 0));
  return isSigned ? saturated.unless(x.differs(x), 0) : saturated;
}

/// Cuts the value down to a half first, so the driver's rounding cannot matter. Correcting it afterwards would fail:
/// NVIDIA's compiler takes packing and unpacking to cancel.
Expr packTowardZero(const Expr& x) {
  const Expr bits = x.to(Op::Bitcast, Type::I32);
  const Expr magnitude = x.apply(Op::FAbs);
  const Expr normal = (bits & 0x7fffe000).to(Op::Bitcast, Type::F32).apply(Op::FMin, 65504);
  const Expr cut = normal.unless(magnitude < 0x1p-14, (magnitude * 0x1p24).apply(Op::Trunc) * 0x1p-24);
  const Expr exact = cut.to(Op::Bitcast, Type::I32) | (bits & 0x80000000);
  return exact.unless((bits & 0x7fffffff) >= 0x7f800000, bits).to(Op::Bitcast, Type::F32).apply(Op::PackHalf);
}

/// A double from 2^52 up has no fraction, so adding that much rounds a smaller one to the nearest whole number.
Expr roundDouble(Op op, const Expr& x) {
  constexpr double kFirstWithoutFraction = 0x1p52;
  const Expr magnitude = x.apply(Op::FAbs);
  const Expr nearest = magnitude + kFirstWithoutFraction - kFirstWithoutFraction;
  const Expr down = nearest.unless(nearest > magnitude, nearest - 1);
  const Expr up = nearest.unless(nearest < magnitude, nearest + 1);
  const Expr ofPositive = op == Op::Round ? nearest : op == Op::Ceil ? up : down;
  const Expr ofNegative = op == Op::Round ? nearest : op == Op::Floor ? up : down;
  const Expr rounded = x.unless(x > 0, ofPositive).unless(x < 0, -ofNegative);
  return x.unless(magnitude < kFirstWithoutFraction, rounded);
}

Expr reduceAngle(const Expr& x) {
  constexpr double kTurn = 2 * std::numbers::pi;
  constexpr double kCoarseTurn = 6.28125;  // Its multiples are exact.
  const Expr turns = (x * (1 / kTurn)).apply(Op::Round);
  return x - turns * kCoarseTurn - turns * (kTurn - kCoarseTurn);
}

/// Not every driver lets a number win over NaN, as SPIR-V says that it must.
Expr extremeOfWave(ir::Builder& b, const ir::Inst& inst) {
  const Expr x(b, inst.value());
  ir::Inst adjusted = inst;
  const double neutral = inst.combine == ir::Combine::Min ? HUGE_VAL : -HUGE_VAL;
  adjusted.setOperand(ir::Role::Value, x.unless(x.differs(x), neutral).value());
  const Expr extreme = x.like(repeat(b, adjusted).result());
  if (inst.op == Op::WavePrefix) return extreme;
  ir::Inst* allNan = b.emit(inst.op, {x.differs(x).value()}, {Type::Bool});
  allNan->immediate = inst.immediate;
  allNan->combine = ir::Combine::And;
  return extreme.unless(x.like(allNan->result()), x);
}

bool needsLowering(const ir::Inst& inst, const Target& target) {
  if (isOneOf(inst.op, {Op::CountBits, Op::LowestBit, Op::HighestBit, Op::ReverseBits}))
    return inst.operandType() != Type::I32;
  if (isOneOf(inst.op, {Op::WaveReduce, Op::WaveCluster, Op::WavePrefix})) {
    return isFloat(inst.result()->type) && (inst.combine == ir::Combine::Min || inst.combine == ir::Combine::Max);
  }
  if (isOneOf(inst.op, {Op::SDot4, Op::UDot4, Op::SUDot4})) return !target.dotProducts;
  if (isOneOf(inst.op, {Op::Round, Op::Floor, Op::Ceil, Op::Trunc}))
    return inst.operandType() == Type::F64 && !target.roundsDoubles;
  if (inst.op == Op::Sin || inst.op == Op::Cos) return !target.wideAngles;
  return has(inst.op, ir::kDivides | ir::kShifts) || inst.op == Op::SExt || inst.op == Op::FToS ||
         inst.op == Op::FToU || inst.op == Op::PackHalf || inst.op == Op::WaveRead;
}

Expr lower(ir::Builder& b, const ir::Inst& inst) {
  const Expr x(b, inst.operands.front());
  const Expr y(b, inst.operands.back());
  switch (inst.op) {
    case Op::UDiv:
    case Op::URem: return divideUnsigned(inst.op, x, y);
    case Op::SDiv:
    case Op::SRem: return divideSigned(inst.op, x, y);
    case Op::Shl:
    case Op::LShr:
    case Op::AShr: return x.apply(inst.op, y & (bitWidth(y.type()) - 1));
    case Op::FToS:
    case Op::FToU: return toInteger(inst.op, x, inst.result()->type);
    case Op::SExt: return extendSign(x, inst.result()->type);
    case Op::PackHalf: return packTowardZero(x);
    case Op::Round:
    case Op::Floor:
    case Op::Ceil:
    case Op::Trunc: return precisely(b, [&] { return roundDouble(inst.op, x); });
    case Op::Sin:
    case Op::Cos: return precisely(b, [&] { return reduceAngle(x); }).apply(inst.op);
    case Op::SDot4:
    case Op::UDot4:
    case Op::SUDot4: return dotOfBytes(inst.op, x, y);
    case Op::WaveReduce:
    case Op::WaveCluster:
    case Op::WavePrefix: return extremeOfWave(b, inst);
    case Op::WaveRead: return x.apply(inst.op, y & (y.like(b.emit(Op::WaveSize, {}, {Type::I32})->result()) - 1));
    default: return onWords(inst.op, x);
  }
}

}  // namespace

void lowerArithmetic(ir::Kernel& kernel, const Target& target) {
  passes::expandEach(
      kernel, [&](const ir::Inst& inst) { return needsLowering(inst, target); },
      [](ir::Builder& b, const ir::Inst& inst) { return ir::Values{lower(b, inst).value()}; });
}

}  // namespace wavelane::spirv
