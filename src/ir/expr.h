#pragma once

#include <initializer_list>
#include <iterator>

#include "ir/builder.h"

namespace wavelane::ir {

/// A value and its builder, so that formulas can be written with operators. The operators are the float ones, or for
/// integers the unsigned ones. A number beside an Expr takes its type.
class Expr {
 public:
  /// An Expr or a number.
  struct Operand {
    Operand(const Expr& expr) : value(expr.value_) {}
    Operand(Value* given) : value(given) {}
    template <class Number>
      requires std::is_arithmetic_v<Number>
    Operand(Number number) : real(static_cast<double>(number)), whole(toWhole(number)) {}

    Value* value = nullptr;
    double real = 0;
    uint64_t whole = 0;

   private:
    template <class Number>
    static uint64_t toWhole(Number number) {
      return std::is_integral_v<Number> ? static_cast<uint64_t>(number) : 0;
    }
  };

  Expr(Builder& builder, Value* value) : builder_(&builder), value_(value) {}

  Builder& builder() const { return *builder_; }
  Value* value() const { return value_; }
  Type type() const { return value_->type; }
  /// The operand as an Expr of this one's type.
  Expr like(const Operand& operand) const {
    if (operand.value != nullptr) return {*builder_, operand.value};
    return {*builder_,
            isFloat(type()) ? builder_->real(type(), operand.real) : builder_->constant(type(), operand.whole)};
  }

  Expr apply(Op op) const { return like(builder_->op(op, {value_})); }
  Expr apply(Op op, const Operand& y) const { return like(builder_->op(op, {value_, like(y).value_})); }
  Expr to(Op conversion, Type type) const { return like(builder_->convert(conversion, type, value_)); }
  /// `replacement` where the condition holds, and this elsewhere.
  Expr unless(const Expr& condition, const Operand& replacement) const {
    return like(builder_->op(Op::Select, {condition.value_, like(replacement).value_, value_}));
  }
  /// The polynomial in this value, whose coefficients start with the constant term.
  Expr polynomial(std::initializer_list<double> coefficients) const {
    auto coefficient = std::rbegin(coefficients);
    Expr sum = like(*coefficient);
    while (++coefficient != std::rend(coefficients)) sum = sum * *this + *coefficient;
    return sum;
  }

  Expr operator-() const { return isFloat(type()) ? apply(Op::FNeg) : like(0) - *this; }
  Expr operator~() const { return apply(Op::Not); }
  Expr operator+(const Operand& y) const { return apply(pick(Op::FAdd, Op::IAdd), y); }
  Expr operator-(const Operand& y) const { return apply(pick(Op::FSub, Op::ISub), y); }
  Expr operator*(const Operand& y) const { return apply(pick(Op::FMul, Op::IMul), y); }
  Expr operator/(const Operand& y) const { return apply(pick(Op::FDiv, Op::UDiv), y); }
  Expr operator&(const Operand& y) const { return apply(Op::And, y); }
  Expr operator|(const Operand& y) const { return apply(Op::Or, y); }
  Expr operator^(const Operand& y) const { return apply(Op::Xor, y); }
  Expr operator<<(const Operand& y) const { return apply(Op::Shl, y); }
  Expr operator>>(const Operand& y) const { return apply(Op::LShr, y); }
  Expr operator<(const Operand& y) const { return apply(pick(Op::FLt, Op::ULt), y); }
  Expr operator<=(const Operand& y) const { return apply(pick(Op::FLe, Op::ULe), y); }
  Expr operator>(const Operand& y) const { return like(y) < *this; }
  Expr operator>=(const Operand& y) const { return like(y) <= *this; }
  Expr equals(const Operand& y) const { return apply(pick(Op::FEq, Op::IEq), y); }
  Expr differs(const Operand& y) const { return apply(pick(Op::FNe, Op::INe), y); }

 private:
  Op pick(Op real, Op whole) const { return isFloat(type()) ? real : whole; }

  Builder* builder_;
  Value* value_;
};

/// Calls `make` with the builder set to make precise instructions.
template <class Make>
auto precisely(Builder& builder, Make&& make) {
  const bool outer = builder.precise;
  builder.precise = true;
  auto made = make();
  builder.precise = outer;
  return made;
}

}  // namespace wavelane::ir
