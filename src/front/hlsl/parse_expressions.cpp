#include <algorithm>

#include "front/hlsl/lexer.h"
#include "front/hlsl/parser.h"

namespace wavelane::hlsl {

Expr* Parser::expression() {
  Expr* expr = assignment();
  while (accept(",")) expr = check_.comma(expr, assignment());
  return expr;
}

Expr* Parser::assignment() {
  Expr* target = conditional();
  const Token& op = peek();
  if (op.kind != Token::Kind::Punctuator || op.text().back() != '=') return target;
  const Depth depth = nest();
  take();
  if (op.is("=")) return check_.assign(op.location, target, peek().is("{") ? initialValue(target->type) : assignment());
  const front::OperatorInfo* info = front::findOperator(op.text().substr(0, op.text().size() - 1));
  if (info == nullptr) fail(op.location, "unexpected '{}'", op.text());
  return check_.update(info->op, op.location, target, assignment(), *state_.scope);
}

Expr* Parser::conditional() {
  Expr* condition = binary(1);
  const Location location = peek().location;
  if (!accept("?")) return condition;
  const Depth depth = nest();
  Expr* first = expression();
  expect(":");
  return check_.conditional(location, condition, first, assignment());
}

Expr* Parser::binary(int precedence) {
  Expr* left = unary();
  for (;;) {
    const Token& token = peek();
    if (token.kind != Token::Kind::Punctuator || token.is(";") || token.is(",") || token.is(")")) return left;
    const front::OperatorInfo* info = front::findOperator(token.halfShift ? ">>" : token.text());
    if (info == nullptr || info->precedence < precedence || (state_.inAngles && token.is(">"))) return left;
    take();
    if (token.halfShift) take();
    left = check_.binary(info->op, token.location, left, binary(info->precedence + 1), *state_.scope);
  }
}

Expr* Parser::unary() {
  const Depth depth = nest();
  const Token& token = peek();
  if (token.kind == Token::Kind::Punctuator) {
    if (accept("-") || accept("+") || accept("!") || accept("~")) return check_.unary(token, unary(), *state_.scope);
    if (accept("++") || accept("--")) return check_.increment(token, unary(), false);
    if (Expr* cast = token.is("(") ? tryCast() : nullptr) return cast;
  }
  if (accept("sizeof")) return sizeOf(token.location);
  return postfix(primary());
}

Expr* Parser::tryCast() {
  const Token* open = &take();
  const Type* type = peek(1).is("(") && !startsDecltype() ? nullptr : tryType();
  if (type != nullptr && accept(")"))
    return peek().is("{") ? initialValue(type) : check_.cast(unary(), type, open->location);
  state_.at = open;
  return nullptr;
}

Expr* Parser::sizeOf(Location location) {
  const Token* start = state_.at;
  const Type* type = accept("(") ? tryType() : nullptr;
  if (type == nullptr || !accept(")")) {
    state_.at = start;
    type = check_.settle(unary())->type;
  }
  if (!type->isPlainData()) fail(location, "'{}' has no size", nameOf(type));
  return check_.literal(types_.scalar(Scalar::UInt), types_.layoutOf(type, BufferUse::SizeOf).size, location);
}

Expr* Parser::postfix(Expr* expr) {
  for (;;) {
    const Token& token = peek();
    if (accept(".")) {
      expr = memberAccess(expr);
    } else if (accept("[")) {
      const Excursion excursion = enter(state_.scope);
      expr = check_.index(expr, expression(), token.location);
      expect("]");
    } else if (accept("++") || accept("--")) {
      expr = check_.increment(token, expr, true);
    } else if (token.is("(")) {
      const Type* type = expr->type;
      Exprs operands = arguments();
      operands.insert(operands.begin(), expr);
      expr = check_.callOperator("()", token.location, std::move(operands));
      if (expr == nullptr) fail(token.location, "'{}' cannot be called", nameOf(type));
    } else {
      return expr;
    }
  }
}

Expr* Parser::memberAccess(Expr* object) {
  accept("template");
  Path name{peek(1).is("::") ? path() : peek().is("operator") ? functionName() : Path{expectName("a member's name")}};
  if (name.qualifier != nullptr && name.qualifier->record != nullptr)
    object = check_.implicit(object, name.qualifier->record);
  const Type* type = object->type->isObject(kConstants) ? object->type->element : object->type;
  const Symbol* symbol = type->isStruct() ? type->scope->member(name.name.name) : nullptr;
  const bool generic = peek().is("<") && (symbol != nullptr ? !symbol->functionTemplates.empty()
                                                            : type->isObject(kRaw) && !name.name.is("Length"));
  if ((!peek().is("(") && !generic) || (symbol != nullptr && !symbol->isCallable()))
    return check_.member(object, name.name);
  Callee callee = check_.method(object, name.name);
  if (generic) callee.templateArguments = templateArguments();
  return check_.call(callee, arguments());
}

Exprs Parser::arguments() {
  const Excursion excursion = enter(state_.scope);
  Exprs list;
  expect("(");
  for (bool more = !peek().is(")"); more; more = accept(",")) list.push_back(assignment());
  expect(")");
  return list;
}

Expr* Parser::stringLiteral() {
  Token joined = take();
  std::string text(joined.text());
  while (peek().kind == Token::Kind::String) text.replace(text.size() - 1, 1, take().text().substr(1));
  joined.name = names_.intern(names_.keep(std::move(text)));
  return check_.string(joined);
}

Expr* Parser::primary() {
  const Token& token = peek();
  if (token.kind == Token::Kind::Number) return check_.number(take());
  if (token.kind == Token::Kind::String) return stringLiteral();
  if (token.kind == Token::Kind::Character) {
    return check_.literal(types_.scalar(Scalar::UInt), static_cast<uint8_t>(unquote(take().text())[0]), token.location);
  }
  if (accept("(")) {
    const Excursion excursion = enter(state_.scope);
    Expr* expr = expression();
    expect(")");
    return expr;
  }
  if (accept("true") || accept("false"))
    return check_.literal(types_.scalar(Scalar::Bool), token.is("true") ? 1 : 0, token.location);
  if (token.is("this") && state_.scope->find(token.name) == nullptr) return self(take().location);
  if (!token.is("::") && (!token.isWord() || isReserved(token))) unexpected("an expression");
  return named();
}

Expr* Parser::self(Location location) {
  if (state_.function == nullptr || state_.function->self == nullptr)
    fail(location, "this needs an object, so it must be in a method that is not static");
  return check_.variable(state_.function->self, location);
}

/// `__decltype(x)(...)`, or `__decltype(x)::value`.
Expr* Parser::decltypeMember() {
  const Location location = peek().location;
  const Type* type = declaredType();
  if (!accept("::")) return check_.construct(type, arguments(), location);
  const Path name{expectName("a member's name"), type->scope};
  if (type->scope == nullptr) fail(location, "'{}' has no members", nameOf(type));
  Symbol* symbol = lookUp(name, &Symbol::isAnything);
  return symbol != nullptr && symbol->isValue() ? valueOf(*symbol, name.name) : namedCall(name, symbol);
}

Expr* Parser::named() {
  const Token* start = state_.at;
  if (startsDecltype()) return decltypeMember();
  if (peek().is("unsigned") || peek().is("typename")) {
    const Type* made = type();
    return check_.construct(made, arguments(), start->location);
  }
  const Path name = path();
  Symbol* symbol = lookUp(name, &Symbol::isAnything);
  if (symbol != nullptr && symbol->variableTemplate != nullptr) {
    return check_.variable(instantiateVariable(*symbol->variableTemplate, templateArguments(), start->location),
                           start->location);
  }
  const bool isValue = symbol != nullptr && symbol->isValue();
  const auto isFunctor = [&] { return valueOf(*symbol, name.name)->type->isStruct() && !symbol->isCallable(); };
  // A variable does not hide a function from a call.
  if (isValue && (!peek().is("(") || (lookUp(name, &Symbol::isCallable) == nullptr && isFunctor())))
    return valueOf(*symbol, name.name);
  if (const Type* made = symbol != nullptr && symbol->isCallable() ? nullptr : namedType(name)) {
    if (peek().kind == Token::Kind::Stray) unexpected("a name");
    if (!peek().is("(")) fail(name.name.location, "'{}' is a type, not a value", nameOf(made));
    return check_.construct(made, arguments(), name.name.location);
  }
  return namedCall(name, lookUp(name, &Symbol::isCallable));
}

Expr* Parser::valueOf(const Symbol& symbol, const Token& name) {
  if (symbol.hides) {
    throw Failure{
        name.location,
        fmt::format("'{}' is the loop's variable in FXC and HLSL 2018, but the outer one in HLSL 2021; choose with "
                    "-T cs_5_0, -HV 2018 or -HV 2021",
                    name.text()),
        Failure::Kind::Error,
        {{symbol.variable->location, "the loop's variable"}, {symbol.hides, "the outer one"}}};
  }
  if (symbol.variable != nullptr) return check_.variable(symbol.variable, name.location);
  if (symbol.constant != nullptr) return check_.literal(symbol.constant->type, symbol.constant->bits, name.location);
  Expr* object = self(name.location);
  if (!derivesFrom(object->type, symbol.owner))
    fail(name.location, "'{}' is a member of '{}'", name.text(), nameOf(symbol.owner));
  return check_.field(object, symbol, name.location);
}

/// From the namespaces that are in use, and those of the arguments' types.
void Parser::addOverloads(Callee& callee, const Exprs& given) const {
  const auto add = [&](Scope& home) {
    const Symbol* found = home.member(callee.name.name, &Symbol::isCallable);
    if (found != nullptr && std::ranges::count(callee.symbols, found) == 0) callee.symbols.push_back(found);
  };
  for (const Scope* scope = state_.scope; scope != nullptr; scope = scope->parent) {
    if (scope->record != nullptr) continue;
    for (Scope* used : scope->imports) add(*used);
  }
  for (const Expr* argument : given) {
    for (const Type* type = argument->type; type != nullptr; type = type->base) {
      Scope* home = type->origin != nullptr  ? type->origin->scope
                    : type->scope != nullptr ? type->scope->parent
                                             : nullptr;
      if (home != nullptr && home->record == nullptr) add(*home);
    }
  }
}

Expr* Parser::namedCall(const Path& path, Symbol* symbol) {
  Callee callee{
      .name = path.name,
      .mayBeIntrinsic = path.qualifier == nullptr || path.qualifier == globals_ || path.qualifier == builtins_};
  if (symbol != nullptr) callee.symbols.push_back(symbol);
  if (symbol != nullptr && !symbol->functionTemplates.empty() && peek().is("<"))
    callee.templateArguments = templateArguments();
  const bool intrinsic = callee.mayBeIntrinsic && symbol == nullptr && !findIntrinsics(path.name.text()).empty();
  if (!peek().is("(")) {
    if (symbol == nullptr && !intrinsic) undeclared(path, "undeclared name");
    fail(path.name.location, "'{}' is a function, and needs its arguments", path.name.text());
  }
  const Token* open = state_.at;
  Exprs given = arguments();
  if (path.qualifier == nullptr) addOverloads(callee, given);
  if (callee.symbols.empty() && !intrinsic) {
    state_.at = open;
    undeclared(
        path, lookUp(path, &Symbol::isValue) != nullptr ? "only a function can be called, not" : "undeclared function");
  }
  if (state_.function != nullptr && state_.function->self != nullptr) callee.object = self(path.name.location);
  try {
    return check_.call(callee, std::move(given));
  } catch (const Failure&) {
    // A shader's own `TraceRay` or `tex2D` does not hide the built-in one.
    refuseOtherStages(path);
    throw;
  }
}

}  // namespace wavelane::hlsl
