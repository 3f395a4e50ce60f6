#include "back/cpu/emit/shapes.h"

#include <bit>

#include "back/cpu/emit/byte_products.h"

namespace wavelane::cpu {
namespace {

using ir::Op;

Term add(Lanes& l, const Term& a, const Term& b) {
  const auto plus = [&](Val x, Val y) { return x == nullptr ? y : y == nullptr ? x : l.CreateAdd(x, y); };
  return l.sum(plus(a.scalar, b.scalar), plus(a.vector, b.vector), a.offset + b.offset);
}

Term subtract(Lanes& l, const Term& a, const Term& b) {
  const auto minus = [&](Val x, Val y) -> Val {
    return y == nullptr ? x : x == y ? nullptr : x == nullptr ? l.CreateNeg(y) : l.CreateSub(x, y);
  };
  return l.sum(minus(a.scalar, b.scalar), minus(a.vector, b.vector), a.offset - b.offset);
}

Term scale(Lanes& l, const Term& a, uint32_t factor) {
  const auto times = [&](Val x) -> Val {
    if (x == nullptr) return nullptr;
    if (std::has_single_bit(factor)) return l.CreateShl(x, std::countr_zero(factor));
    if (Val product = byteProduct(l, x, factor)) return product;
    return l.CreateMul(x, llvm::ConstantInt::get(x->getType(), factor));
  };
  return l.sum(times(a.scalar), times(a.vector), a.offset * factor);
}

/// The constant that a scalar is, if all its bits are known. Later shapes depend on seeing that.
Val settled(Lanes& l, Val scalar) {
  const llvm::KnownBits known = l.knownBits(scalar);
  return known.isConstant() ? l.getInt(known.getConstant()) : scalar;
}

Term settled(Lanes& l, Val scalar, Val vector) { return l.sum(settled(l, scalar), vector, 0); }

/// How many low bits are known to be clear in the part that all lanes share.
unsigned alignmentBitsOf(Lanes& l, const Term& a) {
  const unsigned ofScalar = a.scalar != nullptr ? l.knownBits(a.scalar).countMinTrailingZeros() : 32;
  return std::min<unsigned>(ofScalar, std::countr_zero(a.offset));
}

/// A Term whose scalar and vector have no bit in common, so that each bit of the sum comes from one of them.
struct Disjoint {
  Val high;
  Val low;
  uint32_t lowMask;
};

std::optional<Disjoint> split(Lanes& l, const Term& a) {
  const unsigned lowBits = l.knownBits(a.vector).countMaxActiveBits();
  if (lowBits > 16 || alignmentBitsOf(l, a) < lowBits) return {};
  return Disjoint{l.scalarOf(a), a.vector, (1U << lowBits) - 1};
}

/// Asked only of known patterns, as others have no shape to keep.
bool shareNoBits(Lanes& l, const Term& a, const Term& b) {
  return l.patternOf(a) && l.patternOf(b) &&
         llvm::KnownBits::haveNoCommonBitsSet(l.knownBits(l.vectorOf(a)), l.knownBits(l.vectorOf(b)));
}

std::optional<Term> bitwise(Lanes& l, Op op, const Term& a, const Term& b) {
  // Rounding down leaves alone the bits that vary.
  if (op == Op::And && b.isNumber() && std::has_single_bit(-b.offset) &&
      l.knownBits(a.vector).countMinTrailingZeros() >= static_cast<unsigned>(std::countr_zero(b.offset))) {
    if (alignmentBitsOf(l, a) >= static_cast<unsigned>(std::countr_zero(b.offset))) return a;
    return l.sum(l.CreateAnd(l.scalarOf(a), b.offset), a.vector, 0);
  }
  const std::optional<Disjoint> parts = split(l, a);
  if (!parts) return {};
  const auto code = op == Op::And  ? llvm::Instruction::And
                    : op == Op::Or ? llvm::Instruction::Or
                                   : llvm::Instruction::Xor;
  Val other = l.scalarOf(b);
  return settled(l, l.CreateBinOp(code, parts->high, l.CreateAnd(other, ~parts->lowMask)),
                 l.CreateBinOp(code, parts->low, l.splat(settled(l, l.CreateAnd(other, parts->lowMask)))));
}

std::optional<Term> byNumber(Lanes& l, Op op, const Term& a, uint32_t number) {
  const std::optional<Disjoint> parts = split(l, a);
  if (!parts) return {};
  if (op == Op::LShr) return settled(l, l.CreateLShr(parts->high, number % 32), l.CreateLShr(parts->low, number % 32));
  if (op == Op::AShr) return settled(l, l.CreateAShr(parts->high, number % 32), l.CreateLShr(parts->low, number % 32));
  // No multiple of the divisor falls among the lanes.
  if (number == 0 || (number & parts->lowMask) != 0) return {};
  if (op == Op::UDiv) return l.term(l.CreateUDiv(parts->high, l.getInt32(number)));
  return l.sum(l.CreateURem(parts->high, l.getInt32(number)), parts->low, 0);
}

}  // namespace

std::optional<Term> keepShape(Lanes& l, Op op, Term a, Term b) {
  if (has(op, ir::kCommutative) && (a.isNumber() || (a.isUniform() && !b.isUniform()))) std::swap(a, b);
  if (op == Op::IAdd) return add(l, a, b);
  if (op == Op::ISub) return subtract(l, a, b);
  if (op == Op::IMul && b.isNumber()) return scale(l, a, b.offset);
  if (op == Op::Shl && b.isNumber()) return scale(l, a, 1U << b.offset % 32);
  if (op == Op::Or && !b.isUniform() && shareNoBits(l, a, b)) return add(l, a, b);
  // What is already constant in every lane folds as a whole.
  if (a.isUniform() || !b.isUniform() || (a.scalar == nullptr && b.isNumber())) return {};
  switch (op) {
    case Op::And:
    case Op::Or:
    case Op::Xor: return bitwise(l, op, a, b);
    case Op::LShr:
    case Op::AShr:
    case Op::UDiv:
    case Op::URem: return b.isNumber() ? byNumber(l, op, a, b.offset) : std::nullopt;
    default: return {};
  }
}

}  // namespace wavelane::cpu
