// Each rule works on exact numbers, as if integers did not wrap. A result that leaves its type may have wrapped, so
// rangeOfResult takes it to be anything.
#include "analysis/range.h"

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>

#include "ir/evaluate.h"

namespace wavelane::analysis {
namespace {

using namespace ir;

Range between(double low, double high) { return Range::between(low, high); }
Range either(const Range& a, const Range& b) {
  return {std::min(a.low, b.low), std::max(a.high, b.high), a.mayBeNan || b.mayBeNan};
}
Range product(const Range& a, const Range& b) {
  const auto [low, high] = std::minmax({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
  return between(low, high);
}
bool isFinite(const Range& range) { return range.within(-FLT_MAX, FLT_MAX); }

// Leaves room for rounding, fusing and flushing, none of which changes a sign.
Range rounded(const Range& exact) {
  constexpr double kSlack = 0x1p-22;
  const auto flushed = [](double bound) { return std::abs(bound) < FLT_MIN ? 0 : bound; };
  const Range range = between(exact.low - std::abs(exact.low) * kSlack, exact.high + std::abs(exact.high) * kSlack);
  return isFinite(range) ? between(std::min(range.low, flushed(range.low)), std::max(range.high, flushed(range.high)))
                         : Range{};
}

/// An integer's bits, read as an unsigned number.
Range asUnsigned(const Range& range, Type type) {
  return range.isNatural() ? range : between(0, static_cast<double>(allBits(type)));
}

Range ofFloat(const Inst& inst, const Range& a, const Range& b) {
  const bool finite = isFinite(a) && isFinite(b);
  const bool bothNan = a.mayBeNan && b.mayBeNan;
  switch (inst.op) {
    case Op::Saturate: return between(0, 1);
    case Op::FMin:
      return {std::min(a.low, b.low), std::min(a.mayBeNan ? INFINITY : a.high, b.mayBeNan ? INFINITY : b.high),
              bothNan};
    case Op::FMax:
      return {std::max(a.mayBeNan ? -INFINITY : a.low, b.mayBeNan ? -INFINITY : b.low), std::max(a.high, b.high),
              bothNan};
    case Op::FAdd: return finite ? rounded(between(a.low + b.low, a.high + b.high)) : Range{};
    case Op::FSub: return finite ? rounded(between(a.low - b.high, a.high - b.low)) : Range{};
    case Op::FMul: return finite ? rounded(product(a, b)) : Range{};
    case Op::FNeg: return {-a.high, -a.low, a.mayBeNan};
    case Op::FAbs: return {0, std::max(-a.low, a.high), a.mayBeNan};
    case Op::Floor:
    case Op::Ceil:
    case Op::Trunc:
    case Op::Round: return {std::floor(a.low), std::ceil(a.high), a.mayBeNan};
    case Op::SToF: return rounded(a);
    case Op::UToF: return rounded(asUnsigned(a, inst.operandType()));
    default: return {};
  }
}

/// A double holds every integer up to here exactly.
constexpr double kExact = 0x1p52;

Range fitted(const Range& range, Type type) {
  const Range any = Range::any(type);
  return range.within(std::max(any.low, -kExact), std::min(any.high, kExact)) ? range : any;
}

Range ofShift(const Inst& inst, const Range& a) {
  if (!inst.b()->isConstant()) {
    const bool onlyShrinks = inst.op == Op::AShr || (inst.op == Op::LShr && a.isNatural());
    return onlyShrinks ? either(a, between(0, 0)) : Range{};
  }
  const Type type = inst.operandType();
  const auto scale = static_cast<double>(uint64_t{1} << inst.b()->bits % bitWidth(type));
  if (inst.op == Op::Shl) return product(a, between(scale, scale));
  const Range shifted = inst.op == Op::LShr ? asUnsigned(a, type) : a;
  return between(std::floor(shifted.low / scale), std::floor(shifted.high / scale));
}

Range ofDivision(const Inst& inst, const Range& a, const Range& b) {
  if (b.low <= 0) return {};
  if (inst.op == Op::URem) return between(0, b.high - 1);
  if (inst.op == Op::SRem) return between(a.isNatural() ? 0 : 1 - b.high, b.high - 1);
  if (inst.op == Op::SDiv && !a.isNatural()) return {};
  const Range dividend = asUnsigned(a, inst.operandType());
  return between(std::floor(dividend.low / b.high), std::floor(dividend.high / b.low));
}

Range ofIntegerArithmetic(const Inst& inst, const Range& a, const Range& b) {
  if (has(inst.op, kShifts)) return ofShift(inst, a);
  if (has(inst.op, kDivides)) return ofDivision(inst, a, b);
  const Type type = inst.operandType();
  const bool naturals = a.isNatural() && b.isNatural();
  const Range greater = between(std::max(a.low, b.low), std::max(a.high, b.high));
  switch (inst.op) {
    case Op::IAdd: return between(a.low + b.low, a.high + b.high);
    case Op::ISub: return between(a.low - b.high, a.high - b.low);
    case Op::IMul: return product(a, b);
    case Op::And:
    case Op::UMin: return between(0, std::min(asUnsigned(a, type).high, asUnsigned(b, type).high));
    case Op::Or:
    case Op::Xor:
      if (!naturals) return {};
      return between(0, static_cast<double>(std::bit_ceil(greater.highestUnsigned(type) + 1) - 1));
    case Op::SMin: return between(std::min(a.low, b.low), std::min(a.high, b.high));
    case Op::SMax: return greater;
    case Op::UMax: return naturals ? greater : Range{};
    case Op::ZExt: return asUnsigned(a, type);
    case Op::SExt:
    case Op::ITrunc: return a;
    case Op::FToS: return either(between(std::trunc(a.low), std::trunc(a.high)), between(0, 0));
    case Op::FToU: return between(0, std::max(0.0, std::trunc(a.high)));
    case Op::CountBits: return between(0, 64);
    case Op::PackHalf: return between(0, UINT16_MAX);
    default: return {};
  }
}

Range ofIntegerQuery(const Kernel& kernel, const Inst& inst, const DispatchLimits& limits) {
  switch (inst.op) {
    case Op::WaveLane: return between(0, limits.mostLanes - 1);
    case Op::WaveSize: return between(1, DispatchLimits().mostLanes);
    case Op::LocalId: return between(0, kernel.entry.groupSize[inst.axis()] - 1);
    case Op::LocalIndex: return between(0, kernel.threadsPerGroup() - 1);
    case Op::GroupId:
    case Op::GroupCount: return between(0, limits.mostGroups[inst.axis()]);
    case Op::RunEnd: return between(0, limits.mostGroups[0]);
    case Op::WaveIndex: return between(0, inst.waves() - 1);
    case Op::BufferSize: return between(0, INT32_MAX);
    case Op::TextureSize: return between(0, 1 << 30);
    case Op::TexelLoad: return inst.texelBytes() < 4 ? between(0, (1 << 8 * inst.texelBytes()) - 1) : Range{};
    default: return {};
  }
}

}  // namespace

Range Range::any(Type type) {
  if (!isInteger(type)) return {};
  const auto most = static_cast<double>(allBits(type) >> 1);
  return between(-most - 1, most);
}

Range Range::ofConstant(const Value& constant) {
  if (isInteger(constant.type)) {
    const auto number = static_cast<double>(signExtend(constant.type, constant.bits));
    return fitted(between(number, number), constant.type);
  }
  const double number = constant.type == Type::F32 ? floatValue(Type::F32, constant.bits) : NAN;
  return std::isnan(number) ? Range{} : between(number, number);
}

Range rangeOfResult(const Kernel& kernel, const Inst& inst, std::span<const Range, 3> operands,
                    const DispatchLimits& limits) {
  const Type type = inst.result()->type;
  if (type != Type::F32 && !isInteger(type)) return {};
  if (inst.op == Op::Select)
    return either(operands[positionOf(inst.op, Role::IfTrue)], operands[positionOf(inst.op, Role::IfFalse)]);
  if (type == Type::F32) return ofFloat(inst, operands[0], operands[1]);
  if (isArithmetic(inst.op)) return fitted(ofIntegerArithmetic(inst, operands[0], operands[1]), type);
  return fitted(ofIntegerQuery(kernel, inst, limits), type);
}

}  // namespace wavelane::analysis
