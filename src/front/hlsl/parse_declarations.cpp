// Parser: namespaces, constant buffers and variables.
#include <algorithm>

#include "front/hlsl/lexer.h"
#include "front/hlsl/parser.h"

namespace wavelane::hlsl {
namespace {

using Storage = Variable::Storage;

}  // namespace

void Parser::declarationsUntil(std::string_view end) {
  const Depth depth = nest();
  while (!peek().is(end) && !peek().isEnd()) recovering([&] { declaration(); });
  expect(end);
}

/// Those that may stand anywhere.
bool Parser::typeDeclaration() {
  if (accept(";")) return true;
  if (peek().is("extern") && peek(1).is("template")) take();
  if (peek().is("template") && (peek(1).is("<") || peek(1).isWord())) {
    templateDeclaration();
  } else if (peek().is("using") && peek(1).isWord()) {
    usingDeclaration();
  } else if (peek().is("_Static_assert") || peek().is("static_assert")) {
    staticAssertion();
  } else {
    return false;
  }
  return true;
}

void Parser::declaration() {
  if (typeDeclaration() || effectDeclaration()) return;
  if (accept("namespace")) return nameSpace();
  const Token* start = state_.at;
  const Attributes leading = attributes();
  // In Effects, these say how a buffer is shared between effects.
  while (((peek().is("single") && !program_.dialect.isDxc()) || peek().is("shared")) && peek(1).isWord()) take();
  if (accept("cbuffer") || accept("tbuffer")) return constantBuffer(leading);
  state_.at = start;
  const Specifiers declared = specifiers();
  if (declared.isTypedef) return aliases(declared);
  startsFunction() ? function(declared) : variables(declared, nullptr);
}

void Parser::nameSpace() {
  Scope* scope = state_.scope;
  size_t depth = depth_;
  for (bool more = peek().isWord(); more; more = accept("::")) {
    const Token& name = expectName("a namespace's name");
    if (++depth > kMaxNesting) exceedNesting(name.location);
    Symbol& symbol = scope->symbols[name.name];
    if (accept("=")) {
      const Path target = path();
      const Symbol* found = lookUp(target, &Symbol::isScope);
      if (found == nullptr || found->space == nullptr) undeclared(target, "unknown namespace");
      symbol.space = found->space;
      return void(expect(";"));
    }
    if (symbol.space == nullptr)
      symbol.space = name.is("hlsl") && scope == globals_
                         ? builtins_
                         : newScope(scope, fmt::format("{}{}::", scope->prefix, name.text()));
    scope = symbol.space;
  }
  const Excursion excursion = enter(scope);
  expect("{");
  declarationsUntil("}");
}

void Parser::usingDeclaration() {
  take();
  if (peek(1).is("=")) {
    const Token& name = expectName("a type's name");
    take();
    const Type* target = aliased(type());
    declare(name, &Symbol::isValue).type = target;
  } else {
    const bool whole = accept("namespace");
    accept("typename");
    const Path target = path();
    const Symbol* symbol = lookUp(target, whole ? &Symbol::isScope : &Symbol::isAnything);
    if (symbol == nullptr || (whole && symbol->space == nullptr)) undeclared(target, "unknown name");
    if (whole) {
      state_.scope->import(*symbol->space, target.name.location);
    } else {
      state_.scope->symbols[target.name.name].include(*symbol);
    }
  }
  expect(";");
}

void Parser::staticAssertion() {
  const Location location = take().location;
  const Exprs given = arguments();
  expect(";");
  if (given.empty()) fail(location, "a static assertion needs a condition");
  if (check_.integerConstant(check_.condition(given[0]), "a static assertion") != 0) return;
  fail(location, "static assertion failed{}",
       given.back()->kind == Expr::Kind::String ? ": " + unquote(given.back()->text->text) : "");
}

void Parser::constantBuffer(const Attributes& attributes) {
  const bool isTextureBuffer = state_.at[-1].is("tbuffer");
  const Token& name = expectName("a constant buffer's name");
  ConstantBuffer& buffer = program_.buffers.emplace_back(ConstantBuffer{
      std::string(name.text()), name.location, suffixes().placement, program_.uniforms.size(), isTextureBuffer});
  applyVulkanAttributes(attributes, buffer);
  annotations();
  const Excursion excursion = enter(state_.scope);
  state_.buffer = &buffer;
  expect("{");
  declarationsUntil("}");
}

/// A typedef keeps the `#pragma pack_matrix` that holds where it stands. Before the first, only an array's is settled.
const Type* Parser::aliased(const Type* type) {
  return state_.at[-1].orderIsSet || type->isArray() ? stored(type) : type;
}

void Parser::aliases(const Specifiers& specifiers) {
  do {
    const Token& name = expectName("a type's name");
    const Type* type = aliased(dimensions(specifiers.type));
    const Type* known = state_.scope->symbols[name.name].type;
    if (known == nullptr || !same(known, type)) declare(name, &Symbol::isScope).type = type;
  } while (accept(","));
  expect(";");
}

/// `stmts` receives the declarations of locals.
void Parser::variables(const Specifiers& specifiers, std::vector<Stmt*>* stmts) {
  if (!specifiers.type->name.empty() && accept(";")) return;
  do {
    Variable* declared = variable(specifiers);
    if (stmts != nullptr && (declared->storage == Storage::Local || declared->storage == Storage::StaticLocal)) {
      stmts->emplace_back(newStmt(Stmt::Kind::Declare, declared->location))->variable = declared;
    }
  } while (accept(","));
  expect(";");
}

void Parser::chooseStorage(Variable& variable, const Specifiers& specifiers) {
  if (specifiers.groupShared) {
    variable.storage = Storage::GroupShared;
    if (variable.type->extent.objects != 0) fail(variable.location, "a resource cannot be groupshared");
  } else if (state_.function != nullptr) {
    variable.storage = specifiers.isStatic && !variable.isConst ? Storage::StaticLocal : Storage::Local;
  } else {
    variable.storage = specifiers.isStatic || specifiers.isConstexpr ? Storage::Static : Storage::Uniform;
  }
  applyVulkanAttributes(specifiers.attributes, variable);
  if (variable.constantId) variable.storage = Storage::Static;
  if (variable.storage != Storage::Uniform) return;
  if (variable.placement.pushConstant && (variable.type->isStruct() || variable.type->isObject(kConstants))) {
    const Type* contents = variable.type->isStruct() ? variable.type : variable.type->element;
    variable.type = objectType(*findObject("push constant block"), {{contents}}, state_.at[-1]);
  }
  variable.type = stored(variable.type);
  variable.buffer = state_.buffer;
  if (!state_.scope->prefix.empty())
    variable.name = names_.intern(names_.keep(state_.scope->prefix + std::string(variable.name->text)));
}

/// Its definition outside the struct.
Variable* Parser::staticMember(const Path& name) {
  const Symbol* symbol = lookUp(name, &Symbol::isValue);
  if (symbol == nullptr || symbol->variable == nullptr) undeclared(name, "unknown static member");
  Variable& member = *symbol->variable;
  const Excursion excursion = enter(memberScope(name.qualifier));
  if (specializedMembers_.contains(&member)) {
    skipUntil(";");
    return &member;
  }
  const size_t effects = check_.effects;
  const Type* type = dimensions(member.type->isArray() ? &member.type->innermost() : member.type);
  if (member.type->count == Type::kUnbounded) member.type = type;
  initializer(member);
  if (member.initializer != nullptr) program_.statics.push_back(&member);
  if (check_.effects != effects) program_.orderedStatics = program_.statics.size();
  return &member;
}

/// The initialiser that gives an `auto` variable its type.
Expr* Parser::deducingValue(const Token& name) {
  if (!accept("=") || peek().is("{")) fail(name.location, "'auto' needs one value after '=' to take its type from");
  Expr* value = check_.settle(assignment());
  if (value->type->kind == Type::Kind::String || value->type->isObject(kHeap | kHeapEntry))
    fail(value->location, "'auto' cannot take its type from a {}", nameOf(value->type));
  return value;
}

void Parser::checkQualifiers(const Specifiers& specifiers, const Token& name) const {
  if (specifiers.in || specifiers.out) fail(name.location, "only a parameter can be 'in' or 'out'");
  if (specifiers.uniform && specifiers.isStatic)
    fail(name.location, "a variable cannot be both 'static' and 'uniform'");
  if (specifiers.uniform && state_.function != nullptr) fail(name.location, "a local variable cannot be 'uniform'");
}

Variable* Parser::variable(const Specifiers& specifiers) {
  const bool mayBeQualified = peek(1).is("::") || (peek(1).is("<") && state_.function == nullptr);
  return variable(specifiers, mayBeQualified ? path() : Path{expectName("a name")});
}

Variable* Parser::variable(const Specifiers& specifiers, const Path& name) {
  if (name.qualifier != nullptr) return staticMember(name);
  checkQualifiers(specifiers, name.name);
  const size_t effects = check_.effects;
  Expr* deducing = specifiers.isAuto ? deducingValue(name.name) : nullptr;
  const Type* type = deducing != nullptr ? deducing->type : dimensions(specifiers.type);
  const Suffixes after = state_.buffer != nullptr && state_.function == nullptr ? suffixes() : looseSuffixes();
  if (type->isVoid() || !type->complete) fail(name.name.location, "a variable cannot have type '{}'", nameOf(type));
  Variable& variable = program_.variables.emplace_back(Variable{.name = name.name.name,
                                                                .type = type,
                                                                .location = name.name.location,
                                                                .isConst = specifiers.isConst || specifiers.isConstexpr,
                                                                .precise = specifiers.precise,
                                                                .initializer = deducing,
                                                                .placement = after.placement});
  annotations();
  chooseStorage(variable, specifiers);
  Symbol& symbol = declare(name.name, &Symbol::isValue);
  // With FXC's rules, its initialiser still sees what the name meant before.
  const bool hidesOuter =
      program_.dialect.rule != Dialect::Rule::New && state_.scope->find(name.name.name, &Symbol::isValue) != nullptr;
  if (!hidesOuter) symbol.variable = &variable;
  initializer(variable);
  symbol.variable = &variable;
  if (variable.constantId) specialize(variable);
  // A static member may get its size where it is defined.
  const bool mayLackSize =
      variable.storage == Storage::Uniform ? !variable.type->hasData() : state_.scope->record != nullptr;
  if (variable.type->count == Type::kUnbounded && !mayLackSize) {
    fail(variable.location, "array '{}' needs a size or an initialiser", name.name.text());
  }
  if (variable.storage == Storage::Uniform) program_.uniforms.push_back(&variable);
  if (variable.storage == Storage::Static && variable.initializer != nullptr) {
    program_.statics.push_back(&variable);
    if (check_.effects != effects) program_.orderedStatics = program_.statics.size();
  }
  return &variable;
}

void Parser::initializer(Variable& variable) {
  if (effectInitializer(variable) || !accept("=")) return;
  if (variable.storage == Storage::GroupShared) {
    diagnostics_.warning(variable.location, "groupshared memory starts undefined; the initialiser is ignored");
  } else if (variable.storage == Storage::Uniform && !program_.dialect.appliesInitializers) {
    diagnostics_.warning(variable.location,
                         "with DXC's rules, the initialiser of a global that is not 'static' is ignored",
                         "vk-ignored-features");
  }
  variable.initializer = initialValue(variable.type);
  variable.isSpelledOut = variable.isConst && variable.storage != Storage::Uniform && !variable.constantId &&
                          isSpelledOut(*variable.initializer);
  if (variable.type->count == Type::kUnbounded) {
    const Type* given = variable.initializer->kind == Expr::Kind::Convert ? variable.initializer->operands[0]->type
                                                                          : variable.initializer->type;
    variable.type = types_.array(variable.type->element, given->count, variable.location);
  }
}

Expr* Parser::initialValue(const Type* type) {
  if (!peek().is("{")) return check_.implicit(assignment(), type);
  const Location location = peek().location;
  Exprs items;
  listItems(items);
  return check_.list(type, std::move(items), location);
}

/// Inner braces mean nothing.
void Parser::listItems(Exprs& items) {
  const Depth depth = nest();
  expect("{");
  while (!peek().is("}")) {
    peek().is("{") ? listItems(items) : items.push_back(assignment());
    if (!accept(",")) break;
  }
  expect("}");
}

}  // namespace wavelane::hlsl
