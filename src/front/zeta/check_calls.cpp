#include <fmt/core.h>

#include "front/zeta/checker.h"
#include "front/zeta/intrinsics.h"

namespace wavelane::zeta {
namespace {

bool suits(Intrinsic::Domain domain, ScalarType scalar) {
  using enum Intrinsic::Domain;
  switch (domain) {
    case Bool: return scalar == ScalarType::Bool;
    case Whole:
    case Counted: return isWhole(scalar);
    case Number: return scalar != ScalarType::Bool;
    case Real: return isReal(scalar);
    default: return true;
  }
}

}  // namespace

void Checker::requireArity(const Expr& call, size_t arity) {
  if (call.parts.size() == arity) return;
  const size_t receivers = call.kind == Kind::MethodCall && arity != 0 ? 1 : 0;
  fail(diag::InvalidCall, call.span(),
       fmt::format("'{}' takes {} argument(s), not {}", call.text, arity - receivers, call.parts.size() - receivers));
}

Type* Checker::call(Expr& expr, Type* hint) {
  const Expr callee = std::move(expr.parts[0]);
  expr.parts.erase(expr.parts.begin());
  expr.text = callee.text;
  expr.generics = callee.generics;
  for (Expr& argument : expr.parts) check(argument);
  if (callee.kind == Kind::Path) return associatedCall(expr, callee.parts[0], hint);
  if (const Function* function = findFunction(expr.text))
    return invoke(expr, *function, Arguments(function->generics.size()), hint);
  return vectorLength(expr.text) != 0 ? construct(expr, hint) : builtIn(expr);
}

Type* Checker::associatedCall(Expr& expr, const Expr& path, Type* hint) {
  const Struct* owner = findStruct(path.text);
  const bool inferred = owner != nullptr && path.generics.empty() && !owner->generics.empty();
  Type* type = inferred ? nullptr : resolve(path);
  if (type != nullptr && type->is(Type::Kind::Scalar) && isReal(scalarOf(type)) && expr.text == "from_bits") {
    requireArity(expr, 1);
    coerce(expr.parts[0],
           types_.scalar(scalarOf(type) == ScalarType::Float32 ? ScalarType::UInt32 : ScalarType::UInt64));
    expr.kind = Kind::Intrinsic;
    return type;
  }
  if (type != nullptr) owner = type->declaration;
  Arguments arguments;
  const Function* function = owner != nullptr ? findMethod(*owner, type, expr.text, arguments) : nullptr;
  if (function == nullptr)
    fail(diag::NoMember, expr.span(), fmt::format("'{}' has no function '{}'", path.text, expr.text));
  return invoke(expr, *function, std::move(arguments), hint);
}

Type* Checker::methodCall(Expr& expr, Type* hint) {
  for (Expr& argument : expr.parts) check(argument);
  Type* receiver = expr.parts[0].type;
  if (!receiver->is(Type::Kind::Struct)) return builtIn(expr);
  Arguments arguments;
  const Function* method = findMethod(*receiver->declaration, receiver, expr.text, arguments);
  if (method == nullptr || method->parameters.empty() || method->parameters[0].name != "self") {
    fail(diag::NoMember, expr.span(), fmt::format("{} has no method '{}'", nameOf(receiver), expr.text));
  }
  return invoke(expr, *method, std::move(arguments), hint);
}

/// `type` is the owner with its generic arguments, if they are known; they then give those of the `impl`.
const Function* Checker::findMethod(const Struct& owner, Type* type, std::string_view name, Arguments& arguments) {
  for (auto [at, end] = functions_.equal_range({owner.name, name}); at != end; ++at) {
    const Function& function = *at->second;
    arguments.assign(function.generics.size(), nullptr);
    if (type == nullptr) return &function;
    infer(function.owner, type, function.generics, arguments);
    const std::vector<Declarator> generics(function.generics.begin(),
                                           function.generics.begin() + static_cast<ptrdiff_t>(function.ownerGenerics));
    requireInferred(function.owner, generics, arguments);
    const auto frame = enter(generics, arguments);
    if (unify(resolve(function.owner), type)) return &function;
  }
  return nullptr;
}

Type* Checker::invoke(Expr& expr, const Function& function, Arguments arguments, Type* hint) {
  requireArity(expr, function.parameters.size());
  bindGenerics(expr, std::span(function.generics).subspan(function.ownerGenerics),
               std::span(arguments).subspan(function.ownerGenerics));
  const auto learn = [&](const Expr& pattern, Type* actual, Arguments& learnt) {
    infer(withoutReference(pattern).text == "Self" ? function.owner : pattern, actual, function.generics, learnt);
  };
  for (size_t i = 0; i < expr.parts.size(); ++i) learn(function.parameters[i].type, expr.parts[i].type, arguments);
  if (hint != nullptr) {
    // The context settles only what the arguments leave open.
    Arguments hinted(arguments.size());
    learn(function.result, hint, hinted);
    for (size_t i = 0; i < arguments.size(); ++i) {
      if (arguments[i] == nullptr) arguments[i] = hinted[i];
      if (hinted[i] != nullptr) unify(arguments[i], hinted[i]);
    }
  }
  requireInferred(expr, function.generics, arguments);
  const Instance& callee = instantiate(function, arguments, expr.location);
  for (size_t i = 0; i < expr.parts.size(); ++i) {
    Expr& argument = expr.parts[i];
    if (callee.takesPlace(i) && !unify(argument.type, callee.parameters[i])) {
      fail(diag::TypeMismatch, argument.span(),
           fmt::format("expected a reference to {}, not to {}", nameOf(callee.parameters[i]), nameOf(argument.type)));
    }
    coerce(argument, callee.parameters[i]);
  }
  expr.kind = Kind::Invoke;
  expr.callee = &callee;
  return callee.result;
}

Type* Checker::builtIn(Expr& expr) {
  if (const auto found = findAtomic(expr.text))
    return atomic(expr, found->combine == ir::Combine::CompareExchange ? 3 : 2);
  expr.intrinsic = findIntrinsic(expr.text);
  if (expr.intrinsic == nullptr && expr.text != "len") {
    std::vector<std::string> names = intrinsicNames();
    for (const Function& function : source_.functions) {
      if (!function.owner && expr.kind == Kind::Call) names.emplace_back(function.name);
    }
    unknown(expr, expr.kind == Kind::Call ? "function" : "method", std::move(names));
  }
  requireArity(expr, expr.intrinsic != nullptr ? expr.intrinsic->arity : 1);
  expr.kind = Kind::Intrinsic;
  if (expr.intrinsic == nullptr) {
    Type* type = expr.parts[0].type;
    if (type->count == 0 && !type->is(Type::Kind::Vec))
      fail(diag::InvalidOperands, expr.span(), fmt::format("{} has no length", nameOf(type)));
    return u32_;
  }
  Type* type = expr.parts.empty() ? unit_ : intrinsicOperands(expr, *expr.intrinsic);
  using enum Intrinsic::Result;
  switch (expr.intrinsic->result) {
    case Component: return scalarPart(type);
    case Bools: return types_.shaped(type, bool_);
    case Words: return types_.shaped(type, u32_);
    case Bits:
      return types_.shaped(type,
                           scalarOf(settle(type)) == ScalarType::Float32 ? u32_ : types_.scalar(ScalarType::UInt64));
    case Word: return u32_;
    case Words3: return types_.sequence(Type::Kind::Vector, u32_, 3);
    default: return type;
  }
}

Type* Checker::intrinsicOperands(Expr& expr, const Intrinsic& intrinsic) {
  using enum Intrinsic::Domain;
  const std::span operands = std::span(expr.parts).subspan(intrinsic.domain == Choice ? 1 : 0);
  if (intrinsic.domain == Counted) convertCount(expr);
  Type* type = combine(operands, expr.location, expr.text);
  if (intrinsic.domain == Choice) {
    Expr& condition = expr.parts[0];
    if (type->count == 0) type = types_.shaped(condition.type, type);
    coerce(condition, condition.type->is(Type::Kind::Vector) ? types_.shaped(type, bool_) : bool_);
    convert(condition, types_.shaped(type, bool_));
  }
  if (intrinsic.domain == Real && isWhole(scalarOf(type))) {
    type = types_.shaped(type, types_.realLiteral());
  }
  if (!suits(intrinsic.domain, scalarOf(type)) || (expr.text == "cross" && type->count != 3)) {
    fail(diag::InvalidCall, expr.span(), fmt::format("'{}' cannot take {}", expr.text, nameOf(type)));
  }
  for (Expr& operand : operands) convert(operand, type);
  return type;
}

Type* Checker::atomic(Expr& expr, size_t arity) {
  requireArity(expr, arity);
  requirePlace(expr.parts[0]);
  Type* type = expr.parts[0].type;
  if (!type->is(Type::Kind::Scalar) || !isWhole(scalarOf(type))) {
    fail(diag::InvalidCall, expr.span(), fmt::format("'{}' needs an integer, not {}", expr.text, nameOf(type)));
  }
  for (Expr& operand : std::span(expr.parts).subspan(1)) coerce(operand, type);
  expr.kind = Kind::Intrinsic;
  return type;
}

Type* Checker::construct(Expr& expr, Type* hint) {
  const unsigned length = vectorLength(expr.text);
  Type* component = expr.generics.empty() ? nullptr : resolveName(expr)->element();
  uint64_t given = 0;
  for (Expr& part : expr.parts) {
    combine({&part, 1}, part.location, expr.text);
    given += part.type->scalars;
    Type* own = scalarPart(part.type);
    if (component == nullptr) component = own;
    const bool numbers = scalarOf(own) != ScalarType::Bool && scalarOf(component) != ScalarType::Bool;
    if (expr.generics.empty() && numbers) component = types_.common(component, own);
  }
  if (given != 1 && given != length)
    fail(diag::InvalidInitializer, expr.span(),
         fmt::format("'{}' needs 1 or {} components, not {}", expr.text, length, given));
  if (hint != nullptr && hint->is(Type::Kind::Vector)) unify(component, hint->element());
  for (Expr& part : expr.parts) coerce(part, types_.shaped(part.type, component));
  expr.kind = given == 1 ? Kind::Convert : Kind::Array;
  return types_.sequence(Type::Kind::Vector, component, length);
}

}  // namespace wavelane::zeta
