#include "ir/evaluate.h"

#include "ir/meaning.h"

namespace wavelane::ir {

uint64_t evaluate(Op op, Type resultType, Type operandType, std::span<const uint64_t> operands) {
  std::array<uint64_t, 3> in{};
  std::ranges::copy(operands, in.begin());
  uint64_t result = 0;
  withMeaning(op, resultType, operandType, [&]<Op code, Type to, Type from> {
    using Operand = Word<from>;
    result = meaning<code, to, from>(Operand(in[0]), Operand(in[1]), Operand(in[2]));
  });
  return result;
}

uint64_t floatBits(Type type, double value) {
  if (type == Type::F16) return halfNearest(value);
  return type == Type::F32 ? std::bit_cast<uint32_t>(static_cast<float>(value)) : std::bit_cast<uint64_t>(value);
}

double floatValue(Type type, uint64_t bits) {
  const auto low = static_cast<uint32_t>(bits);
  if (type == Type::F16) return halfToFloat(low);
  return type == Type::F32 ? std::bit_cast<float>(low) : std::bit_cast<double>(bits);
}

Op operationOf(Combine combine, Type type) {
  using enum Op;
  const bool real = isFloat(type);
  switch (combine) {
    case Combine::Add: return real ? FAdd : IAdd;
    case Combine::Mul: return real ? FMul : IMul;
    case Combine::Min: return real ? FMin : SMin;
    case Combine::Max: return real ? FMax : SMax;
    case Combine::UMin: return UMin;
    case Combine::UMax: return UMax;
    case Combine::And: return And;
    case Combine::Or: return Or;
    case Combine::Xor: return Xor;
    case Combine::Exchange:
    case Combine::CompareExchange: break;
  }
  internalError("an exchange combines nothing");
}

uint64_t identityBits(Combine combine, Type type) {
  const uint64_t ones = allBits(type);
  switch (combine) {
    case Combine::Mul: return isFloat(type) ? floatBits(type, 1) : 1;
    case Combine::Min: return isFloat(type) ? floatBits(type, INFINITY) : ones >> 1;
    case Combine::Max: return isFloat(type) ? floatBits(type, -INFINITY) : ones ^ (ones >> 1);
    case Combine::UMin:
    case Combine::And: return ones;
    default: return 0;
  }
}

}  // namespace wavelane::ir
