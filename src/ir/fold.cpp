#include "ir/fold.h"

#include <array>
#include <cmath>

#include "ir/evaluate.h"

namespace wavelane::ir {

bool obeysDenormalMode(Op op, Type resultType, Type operandType) {
  using enum Op;
  switch (op) {
    case FAdd:
    case FSub:
    case FMul:
    case FDiv:
    case Fma:
    case FMin:
    case FMax:
    case Saturate:
    case Floor:
    case Ceil:
    case Sqrt:
    case FEq:
    case FNe:
    case FLt:
    case FLe: return operandType == Type::F32;
    case FConvert: return resultType != Type::F16 && operandType != Type::F16;
    default: return false;
  }
}

// Every f32 is a normal f64, which has over twice its precision, so rounding twice gives the same result. Only Fma is
// an exception to that.
uint64_t fold(const FloatControls& floats, Op op, Type resultType, Type operandType,
              std::span<const uint64_t> operands) {
  if (!floats.keepsF32Denormals() || !obeysDenormalMode(op, resultType, operandType))
    return evaluate(op, resultType, operandType, operands);
  const auto number = [&](size_t i) { return floatValue(operandType, operands[i]); };
  if (op == Op::FConvert) return floatBits(resultType, number(0));
  if (op == Op::Fma) {
    const auto single = [&](size_t i) { return static_cast<float>(number(i)); };
    return floatBits(Type::F32, std::fma(single(0), single(1), single(2)));
  }
  std::array<uint64_t, 3> wide{};
  for (size_t i = 0; i < operands.size(); ++i) wide[i] = floatBits(Type::F64, number(i));
  if (resultType == Type::Bool) return evaluate(op, Type::Bool, Type::F64, wide);
  return floatBits(Type::F32, floatValue(Type::F64, evaluate(op, Type::F64, Type::F64, wide)));
}

}  // namespace wavelane::ir
