#include "front/operators.h"

#include <array>
#include <utility>

#include "ir/evaluate.h"
#include "ir/math.h"

namespace wavelane::front {
namespace {

using ir::Op;

/// For floats, signed integers and unsigned ones, in the order of Operator.
constexpr std::array<Op, 3> kOps[] = {
    {Op::FMul, Op::IMul, Op::IMul}, {Op::FDiv, Op::SDiv, Op::UDiv}, {{{}, Op::SRem, Op::URem}},
    {Op::FAdd, Op::IAdd, Op::IAdd}, {Op::FSub, Op::ISub, Op::ISub}, {{{}, Op::Shl, Op::Shl}},
    {{{}, Op::AShr, Op::LShr}},     {{{}, Op::And, Op::And}},       {{{}, Op::Xor, Op::Xor}},
    {{{}, Op::Or, Op::Or}},         {Op::FLt, Op::SLt, Op::ULt},    {Op::FLt, Op::SLt, Op::ULt},
    {Op::FLe, Op::SLe, Op::ULe},    {Op::FLe, Op::SLe, Op::ULe},    {Op::FEq, Op::IEq, Op::IEq},
    {Op::FNe, Op::INe, Op::INe},    {{{}, Op::And, Op::And}},       {{{}, Op::Or, Op::Or}},
};

bool isFloat(ScalarType scalar) { return ir::isFloat(ir::typeOf(scalar)); }

Op opFor(Operator op, ScalarType scalar) {
  return kOps[static_cast<size_t>(op)][isFloat(scalar) ? 0 : ir::math::isSigned(scalar) ? 1 : 2];
}

bool swapsOperands(Operator op) { return op == Operator::Greater || op == Operator::GreaterEqual; }

}  // namespace

ir::Value* apply(ir::Builder& b, Operator op, ScalarType scalar, ir::Value* left, ir::Value* right) {
  if (op == Operator::Remainder && isFloat(scalar)) return ir::math::fmod(b, left, right);
  if (swapsOperands(op)) std::swap(left, right);
  return b(opFor(op, scalar), left, right);
}

uint64_t fold(Operator op, ScalarType scalar, uint64_t left, uint64_t right) {
  if (swapsOperands(op)) std::swap(left, right);
  const ir::Type type = ir::typeOf(scalar);
  return ir::evaluate(opFor(op, scalar), isComparison(op) ? ir::Type::Bool : type, type, std::array{left, right});
}

ir::Combine combineFor(ir::Combine combine, ScalarType scalar) {
  using enum ir::Combine;
  if (ir::math::isSigned(scalar) || isFloat(scalar)) return combine;
  return combine == Min ? UMin : combine == Max ? UMax : combine;
}

}  // namespace wavelane::front
