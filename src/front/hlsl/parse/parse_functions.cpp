#include <algorithm>
#include <bit>
#include <utility>

#include "front/hlsl/parse/brackets.h"
#include "front/hlsl/parse/parser.h"

namespace wavelane::hlsl {
namespace {

/// DXC also tells `out` from `inout`.
bool sameQualifiers(const Function& a, const Function& b, const Dialect& dialect) {
  const auto alike = [&](const Variable* x, const Variable* y) {
    return x->out == y->out && x->groupShared == y->groupShared && (x->in == y->in || !dialect.isDxc());
  };
  return a.isConst == b.isConst && std::ranges::equal(a.parameters, b.parameters, alike);
}

/// Gives endless loops, and switches with a default, the benefit of the doubt.
bool canFinish(const Stmt* stmt) {
  switch (stmt->kind) {
    case Stmt::Kind::Block: return std::ranges::all_of(stmt->children, canFinish);
    case Stmt::Kind::If: return stmt->children.size() == 1 || std::ranges::any_of(stmt->children, canFinish);
    case Stmt::Kind::Loop: return stmt->testsFirst && stmt->expr != nullptr && stmt->expr->kind == Expr::Kind::Binary;
    case Stmt::Kind::Switch: return !stmt->isDefault;
    default: return stmt->kind != Stmt::Kind::Return && stmt->kind != Stmt::Kind::Discard;
  }
}

/// For DXC, a missing `return` is a warning that counts as an error unless a flag says otherwise.
bool allowsOpenEnd(const WarningOptions& warnings) {
  const auto isOff = [](const std::map<std::string, bool>& settings) {
    const auto setting = settings.find("return-type");
    return setting != settings.end() && !setting->second;
  };
  return isOff(warnings.shown) || isOff(warnings.errors);
}

/// What follows `<...>::`, or null if the `<` starts something else, such as an annotation.
const Token* afterQualifier(const Token* open) {
  Brackets brackets;
  const Token* token = open;
  do {
    if (token->isEnd() || token->is(";")) return nullptr;
    brackets.pass(*token++);
  } while (brackets.open());
  return token->is("::") ? token + 1 : nullptr;
}

}  // namespace

bool Parser::startsFunction() {
  const Token* name = in_.at;
  while (name->isWord() && !name->is("operator") && (name[1].is("::") || name[1].is("<"))) {
    name = name[1].is("::") ? name + 2 : afterQualifier(name + 1);
    if (name == nullptr) return false;
  }
  return name->isWord() && (name[1].is("(") || (name->is("operator") && !name[1].is(";")));
}

Path Parser::functionName() {
  Path name = in_.peek(1).is("::") || (in_.peek(1).is("<") && !in_.peek().is("operator"))
                  ? path()
                  : Path{in_.expectName("a function's name")};
  if (!name.name.is("operator") || in_.peek().isWord()) return name;
  std::string text = "operator" + std::string(in_.take().text());
  while (!in_.peek().is("(") && in_.peek().kind == Token::Kind::Punctuator) text += in_.take().text();
  name.name.name = names_.intern(names_.keep(std::move(text)));
  return name;
}

Variable* Parser::parameter() {
  const Specifiers declared = specifiers();
  if (declared.type == nullptr) in_.unexpected("a parameter's type");
  const Token unnamed{.location = in_.peek().location, .name = names_.intern("")};
  const Token& name = in_.peek().isWord() ? in_.expectName("a parameter's name") : unnamed;
  const Type* type = dimensions(declared.type);
  if (type->isVoid()) fail(diag::InvalidDeclaration, name.location, "a parameter cannot be void");
  if (declared.uniform && declared.out && !declared.in)
    fail(diag::InvalidDeclaration, name.location, "an 'out' parameter cannot be 'uniform'");
  Variable& parameter =
      program_.variables.emplace_back(Variable{.name = name.name,
                                               .type = declared.uniform ? stored(type) : type,
                                               .location = name.location,
                                               .isConst = declared.isConst,
                                               .precise = declared.precise,
                                               .in = declared.in || !declared.out,
                                               .out = declared.out || (declared.groupShared && !declared.isConst),
                                               .byReference = declared.groupShared,
                                               .groupShared = declared.groupShared,
                                               .uniform = declared.uniform || type->innermost().isObject()});
  const Suffixes after = suffixes_.readLoose();
  parameter.semantic = after.semantic;
  parameter.placement = after.placement;
  vulkan_.applyToParameter(declared.attributes, parameter);
  if (in_.accept("=")) parameter.initializer = defaultArgument(type);
  return &parameter;
}

/// In a template, it need not suit the instances whose calls give the argument.
Expr* Parser::defaultArgument(const Type* type) {
  const Token* start = in_.at;
  try {
    return initialValue(type);
  } catch (const Failure&) {
    if (!context_.inTemplate) throw;
    in_.at = start;
    in_.skipUntil("),");
    return nullptr;
  }
}

void Parser::groupSize(Function& function, const Attribute& attribute) {
  function.groupSizeLocation = attribute.location;
  try {
    const std::vector<uint32_t> size = attributeNumbers(attribute, 3, 3);
    function.groupSize = {size[0], size[1], size[2]};
  } catch (const Failure& failure) {
    if (!program_.dialect.fxc) throw;
    function.groupSize = {1, 1, 1};
    function.groupSizeError = failure;
  }
}

void Parser::functionAttributes(Function& function, const Attributes& attributes) {
  for (const Attribute& attribute : attributes) {
    if (attribute.name == "numthreads") {
      groupSize(function, attribute);
    } else if (attribute.name == "wavesize") {
      // One size; or a range, and perhaps the size preferred in it.
      const std::vector<uint32_t> sizes = attributeNumbers(attribute, 1, 3);
      for (uint32_t size : sizes) {
        if (size < 4 || size > 128 || !std::has_single_bit(size) || size < sizes[0]) {
          fail(diag::InvalidAttribute, attribute.location,
               "a wave size must be a power of two from 4 to 128, with the least first");
        }
      }
      function.waveSize = sizes.size() == 2 ? std::clamp(32U, sizes[0], sizes[1]) : sizes.back();
    } else if (attribute.name == "outputtopology" || (attribute.name == "shader" && attribute.arguments != nullptr &&
                                                      !attribute.arguments[1].is("\"compute\""))) {
      function.otherStage = true;
    }
  }
}

/// From after the name to past the body, which it leaves pending.
Function* Parser::signature(const Specifiers& specifiers, const Path& name) {
  if (specifiers.isAuto)
    fail(diag::InvalidDeclaration, name.name.location, "only a variable can be 'auto'; give the function's type");
  const Excursion excursion = enter(name.qualifier != nullptr ? scopes_.memberScope(name.qualifier) : scopes_.current);
  Function& function =
      program_.functions.emplace_back(Function{.name = scopes_.current->prefix + std::string(name.name.text()),
                                               .shortName = name.name.name,
                                               .location = name.name.location,
                                               .result = specifiers.type != nullptr ? specifiers.type : type(),
                                               .precise = specifiers.precise,
                                               .scope = scopes_.current,
                                               .instantiated = context_.inTemplate});
  if (scopes_.current->record != nullptr && !specifiers.isStatic) {
    function.self = &program_.variables.emplace_back(Variable{.name = names_.intern("this"),
                                                              .type = scopes_.current->record,
                                                              .location = function.location,
                                                              .byReference = true});
  }
  in_.expect("(");
  if (in_.peek().is("void") && in_.peek(1).is(")")) in_.take();
  for (bool more = !in_.peek().is(")"); more; more = in_.accept(",")) function.parameters.push_back(parameter());
  in_.expect(")");
  if (function.parameters.size() > kMaxParameters)
    exceed(function.location, "a function has more than {} parameters", kMaxParameters);
  function.result = dimensions(function.result);
  if (function.result->count == Type::kUnbounded)
    fail(diag::InvalidDeclaration, function.location, "a returned array needs a size");
  function.isConst = in_.accept("const");
  suffixes_.readLoose();
  functionAttributes(function, specifiers.attributes);
  vulkan_.apply(specifiers.attributes, function);
  if (in_.accept(";")) return &function;
  if (!in_.peek().is("{")) in_.unexpected("a function's body");
  for (const Variable* parameter : function.parameters) {
    if (incomplete_.contains(parameter->type))
      fail(diag::IncompleteType, parameter->location, "'{}' is not yet defined", nameOf(parameter->type));
  }
  if (incomplete_.contains(function.result))
    fail(diag::IncompleteType, function.location, "'{}' is not yet defined", nameOf(function.result));
  function.pending = in_.at;
  in_.skipBrackets();
  return &function;
}

/// Calls that were checked before a definition must find it.
Function* Parser::merge(Symbol& symbol, Function* function) {
  const std::vector<Function*>& alike = symbol.byParameters[canonicalTypes(function->parameters)];
  const auto found = std::ranges::find_if(alike, [&](const Function* known) {
    return sameQualifiers(*known, *function, program_.dialect) &&
           (!function->name.ends_with("operator") || same(known->result, function->result));
  });
  if (found == alike.end()) {
    symbol.add(function);
    return function;
  }
  Function& known = **found;
  if (function->instantiated && templates_.isSpecialized(&known) && (known.pending != nullptr || known.body != nullptr))
    return &known;
  const bool redefined =
      function->pending != nullptr && ((known.pending != nullptr && !known.instantiated) || known.body != nullptr);
  if (redefined || !same(known.result, function->result)) {
    throw Failure{diag::Redefinition,
                  function->location,
                  fmt::format("'{}' is already {}", known.name, redefined ? "defined" : "declared with another result"),
                  Failure::Reported::Always,
                  {{known.location, "it was declared here"}}};
  }
  if (function->pending == nullptr) {
    // Any declaration may add defaults.
    for (size_t i = 0; i < known.parameters.size(); ++i) {
      if (known.parameters[i]->initializer == nullptr)
        known.parameters[i]->initializer = function->parameters[i]->initializer;
    }
    return &known;
  }
  for (size_t i = 0; i < known.parameters.size(); ++i) {
    if (function->parameters[i]->initializer == nullptr)
      function->parameters[i]->initializer = known.parameters[i]->initializer;
  }
  function->self = known.self;
  function->firstCall = known.firstCall;
  // FXC takes the attribute from the first declaration, and DXC from the last.
  if (known.groupSize && (!function->groupSize || program_.dialect.fxc)) {
    function->groupSize = known.groupSize;
    function->groupSizeLocation = known.groupSizeLocation;
    function->groupSizeError = known.groupSizeError;
  }
  known = std::exchange(*function, {});
  return &known;
}

void Parser::checkDefaults(const Function& function) const {
  const auto hasDefault = [](const Variable* parameter) { return parameter->initializer != nullptr; };
  const auto first = std::ranges::find_if(function.parameters, hasDefault);
  const auto gap = std::find_if_not(first, function.parameters.end(), hasDefault);
  if (gap != function.parameters.end() && !function.instantiated)
    fail(diag::InvalidDeclaration, (*gap)->location, "'{}' needs a default, as it follows a parameter that has one",
         (*gap)->name->text);
}

void Parser::function(const Specifiers& specifiers) {
  const Path name = functionName();
  Scope* home = name.qualifier != nullptr ? name.qualifier : scopes_.current;
  // A prototype inside a function declares a function of the namespace around it.
  const bool isLocal = context_.function != nullptr;
  while (isLocal && home != scopes_.globals() && home->parent != nullptr &&
         (home->prefix.empty() || home->record != nullptr || home->holdsParameters))
    home = home->parent;
  Function* declared = signature(specifiers, name);
  if (isLocal && declared->pending != nullptr)
    fail(diag::InvalidDeclaration, name.name.location, "a function cannot be defined inside another");
  Symbol& symbol = home->symbols[specifiers.type == nullptr ? names_.intern(kConversionName) : name.name.name];
  Function* function = merge(symbol, declared);
  checkDefaults(*function);
  if (function->pending == nullptr || isLocal) return;
  if (function->instantiated) {
    if (function->firstCall) instances_.define(*function, function->firstCall);
    return;
  }
  if (openRecords_ > 0) {
    waitingMethods_.push_back(function);
  } else {
    body(*function, {});
  }
  if (function->groupSize && !function->otherStage && function->result->isVoid()) program_.shaders.push_back(function);
}

void Parser::body(Function& function, Location use) {
  const Depth depth = in_.nest();
  const Token* start = std::exchange(function.pending, nullptr);
  const Excursion excursion(*this, start, scopes_.create(function.scope),
                            {.function = &function, .inTemplate = function.instantiated, .instantiatedAt = use});
  try {
    for (Variable* parameter : function.parameters) {
      if (!parameter->name->text.empty())
        scopes_.declare({.location = parameter->location, .name = parameter->name}, &Symbol::isValue).variable =
            parameter;
    }
    const size_t effects = check_.effects;
    function.body = statements();
    function.hasEffects = check_.effects != effects;
    if (!function.result->isVoid() && !diagnostics_.hasErrors() && canFinish(function.body)) {
      if (!allowsOpenEnd(options_.warnings)) function.openEnd = in_.previous().location;
      diagnostics_.warning(diag::ReturnType, in_.previous().location,
                           fmt::format("'{}' can end without returning a value", function.name));
    }
  } catch (const Failure& failure) {
    if (failure.reported != Failure::Reported::IfReached) failure.report(diagnostics_);
    function.unsupported = failure;
    function.body = newStmt(Stmt::Kind::Block, function.location);
  }
}

}  // namespace wavelane::hlsl
