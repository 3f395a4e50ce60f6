#include <fmt/core.h>

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numbers>

#include "front/zeta/checker.h"
#include "front/zeta/intrinsics.h"
#include "ir/math.h"

namespace wavelane::zeta {
namespace {

using ir::math::isSigned;

bool isNumeric(Type* type) { return isArithmetic(type) && scalarOf(type) != ScalarType::Bool; }

/// Whether a value converts without `as`.
bool converts(Type* from, Type* to) {
  return isNumeric(from) && isNumeric(to) && from->count == to->count &&
         (isReal(scalarOf(to)) || isWhole(scalarOf(from)));
}

bool isPlace(const Expr& expr) {
  if (expr.kind == Kind::Field || expr.kind == Kind::Index || expr.kind == Kind::Reference)
    return isPlace(expr.parts[0]);
  return expr.kind == Kind::Local || (expr.kind == Kind::Global && expr.global->shared);
}

/// Where a block's value comes from.
Span originOf(const Expr& expr) {
  return expr.kind == Kind::Block && expr.parts.back() ? originOf(expr.parts.back()) : expr.span();
}

}  // namespace

Type* Checker::check(Expr& expr, Type* hint) {
  const auto depth = deeper(expr.location);
  expr.type = dispatch(expr, hint);
  return expr.type;
}

Type* Checker::dispatch(Expr& expr, Type* hint) {
  switch (expr.kind) {
    case Kind::Integer:
    case Kind::Real: return literal(expr, false);
    case Kind::Boolean: return bool_;
    case Kind::Name: return name(expr);
    case Kind::Path: return associatedConstant(expr);
    case Kind::Unary: return unary(expr);
    case Kind::Reference: return check(expr.parts[0], hint);
    case Kind::Binary: return binary(expr);
    case Kind::Assign: return assign(expr);
    case Kind::Cast: return cast(expr);
    case Kind::Call: return call(expr, hint);
    case Kind::MethodCall: return methodCall(expr, hint);
    case Kind::Field: return field(expr);
    case Kind::Index: return index(expr);
    case Kind::Array:
    case Kind::Repeat: return array(expr, hint);
    case Kind::StructLiteral: return structLiteral(expr, hint);
    case Kind::Range: fail(diag::NotAValue, expr.span(), "a range can only follow 'for ... in'");
    case Kind::Block: return block(expr, hint);
    case Kind::Let: return let(expr);
    case Kind::Const:
    case Kind::Static:
      declare({.name = expr.text, .kind = Symbol::Kind::Global, .global = &define(expr)});
      return unit_;
    case Kind::If: return branch(expr, hint);
    case Kind::Loop: return loop(expr);
    case Kind::For: return forLoop(expr);
    case Kind::Break:
    case Kind::Continue:
    case Kind::Return: return jump(expr);
    default: return unit_;
  }
}

void Checker::expect(Expr& expr, Type* type) {
  check(expr, type);
  coerce(expr, type);
}

void Checker::coerce(Expr& expr, Type* type) {
  if (unify(expr.type, type)) return;
  if (expr.kind == Kind::Integer && expr.text.empty() && type->is(Type::Kind::Scalar) && isWhole(scalarOf(type))) {
    fail(diag::NumberOutOfRange, expr.span(), fmt::format("this number does not fit {}", nameOf(type)));
  }
  if ((expr.kind == Kind::Array || expr.kind == Kind::Repeat) && expr.type->is(Type::Kind::Array) &&
      type->is(Type::Kind::Array) && type->count == expr.type->count) {
    for (Expr& element : expr.parts) coerce(element, type->element());
    expr.type = type;
    return;
  }
  if (!expr.type->is(Type::Kind::Never) && !converts(expr.type, type)) {
    const bool castable = isArithmetic(type) && expr.type->kind == type->kind && scalarOf(type) != ScalarType::Bool;
    fail(diag::TypeMismatch, originOf(expr),
         fmt::format("expected {}, not {}{}", nameOf(type), nameOf(expr.type),
                     castable ? "; convert it with 'as'" : ""));
  }
  convert(expr, type);
}

void Checker::convert(Expr& expr, Type* type) {
  if (expr.type == type) return;
  Expr conversion{.kind = Kind::Convert, .location = expr.location, .type = type};
  conversion.parts.push_back(std::move(expr));
  expr = std::move(conversion);
}

Type* Checker::combine(std::span<Expr> operands, Location location, std::string_view what) {
  Type* shape = operands[0].type;
  Type* component = nullptr;
  for (const Expr& operand : operands) {
    Type* type = operand.type;
    if (!isArithmetic(type))
      fail(diag::InvalidOperands, operand.span(), fmt::format("'{}' cannot take {}", what, nameOf(type)));
    const bool lengthsDiffer = type->count != 0 && shape->count != 0 && type->count != shape->count;
    if (lengthsDiffer || isNumeric(type) != isNumeric(shape)) {
      fail(diag::InvalidOperands, location,
           fmt::format("'{}' cannot combine {} and {}", what, nameOf(shape), nameOf(type)));
    }
    if (type->count != 0) shape = type;
    component = component == nullptr ? scalarPart(type) : types_.common(component, scalarPart(type));
  }
  return types_.shaped(shape, component);
}

Type* Checker::merge(const std::vector<Expr*>& alternatives) {
  Type* merged = never_;
  for (const Expr* alternative : alternatives) {
    Type* type = alternative->type;
    if (merged->is(Type::Kind::Never)) merged = type;
    if (isNumeric(merged) && isNumeric(type))
      merged = types_.shaped(merged, types_.common(scalarPart(merged), scalarPart(type)));
  }
  for (Expr* alternative : alternatives) {
    // Joining them has settled each literal's own type.
    const bool widens = converts(alternative->type, merged) && !unify(alternative->type, merged);
    if (widens) {
      convert(*alternative, merged);
    } else {
      coerce(*alternative, merged);
    }
  }
  return merged;
}

void Checker::requirePlace(const Expr& expr) {
  if (!isPlace(expr))
    fail(diag::InvalidAssignment, expr.span(), "only a variable, or one field or element of it, can be changed");
}

Type* Checker::literal(Expr& expr, bool negated) {
  const bool real = expr.kind == Kind::Real;
  // A signed type holds one more negative number than positive ones.
  negated &= expr.integer != 0;
  Type* type = real ? types_.realLiteral() : types_.integerLiteral(expr.integer - (negated ? 1 : 0), negated);
  if (negated) expr.integer = -expr.integer;
  if (negated && !isSigned(type->scalar)) fail(diag::NumberOutOfRange, expr.span(), "no type can hold this number");
  if (expr.text.empty()) return type;
  const auto suffix = scalarNamed(expr.text);
  if (!suffix) fail(diag::InvalidToken, expr.span(), fmt::format("unknown suffix '{}'", expr.text));
  if (!unify(type, types_.scalar(*suffix)))
    fail(diag::NumberOutOfRange, expr.span(), fmt::format("this number does not fit {}", expr.text));
  return type;
}

Type* Checker::name(Expr& expr) {
  const Symbol* symbol = findSymbol(expr.text);
  if (symbol == nullptr || symbol->kind == Symbol::Kind::Global) {
    expr.global = symbol != nullptr ? symbol->global : findGlobal(expr.text);
    if (expr.global != nullptr) {
      expr.kind = Kind::Global;
      return expr.global->type;
    }
    std::vector<std::string> names;
    for (const Symbol& visible : frame_.symbols) names.emplace_back(visible.name);
    for (const Expr& global : source_.globals) names.emplace_back(global.text);
    unknown(expr, "name", std::move(names));
  }
  if (symbol->kind == Symbol::Kind::Broken) throw Abandoned{};
  if (symbol->kind == Symbol::Kind::Local) {
    if (symbol->local < frame_.firstLocal)
      fail(diag::NotConstant, expr.span(), fmt::format("'{}' is not a constant", expr.text));
    expr.kind = Kind::Local;
    expr.index = symbol->local;
    if (symbol->untyped == nullptr) return symbol->type;
    if (symbol->untyped->type == unit_)
      fail(diag::NotConstant, expr.span(), fmt::format("'{}' has no value yet", expr.text));
    return symbol->untyped->type;
  }
  const auto scalar = scalarNamed(symbol->numberType->text);
  if (!scalar || !isWhole(*scalar))
    fail(diag::TypeMismatch, expr.span(), fmt::format("'{}' is not an integer", expr.text));
  expr.kind = Kind::Integer;
  expr.integer = symbol->type->count;
  return types_.scalar(*scalar);
}

Type* Checker::associatedConstant(Expr& expr) {
  Type* type = resolve(expr.parts[0]);
  expr.parts.clear();
  const ScalarType scalar = type->is(Type::Kind::Scalar) ? scalarOf(type) : ScalarType::Bool;
  if (isWhole(scalar) && (expr.text == "MIN" || expr.text == "MAX")) {
    expr.kind = Kind::Integer;
    expr.integer = expr.text == "MAX" ? largestValue(scalar) : ~largestValue(scalar);
    return type;
  }
  const bool wide = scalar == ScalarType::Float64;
  const double largest = wide ? DBL_MAX : FLT_MAX;
  const std::pair<std::string_view, double> constants[] = {
      {"MAX", largest},       {"MIN", -largest}, {"EPSILON", wide ? DBL_EPSILON : FLT_EPSILON},
      {"INFINITY", INFINITY}, {"NAN", NAN},      {"PI", std::numbers::pi},
      {"E", std::numbers::e}};
  for (const auto& [name, value] : constants) {
    if (!isReal(scalar) || name != expr.text) continue;
    expr.kind = Kind::Real;
    expr.real = value;
    return type;
  }
  fail(diag::NoMember, expr.span(), fmt::format("{} has no constant '{}'", nameOf(type), expr.text));
}

Type* Checker::unary(Expr& expr) {
  const bool negates = expr.text == "-";
  if (negates && expr.parts[0].kind == Kind::Integer) {
    expr = Expr(std::move(expr.parts[0]));
    return literal(expr, true);
  }
  Type* type = check(expr.parts[0]);
  if (negates && isArithmetic(type)) requireSign(type);
  if (!isArithmetic(type) ||
      (negates ? !isReal(scalarOf(type)) && !isSigned(scalarOf(type)) : isReal(scalarOf(type)))) {
    fail(diag::InvalidOperands, expr.span(), fmt::format("'{}' cannot take {}", expr.text, nameOf(type)));
  }
  return type;
}

Type* Checker::binary(Expr& expr) {
  if (expr.text == "&&" || expr.text == "||") {
    for (Expr& operand : expr.parts) expect(operand, bool_);
    return bool_;
  }
  for (Expr& operand : expr.parts) check(operand);
  Type* type = operands(expr);
  const ScalarType left = scalarOf(expr.parts[0].type);
  const ScalarType right = scalarOf(expr.parts[1].type);
  const bool signsDiffer = isWhole(left) && isWhole(right) && isSigned(left) != isSigned(right);
  if (!isComparison(expr.text) || !signsDiffer) {
    for (Expr& operand : expr.parts) convert(operand, type);
  } else {
    // Each keeps its sign, so that the true values are compared.
    using enum ScalarType;
    const bool wide = std::max(left, right) >= Int64;
    for (Expr& operand : expr.parts) {
      const ScalarType own = isSigned(scalarOf(operand.type)) ? (wide ? Int64 : Int32) : (wide ? UInt64 : UInt32);
      convert(operand, types_.shaped(type, types_.scalar(own)));
    }
  }
  return isComparison(expr.text) ? types_.shaped(type, bool_) : type;
}

/// The count of a shift or a rotation takes the type of what it moves.
void Checker::convertCount(Expr& shift) {
  Expr& count = shift.parts[1];
  if (!isArithmetic(shift.parts[0].type) || !isArithmetic(count.type)) return;
  if (!isWhole(scalarOf(count.type)))
    fail(diag::InvalidOperands, count.span(), fmt::format("cannot shift by {}", nameOf(count.type)));
  convert(count, types_.shaped(count.type, scalarPart(shift.parts[0].type)));
}

/// The type in which an operator works.
Type* Checker::operands(Expr& expr) {
  const std::string_view op = expr.text;
  const bool shifts = op == "<<" || op == ">>";
  if (shifts) convertCount(expr);
  Type* type = combine(expr.parts, expr.location, op);
  const bool bitwise = op == "&" || op == "|" || op == "^";
  const bool takesBools = bitwise || op == "==" || op == "!=";
  if (isNumeric(type) ? (bitwise || shifts) && isReal(scalarOf(type)) : !takesBools) {
    fail(diag::InvalidOperands, expr.span(), fmt::format("'{}' cannot take {}", op, nameOf(type)));
  }
  return type;
}

Type* Checker::assign(Expr& expr) {
  const Symbol* symbol = expr.parts[0].kind == Kind::Name ? findSymbol(expr.parts[0].text) : nullptr;
  Expr* untyped = symbol != nullptr && expr.text.empty() ? symbol->untyped : nullptr;
  const bool givesType = untyped != nullptr && untyped->type == unit_;
  if (givesType) {
    Type* type = check(expr.parts[1]);
    // The value may hold an assignment of its own.
    if (untyped->type == unit_) untyped->type = type;
  }
  Type* target = check(expr.parts[0]);
  requirePlace(expr.parts[0]);
  if (target->is(Type::Kind::Vec)) fail(diag::InvalidAssignment, expr.span(), "a whole Vec cannot be assigned");
  if (givesType) {
    coerce(expr.parts[1], target);
    return unit_;
  }
  if (expr.text.empty()) {
    expect(expr.parts[1], target);
    return unit_;
  }
  check(expr.parts[1], target);
  Type* type = operands(expr);
  if (!unify(type, target) && !converts(type, target)) {
    fail(diag::TypeMismatch, expr.span(),
         fmt::format("the result is {}, but the variable is {}", nameOf(type), nameOf(target)));
  }
  convert(expr.parts[1], type);
  return unit_;
}

Type* Checker::cast(Expr& expr) {
  Type* to = resolve(expr.parts[1]);
  Type* from = check(expr.parts[0]);
  expr.parts.pop_back();
  expr.kind = Kind::Convert;
  if (!isArithmetic(from) || !isArithmetic(to) || (from->count != 0 && to->count != 0 && from->count != to->count)) {
    fail(diag::TypeMismatch, expr.span(), fmt::format("cannot convert {} to {}", nameOf(from), nameOf(to)));
  }
  if (!isNumeric(to) && isNumeric(from))
    fail(diag::TypeMismatch, expr.span(), "a number does not convert to bool; compare it with 0");
  // A variable's type does not depend on what it is cast to.
  if (expr.parts[0].kind == Kind::Real) unify(from, scalarPart(to));
  return to->count == 0 ? types_.shaped(from, to) : to;
}

Type* Checker::field(Expr& expr) {
  Type* base = check(expr.parts[0]);
  std::vector<std::string> names;
  if (base->is(Type::Kind::Struct)) {
    const std::vector<Declarator>& fields = base->declaration->fields;
    expr.index = static_cast<uint32_t>(std::ranges::find(fields, expr.text, &Declarator::name) - fields.begin());
    if (expr.index < fields.size()) return base->fields[expr.index];
    for (const Declarator& known : fields) names.emplace_back(known.name);
  }
  const std::string_view letters = kComponents.substr(0, base->is(Type::Kind::Vector) ? base->count : 0);
  if (expr.text.size() > 4 || expr.text.find_first_not_of(letters) != std::string_view::npos) {
    fail(diag::NoMember, expr.span(),
         fmt::format("{} has no field '{}'{}", nameOf(base), expr.text, suggestName(expr.text, names)));
  }
  expr.index = static_cast<uint32_t>(letters.find(expr.text[0]));
  if (expr.text.size() == 1) return base->element();
  expr.kind = Kind::Swizzle;
  return types_.sequence(Type::Kind::Vector, base->element(), expr.text.size());
}

Type* Checker::index(Expr& expr) {
  Type* base = check(expr.parts[0]);
  if (!base->is(Type::Kind::Vector) && !base->is(Type::Kind::Array) && !base->is(Type::Kind::Vec)) {
    fail(diag::InvalidOperands, expr.span(), fmt::format("{} cannot be indexed", nameOf(base)));
  }
  Expr& position = expr.parts[1];
  Type* type = check(position);
  if (!type->is(Type::Kind::Scalar) || !isWhole(scalarOf(type))) {
    fail(diag::TypeMismatch, position.span(), fmt::format("an index must be an integer, not {}", nameOf(type)));
  }
  // A generic parameter, which keeps its name, may be guarded by an `if`.
  const bool written = position.kind == Kind::Integer && (position.text.empty() || scalarNamed(position.text));
  if (written && base->count != 0 && position.integer >= base->count) {
    fail(diag::IndexOutOfRange, position.span(), fmt::format("this index is outside {}", nameOf(base)));
  }
  return base->element();
}

Type* Checker::array(Expr& expr, Type* hint) {
  Type* elementHint = hint != nullptr && hint->is(Type::Kind::Array) ? hint->element() : nullptr;
  if (expr.kind == Kind::Repeat) {
    Type* type = arrayOf(check(expr.parts[0], elementHint), expr.parts[1]);
    expr.parts.pop_back();
    return type;
  }
  std::vector<Expr*> elements;
  for (Expr& element : expr.parts) {
    check(element, elementHint);
    elements.push_back(&element);
  }
  return arrayOf(merge(elements), {.kind = Kind::Integer, .location = expr.location, .integer = elements.size()});
}

Type* Checker::structLiteral(Expr& expr, Type* hint) {
  const Expr named = std::move(expr.parts[0]);
  expr.parts.erase(expr.parts.begin());
  const Struct* declaration = findStruct(named.text);
  Type* type = declaration == nullptr ? resolve(named) : nullptr;
  if (type != nullptr && !type->is(Type::Kind::Struct))
    fail(diag::InvalidType, expr.span(), fmt::format("{} is not a struct", nameOf(type)));
  if (type != nullptr) declaration = type->declaration;
  const std::vector<Declarator>& fields = declaration->fields;
  Arguments arguments(declaration->generics.size());
  if (hint != nullptr && hint->declaration == declaration) arguments = hint->arguments;
  bindGenerics(named, declaration->generics, arguments);

  std::vector<bool> given(fields.size());
  for (Expr& field : expr.parts) {
    field.index = static_cast<uint32_t>(std::ranges::find(fields, field.text, &Declarator::name) - fields.begin());
    if (field.index == fields.size())
      fail(diag::NoMember, field.location, fmt::format("'{}' has no field '{}'", declaration->name, field.text));
    if (given[field.index])
      fail(diag::InvalidInitializer, field.location, fmt::format("'{}' is given twice", field.text));
    given[field.index] = true;
    infer(fields[field.index].type, check(field.parts[0]), declaration->generics, arguments);
  }
  for (size_t i = 0; i < fields.size(); ++i) {
    if (!given[i])
      fail(diag::InvalidInitializer, expr.span(), fmt::format("the field '{}' is missing", fields[i].name));
  }
  if (type == nullptr) {
    requireInferred(expr, declaration->generics, arguments);
    type = structOf(*declaration, std::move(arguments), expr.location);
  }
  for (Expr& field : expr.parts) coerce(field.parts[0], type->fields[field.index]);
  return type;
}

}  // namespace wavelane::zeta
