#include <algorithm>
#include <utility>

#include "front/hlsl/parse/parser.h"

namespace wavelane::hlsl {
namespace {

using Kind = Stmt::Kind;

ir::Hint hintNamed(std::string_view attribute) {
  using enum ir::Hint;
  return attribute == "unroll"    ? Unroll
         : attribute == "loop"    ? DontUnroll
         : attribute == "flatten" ? Flatten
         : attribute == "branch"  ? Branch
                                  : None;
}

/// Whether it is a statement that simply passes on to the next.
bool runsOn(const Stmt* stmt) {
  if (stmt->kind == Kind::Block || stmt->kind == Kind::Section) return std::ranges::all_of(stmt->children, runsOn);
  return stmt->kind == Kind::Expression || stmt->kind == Kind::Declare;
}

bool doesWork(const Stmt* stmt) {
  return stmt->kind == Kind::Expression || std::ranges::any_of(stmt->children, doesWork);
}

}  // namespace

Stmt* Parser::newStmt(Kind kind, Location location) {
  return &program_.stmts.emplace_back(Stmt{.kind = kind, .location = location});
}

ir::Hint Parser::hintOf(const Attributes& attributes) {
  ir::Hint hint = ir::Hint::None;
  for (const Attribute& attribute : attributes) hint = std::max(hint, hintNamed(attribute.name));
  const auto has = [&](std::string_view name) { return std::ranges::count(attributes, name, &Attribute::name) != 0; };
  for (const auto& [one, other] : {std::pair{"branch", "flatten"}, {"loop", "unroll"}, {"fastopt", "unroll"}}) {
    if (has(one) && has(other))
      fail(diag::InvalidAttribute, attributes[0].location, "a statement cannot be both [{}] and [{}]", one, other);
  }
  return hint;
}

Stmt* Parser::block() {
  const Excursion excursion = enter(scopes_.create(scopes_.current));
  return statements();
}

/// A block in the present scope, as a function's body is in that of its parameters.
Stmt* Parser::statements() {
  Stmt* block = newStmt(Kind::Block, in_.expect("{").location);
  while (!in_.peek().is("}") && !in_.peek().isEnd()) statementInto(block->children);
  in_.expect("}");
  return block;
}

void Parser::statementInto(std::vector<Stmt*>& stmts) {
  recovering([&] { stmts.push_back(statement()); });
}

Stmt* Parser::subStatement() {
  if (in_.peek().is("{")) return statement();
  const Excursion excursion = enter(scopes_.create(scopes_.current));
  return statement();
}

Stmt* Parser::statement() {
  const Depth depth = in_.nest();
  const Attributes leading = attributes();
  const Token& first = in_.peek();
  if (first.is("{")) return block();
  if (in_.accept("if")) return ifStatement(first.location, hintOf(leading));
  if (in_.accept("for")) return forStatement(newLoop(first.location, leading));
  if (in_.accept("while") || in_.accept("do")) return whileStatement(first, newLoop(first.location, leading));
  if (in_.accept("switch")) return switchStatement(first.location, hintOf(leading));
  if (in_.accept("return") || in_.accept("break") || in_.accept("continue") || in_.accept("discard"))
    return jump(first);
  if (first.is("case") || first.is("default"))
    fail(diag::InvalidStatement, first.location, "'{}' must be in a switch, and not inside an 'if' or a loop there",
         first.text());
  return simpleStatement();
}

/// A declaration or an expression, with its semicolon.
Stmt* Parser::simpleStatement() {
  const Location location = in_.peek().location;
  if (typeDeclaration()) return newStmt(Kind::Block, location);
  if (startsDeclaration()) {
    Stmt* block = newStmt(Kind::Block, location);
    const Specifiers declared = specifiers();
    if (declared.isTypedef) {
      aliases(declared);
    } else if (startsFunction() && (in_.peek(2).is(")") || startsParameter())) {
      function(declared);
    } else {
      variables(declared, &block->children);
    }
    return block;
  }
  Stmt* stmt = newStmt(Kind::Expression, location);
  stmt->expr = expression();
  in_.expect(";");
  return stmt;
}

/// After a name and its `(`: whether a prototype follows, and not the arguments that C++ would give a constructor.
bool Parser::startsParameter() {
  const Excursion excursion(*this, in_.at, scopes_.current, context_);
  in_.at += 2;
  return tryType() != nullptr && !in_.peek().is("(");
}

bool Parser::startsDeclaration() {
  if (in_.peek().isWord() && in_.peek(1).isWord()) return true;
  if (startsRecord() || in_.peek().is("enum")) return true;
  if (!in_.peek(1).is("<") && !in_.peek(1).is("::") && !in_.peek().is("::") && !startsDecltype()) return false;
  const Excursion excursion(*this, in_.at, scopes_.current, context_);
  return tryType() != nullptr && in_.peek().isWord();
}

/// It may declare a variable, which goes to `before`.
Expr* Parser::bracketedCondition(std::vector<Stmt*>& before) {
  in_.expect("(");
  Expr* condition = nullptr;
  if (startsDeclaration()) {
    const Specifiers declared = specifiers();
    Variable* tested = variable(declared);
    before.emplace_back(newStmt(Kind::Declare, tested->location))->variable = tested;
    condition = check_.variable(tested, tested->location);
  } else {
    condition = expression();
  }
  in_.expect(")");
  return condition;
}

/// It may declare a variable, anew for each turn.
void Parser::loopCondition(Stmt& loop) {
  if (!loop.testsFirst || !startsDeclaration()) {
    loop.expr = check_.condition(expression());
    return;
  }
  loop.variable = variable(specifiers());
  loop.expr = check_.condition(check_.variable(loop.variable, loop.variable->location));
}

Stmt* Parser::ifStatement(Location location, ir::Hint hint) {
  const Excursion excursion = enter(scopes_.create(scopes_.current));
  Stmt* whole = newStmt(Kind::Block, location);
  Stmt* stmt = newStmt(Kind::If, location);
  stmt->hint = hint;
  stmt->expr = check_.condition(bracketedCondition(whole->children));
  stmt->children.push_back(subStatement());
  if (in_.accept("else")) stmt->children.push_back(in_.peek().is("if") ? statement() : subStatement());
  whole->children.push_back(stmt);
  return whole->children.size() == 1 ? stmt : whole;
}

void Parser::loopBody(Stmt& loop) {
  const Excursion excursion = enter(scopes_.current);
  context_.loop = &loop;
  context_.breakable = true;
  loop.children.push_back(subStatement());
}

/// FXC and DXC make only n copies of the body of a loop with `[unroll(n)]`, and so it ends after n turns.
Stmt* Parser::newLoop(Location location, const Attributes& attributes) {
  Stmt* loop = newStmt(Kind::Loop, location);
  loop->hint = hintOf(attributes);
  for (const Attribute& attribute : attributes) {
    if (attribute.name != "unroll" || attribute.arguments == nullptr) continue;
    const Token* resume = std::exchange(in_.at, attribute.arguments);
    for (Expr* turns : arguments()) loop->mostTurns = check_.implicit(turns, types_.scalar(Scalar::UInt));
    in_.at = resume;
  }
  return loop;
}

Stmt* Parser::forStatement(Stmt* loop) {
  Stmt* whole = newStmt(Kind::Block, loop->location);
  Scope* scope = scopes_.create(scopes_.current);
  {
    const Excursion excursion = enter(scope);
    in_.expect("(");
    whole->children = {simpleStatement(), loop};
    if (!in_.peek().is(";")) loopCondition(*loop);
    in_.expect(";");
    if (!in_.peek().is(")")) loop->step = expression();
    in_.expect(")");
    loopBody(*loop);
  }
  if (program_.dialect.rule != Dialect::Rule::New) leakVariables(*scope);
  return whole;
}

void Parser::leakVariables(const Scope& loop) {
  for (const auto& [name, symbol] : loop.symbols) {
    if (symbol.variable == nullptr) continue;
    const Symbol* outer =
        program_.dialect.rule == Dialect::Rule::Either ? scopes_.current->find(name, &Symbol::isValue) : nullptr;
    const Location hides = outer == nullptr             ? Location()
                           : outer->leaked              ? outer->hides
                           : outer->variable != nullptr ? outer->variable->location
                                                        : symbol.variable->location;
    scopes_.current->symbols[name] = {.variable = symbol.variable, .leaked = true, .hides = hides};
  }
}

Stmt* Parser::whileStatement(const Token& keyword, Stmt* loop) {
  const Excursion excursion = enter(scopes_.create(scopes_.current));
  loop->testsFirst = keyword.is("while");
  if (!loop->testsFirst) {
    loopBody(*loop);
    in_.expect("while");
  }
  in_.expect("(");
  loopCondition(*loop);
  in_.expect(")");
  if (loop->testsFirst) {
    loopBody(*loop);
  } else {
    in_.expect(";");
  }
  return loop;
}

Stmt* Parser::switchStatement(Location location, ir::Hint hint) {
  const Excursion excursion = enter(scopes_.create(scopes_.current));
  context_.breakable = true;
  Stmt* whole = newStmt(Kind::Block, location);
  Stmt* choice = newStmt(Kind::Switch, location);
  choice->hint = hint;
  Expr* selector = check_.settle(bracketedCondition(whole->children));
  const Scalar scalar = selector->type->scalar;
  choice->expr =
      check_.implicit(selector, types_.scalar(isFloat(scalar) || scalar == Scalar::Bool ? Scalar::Int : scalar));
  whole->children.push_back(choice);

  std::unordered_set<uint64_t> seen;
  while (in_.peek().is("case") || in_.peek().is("default")) caseLabel(*choice, seen);
  if (choice->children.empty() || in_.peek().is("{")) {
    sections(*choice, seen);
  } else {
    choice->children.back()->children.push_back(subStatement());
  }
  for (size_t i = 0; program_.dialect.fxc && i + 1 < choice->children.size(); ++i) {
    Stmt* section = choice->children[i];
    section->fallsThrough = runsOn(section) && doesWork(section);
  }
  return whole;
}

/// The braces of a switch, or those of a block in it, which may hold labels too.
void Parser::sections(Stmt& choice, std::unordered_set<uint64_t>& seen) {
  const Depth depth = in_.nest();
  const Excursion excursion = enter(scopes_.create(scopes_.current));
  const size_t before = choice.children.size();
  std::vector<Stmt*> unreachable;
  in_.expect("{");
  while (!in_.peek().is("}") && !in_.peek().isEnd()) {
    if (in_.peek().is("case") || in_.peek().is("default")) {
      recovering([&] { caseLabel(choice, seen); });
    } else if (in_.peek().is("{")) {
      sections(choice, seen);
    } else {
      statementInto(choice.children.empty() ? unreachable : choice.children.back()->children);
    }
  }
  in_.expect("}");
  if (choice.children.size() == before) return;
  // A later section can see them, but not a value that an earlier one computed.
  for (auto& [name, symbol] : scopes_.current->symbols) {
    if (symbol.variable != nullptr) symbol.variable->assigned = true;
  }
}

void Parser::caseLabel(Stmt& choice, std::unordered_set<uint64_t>& seen) {
  const Token& keyword = in_.take();
  if (choice.children.empty() || !choice.children.back()->children.empty())
    choice.children.push_back(newStmt(Kind::Section, keyword.location));
  Stmt& section = *choice.children.back();
  if (keyword.is("default")) {
    if (std::exchange(choice.isDefault, true))
      fail(diag::InvalidStatement, keyword.location, "the switch already has a default");
    section.isDefault = true;
  } else {
    const int64_t value = check_.integerConstant(conditional(), "a case");
    section.labels.push_back(value & ir::allBits(irType(choice.expr->type->scalar)));
    if (!seen.insert(section.labels.back()).second)
      fail(diag::InvalidStatement, keyword.location, "the switch already has case {}", value);
  }
  in_.expect(":");
}

Stmt* Parser::jump(const Token& keyword) {
  const Kind kind = keyword.is("return")     ? Kind::Return
                    : keyword.is("break")    ? Kind::Break
                    : keyword.is("continue") ? Kind::Continue
                                             : Kind::Discard;
  Stmt* stmt = newStmt(kind, keyword.location);
  if ((kind == Kind::Break && !context_.breakable) || (kind == Kind::Continue && context_.loop == nullptr)) {
    fail(diag::InvalidStatement, keyword.location, "'{}' is outside a loop{}", keyword.text(),
         kind == Kind::Break ? " or a switch" : "");
  }
  if (kind == Kind::Continue) context_.loop->continued = true;
  if (kind == Kind::Return) {
    Function& function = *context_.function;
    ++function.returns;
    if (!in_.peek().is(";")) {
      stmt->expr = in_.peek().is("{") ? initialValue(function.result) : expression();
      if (function.result->isVoid() && !stmt->expr->type->isVoid())
        fail(diag::InvalidStatement, stmt->expr->span(), "'{}' is void, and cannot return a value", function.name);
      stmt->expr = check_.implicit(stmt->expr, function.result);
    } else if (!function.result->isVoid()) {
      fail(diag::InvalidStatement, keyword.location, "'{}' must return a '{}'", function.name, nameOf(function.result));
    }
  }
  in_.expect(";");
  return stmt;
}

}  // namespace wavelane::hlsl
