#include <bit>
#include <cmath>

#include "front/hlsl/check/checker.h"
#include "front/hlsl/check/conversions.h"

namespace wavelane::hlsl {
namespace {

using Kind = Expr::Kind;

bool hasLiteralType(const Expr& expr) { return expr.type->isScalar() && isLiteral(expr.type->scalar); }

/// As it meets another operand.
Scalar scalarOf(const Expr& expr) {
  if (!expr.choosesLiterals) return expr.type->scalar;
  return isFloat(expr.type->scalar) ? Scalar::LiteralFloat : Scalar::LiteralInt;
}

double realOf(const Expr& literal) {
  return isFloat(literal.type->scalar) ? std::bit_cast<double>(literal.bits)
                                       : static_cast<double>(static_cast<int64_t>(literal.bits));
}

bool repeatsComponent(const Expr& swizzle) {
  uint32_t seen = 0;
  for (uint32_t i = 0; i < swizzle.type->size(); ++i) seen |= 1U << swizzle.picks[i];
  return static_cast<uint32_t>(std::popcount(seen)) != swizzle.type->size();
}

/// Whether assigning to it, if that is allowed, assigns to its first operand.
bool standsForOperand(const Expr& expr) {
  switch (expr.kind) {
    case Kind::Field:
    case Kind::BitField:
    case Kind::Swizzle:
    case Kind::Index:
    case Kind::Convert:
    case Kind::Assign:
    case Kind::Update: return true;
    default: return false;
  }
}

}  // namespace

const char* Checker::whyFixed(const Expr& target) const {
  const Expr* base = target.operands.empty() ? nullptr : target.operands[0];
  switch (target.kind) {
    case Kind::Variable:
      if (target.variable->storage == Variable::Storage::Uniform &&
          (!program_.dialect.writableGlobals || target.type->extent.objects != 0))
        return "a global that is not 'static' or 'groupshared' is read-only";
      return target.variable->isConst ? "it is const" : nullptr;
    case Kind::Swizzle: return repeatsComponent(target) ? "the swizzle repeats a component" : whyFixed(*base);
    case Kind::Field:
    case Kind::BitField:
    case Kind::Index: return whyFixed(*base);
    case Kind::Element: return base->type->isObject(kWritable) ? nullptr : "the resource is read-only; use its RW form";
    case Kind::Pointee: return nullptr;
    case Kind::Contents: return "a constant buffer is read-only";
    case Kind::Assign:
    case Kind::Update: return program_.dialect.fxc ? "it is a value, not a variable" : whyFixed(*base);
    case Kind::Convert:
      if (selectsPart(base->type, target.type)) return whyFixed(*base);
      [[fallthrough]];
    default: return "it is a value, not a variable";
  }
}

Variable* Checker::rootOf(const Expr& expr) {
  const Expr* at = &expr;
  while (standsForOperand(*at)) at = at->operands[0];
  return at->kind == Kind::Variable ? at->variable : nullptr;
}

void Checker::noteAssignment(Expr& target, bool converts) {
  Variable* root = rootOf(target);
  // A whole cast may be assigned to, which fills the start of its operand.
  const Expr* inner = &target;
  for (; inner->kind == Kind::Convert; inner = inner->operands[0]) {
    const Type* from = inner->operands[0]->type;
    if (countElements(from) < countElements(inner->type) || from->isObject() || inner->type->isVoid()) break;
    if (!converts && !keepsScalars(from, inner->type)) break;
  }
  for (Expr* part = &target; standsForOperand(*part); part = part->operands[0]) part->isTarget = true;
  if (const char* reason = whyFixed(*inner)) {
    fail(diag::InvalidAssignment, target.span(), "cannot assign to {}: {}",
         root != nullptr ? fmt::format("'{}'", root->name->text) : "this", reason);
  }
  if (root != nullptr) root->assigned = true;
  if (root == nullptr || root->storage != Variable::Storage::Local) ++effects;
}

Expr* Checker::unary(const Token& op, Expr* operand, Scope& scope) {
  if (Expr* overloaded = callOperator(op.text(), op.location, {operand}, &scope)) return overloaded;
  const Type* type = operand->type;
  if (!type->isNumeric() || (op.is("~") && isFloat(type->scalar))) {
    fail(diag::InvalidOperands, {op.location, operand->first, operand->last}, "'{}' cannot be applied to '{}'",
         op.text(), nameOf(type));
  }
  if (op.is("!")) {
    const Type* truth = types_.shaped(type, Scalar::Bool);
    return make(Kind::Not, truth, op.location, {converted(operand, truth)});
  }
  operand = converted(operand, types_.shaped(type, type->scalar == Scalar::Bool ? Scalar::Int : type->scalar));
  if (op.is("+")) return operand;
  if (!hasLiteralType(*operand))
    return make(op.is("~") ? Kind::Not : Kind::Negate, operand->type, op.location, {operand});
  // With FXC's rules the literal in -2147483648 has wrapped already.
  if (op.is("-") && program_.dialect.fxc && operand->bits == static_cast<uint64_t>(INT32_MIN) && !isFloat(type->scalar))
    return operand;
  const uint64_t bits =
      isFloat(type->scalar) ? std::bit_cast<uint64_t>(-realOf(*operand)) : ~operand->bits + (op.is("-") ? 1 : 0);
  return literal(type, bits, op.location);
}

Expr* Checker::increment(const Token& op, Expr* operand, bool postfix) {
  if (!operand->type->isNumeric())
    fail(diag::InvalidOperands, {op.location, operand->first, operand->last}, "'{}' cannot be applied to '{}'",
         op.text(), nameOf(operand->type));
  noteAssignment(*operand);
  const Type* working = types_.shaped(operand->type, commonScalar(operand->type->scalar, Scalar::LiteralInt));
  Expr* one = converted(literal(types_.scalar(Scalar::Int), 1, op.location), working);
  Expr* expr = make(postfix ? Kind::PostUpdate : Kind::Update, operand->type, op.location, {operand, one});
  expr->op = op.is("++") ? Operator::Add : Operator::Subtract;
  return expr;
}

/// Literals are combined in 64 bits, and stay literals. Null for the operators that give something else.
Expr* Checker::foldLiterals(Operator op, Location location, const Expr& left, const Expr& right) {
  if (!hasLiteralType(left) || !hasLiteralType(right) || op > Operator::BitOr) return nullptr;
  if (!isFloat(left.type->scalar) && !isFloat(right.type->scalar)) {
    const bool byZero = right.bits == 0 && (op == Operator::Divide || op == Operator::Remainder);
    const bool wraps = isShift(op) && program_.dialect.fxc;
    return byZero || wraps ? nullptr : literal(left.type, fold(op, ScalarType::Int64, left.bits, right.bits), location);
  }
  if (isBitwise(op)) return nullptr;
  const double x = realOf(left);
  const double y = realOf(right);
  const double result = std::array{x * y, x / y, std::fmod(x, y), x + y, x - y}[static_cast<size_t>(op)];
  return literal(types_.scalar(Scalar::LiteralFloat), std::bit_cast<uint64_t>(result), location);
}

/// DXC gives a literal that is shifted 32 bits and the count's signedness, whatever its value.
Scalar Checker::shiftedScalar(const Expr& value, const Expr& count) const {
  const Scalar own = settledType(types_, value)->scalar;
  if (!hasLiteralType(value) || hasLiteralType(count)) return own;
  if (program_.dialect.isDxc()) return count.type->scalar == Scalar::UInt ? Scalar::UInt : Scalar::Int;
  return static_cast<int64_t>(value.bits) >= 0 ? std::max(own, count.type->scalar) : own;
}

Scalar Checker::workingScalar(Operator op, Location location, Expr* left, Expr* right) {
  const bool numeric = left->type->isNumeric() && right->type->isNumeric();
  Scalar scalar = commonScalar(scalarOf(*left), scalarOf(*right));
  if (isLiteral(scalar)) scalar = commonScalar(left->type->scalar, right->type->scalar);
  if (!numeric || (isBitwise(op) && isFloat(scalar)) || commonShape(types_, left->type, right->type) == nullptr) {
    fail(diag::InvalidOperands, {location, left->first, right->last}, "'{}' cannot be applied to '{}' and '{}'",
         spelling(op), nameOf(left->type), nameOf(right->type));
  }
  if (isLogical(op)) return Scalar::Bool;
  if (isShift(op)) scalar = shiftedScalar(*left, *right);
  if (isLiteral(scalar) && !isComparison(op)) scalar = settledType(types_, *left)->scalar;
  const bool keepsBool = (isBitwise(op) && !isShift(op)) || op == Operator::Equal || op == Operator::NotEqual;
  return scalar == Scalar::Bool && !keepsBool ? Scalar::Int : scalar;
}

void Checker::refuseVectors(std::string_view op, std::string_view remedy, const Expr& operand) const {
  if (program_.dialect.rule == Dialect::Rule::New && operand.type->size() > 1) {
    fail(diag::InvalidOperands, operand.span(), "in HLSL 2021 '{}' needs a scalar, not '{}'; use {}(), or -HV 2018", op,
         nameOf(operand.type), remedy);
  }
}

Expr* Checker::binary(Operator op, Location location, Expr* left, Expr* right, Scope& scope) {
  if (Expr* folded = foldLiterals(op, location, *left, *right)) return folded;
  if (!left->type->isNumeric() || !right->type->isNumeric()) {
    if (Expr* overloaded = callOperator(spelling(op), location, {left, right}, &scope)) return overloaded;
  }
  const Scalar scalar = workingScalar(op, location, left, right);
  const Type* working = types_.shaped(commonShape(types_, left->type, right->type), scalar);
  if (isLogical(op)) {
    for (const Expr* operand : {left, right}) refuseVectors(spelling(op), op == Operator::And ? "and" : "or", *operand);
  }
  Expr* expr = make(Kind::Binary, isComparison(op) ? types_.shaped(working, Scalar::Bool) : working, location,
                    {implicit(left, working), implicit(right, working)});
  expr->op = op;
  return expr;
}

Expr* Checker::conditional(Location location, Expr* condition, Expr* first, Expr* second) {
  if (!condition->type->isNumeric()) condition = this->condition(condition);
  refuseVectors("?:", "select", *condition);
  const bool perComponent = condition->type->size() > 1;
  const bool literals = isLiteral(scalarOf(*first)) && isLiteral(scalarOf(*second));
  if (literals) {
    first = settle(first);
    second = settle(second);
  }
  const Type* type = conversionCost(second->type, first->type) ? first->type : second->type;
  if (first->type->isNumeric() && second->type->isNumeric()) {
    const Type* shape = commonShape(types_, first->type, second->type);
    if (shape != nullptr && perComponent) shape = commonShape(types_, shape, condition->type);
    const bool keepsEnum = same(first->type, second->type) && !perComponent;
    const Scalar scalar = literals ? commonScalar(first->type->scalar, second->type->scalar)
                                   : commonScalar(scalarOf(*first), scalarOf(*second));
    if (!keepsEnum) type = shape != nullptr ? types_.shaped(shape, scalar) : nullptr;
  } else if (perComponent || !conversionCost(first->type, type)) {
    type = nullptr;
  }
  if (type == nullptr)
    fail(diag::InvalidOperands, {location, location, second->last}, "'?:' cannot choose between '{}' and '{}'",
         nameOf(first->type), nameOf(second->type));
  condition = perComponent ? implicit(condition, types_.shaped(type, Scalar::Bool)) : this->condition(condition);
  Expr* expr = make(Kind::Conditional, type, location, {condition, implicit(first, type), implicit(second, type)});
  expr->choosesLiterals = literals && !perComponent;
  return expr;
}

Expr* Checker::assign(Location location, Expr* target, Expr* value) {
  // FXC lets a thread make a global resource stand for another.
  const bool isResource = target->kind == Kind::Variable && target->type->isObject(kBindable);
  if (isResource && program_.dialect.fxc && target->variable->storage == Variable::Storage::Uniform) {
    target->variable->assigned = true;
    ++effects;
  } else {
    noteAssignment(*target);
  }
  if (target->type->count == Type::kUnbounded)
    fail(diag::InvalidAssignment, location, "an array without a size cannot be assigned to");
  return make(Kind::Assign, target->type, target->location, {target, implicit(value, target->type)});
}

Expr* Checker::update(Operator op, Location location, Expr* target, Expr* value, Scope& scope) {
  if (target->type->isStruct()) {
    if (Expr* overloaded = callOperator(std::string(spelling(op)) + "=", location, {target, value}, &scope))
      return overloaded;
  }
  const Type* working = types_.shaped(target->type, workingScalar(op, location, target, value));
  noteAssignment(*target);
  Expr* expr = make(Kind::Update, target->type, target->location, {target, implicit(value, working)});
  expr->op = op;
  return expr;
}

}  // namespace wavelane::hlsl
