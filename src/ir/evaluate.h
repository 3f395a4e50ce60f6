#pragma once

#include <cstdint>
#include <span>

#include "ir/ir.h"

namespace wavelane::ir {

/// Whether the operation's one result follows from its operands' values alone.
constexpr bool isArithmetic(Op op) { return op <= Op::UnpackHalf; }

/// The result of an arithmetic operation, as zero-extended bits. `operandType` is that of the last operand.
uint64_t evaluate(Op op, Type resultType, Type operandType, std::span<const uint64_t> operands);

/// A float's bits, rounded to nearest even, and back. Neither flushes denormals.
uint64_t floatBits(Type type, double value);
double floatValue(Type type, uint64_t bits);

constexpr int64_t signExtend(Type type, uint64_t bits) {
  const unsigned unused = 64 - bitWidth(type);
  return static_cast<int64_t>(bits << unused) >> unused;
}

}  // namespace wavelane::ir
