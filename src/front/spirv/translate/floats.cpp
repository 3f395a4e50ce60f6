#include "front/spirv/translate/floats.h"

#include <fmt/core.h>

#include <algorithm>

#include "front/spirv/binary/grammar.h"
#include "ir/expr.h"
#include "ir/math.h"
#include "passes/emulate_denormals.h"

namespace wavelane::spirv_reader {
namespace {

using ir::Op;

/// All that may be done to arithmetic which is not `precise`.
constexpr uint32_t kMayRewrite = newer::FPFastMathModeAllowContractMask | newer::FPFastMathModeAllowReassocMask |
                                 newer::FPFastMathModeAllowTransformMask | spv::FPFastMathModeAllowRecipMask;
/// All that a driver may assume unless it is asked to preserve special values.
constexpr uint32_t kMayAssume =
    uint32_t{spv::FPFastMathModeNotNaNMask} | spv::FPFastMathModeNotInfMask | spv::FPFastMathModeNSZMask;

bool allows(uint32_t flags, uint32_t wanted) {
  return (flags & spv::FPFastMathModeFastMask) != 0 || (flags & wanted) == wanted;
}

/// Whether the IR has flushed the value already. An operation with a constant may only pass its other operand on.
bool isFlushedByIr(const Value* x) {
  const bool computed =
      isFrom(x, Op::FAdd) || isFrom(x, Op::FSub) || isFrom(x, Op::FMul) || isFrom(x, Op::FDiv) || isFrom(x, Op::Fma);
  return x->type == ir::Type::F32 && computed && std::ranges::none_of(x->def->operands, &Value::isConstant);
}

}  // namespace

void Floats::setMode(uint32_t mode, uint32_t width) {
  if (width != 16 && width != 32 && width != 64) c_.unsupported(fmt::format("a float control for {} bits", width));
  ir::FloatControls& controls = c_.kernel.floats;
  switch (mode) {
    case spv::ExecutionModeDenormPreserve: controls.preservesDenormals |= width; break;
    case spv::ExecutionModeDenormFlushToZero: controls.flushesDenormals |= width; break;
    case spv::ExecutionModeSignedZeroInfNanPreserve: controls.preservesSpecialValues |= width; break;
    case spv::ExecutionModeRoundingModeRTE: controls.roundsToEven |= width; break;
    default: roundsTowardZero_ |= width;
  }
  if ((controls.preservesDenormals & controls.flushesDenormals) != 0)
    c_.invalid(fmt::format("both DenormPreserve and DenormFlushToZero are set for {} bits", width));
  if ((controls.roundsToEven & roundsTowardZero_) != 0)
    c_.invalid(fmt::format("both RoundingModeRTE and RoundingModeRTZ are set for {} bits", width));
}

void Floats::setFastMath(const Type& type, uint32_t flags) {
  if (!type.is(spv::OpTypeFloat)) c_.invalid("FPFastMathDefault needs a float type");
  fastMath_[type.scalarType()] = flags;
}

void Floats::begin(const Instruction& inst) {
  ordersZeros_ = false;
  c_.b.precise =
      c_.options.strictFloats || !mayContract_ || c_.annotations.has(inst.result, spv::DecorationNoContraction);
  std::optional<uint32_t> flags = c_.annotations.find(inst.result, spv::DecorationFPFastMathMode);
  if (inst.type == 0 || (!flags && fastMath_.empty())) return;
  const ir::Type type = types_[inst.type].scalarType();
  if (!isFloat(type)) return;
  // Once any type has a default, the others allow nothing.
  if (!flags) flags = fastMath_.contains(type) ? fastMath_.at(type) : 0;
  c_.b.precise |= !allows(*flags, kMayRewrite);
  ordersZeros_ = !allows(*flags, spv::FPFastMathModeNSZMask);
  if (!allows(*flags, kMayAssume)) c_.kernel.floats.preservesSpecialValues |= bitWidth(type);
}

Rounding Floats::rounding(ir::Type type) const {
  return (roundsTowardZero_ & bitWidth(type)) != 0 ? Rounding::TowardZero : Rounding::ToNearestEven;
}

std::optional<Rounding> Floats::ownRounding(const Instruction& inst) const {
  const std::optional<uint32_t> mode = c_.annotations.find(inst.result, spv::DecorationFPRoundingMode);
  if (!mode) return std::nullopt;
  if (*mode > spv::FPRoundingModeRTN) c_.invalid(fmt::format("there is no FPRoundingMode {}", *mode));
  return static_cast<Rounding>(*mode);
}

Value* Floats::asOperand(Value* x) { return x->type != ir::Type::F32 ? asResult(x) : x; }

Value* Floats::asResult(Value* x) { return flushes(x->type) && !isFlushedByIr(x) ? passes::flushDenormal(c_.b, x) : x; }

Value* Floats::add(Value* x, Value* y) {
  return rounding(x->type) == Rounding::TowardZero ? float_bits::addTowardZero(c_.b, x, y) : c_.b(Op::FAdd, x, y);
}

Value* Floats::subtract(Value* x, Value* y) {
  return rounding(x->type) == Rounding::TowardZero ? add(x, c_.b(Op::FNeg, y)) : c_.b(Op::FSub, x, y);
}

Value* Floats::multiply(Value* x, Value* y) {
  return rounding(x->type) == Rounding::TowardZero ? float_bits::multiplyTowardZero(c_.b, x, y) : c_.b(Op::FMul, x, y);
}

Value* Floats::multiplyAdd(Value* x, Value* y, Value* z) {
  return rounding(x->type) == Rounding::TowardZero ? add(multiply(x, y), z) : c_.b(Op::Fma, x, y, z);
}

Value* Floats::extreme(Op op, Value* x, Value* y) {
  const ir::Expr result(c_.b, c_.b(op, x, y));
  if (!ordersZeros_) return result.value();
  // Equal numbers differ at most in the sign of a zero.
  const auto bitsOf = [&](Value* value) { return ir::Expr(c_.b, value).to(Op::Bitcast, ir::math::integerOf(x->type)); };
  const ir::Expr left = bitsOf(x);
  const ir::Expr merged = left.apply(op == Op::FMin ? Op::Or : Op::And, bitsOf(y)).to(Op::Bitcast, x->type);
  return result.unless(ir::Expr(c_.b, x).equals(y), merged).value();
}

}  // namespace wavelane::spirv_reader
