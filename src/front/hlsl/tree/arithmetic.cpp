#include "front/hlsl/tree/arithmetic.h"

#include <algorithm>

#include "ir/math.h"

namespace wavelane::hlsl {
namespace {

using ir::Op;

struct ScalarInfo {
  std::string_view name;
  ScalarType storage;
};

constexpr ScalarInfo kScalars[] = {
    {"bool", ScalarType::Bool},          {"int", ScalarType::Int64},          {"min12int", ScalarType::Int32},
    {"min16int", ScalarType::Int32},     {"int16_t", ScalarType::Int16},      {"min16uint", ScalarType::UInt32},
    {"uint16_t", ScalarType::UInt16},    {"int", ScalarType::Int32},          {"uint", ScalarType::UInt32},
    {"int64_t", ScalarType::Int64},      {"uint64_t", ScalarType::UInt64},    {"float", ScalarType::Float64},
    {"min10float", ScalarType::Float32}, {"min16float", ScalarType::Float32}, {"float16_t", ScalarType::Float16},
    {"half", ScalarType::Float32},       {"float", ScalarType::Float32},      {"double", ScalarType::Float64},
};

}  // namespace

std::string_view nameOf(Scalar scalar) { return kScalars[static_cast<size_t>(scalar)].name; }
ScalarType storageOf(Scalar scalar) { return kScalars[static_cast<size_t>(scalar)].storage; }
ir::Type irType(Scalar scalar) { return ir::typeOf(storageOf(scalar)); }
bool isSigned(Scalar scalar) { return ir::math::isSigned(storageOf(scalar)); }

Scalar unsignedOf(Scalar integer) {
  switch (integer) {
    case Scalar::Min12Int:
    case Scalar::MinInt: return Scalar::MinUInt;
    case Scalar::Int16: return Scalar::UInt16;
    case Scalar::Int: return Scalar::UInt;
    case Scalar::Int64: return Scalar::UInt64;
    default: return integer;
  }
}

Scalar commonScalar(Scalar a, Scalar b) {
  const auto [lower, higher] = std::minmax(a, b);
  if (isLiteral(higher) && !isLiteral(lower)) return isFloat(higher) ? Scalar::Float : Scalar::Int;
  if (lower == higher || lower == Scalar::Bool || isLiteral(lower)) return higher;
  if (isFloat(higher)) return higher == Scalar::Half ? Scalar::Float : higher;
  return isSigned(lower) ? higher : unsignedOf(higher);
}

ir::Value* convert(ir::Builder& b, ir::Value* value, Scalar from, Scalar to) {
  return from == to ? value : ir::math::convert(b, value, storageOf(from), storageOf(to));
}

ir::Value* joinWords(ir::Builder& b, ir::Value* low, ir::Value* high) {
  ir::Value* upper = b(Op::Shl, b.convert(Op::ZExt, ir::Type::I64, high), b.constant(ir::Type::I64, 32));
  return b(Op::Or, upper, b.convert(Op::ZExt, ir::Type::I64, low));
}

std::pair<ir::Value*, ir::Value*> splitWords(ir::Builder& b, ir::Value* value) {
  return {b.convert(Op::ITrunc, ir::Type::I32, value),
          b.convert(Op::ITrunc, ir::Type::I32, b(Op::LShr, value, b.constant(ir::Type::I64, 32)))};
}

}  // namespace wavelane::hlsl
