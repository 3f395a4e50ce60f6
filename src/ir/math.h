// Scalar functions that the front ends build from the IR's operations. None branches, and all fold on constants.
// The operands of one call have one type, which is any float or any integer unless a comment says otherwise.
#pragma once

#include <utility>

#include "ir/builder.h"

namespace wavelane::ir::math {

// These are computed in f32, whatever the operands' type.
Value* rsqrt(Builder& b, Value* x);
Value* exp2(Builder& b, Value* x);
Value* exp(Builder& b, Value* x);
Value* log2(Builder& b, Value* x);
Value* log(Builder& b, Value* x);
Value* log10(Builder& b, Value* x);
/// exp2(y * log2(x)), so NaN for a negative x; but a constant whole y from 0 to 16 is multiplied out.
Value* pow(Builder& b, Value* x, Value* y);
Value* powByLogarithm(Builder& b, Value* x, Value* y);
/// By multiplying, so x may be negative.
Value* wholePower(Builder& b, Value* x, int power);
/// x * exp2(exponent), both floats.
Value* ldexp(Builder& b, Value* x, Value* exponent);
Value* sin(Builder& b, Value* x);
Value* cos(Builder& b, Value* x);
Value* tan(Builder& b, Value* x);
Value* asin(Builder& b, Value* x);
Value* acos(Builder& b, Value* x);
Value* atan(Builder& b, Value* x);
Value* atan2(Builder& b, Value* y, Value* x);
Value* sinh(Builder& b, Value* x);
Value* cosh(Builder& b, Value* x);
Value* tanh(Builder& b, Value* x);

// Floats, in their own precision.
Value* rcp(Builder& b, Value* x);
Value* degrees(Builder& b, Value* x);
Value* radians(Builder& b, Value* x);
/// In [0, 1).
Value* frac(Builder& b, Value* x);
/// x - y * trunc(x / y), with the sign of x. Also the `%` of floats.
Value* fmod(Builder& b, Value* x, Value* y);
/// The fraction and the whole part, both with the sign of x.
std::pair<Value*, Value*> modf(Builder& b, Value* x);
/// A mantissa of x's sign, in [0.5, 1), and an i32 exponent. Zero gives two zeros.
std::pair<Value*, Value*> frexp(Builder& b, Value* x);
Value* copySign(Builder& b, Value* magnitude, Value* sign);
Value* lerp(Builder& b, Value* from, Value* to, Value* t);
Value* step(Builder& b, Value* edge, Value* x);
Value* smoothstep(Builder& b, Value* low, Value* high, Value* x);
Value* isNan(Builder& b, Value* x);
Value* isInf(Builder& b, Value* x);
Value* isFinite(Builder& b, Value* x);
Value* isNormal(Builder& b, Value* x);

// Floats and integers. Floats ignore `isSigned`.
Value* negate(Builder& b, Value* x);
Value* abs(Builder& b, Value* x, bool isSigned = true);
Value* min(Builder& b, Value* x, Value* y, bool isSigned = true);
Value* max(Builder& b, Value* x, Value* y, bool isSigned = true);
Value* clamp(Builder& b, Value* x, Value* low, Value* high, bool isSigned = true);
/// An i32: -1, 0 or 1. NaN gives 0.
Value* sign(Builder& b, Value* x, bool isSigned = true);
/// A numeric conversion between any two types, bool included, as in C but saturating.
Value* convert(Builder& b, Value* x, ScalarType from, ScalarType to);

// Integers.
/// An i32: the index of the highest bit that differs from the sign, or -1.
Value* firstBitHigh(Builder& b, Value* x, bool isSigned);
/// The upper half of the full product.
Value* mulHigh(Builder& b, Value* x, Value* y, bool isSigned);

constexpr bool isSigned(ScalarType type) {
  using enum ScalarType;
  return type == Int8 || type == Int16 || type == Int32 || type == Int64;
}

/// The integer type as wide as `type`.
constexpr Type integerOf(Type type) {
  return type == Type::F16 ? Type::I16 : type == Type::F32 ? Type::I32 : type == Type::F64 ? Type::I64 : type;
}

}  // namespace wavelane::ir::math
