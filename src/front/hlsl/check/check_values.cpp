// Checker: literals, conversions and constructors.
#include <algorithm>

#include "front/hlsl/bounds.h"
#include "front/hlsl/check/checker.h"
#include "front/hlsl/check/conversions.h"
#include "front/hlsl/preprocess/lexer.h"
#include "ir/evaluate.h"

namespace wavelane::hlsl {
namespace {

using Kind = Expr::Kind;

std::optional<Scalar> floatType(const Number& number, const Dialect& dialect) {
  const std::string& suffix = number.suffix;
  if (suffix.empty()) return dialect.literalTypes ? Scalar::LiteralFloat : Scalar::Float;
  if (suffix == "f" || suffix == "f32") return Scalar::Float;
  if (suffix == "h" || suffix == "f16") {
    if (dialect.has16BitTypes) return Scalar::Float16;
    return dialect.isDxc() && dialect.literalTypes ? Scalar::Float : Scalar::Half;
  }
  return suffix == "l" || suffix == "lf" || suffix == "f64" ? std::optional(Scalar::Double) : std::nullopt;
}

Scalar integerType(const Number& number, const Dialect& dialect) {
  const bool isUnsigned = number.suffix.find('u') != std::string::npos || number.integer > INT64_MAX;
  // Before HLSL 202x, `long` has 32 bits.
  const bool isLong = number.suffix.find(dialect.literalTypes ? "ll" : "l") != std::string::npos;
  if (!isUnsigned && number.suffix.empty() && dialect.literalTypes && (number.decimal || !dialect.fxc))
    return Scalar::LiteralInt;
  if (isLong || number.integer > UINT32_MAX) return isUnsigned ? Scalar::UInt64 : Scalar::Int64;
  if (isUnsigned || (dialect.fxc && !number.decimal)) return Scalar::UInt;
  return number.integer <= INT32_MAX ? Scalar::Int : number.decimal ? Scalar::Int64 : Scalar::UInt;
}

}  // namespace

bool isSpelledOut(const Expr& expr) {
  switch (expr.kind) {
    case Kind::Literal: return true;
    case Kind::Variable: return expr.variable->isSpelledOut;
    case Kind::Convert:
    case Kind::Negate:
    case Kind::Not:
    case Kind::Binary:
      return std::ranges::all_of(expr.operands, [](const Expr* operand) { return isSpelledOut(*operand); });
    default: return false;
  }
}

void failUndeclared(DiagnosticKind kind, const Token& name, std::string_view what,
                    const std::vector<std::string>& known) {
  throw Failure{kind, name.location, fmt::format("{} '{}'{}", what, name.text(), suggestName(name.text(), known)),
                name.name->doubtful ? Failure::Reported::IfFirst : Failure::Reported::Always};
}

Expr* Checker::make(Kind kind, const Type* type, Location location, Exprs operands) {
  if (program_.exprs.size() == kMaxExpressions)
    exceed(location, "with its templates, the source has more than {} expressions", kMaxExpressions);
  Expr& expr = program_.exprs.emplace_back();
  expr.kind = kind;
  expr.type = type;
  expr.location = location;
  expr.operands = std::move(operands);
  // The parser widens this to what it has read. A conversion that it never saw covers its operand.
  expr.first = expr.operands.size() == 1 ? expr.operands[0]->first : location;
  expr.last = expr.operands.size() == 1 ? expr.operands[0]->last : location;
  for (const Expr* operand : expr.operands) expr.depth = std::max<uint16_t>(expr.depth, operand->depth + 1);
  if (expr.depth > kMaxOperatorChain)
    exceed(location, "the expression chains more than {} operations", kMaxOperatorChain);
  return &expr;
}

Expr* Checker::literal(const Type* type, uint64_t bits, Location location) {
  Expr* expr = make(Kind::Literal, type, location);
  expr->bits = bits & ir::allBits(irType(type->scalar));
  return expr;
}

Expr* Checker::number(const Token& token) {
  const std::optional<Number> number = readNumber(token.text());
  const std::optional<Scalar> scalar = !number           ? std::nullopt
                                       : number->isFloat ? floatType(*number, program_.dialect)
                                                         : integerType(*number, program_.dialect);
  if (!scalar) fail(diag::InvalidToken, token.location, "'{}' is not a valid number", token.text());
  // FXC's integers have 32 bits, so one without a suffix is negative from 2^31 on.
  if (program_.dialect.fxc && *scalar == Scalar::LiteralInt && number->integer <= UINT32_MAX)
    return literal(types_.scalar(*scalar), static_cast<int32_t>(number->integer), token.location);
  return literal(types_.scalar(*scalar),
                 number->isFloat ? ir::floatBits(irType(*scalar), number->real) : number->integer, token.location);
}

Expr* Checker::string(const Token& token) {
  Expr* expr = make(Kind::String, types_.string(), token.location);
  expr->text = token.name;
  return expr;
}

Expr* Checker::variable(Variable* variable, Location location) {
  if (variable->failure != nullptr) throw *variable->failure;
  if (variable->text != nullptr) return string({.location = location, .name = variable->text});
  Expr* expr = make(Kind::Variable, variable->type, location);
  expr->variable = variable;
  return expr;
}

/// A choice between literals, with each converted straight from its own value.
Expr* Checker::retyped(Expr* choice, const Type* scalar) {
  while (choice->kind == Kind::Convert) choice = choice->operands[0];
  if (choice->kind != Kind::Conditional) return converted(choice, scalar);
  const Exprs& parts = choice->operands;
  return make(Kind::Conditional, scalar, choice->location,
              {parts[0], retyped(parts[1], scalar), retyped(parts[2], scalar)});
}

Expr* Checker::converted(Expr* expr, const Type* type, Location location) {
  if (expr->choosesLiterals && type->isNumeric() && type->scalar != expr->type->scalar)
    expr = retyped(expr, types_.scalar(type->scalar));
  // Any of the interface's methods may change the object.
  if (type->isInterface && !expr->type->isInterface && whyFixed(*expr) == nullptr) noteAssignment(*expr);
  const bool fromHeap = expr->kind == Kind::Convert && expr->operands[0]->type->isObject(kHeapEntry);
  // A descriptor takes its coherence from the variable that receives it.
  if (fromHeap && type->coherent && same(expr->type, type)) expr->type = type;
  return same(expr->type, type) ? expr : make(Kind::Convert, type, location ? location : expr->location, {expr});
}

Expr* Checker::opened(Expr* expr) {
  return expr->type->isObject(kConstants) ? make(Kind::Contents, expr->type->element, expr->location, {expr}) : expr;
}

Expr* Checker::settle(Expr* expr) { return converted(opened(expr), settledType(types_, *opened(expr))); }

Expr* Checker::userConversion(Expr* expr, const Type* type) {
  const Symbol* symbol = expr->type->isStruct() ? expr->type->scope->member(names_.intern(kConversionName)) : nullptr;
  if (symbol == nullptr) return nullptr;
  const auto cost = [&](const Function* function) {
    return conversionCost(function->result, type).value_or(UINT32_MAX);
  };
  const auto best = std::ranges::min_element(symbol->functions, {}, cost);
  if (best == symbol->functions.end() || cost(*best) == UINT32_MAX) return nullptr;
  return converted(callFunction(**best, {.name = {.location = expr->location}, .object = expr}, {}), type);
}

Expr* Checker::implicit(Expr* expr, const Type* type) {
  const Type* from = expr->type;
  if (conversionCost(from, type)) {
    if (from->isNumeric() && from->size() > type->size()) {
      diagnostics_.warning(diag::Conversion, expr->span(),
                           fmt::format("'{}' is truncated to '{}'", nameOf(from), nameOf(type)));
    }
    return converted(expr, type);
  }
  if (Expr* result = userConversion(expr, type)) return result;
  if (convertsFlat(from, type, program_.dialect)) return converted(expr, type);
  fail(diag::TypeMismatch, expr->span(), "cannot convert '{}' to '{}'{}", nameOf(from), nameOf(type),
       canCast(from, type) ? " without a cast" : "");
}

Expr* Checker::condition(Expr* expr) {
  if (expr->type->isNumeric() && expr->type->size() > 1)
    fail(diag::TypeMismatch, expr->span(), "a condition must be a scalar, not '{}'; use any() or all()",
         nameOf(expr->type));
  return implicit(expr, types_.scalar(Scalar::Bool));
}

Expr* Checker::cast(Expr* expr, const Type* type, Location location) {
  if (Expr* result = same(expr->type, type) ? nullptr : userConversion(expr, type)) return result;
  if (!canCast(expr->type, type)) {
    fail(diag::TypeMismatch, {location, location, expr->last}, "cannot cast '{}' to '{}'", nameOf(expr->type),
         nameOf(type));
  }
  return converted(expr, type, location);
}

Expr* Checker::construct(const Type* type, Exprs arguments, Location location) {
  if (arguments.size() == 1 && (type->size() == 1 || !type->isNumeric() || arguments[0]->type->size() == 1)) {
    return cast(arguments[0], type, location);
  }
  if (!type->isNumeric())
    fail(diag::InvalidInitializer, location, "'{}' has no constructor; initialise it with {{...}} or a cast",
         nameOf(type));
  return list(type, std::move(arguments), location);
}

Expr* Checker::list(const Type* type, Exprs items, Location location) {
  uint64_t count = 0;
  for (Expr*& item : items) {
    if (type->extent.objects == 0) item = opened(item);
    if (item->choosesLiterals && type->innermost().isNumeric())
      item = retyped(item, types_.scalar(type->innermost().scalar));
    if (item->type->isObject(kHeapEntry)) item = implicit(item, &type->innermost());
    const Type* own = item->type;
    if (own->isVoid() || own->kind == Type::Kind::String || own->count == Type::kUnbounded ||
        (own->extent.objects != 0 && type->extent.objects == 0)) {
      fail(diag::InvalidInitializer, item->span(), "'{}' cannot be part of a '{}'", nameOf(own), nameOf(type));
    }
    count += countElements(own);
  }
  if (type->count == Type::kUnbounded) {
    const uint64_t each = std::max(countElements(type->element), 1U);
    type =
        types_.array(type->element, std::clamp<uint64_t>((count + each - 1) / each, 1, kMaxTypeScalars + 1), location);
  }
  if (count != countElements(type)) {
    fail(diag::InvalidInitializer, {location, location, items.empty() ? location : items.back()->last},
         "'{}' needs {} values, but {} are given", nameOf(type), countElements(type), count);
  }
  return make(Kind::Construct, type, location, std::move(items));
}

int64_t Checker::integerConstant(Expr* expr, std::string_view what) {
  const Type* type = expr->type;
  if (!type->isNumeric() || type->size() != 1)
    fail(diag::TypeMismatch, expr->span(), "{} must be an integer, not '{}'", what, nameOf(type));
  const auto scalars = constants.evaluate(*converted(expr, types_.scalar(Scalar::Int64)));
  if (scalars) return static_cast<int64_t>(scalars->front());
  Failure failure{diag::NotConstant, expr->span(), fmt::format("{} must be a constant", what)};
  if (const Variable* root = rootOf(*expr); root != nullptr && root->storage == Variable::Storage::Uniform) {
    failure.notes.emplace_back(root->location, "a global that is not 'static' is set by the application");
  }
  throw failure;
}

}  // namespace wavelane::hlsl
