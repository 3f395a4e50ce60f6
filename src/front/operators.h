// The binary operators of HLSL, its preprocessor and Zeta.
#pragma once

#include <cstdint>
#include <string_view>

#include "ir/builder.h"

namespace wavelane::front {

enum class Operator : uint8_t {
  Multiply,
  Divide,
  Remainder,
  Add,
  Subtract,
  ShiftLeft,
  ShiftRight,
  BitAnd,
  BitXor,
  BitOr,
  Less,
  Greater,
  LessEqual,
  GreaterEqual,
  Equal,
  NotEqual,
  And,
  Or,
};

struct OperatorInfo {
  std::string_view text;
  Operator op;
  int precedence;  ///< In C.
};

inline constexpr OperatorInfo kOperators[] = {
    {"*", Operator::Multiply, 10},   {"/", Operator::Divide, 10},       {"%", Operator::Remainder, 10},
    {"+", Operator::Add, 9},         {"-", Operator::Subtract, 9},      {"<<", Operator::ShiftLeft, 8},
    {">>", Operator::ShiftRight, 8}, {"&", Operator::BitAnd, 5},        {"^", Operator::BitXor, 4},
    {"|", Operator::BitOr, 3},       {"<", Operator::Less, 7},          {">", Operator::Greater, 7},
    {"<=", Operator::LessEqual, 7},  {">=", Operator::GreaterEqual, 7}, {"==", Operator::Equal, 6},
    {"!=", Operator::NotEqual, 6},   {"&&", Operator::And, 2},          {"||", Operator::Or, 1},
};

constexpr const OperatorInfo* findOperator(std::string_view text) {
  for (const OperatorInfo& info : kOperators) {
    if (info.text == text) return &info;
  }
  return nullptr;
}

constexpr std::string_view spelling(Operator op) { return kOperators[static_cast<size_t>(op)].text; }
constexpr bool isShift(Operator op) { return op == Operator::ShiftLeft || op == Operator::ShiftRight; }
constexpr bool isBitwise(Operator op) { return op >= Operator::ShiftLeft && op <= Operator::BitOr; }
constexpr bool isComparison(Operator op) { return op >= Operator::Less && op <= Operator::NotEqual; }
constexpr bool isLogical(Operator op) { return op >= Operator::And; }

/// Both operands are of type `scalar`, and both have been computed, even for `&&` and `||`.
ir::Value* apply(ir::Builder& b, Operator op, ScalarType scalar, ir::Value* left, ir::Value* right);
/// The same, for the bits of two integers.
uint64_t fold(Operator op, ScalarType scalar, uint64_t left, uint64_t right);
/// The form of an atomic or a reduction that suits the type. `combine` is that for signed integers.
ir::Combine combineFor(ir::Combine combine, ScalarType scalar);

}  // namespace wavelane::front
