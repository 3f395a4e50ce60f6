// Each rule looks at one instruction and at those that made its operands. What it makes goes through the rules again.
// Integers wrap, so their identities always hold; one that needs a bound takes it from analysis/range.h. A float rule
// keeps every bit, denormals and the sign of zero included, except as `reciprocal` says.
#include "passes/optimizer/algebra.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "ir/evaluate.h"
#include "ir/fold.h"

namespace wavelane::passes {
namespace {

using namespace ir;
using analysis::Range;
using enum Op;

/// The least 2^n - 1 that is no less.
uint64_t smear(uint64_t bits) { return bits == 0 ? 0 : ~uint64_t{0} >> std::countl_zero(bits); }

bool isNumber(const Value* value, double number) { return value->is(floatBits(value->type, number)); }

/// Whether arithmetic would leave the value alone, rather than flush a denormal.
bool isFlushed(const Value* value) {
  if (value->type != Type::F32) return true;
  if (value->isConstant()) return false;
  const Op op = value->def->op;
  return isArithmetic(op) && !isOneOf(op, {FNeg, FAbs, FMin, FMax, Select, Bitcast, FConvert});
}

bool choosesConstant(const Value* value) {
  return operandOf(value, Select) != nullptr && value->def->ifTrue()->isConstant() &&
         value->def->ifFalse()->isConstant();
}

}  // namespace

Value* Algebra::append(Inst& inst, Region& out) {
  original_ = &inst;
  out_ = &out;
  return visit(inst);
}

Value* Algebra::visit(Inst& inst) {
  if (has(inst.op, kCommutative) && inst.a()->isConstant()) std::ranges::reverse(inst.operands);
  if (isArithmetic(inst.op)) {
    if (Value* folded = fold(inst)) return folded;
    if (Value* simpler = rewrite(inst)) return simpler;
  }
  Value* result = inst.result();
  if (isInteger(result->type)) {
    findRange(inst);
    if (bound(result) == 0) return kernel_.constant(result->type, 0);
  }
  out_->push_back(&inst);
  return result;
}

Value* Algebra::make(Op op, Type type, Values operands) {
  Inst* inst = kernel_.newInst(op, original_->location);
  inst->precise = original_->precise;
  inst->operands = std::move(operands);
  inst->results = {kernel_.newValue(type, inst)};
  return visit(*inst);
}

Value* Algebra::make(Op op, Value* x, Value* y) {
  return make(op, signatureOf(op).results.last().type.shared ? x->type : Type::Bool, {x, y});
}

std::optional<Algebra::Split> Algebra::split(const Value* value, Op op) {
  Value* base = operandOf(value, op);
  if (base == nullptr || !value->def->b()->isConstant()) return std::nullopt;
  return Split{base, value->def->b()->bits};
}

Range Algebra::range(const Value* value) const {
  if (!isInteger(value->type)) return {};
  if (value->isConstant()) return Range::ofConstant(*value);
  const bool known = value->id < ranges_.size() && !ranges_[value->id].mayBeNan;
  return known ? ranges_[value->id] : Range::any(value->type);
}

uint64_t Algebra::bound(const Value* value) const {
  return value->isConstant() ? value->bits : range(value).highestUnsigned(value->type);
}

void Algebra::findRange(const Inst& inst) {
  // The device is not known yet.
  constexpr analysis::DispatchLimits kLimits = {.mostGroups = {UINT32_MAX, UINT32_MAX, UINT32_MAX}};
  std::array<Range, 3> operands;
  for (size_t i = 0; i < std::min(operands.size(), inst.operands.size()); ++i) operands[i] = range(inst.operands[i]);
  if (inst.result()->id >= ranges_.size()) ranges_.resize(kernel_.valueCount() + kernel_.valueCount() / 4);
  ranges_[inst.result()->id] = analysis::rangeOfResult(kernel_, inst, operands, kLimits);
}

/// Also folds each side of an operand that selects between constants, as a converted bool does.
Value* Algebra::fold(const Inst& inst) {
  const auto varying = [](const Value* value) { return !value->isConstant(); };
  const auto count = std::ranges::count_if(inst.operands, varying);
  const Value* choice = count == 1 ? *std::ranges::find_if(inst.operands, varying) : nullptr;
  if (count > 1 || inst.op == Select || (count == 1 && !choosesConstant(choice))) return nullptr;
  const Type type = inst.result()->type;
  const auto side = [&](Role role) {
    std::array<uint64_t, 3> bits{};
    std::ranges::transform(inst.operands, bits.begin(), [&](const Value* operand) {
      return (operand == choice ? choice->def->operand(role) : operand)->bits;
    });
    return kernel_.constant(type, ir::fold(kernel_.floats, inst.op, type, inst.operandType(), bits));
  };
  return count == 0 ? side(Role::IfTrue)
                    : make(Select, type, {choice->def->condition(), side(Role::IfTrue), side(Role::IfFalse)});
}

Value* Algebra::rewrite(const Inst& inst) {
  Value* x = inst.operands.front();
  Value* y = inst.operands.back();
  switch (inst.op) {
    case IAdd: return add(x, y);
    case ISub: return subtract(x, y);
    case IMul: return multiply(x, y);
    case UDiv:
    case URem:
    case SDiv:
    case SRem: return divide(inst.op, x, y);
    case And:
    case Or:
    case Xor: return logic(inst.op, x, y);
    case Not: return complement(x);
    case Shl:
    case LShr:
    case AShr: return shift(inst.op, x, y);
    case SMin:
    case SMax:
    case UMin:
    case UMax: return extreme(inst.op, x, y);
    case IEq:
    case INe: return equality(inst.op, x, y);
    case SLt:
    case SLe:
    case ULt:
    case ULe: return order(inst.op, x, y);
    case FAdd:
    case FSub:
    case FMul:
    case FDiv: return floatBinary(inst.op, x, y);
    case Select: return select(inst.condition(), inst.ifTrue(), inst.ifFalse());
    default: return has(inst.op, kConverts) ? conversion(inst.op, inst.result()->type, x) : floatUnary(inst.op, x);
  }
}

Value* Algebra::add(Value* x, Value* y) {
  if (y->is(0)) return x;
  if (const auto sum = split(x, IAdd)) {
    return y->isConstant() ? make(IAdd, sum->base, sum->constant + y->bits)
                           : make(IAdd, make(IAdd, sum->base, y), sum->constant);
  }
  if (const auto sum = split(y, IAdd)) return make(IAdd, make(IAdd, x, sum->base), sum->constant);
  for (const auto& [difference, other] : {std::pair(x, y), std::pair(y, x)}) {
    Value* minuend = operandOf(difference, ISub);
    if (minuend == nullptr) continue;
    Value* subtrahend = difference->def->b();
    if (subtrahend == other) return minuend;
    if (!minuend->isConstant()) continue;
    return other->isConstant() ? make(ISub, make(IAdd, minuend, other), subtrahend)
                               : make(IAdd, make(ISub, other, subtrahend), minuend);
  }
  return nullptr;
}

Value* Algebra::subtract(Value* x, Value* y) {
  if (x == y) return kernel_.constant(x->type, 0);
  if (y->isConstant()) return make(IAdd, x, -y->bits);
  if (const auto sum = split(x, IAdd)) return make(IAdd, make(ISub, sum->base, y), sum->constant);
  if (const auto sum = split(y, IAdd)) return make(IAdd, make(ISub, x, sum->base), -sum->constant);
  if (operandOf(y, ISub) == x) return y->def->b();
  if (Value* first = operandOf(x, IAdd)) {
    Value* second = x->def->b();
    return first == y ? second : second == y ? first : nullptr;
  }
  return nullptr;
}

Value* Algebra::multiply(Value* x, Value* y) {
  if (!y->isConstant()) return nullptr;
  if (y->bits <= 1) return y->is(0) ? y : x;
  if (const auto product = split(x, IMul)) return make(IMul, product->base, product->constant * y->bits);
  if (const auto sum = split(x, IAdd)) return make(IAdd, make(IMul, sum->base, y), sum->constant * y->bits);
  return nullptr;
}

Value* Algebra::divide(Op op, Value* x, Value* y) {
  const bool quotient = op == UDiv || op == SDiv;
  if (y->is(1)) return quotient ? x : kernel_.constant(x->type, 0);
  if (op == SDiv || op == SRem) return nonNegative(x) && nonNegative(y) ? make(quotient ? UDiv : URem, x, y) : nullptr;
  if (!y->isConstant()) return nullptr;
  if (!quotient && bound(x) < y->bits) return x;
  if (!std::has_single_bit(y->bits)) return nullptr;
  return quotient ? make(LShr, x, static_cast<uint64_t>(std::countr_zero(y->bits))) : make(And, x, y->bits - 1);
}

Value* Algebra::shift(Op op, Value* x, Value* y) {
  if (x->is(0)) return x;
  if (op == AShr && nonNegative(x)) return make(LShr, x, y);
  if (!y->isConstant()) return nullptr;
  const unsigned width = bitWidth(x->type);
  const uint64_t count = y->bits % width;
  if (count == 0) return x;
  // As a product it joins the sums and products around it.
  if (op == Shl) return make(IMul, x, uint64_t{1} << count);
  const auto inner = split(x, op);
  return inner && inner->constant % width + count < width ? make(op, inner->base, inner->constant + count) : nullptr;
}

Value* Algebra::logic(Op op, Value* x, Value* y) {
  if (x == y) return op == Xor ? kernel_.constant(x->type, 0) : x;
  if (!y->isConstant()) return nullptr;
  if (y->is(0)) return op == And ? y : x;
  if (y->is(allBits(x->type))) return op == And ? x : op == Or ? y : make(Not, x->type, {x});
  if (op == And && (smear(bound(x)) & ~y->bits) == 0) return x;
  if (const auto inner = split(x, op)) return make(op, inner->base, make(op, y, inner->constant));
  const auto product = split(x, IMul);
  const bool disjoint = product && y->bits < (product->constant & -product->constant);
  return disjoint ? (op == And ? kernel_.constant(x->type, 0) : make(IAdd, x, y)) : nullptr;
}

Value* Algebra::complement(Value* x) {
  if (x->isConstant()) return nullptr;
  const Inst& def = *x->def;
  switch (def.op) {
    case Not: return def.a();
    case IEq: return make(INe, def.a(), def.b());
    case INe: return make(IEq, def.a(), def.b());
    case FEq: return make(FNe, def.a(), def.b());
    case FNe: return make(FEq, def.a(), def.b());
    case SLt: return make(SLe, def.b(), def.a());
    case SLe: return make(SLt, def.b(), def.a());
    case ULt: return make(ULe, def.b(), def.a());
    case ULe: return make(ULt, def.b(), def.a());
    default: return nullptr;
  }
}

Value* Algebra::extreme(Op op, Value* x, Value* y) {
  if (x == y) return x;
  const bool least = op == SMin || op == UMin;
  if (op == SMin || op == SMax) {
    // Only where it folds: back ends know a clamp by its signed form.
    if (!nonNegative(x) || !nonNegative(y)) return nullptr;
  }
  if (!y->isConstant()) return nullptr;
  if (y->is(0)) return least ? y : x;
  return bound(x) <= y->bits ? (least ? x : y) : nullptr;
}

Value* Algebra::equality(Op op, Value* x, Value* y) {
  const bool equal = op == IEq;
  if (x == y) return boolean(equal);
  if (!y->isConstant()) return nullptr;
  if (x->type == Type::Bool) return y->is(1) == equal ? x : make(Not, Type::Bool, {x});
  if (bound(x) < y->bits) return boolean(!equal);
  const auto sum = split(x, IAdd);
  return sum ? make(op, sum->base, y->bits - sum->constant) : nullptr;
}

Value* Algebra::order(Op op, Value* x, Value* y) {
  const bool strict = op == SLt || op == ULt;
  if (x == y) return boolean(!strict);
  if (const Value* extended = operandOf(x->isConstant() ? y : x, SExt);
      extended != nullptr && (op == SLt || op == SLe)) {
    const Value* other = x->isConstant() ? x : y;
    const Type narrow = extended->type;
    if (other->isConstant() && signExtend(narrow, other->bits) == signExtend(other->type, other->bits)) {
      return make(op, make(ITrunc, narrow, {x}), make(ITrunc, narrow, {y}));
    }
  }
  if ((op == SLt || op == SLe) && !(nonNegative(x) && nonNegative(y))) return nullptr;
  const uint64_t leastX = x->isConstant() ? x->bits : 0;
  const uint64_t leastY = y->isConstant() ? y->bits : 0;
  if (strict ? bound(x) < leastY : bound(x) <= leastY) return boolean(true);
  if (strict ? leastX >= bound(y) : leastX > bound(y)) return boolean(false);
  return nullptr;
}

Value* Algebra::select(Value* condition, Value* x, Value* y) {
  if (x == y || condition->isConstant()) return condition->is(0) ? y : x;
  if (Value* inverse = operandOf(condition, Not)) return make(Select, x->type, {inverse, y, x});
  if (operandOf(x, Select) == condition) return make(Select, x->type, {condition, x->def->ifTrue(), y});
  if (operandOf(y, Select) == condition) return make(Select, x->type, {condition, x, y->def->ifFalse()});
  if (x->type != Type::Bool) return nullptr;
  if (x->is(1)) return make(Or, condition, y);
  if (y->is(0)) return make(And, condition, x);
  if (x->is(0)) return make(And, make(Not, Type::Bool, {condition}), y);
  return y->is(1) ? make(Or, make(Not, Type::Bool, {condition}), x) : nullptr;
}

Value* Algebra::conversion(Op op, Type to, Value* x) {
  // Converting a signed integer is the cheaper on a CPU.
  if (op == UToF && nonNegative(x)) return make(SToF, to, {x});
  if (Value* whole = operandOf(x, SToF); whole != nullptr && (op == FToS || op == FToU)) {
    // A small enough integer passes through a float unchanged.
    if (whole->type == to && x->type != Type::F16 && nonNegative(whole) && bound(whole) <= 1U << 24) return whole;
  }
  if (op == ITrunc && !x->isConstant() && isOneOf(x->def->op, {IAdd, ISub, IMul})) {
    const auto narrow = [](const Value* value) {
      return value->isConstant() || operandOf(value, ZExt) != nullptr || operandOf(value, SExt) != nullptr;
    };
    const Inst& wide = *x->def;
    if (narrow(wide.b()) && (narrow(wide.a()) || wide.b()->isConstant())) {
      Value* first = make(ITrunc, to, {wide.a()});
      return make(x->def->op, first, make(ITrunc, to, {wide.b()}));
    }
  }
  Value* source = nullptr;
  if (op == Bitcast) source = operandOf(x, Bitcast);
  if (op == ITrunc) source = operandOf(x, ZExt) != nullptr ? operandOf(x, ZExt) : operandOf(x, SExt);
  if (op == FConvert && to == Type::F16) source = operandOf(x, FConvert);
  return source != nullptr && source->type == to ? source : nullptr;
}

Value* Algebra::floatUnary(Op op, Value* x) {
  if (op == FNeg) return operandOf(x, FNeg);
  if (op == FAbs && operandOf(x, FNeg) != nullptr) return make(FAbs, x->type, {operandOf(x, FNeg)});
  const bool idempotent = isOneOf(op, {FAbs, Saturate, Floor, Ceil, Trunc, Round});
  return idempotent && operandOf(x, op) != nullptr ? x : nullptr;
}

Value* Algebra::floatBinary(Op op, Value* x, Value* y) {
  if (op == FAdd || op == FSub) {
    if (isNumber(y, op == FAdd ? -0.0 : 0.0) && isFlushed(x)) return x;
    if (Value* negated = operandOf(y, FNeg)) return make(op == FAdd ? FSub : FAdd, x, negated);
    return op == FAdd && operandOf(x, FNeg) != nullptr ? make(FSub, y, operandOf(x, FNeg)) : nullptr;
  }
  if (!y->isConstant()) return nullptr;
  if (isNumber(y, 1) && isFlushed(x)) return x;
  if (isNumber(y, -1) && isFlushed(x)) return make(FNeg, x->type, {x});
  Value* inverse = op == FDiv ? reciprocal(y) : nullptr;
  return inverse != nullptr ? make(FMul, x, inverse) : nullptr;
}

/// An exact reciprocal; or, for an f32 division that is not precise, one so near that the product is within an ULP,
/// and is still exact whenever the quotient is. Otherwise floor(82 / 41.0) would be 1.
Value* Algebra::reciprocal(const Value* divisor) {
  const double number = floatValue(divisor->type, divisor->bits);
  if (!(std::abs(number) > 0x1p-100 && std::abs(number) < 0x1p100)) return nullptr;
  const uint64_t bits = floatBits(divisor->type, 1 / number);
  const double error = std::abs(std::fma(floatValue(divisor->type, bits), number, -1));
  const bool mayRound = divisor->type == Type::F32 && !original_->precise;
  return error <= (mayRound ? 0x1p-25 : 0) ? kernel_.constant(divisor->type, bits) : nullptr;
}

}  // namespace wavelane::passes
