// HLSL's scalar types, and the conversions between them.
#pragma once

#include <cstdint>
#include <string_view>

#include "front/operators.h"
#include "ir/builder.h"

namespace wavelane::hlsl {

using front::Operator;

/// In order of rank. The minimum-precision types, and Half, are computed in 32 bits; they differ only in overloading.
/// Only a literal has a Literal type.
enum class Scalar : uint8_t {
  Bool,
  LiteralInt,
  Min12Int,
  MinInt,
  Int16,
  MinUInt,
  UInt16,
  Int,
  UInt,
  Int64,
  UInt64,
  LiteralFloat,
  Min10Float,
  MinFloat,
  Float16,
  Half,
  Float,
  Double,
};

constexpr bool isFloat(Scalar scalar) { return scalar >= Scalar::LiteralFloat; }
constexpr bool isLiteral(Scalar scalar) { return scalar == Scalar::LiteralInt || scalar == Scalar::LiteralFloat; }

constexpr bool isMinimumPrecision(Scalar scalar) {
  using enum Scalar;
  return scalar == Min12Int || scalar == MinInt || scalar == MinUInt || scalar == Min10Float || scalar == MinFloat;
}
std::string_view nameOf(Scalar scalar);
ScalarType storageOf(Scalar scalar);
ir::Type irType(Scalar scalar);
bool isSigned(Scalar scalar);
Scalar unsignedOf(Scalar integer);
/// The type in which a binary operator works. As in DXC, and unlike C, it is unsigned if either integer is, even the
/// narrower.
Scalar commonScalar(Scalar a, Scalar b);

ir::Value* convert(ir::Builder& b, ir::Value* value, Scalar from, Scalar to);
/// Between a 64-bit integer and its low and high words.
ir::Value* joinWords(ir::Builder& b, ir::Value* low, ir::Value* high);
std::pair<ir::Value*, ir::Value*> splitWords(ir::Builder& b, ir::Value* value);

}  // namespace wavelane::hlsl
