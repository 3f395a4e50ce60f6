#pragma once

#include <cstdint>
#include <span>

#include "ir/ir.h"
#include "ir/signature.h"

namespace wavelane::ir {

inline constexpr size_t kTypeCount = static_cast<size_t>(Type::F64) + 1;

/// Whether an arithmetic operation can have this type of result and of last operand.
constexpr bool accepts(Op op, Type to, Type from) {
  const Signature& signature = signatureOf(op);
  const TypeRule operand = signature.operands.last().type;
  const TypeRule result = signature.results.last().type;
  if (!result.allows(to) || !operand.allows(from)) return false;
  switch (op) {
    case Op::ZExt:
    case Op::SExt: return bitWidth(to) > bitWidth(from);
    case Op::ITrunc: return bitWidth(to) < bitWidth(from);
    case Op::FConvert: return to != from;
    case Op::Bitcast: return to != from && bitWidth(to) == bitWidth(from);
    default: return !(operand.shared && result.shared) || to == from;
  }
}

/// The result of an arithmetic operation, as zero-extended bits. `operandType` is that of the last operand.
uint64_t evaluate(Op op, Type resultType, Type operandType, std::span<const uint64_t> operands);

/// A float's bits, rounded to nearest even, and back. Neither flushes denormals.
uint64_t floatBits(Type type, double value);
double floatValue(Type type, uint64_t bits);

/// For any `combine` but the exchanges.
Op operationOf(Combine combine, Type type);
/// The bits of the value that `combine` leaves every other unchanged by.
uint64_t identityBits(Combine combine, Type type);

constexpr int64_t signExtend(Type type, uint64_t bits) {
  const unsigned unused = 64 - bitWidth(type);
  return static_cast<int64_t>(bits << unused) >> unused;
}

}  // namespace wavelane::ir
