// Parser: namespaces, constant buffers and variables.
#include <algorithm>
#include <memory>

#include "front/hlsl/parse/parser.h"
#include "front/hlsl/preprocess/lexer.h"

namespace wavelane::hlsl {
namespace {

using Storage = Variable::Storage;

}  // namespace

void Parser::declarationsUntil(std::string_view end) {
  const Depth depth = in_.nest();
  while (!in_.peek().is(end) && !in_.peek().isEnd()) recovering([&] { declaration(); });
  in_.expect(end);
}

/// Those that may stand anywhere.
bool Parser::typeDeclaration() {
  if (in_.accept(";")) return true;
  if (in_.peek().is("extern") && in_.peek(1).is("template")) in_.take();
  if (in_.peek().is("template") && (in_.peek(1).is("<") || in_.peek(1).isWord())) {
    templates_.declaration();
  } else if (in_.peek().is("using") && in_.peek(1).isWord()) {
    usingDeclaration();
  } else if (in_.peek().is("_Static_assert") || in_.peek().is("static_assert")) {
    staticAssertion();
  } else {
    return false;
  }
  return true;
}

void Parser::declaration() {
  if (typeDeclaration() || effects_.declaration()) return;
  if (in_.accept("namespace")) return nameSpace();
  const Token* start = in_.at;
  const Attributes leading = attributes();
  // In Effects, these say how a buffer is shared between effects.
  while (((in_.peek().is("single") && !program_.dialect.isDxc()) || in_.peek().is("shared")) && in_.peek(1).isWord())
    in_.take();
  if (in_.accept("cbuffer") || in_.accept("tbuffer")) return constantBuffer(leading);
  in_.at = start;
  const Specifiers declared = specifiers();
  if (declared.isTypedef) return aliases(declared);
  if (startsFunction()) return function(declared);
  variables(declared, nullptr);
}

void Parser::nameSpace() {
  Scope* scope = scopes_.current;
  size_t depth = in_.depth();
  for (bool more = in_.peek().isWord(); more; more = in_.accept("::")) {
    const Token& name = in_.expectName("a namespace's name");
    if (++depth > kMaxNesting) exceedNesting(name.location);
    Symbol& symbol = scope->symbols[name.name];
    if (in_.accept("=")) {
      const Path target = path();
      const Symbol* found = scopes_.find(target, &Symbol::isScope);
      if (found == nullptr || found->space == nullptr) scopes_.undeclared(target, "unknown namespace");
      symbol.space = found->space;
      in_.expect(";");
      return;
    }
    if (symbol.space == nullptr)
      symbol.space = name.is("hlsl") && scope == scopes_.globals()
                         ? scopes_.builtins()
                         : scopes_.create(scope, fmt::format("{}{}::", scope->prefix, name.text()));
    scope = symbol.space;
  }
  const Excursion excursion = enter(scope);
  in_.expect("{");
  declarationsUntil("}");
}

void Parser::usingDeclaration() {
  in_.take();
  if (in_.peek(1).is("=")) {
    const Token& name = in_.expectName("a type's name");
    in_.take();
    const Type* target = aliased(type());
    scopes_.declare(name, &Symbol::isValue).type = target;
  } else {
    const bool whole = in_.accept("namespace");
    in_.accept("typename");
    const Path target = path();
    const Symbol* symbol = scopes_.find(target, whole ? &Symbol::isScope : &Symbol::isAnything);
    if (symbol == nullptr || (whole && symbol->space == nullptr)) scopes_.undeclared(target, "unknown name");
    if (whole) {
      scopes_.current->import(*symbol->space, target.name.location);
    } else {
      scopes_.current->symbols[target.name.name].include(*symbol);
    }
  }
  in_.expect(";");
}

void Parser::staticAssertion() {
  const Location location = in_.take().location;
  const Exprs given = arguments();
  in_.expect(";");
  if (given.empty()) fail(diag::InvalidCall, location, "a static assertion needs a condition");
  if (check_.integerConstant(check_.condition(given[0]), "a static assertion") != 0) return;
  fail(diag::StaticAssert, location, "static assertion failed{}",
       given.back()->kind == Expr::Kind::String ? ": " + unquote(given.back()->text->text) : "");
}

void Parser::constantBuffer(const Attributes& attributes) {
  const bool isTextureBuffer = in_.previous().is("tbuffer");
  const Token& name = in_.expectName("a constant buffer's name");
  ConstantBuffer& buffer = program_.buffers.emplace_back(ConstantBuffer{
      std::string(name.text()), name.location, suffixes_.read().placement, program_.uniforms.size(), isTextureBuffer});
  vulkan_.apply(attributes, buffer);
  effects_.annotations();
  const Excursion excursion = enter(scopes_.current);
  context_.buffer = &buffer;
  in_.expect("{");
  declarationsUntil("}");
}

/// A typedef keeps the `#pragma pack_matrix` that holds where it stands. Before the first, only an array's is settled.
const Type* Parser::aliased(const Type* type) {
  return in_.previous().orderIsSet || type->isArray() ? stored(type) : type;
}

void Parser::aliases(const Specifiers& specifiers) {
  do {
    const Token& name = in_.expectName("a type's name");
    const Type* type = aliased(dimensions(specifiers.type));
    const Type* known = scopes_.current->symbols[name.name].type;
    if (known == nullptr || !same(known, type)) scopes_.declare(name, &Symbol::isScope).type = type;
  } while (in_.accept(","));
  in_.expect(";");
}

/// `stmts` receives the declarations of locals.
void Parser::variables(const Specifiers& specifiers, std::vector<Stmt*>* stmts) {
  if (!specifiers.type->name.empty() && in_.accept(";")) return;
  do {
    Variable* declared = variable(specifiers);
    if (stmts != nullptr && (declared->storage == Storage::Local || declared->storage == Storage::StaticLocal)) {
      stmts->emplace_back(newStmt(Stmt::Kind::Declare, declared->location))->variable = declared;
    }
  } while (in_.accept(","));
  in_.expect(";");
}

void Parser::chooseStorage(Variable& variable, const Specifiers& specifiers) {
  if (specifiers.groupShared) {
    variable.storage = Storage::GroupShared;
    if (variable.type->extent.objects != 0)
      fail(diag::InvalidDeclaration, variable.location, "a resource cannot be groupshared");
  } else if (context_.function != nullptr) {
    variable.storage = specifiers.isStatic && !variable.isConst ? Storage::StaticLocal : Storage::Local;
  } else {
    variable.storage = specifiers.isStatic || specifiers.isConstexpr ? Storage::Static : Storage::Uniform;
  }
  vulkan_.apply(specifiers.attributes, variable);
  if (variable.constantId) variable.storage = Storage::Static;
  if (variable.storage != Storage::Uniform) return;
  if (variable.placement.pushConstant && (variable.type->isStruct() || variable.type->isObject(kConstants))) {
    const Type* contents = variable.type->isStruct() ? variable.type : variable.type->element;
    variable.type = objectType(*findObject("push constant block"), {{contents}}, in_.previous());
  }
  variable.type = stored(variable.type);
  variable.buffer = context_.buffer;
  if (!scopes_.current->prefix.empty())
    variable.name = names_.intern(names_.keep(scopes_.current->prefix + std::string(variable.name->text)));
}

/// Its definition outside the struct.
Variable* Parser::staticMember(const Path& name) {
  const Symbol* symbol = scopes_.find(name, &Symbol::isValue);
  if (symbol == nullptr || symbol->variable == nullptr) scopes_.undeclared(name, "unknown static member");
  Variable& member = *symbol->variable;
  const Excursion excursion = enter(scopes_.memberScope(name.qualifier));
  if (templates_.isSpecialized(&member)) {
    in_.skipUntil(";");
    return &member;
  }
  const size_t effects = check_.effects;
  const Type* type = dimensions(member.type->isArray() ? &member.type->innermost() : member.type);
  if (member.type->count == Type::kUnbounded) member.type = type;
  memberInitializer(member);
  member.awaitsDefinition = false;
  if (member.initializer != nullptr) program_.statics.push_back(&member);
  if (check_.effects != effects) program_.orderedStatics = program_.statics.size();
  return &member;
}

/// The initialiser that gives an `auto` variable its type.
Expr* Parser::deducingValue(const Token& name) {
  if (!in_.accept("=") || in_.peek().is("{"))
    fail(diag::InvalidDeclaration, name.location, "'auto' needs one value after '=' to take its type from");
  Expr* value = check_.settle(assignment());
  if (value->type->kind == Type::Kind::String || value->type->isObject(kHeap | kHeapEntry))
    fail(diag::InvalidDeclaration, value->span(), "'auto' cannot take its type from a {}", nameOf(value->type));
  return value;
}

void Parser::checkQualifiers(const Specifiers& specifiers, const Token& name) const {
  if (specifiers.in || specifiers.out)
    fail(diag::InvalidDeclaration, name.location, "only a parameter can be 'in' or 'out'");
  if (specifiers.uniform && specifiers.isStatic)
    fail(diag::InvalidDeclaration, name.location, "a variable cannot be both 'static' and 'uniform'");
  if (specifiers.uniform && context_.function != nullptr)
    fail(diag::InvalidDeclaration, name.location, "a local variable cannot be 'uniform'");
}

Variable* Parser::variable(const Specifiers& specifiers) {
  const bool mayBeQualified = in_.peek(1).is("::") || (in_.peek(1).is("<") && context_.function == nullptr);
  return variable(specifiers, mayBeQualified ? path() : Path{in_.expectName("a name")});
}

Variable* Parser::variable(const Specifiers& specifiers, const Path& name) {
  if (name.qualifier != nullptr) return staticMember(name);
  checkQualifiers(specifiers, name.name);
  const size_t effects = check_.effects;
  Expr* deducing = specifiers.isAuto ? deducingValue(name.name) : nullptr;
  const Type* type = deducing != nullptr ? deducing->type : dimensions(specifiers.type);
  const Suffixes after =
      context_.buffer != nullptr && context_.function == nullptr ? suffixes_.read() : suffixes_.readLoose();
  // A static member may have the type of its own struct.
  const bool isMember = scopes_.current->record != nullptr;
  const bool isComplete = type->complete || (isMember && type == scopes_.current->record);
  if (type->isVoid() || !isComplete)
    fail(diag::InvalidDeclaration, name.name.location, "a variable cannot have type '{}'", nameOf(type));
  Variable& variable = program_.variables.emplace_back(Variable{.name = name.name.name,
                                                                .type = type,
                                                                .location = name.name.location,
                                                                .isConst = specifiers.isConst || specifiers.isConstexpr,
                                                                .precise = specifiers.precise,
                                                                .initializer = deducing,
                                                                .placement = after.placement});
  effects_.annotations();
  chooseStorage(variable, specifiers);
  Symbol& symbol = scopes_.declare(name.name, &Symbol::isValue);
  // With FXC's rules, its initialiser still sees what the name meant before.
  const bool hidesOuter =
      program_.dialect.rule != Dialect::Rule::New && scopes_.current->find(name.name.name, &Symbol::isValue) != nullptr;
  if (!hidesOuter) symbol.variable = &variable;
  if (isMember) {
    memberInitializer(variable);
    variable.awaitsDefinition = variable.isConst && variable.initializer == nullptr && variable.text == nullptr;
  } else {
    initializer(variable);
  }
  symbol.variable = &variable;
  if (variable.constantId) vulkan_.specialize(variable);
  // A static member may get its size where it is defined.
  const bool mayLackSize = variable.storage == Storage::Uniform ? !variable.type->hasData() : isMember;
  if (variable.type->count == Type::kUnbounded && !mayLackSize) {
    fail(diag::InvalidDeclaration, variable.location, "array '{}' needs a size or an initialiser", name.name.text());
  }
  if (variable.storage == Storage::Uniform) program_.uniforms.push_back(&variable);
  if (variable.storage == Storage::Static && variable.initializer != nullptr) {
    program_.statics.push_back(&variable);
    if (check_.effects != effects) program_.orderedStatics = program_.statics.size();
  }
  return &variable;
}

void Parser::memberInitializer(Variable& member) {
  if (!member.type->complete && in_.peek().is("="))
    fail(diag::IncompleteType, member.location, "'{}' has the type of its own struct, so give it its value after that",
         member.name->text);
  const Token* start = in_.at;
  try {
    initializer(member);
  } catch (const Failure& failure) {
    if (!context_.inTemplate) throw;
    member.failure = std::make_shared<Failure>(failure);
    in_.at = start;
    in_.skipUntil(";");
  }
}

void Parser::initializer(Variable& variable) {
  if (effects_.initializer(variable) || !in_.accept("=")) return;
  if (variable.storage == Storage::GroupShared) {
    diagnostics_.warning(diag::IgnoredInitializer, variable.location,
                         "groupshared memory starts undefined; the initialiser is ignored");
  } else if (variable.storage == Storage::Uniform && !program_.dialect.appliesInitializers) {
    diagnostics_.warning(diag::VkIgnoredFeatures, variable.location,
                         "with DXC's rules, the initialiser of a global that is not 'static' is ignored");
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
  if (!in_.peek().is("{")) return check_.implicit(assignment(), type);
  const Location location = in_.peek().location;
  Exprs items;
  listItems(items);
  return check_.list(type, std::move(items), location);
}

/// Inner braces mean nothing.
void Parser::listItems(Exprs& items) {
  const Depth depth = in_.nest();
  in_.expect("{");
  while (!in_.peek().is("}")) {
    if (in_.peek().is("{")) {
      listItems(items);
    } else {
      items.push_back(assignment());
    }
    if (!in_.accept(",")) break;
  }
  in_.expect("}");
}

}  // namespace wavelane::hlsl
