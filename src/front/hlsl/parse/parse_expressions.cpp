#include <algorithm>

#include "front/hlsl/parse/parser.h"
#include "front/hlsl/preprocess/lexer.h"

namespace wavelane::hlsl {

Expr* Parser::startingAt(const Token& first, Expr* expr) const {
  expr->first = first.location;
  expr->last = in_.previous().location;
  return expr;
}

Expr* Parser::expression() {
  const Token& start = in_.peek();
  Expr* expr = assignment();
  while (in_.accept(",")) expr = startingAt(start, check_.comma(expr, assignment()));
  return expr;
}

Expr* Parser::assignment() {
  const Token& start = in_.peek();
  Expr* target = conditional();
  const Token& op = in_.peek();
  if (op.kind != Token::Kind::Punctuator || op.text().back() != '=') return target;
  const Depth depth = in_.nest();
  in_.take();
  if (op.is("=")) {
    Expr* value = in_.peek().is("{") ? initialValue(target->type) : assignment();
    return startingAt(start, check_.assign(op.location, target, value));
  }
  const front::OperatorInfo* info = front::findOperator(op.text().substr(0, op.text().size() - 1));
  if (info == nullptr) fail(diag::Syntax, op.location, "unexpected '{}'", op.text());
  return startingAt(start, check_.update(info->op, op.location, target, assignment(), *scopes_.current));
}

Expr* Parser::conditional() {
  const Token& start = in_.peek();
  Expr* condition = binary(1);
  const Location location = in_.peek().location;
  if (!in_.accept("?")) return condition;
  const Depth depth = in_.nest();
  Expr* first = expression();
  in_.expect(":");
  return startingAt(start, check_.conditional(location, condition, first, assignment()));
}

Expr* Parser::binary(int precedence) {
  const Token& start = in_.peek();
  Expr* left = unary();
  for (;;) {
    const Token& token = in_.peek();
    if (token.kind != Token::Kind::Punctuator || token.is(";") || token.is(",") || token.is(")")) return left;
    const front::OperatorInfo* info = front::findOperator(token.halfShift ? ">>" : token.text());
    if (info == nullptr || info->precedence < precedence || (context_.inAngles && token.is(">"))) return left;
    in_.take();
    if (token.halfShift) in_.take();
    Expr* right = binary(info->precedence + 1);
    left = startingAt(start, check_.binary(info->op, token.location, left, right, *scopes_.current));
  }
}

Expr* Parser::unary() {
  const Depth depth = in_.nest();
  const Token& token = in_.peek();
  if (token.kind == Token::Kind::Punctuator) {
    if (in_.accept("-") || in_.accept("+") || in_.accept("!") || in_.accept("~"))
      return startingAt(token, check_.unary(token, unary(), *scopes_.current));
    if (in_.accept("++") || in_.accept("--")) return startingAt(token, check_.increment(token, unary(), false));
    if (Expr* cast = token.is("(") ? tryCast() : nullptr) return startingAt(token, cast);
  }
  if (in_.accept("sizeof")) return startingAt(token, sizeOf(token.location));
  return postfix();
}

Expr* Parser::tryCast() {
  const Token* open = &in_.take();
  const Type* type = in_.peek(1).is("(") && !startsDecltype() ? nullptr : tryType();
  if (type != nullptr && in_.accept(")"))
    return in_.peek().is("{") ? initialValue(type) : check_.cast(unary(), type, open->location);
  in_.at = open;
  return nullptr;
}

Expr* Parser::sizeOf(Location location) {
  const Token* start = in_.at;
  const Type* type = nullptr;
  if (in_.accept("(")) type = tryType();
  if (type == nullptr || !in_.accept(")")) {
    in_.at = start;
    type = check_.settle(unary())->type;
  }
  if (!type->isPlainData()) fail(diag::InvalidType, location, "'{}' has no size", nameOf(type));
  return check_.literal(types_.scalar(Scalar::UInt), types_.layoutOf(type, BufferUse::SizeOf).size, location);
}

Expr* Parser::postfix() {
  const Token& start = in_.peek();
  Expr* expr = primary();
  for (;;) {
    expr = startingAt(start, expr);
    const Token& token = in_.peek();
    if (in_.accept(".")) {
      expr = memberAccess(expr);
    } else if (in_.accept("[")) {
      const Excursion excursion = enter(scopes_.current);
      expr = check_.index(expr, expression(), token.location);
      in_.expect("]");
    } else if (in_.accept("++") || in_.accept("--")) {
      expr = check_.increment(token, expr, true);
    } else if (token.is("(")) {
      const Type* type = expr->type;
      Exprs operands = arguments();
      operands.insert(operands.begin(), expr);
      expr = check_.callOperator("()", token.location, std::move(operands));
      if (expr == nullptr) fail(diag::InvalidCall, token.location, "'{}' cannot be called", nameOf(type));
    } else {
      return expr;
    }
  }
}

Expr* Parser::memberAccess(Expr* object) {
  if (object->type->pointee != nullptr) return pointee(object);
  in_.accept("template");
  Path name;
  if (in_.peek(1).is("::")) {
    name = path();
  } else if (in_.peek().is("operator")) {
    name = functionName();
  } else {
    name.name = in_.expectName("a member's name");
  }
  if (name.qualifier != nullptr && name.qualifier->record != nullptr)
    object = check_.implicit(object, name.qualifier->record);
  const Type* type = object->type->isObject(kConstants) ? object->type->element : object->type;
  const Symbol* symbol = type->isStruct() ? type->scope->member(name.name.name) : nullptr;
  const bool generic = in_.peek().is("<") && (symbol != nullptr ? !symbol->functionTemplates.empty()
                                                                : type->isObject(kRaw) && !name.name.is("Length"));
  if ((!in_.peek().is("(") && !generic) || (symbol != nullptr && !symbol->isCallable()))
    return check_.member(object, name.name);
  Callee callee = check_.method(object, name.name);
  if (generic) callee.templateArguments = templateArguments();
  return check_.call(callee, arguments());
}

Exprs Parser::arguments() {
  const Excursion excursion = enter(scopes_.current);
  Exprs list;
  in_.expect("(");
  for (bool more = !in_.peek().is(")"); more; more = in_.accept(",")) list.push_back(assignment());
  in_.expect(")");
  return list;
}

Expr* Parser::stringLiteral() {
  Token joined = in_.take();
  std::string text(joined.text());
  while (in_.peek().kind == Token::Kind::String) text.replace(text.size() - 1, 1, in_.take().text().substr(1));
  joined.name = names_.intern(names_.keep(std::move(text)));
  return check_.string(joined);
}

Expr* Parser::primary() {
  const Token& token = in_.peek();
  if (token.kind == Token::Kind::Number) return check_.number(in_.take());
  if (token.kind == Token::Kind::String) return stringLiteral();
  if (token.kind == Token::Kind::Character) {
    return check_.literal(types_.scalar(Scalar::UInt), static_cast<uint8_t>(unquote(in_.take().text())[0]),
                          token.location);
  }
  if (in_.accept("(")) {
    const Excursion excursion = enter(scopes_.current);
    Expr* expr = expression();
    in_.expect(")");
    return expr;
  }
  if (in_.accept("true") || in_.accept("false"))
    return check_.literal(types_.scalar(Scalar::Bool), token.is("true") ? 1 : 0, token.location);
  if (token.is("this") && scopes_.current->find(token.name) == nullptr) return self(in_.take().location);
  if (!token.is("::") && (!token.isWord() || isReserved(token))) in_.unexpected("an expression");
  return named();
}

Expr* Parser::self(Location location) {
  if (context_.function == nullptr || context_.function->self == nullptr)
    fail(diag::InvalidCall, location, "this needs an object, so it must be in a method that is not static");
  return check_.variable(context_.function->self, location);
}

/// `__decltype(x)(...)`, or `__decltype(x)::value`.
Expr* Parser::decltypeMember() {
  const Location location = in_.peek().location;
  const Type* type = declaredType();
  if (!in_.accept("::")) return check_.construct(type, arguments(), location);
  const Path name{in_.expectName("a member's name"), type->scope};
  if (type->scope == nullptr) fail(diag::NoMember, location, "'{}' has no members", nameOf(type));
  Symbol* symbol = scopes_.find(name, &Symbol::isAnything);
  return symbol != nullptr && symbol->isValue() ? valueOf(*symbol, name.name) : namedCall(name, symbol);
}

Expr* Parser::named() {
  const Token* start = in_.at;
  if (startsDecltype()) return decltypeMember();
  if (in_.peek().is("unsigned") || in_.peek().is("typename")) {
    const Type* made = type();
    return check_.construct(made, arguments(), start->location);
  }
  const Path name = path();
  Symbol* symbol = scopes_.find(name, &Symbol::isAnything);
  if (symbol != nullptr && symbol->variableTemplate != nullptr) {
    return check_.variable(
        instances_.instantiateVariable(*symbol->variableTemplate, templateArguments(), start->location),
        start->location);
  }
  const bool isValue = symbol != nullptr && symbol->isValue();
  const auto isFunctor = [&] { return valueOf(*symbol, name.name)->type->isStruct() && !symbol->isCallable(); };
  // A variable does not hide a function from a call.
  if (isValue && (!in_.peek().is("(") || (scopes_.find(name, &Symbol::isCallable) == nullptr && isFunctor())))
    return valueOf(*symbol, name.name);
  if (const Type* made = symbol != nullptr && symbol->isCallable() ? nullptr : namedType(name)) {
    if (in_.peek().kind == Token::Kind::Stray) in_.unexpected("a name");
    if (!in_.peek().is("(")) fail(diag::NotAValue, name.name.location, "'{}' is a type, not a value", nameOf(made));
    return check_.construct(made, arguments(), name.name.location);
  }
  return namedCall(name, scopes_.find(name, &Symbol::isCallable));
}

Expr* Parser::valueOf(const Symbol& symbol, const Token& name) {
  if (symbol.hides) {
    throw Failure{
        diag::DialectConflict,
        name.location,
        fmt::format("'{}' is the loop's variable in FXC and HLSL 2018, but the outer one in HLSL 2021; choose with "
                    "-T cs_5_0, -HV 2018 or -HV 2021",
                    name.text()),
        Failure::Reported::Always,
        {{symbol.variable->location, "the loop's variable"}, {symbol.hides, "the outer one"}}};
  }
  if (symbol.variable != nullptr) return check_.variable(symbol.variable, name.location);
  if (symbol.constant != nullptr) return check_.literal(symbol.constant->type, symbol.constant->bits, name.location);
  Expr* object = self(name.location);
  if (!derivesFrom(object->type, symbol.owner))
    fail(diag::InvalidCall, name.location, "'{}' is a member of '{}'", name.text(), nameOf(symbol.owner));
  return check_.field(object, symbol, name.location);
}

Expr* Parser::namedCall(const Path& path, Symbol* symbol) {
  if (Expr* builtIn = symbol == nullptr ? addressFunction(path) : nullptr) return builtIn;
  Callee callee{.name = path.name,
                .mayBeIntrinsic = path.qualifier == nullptr || path.qualifier == scopes_.globals() ||
                                  path.qualifier == scopes_.builtins()};
  if (symbol != nullptr) callee.symbols.push_back(symbol);
  if (symbol != nullptr && !symbol->functionTemplates.empty() && in_.peek().is("<"))
    callee.templateArguments = templateArguments();
  const bool intrinsic = callee.mayBeIntrinsic && symbol == nullptr && !findIntrinsics(path.name.text()).empty();
  if (!in_.peek().is("(")) {
    if (symbol == nullptr && !intrinsic) scopes_.undeclared(path, "undeclared name");
    fail(diag::NotAValue, path.name.location, "'{}' is a function, and needs its arguments", path.name.text());
  }
  const Token* open = in_.at;
  Exprs given = arguments();
  if (path.qualifier == nullptr) scopes_.addOverloads(callee, given);
  if (path.name.is("DispatchMesh") && context_.function != nullptr) context_.function->otherStage = true;
  if (callee.symbols.empty() && !intrinsic) {
    in_.at = open;
    scopes_.undeclared(path, scopes_.find(path, &Symbol::isValue) != nullptr ? "only a function can be called, not"
                                                                             : "undeclared function");
  }
  if (context_.function != nullptr && context_.function->self != nullptr) callee.object = self(path.name.location);
  try {
    return check_.call(callee, std::move(given));
  } catch (const Failure&) {
    // A shader's own `TraceRay` or `tex2D` does not hide the built-in one.
    refuseOtherStages(path);
    throw;
  }
}

}  // namespace wavelane::hlsl
