// The operators, for both `#if` and expressions.
#pragma once

#include <cstdint>
#include <string_view>

namespace wavelane::hlsl {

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
  int precedence;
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

}  // namespace wavelane::hlsl
