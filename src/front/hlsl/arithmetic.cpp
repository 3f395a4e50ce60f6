#include "front/hlsl/arithmetic.h"

#include <algorithm>
#include <array>

#include "ir/evaluate.h"
#include "ir/math.h"

namespace wavelane::hlsl {
namespace {

using ir::Op;

struct ScalarInfo {
  std::string_view name;
  ScalarType storage;
};

constexpr ScalarInfo kScalars[] = {
    {"bool", ScalarType::Bool},         {"int", ScalarType::Int64},        {"min16int", ScalarType::Int32},
    {"int16_t", ScalarType::Int16},     {"min16uint", ScalarType::UInt32}, {"uint16_t", ScalarType::UInt16},
    {"int", ScalarType::Int32},         {"uint", ScalarType::UInt32},      {"int64_t", ScalarType::Int64},
    {"uint64_t", ScalarType::UInt64},   {"float", ScalarType::Float64},    {"min16float", ScalarType::Float32},
    {"float16_t", ScalarType::Float16}, {"half", ScalarType::Float32},     {"float", ScalarType::Float32},
    {"double", ScalarType::Float64},
};

/// For floats, signed integers and unsigned ones, in the order of Operator.
constexpr std::array<Op, 3> kOps[] = {
    {Op::FMul, Op::IMul, Op::IMul}, {Op::FDiv, Op::SDiv, Op::UDiv}, {{{}, Op::SRem, Op::URem}},
    {Op::FAdd, Op::IAdd, Op::IAdd}, {Op::FSub, Op::ISub, Op::ISub}, {{{}, Op::Shl, Op::Shl}},
    {{{}, Op::AShr, Op::LShr}},     {{{}, Op::And, Op::And}},       {{{}, Op::Xor, Op::Xor}},
    {{{}, Op::Or, Op::Or}},         {Op::FLt, Op::SLt, Op::ULt},    {Op::FLt, Op::SLt, Op::ULt},
    {Op::FLe, Op::SLe, Op::ULe},    {Op::FLe, Op::SLe, Op::ULe},    {Op::FEq, Op::IEq, Op::IEq},
    {Op::FNe, Op::INe, Op::INe},    {{{}, Op::And, Op::And}},       {{{}, Op::Or, Op::Or}},
};

Op opFor(Operator op, Scalar scalar) {
  return kOps[static_cast<size_t>(op)][isFloat(scalar) ? 0 : isSigned(scalar) ? 1 : 2];
}

bool swapsOperands(Operator op) { return op == Operator::Greater || op == Operator::GreaterEqual; }

}  // namespace

std::string_view nameOf(Scalar scalar) { return kScalars[static_cast<size_t>(scalar)].name; }
ScalarType storageOf(Scalar scalar) { return kScalars[static_cast<size_t>(scalar)].storage; }
ir::Type irType(Scalar scalar) { return ir::typeOf(storageOf(scalar)); }
bool isSigned(Scalar scalar) { return ir::math::isSigned(storageOf(scalar)); }

Scalar commonScalar(Scalar a, Scalar b) {
  const Scalar higher = std::max(a, b);
  if (!isLiteral(higher) || isLiteral(std::min(a, b))) return higher;
  return isFloat(higher) ? Scalar::Float : Scalar::Int;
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

ir::Value* apply(ir::Builder& b, Operator op, Scalar scalar, ir::Value* left, ir::Value* right) {
  if (op == Operator::Remainder && isFloat(scalar)) return ir::math::fmod(b, left, right);
  if (swapsOperands(op)) std::swap(left, right);
  return b(opFor(op, scalar), left, right);
}

uint64_t fold(Operator op, Scalar scalar, uint64_t left, uint64_t right) {
  if (swapsOperands(op)) std::swap(left, right);
  const ir::Type type = irType(scalar);
  return ir::evaluate(opFor(op, scalar), isComparison(op) ? ir::Type::Bool : type, type, std::array{left, right});
}

}  // namespace wavelane::hlsl
