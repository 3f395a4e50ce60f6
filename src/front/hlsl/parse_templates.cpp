#include <algorithm>

#include "front/hlsl/parser.h"

namespace wavelane::hlsl {
namespace {

/// How deep a run of tokens is in angle brackets and round ones. Inside round ones, `<` and `>` are operators.
class Brackets {
 public:
  void pass(const Token& token) {
    round_ += token.is("(") ? 1 : token.is(")") ? -1 : 0;
    if (round_ == 0) angles_ += token.is("<") ? 1 : token.is(">") ? -1 : 0;
  }
  bool open() const { return round_ > 0 || angles_ > 0; }

 private:
  int round_ = 0;
  int angles_ = 0;
};

/// The start of each item of the list that `open` opens, and then of what follows the list.
std::vector<const Token*> splitList(const Token* open) {
  std::vector<const Token*> starts = {open + 1};
  Brackets brackets;
  for (const Token* token = open + 1; !token->isEnd(); brackets.pass(*token++)) {
    if (brackets.open()) continue;
    const bool closes = token->is(open->is("(") ? ")" : ">");
    if (closes || token->is(",")) starts.push_back(token + 1);
    if (closes) break;
  }
  return starts;
}

void addTemplate(std::vector<Template*>& alike, Template& generic) {
  if (alike.size() == kMaxTemplatesOfName)
    exceed(generic.name.location, "more than {} templates are named '{}'", kMaxTemplatesOfName, generic.name.text());
  alike.push_back(&generic);
}

}  // namespace

/// Finds a template's arguments by matching the tokens of a type against an actual type. It binds what it can, and
/// ignores the rest: parsing the tokens with those arguments then shows whether the types agree.
class Parser::Deduction {
 public:
  Deduction(const Template& generic, Types& types, const TemplateArguments& given)
      : generic_(generic), types_(types), found_(generic.parameters.size()), given_(given.size()) {
    std::ranges::copy(given, found_.begin());
  }

  /// With `weak`, as for a literal, a parameter that is already bound is left alone.
  void match(const Token* first, const Token* end, TemplateArgument actual, bool weak) {
    const Token* at = first;
    while (at != end && !at->is("=") && !at->is(":") && indexOf(*at) == found_.size() && !at[1].is("<")) ++at;
    const Token* after = at != end && at[1].is("<") ? splitList(at + 1).back() : first;
    for (; after < end && !after->is("=") && !actual.value; ++after) {
      if (!after->is("[")) continue;
      if (!actual.type->isArray()) return void(failed_ = true);
      ++specificity;
      if (after[1].isWord() && after[2].is("]")) bind(after[1], number(actual.type->count), weak);
      actual.type = actual.type->element;
    }
    if (at == end || !at->isWord()) return void(specificity += 2);
    if (at[1].is("<")) return matchArguments(*at, actual.type, weak);
    if (!at[1].is("::") && (!actual.value || at + 1 == end)) bind(*at, actual, weak);
  }

  /// Those that were found, up to the first that was not.
  std::optional<TemplateArguments> result() const {
    if (failed_) return std::nullopt;
    return TemplateArguments(found_.begin(), std::ranges::find(found_, nullptr, &TemplateArgument::type));
  }

  uint32_t specificity = 0;

 private:
  size_t indexOf(const Token& token) const {
    return std::ranges::find(generic_.parameters, token.name, &Template::Parameter::name) - generic_.parameters.begin();
  }

  TemplateArgument number(uint32_t value) { return {types_.scalar(Scalar::Int), value}; }

  void bind(const Token& token, const TemplateArgument& actual, bool weak) {
    const size_t index = indexOf(token);
    if (index == found_.size() || index < given_) return;
    if (found_[index].type == nullptr) return void(found_[index] = actual);
    ++specificity;
    failed_ |= !weak && !(found_[index] == actual);
  }

  TemplateArguments argumentsOf(const Token& name, const Type* type) {
    if (name.is("vector") && type->kind == Type::Kind::Vector)
      return {{types_.scalar(type->scalar)}, number(type->columns)};
    if (name.is("matrix") && type->isMatrix())
      return {{types_.scalar(type->scalar)}, number(type->rows), number(type->columns)};
    if (type->isObject(kHasElement) && name.is(type->object->name)) return {{type->element}};
    for (; type != nullptr; type = type->base) {
      if (type->origin != nullptr && type->origin->name.name == name.name) return type->arguments;
    }
    return {};
  }

  void matchArguments(const Token& name, const Type* type, bool weak) {
    const std::vector<const Token*> starts = splitList(&name + 1);
    if (starts.back()->is("::")) return;
    const TemplateArguments actual = argumentsOf(name, type);
    ++specificity;
    for (size_t i = 0; i < actual.size() && i + 1 < starts.size(); ++i)
      match(starts[i], starts[i + 1] - 1, actual[i], weak);
  }

  const Template& generic_;
  Types& types_;
  TemplateArguments found_;
  size_t given_;
  bool failed_ = false;
};

void Parser::skipTemplateArgument() {
  for (Brackets brackets; brackets.open() || (!peek().is(",") && !peek().is(">")); brackets.pass(take())) {
    if (peek().isEnd() || peek().is(";")) unexpected("'>'");
  }
}

std::vector<Template::Parameter> Parser::templateParameters() {
  std::vector<Template::Parameter> parameters;
  expect("<");
  for (bool more = !peek().is(">"); more; more = accept(",")) {
    Template::Parameter& parameter = parameters.emplace_back();
    const bool isType = (peek().is("typename") || peek().is("class")) && !peek(2).is("<") && !peek(2).is("::");
    const Token* first = state_.at;
    skipTemplateArgument();
    const Token* end = first;
    for (Brackets brackets; end != state_.at && (brackets.open() || !end->is("="));) brackets.pass(*end++);
    if (end == first) unexpected("a template's parameter");
    if (!isType) parameter.type = first;
    if (end != state_.at) parameter.fallback = end + 1;
    if (end - first > 1 && end[-1].isWord() && !end[-2].is("::")) parameter.name = end[-1].name;
  }
  if (parameters.size() > kMaxParameters)
    exceed(peek().location, "a template has more than {} parameters", kMaxParameters);
  expect(">");
  return parameters;
}

void Parser::templateDeclaration() {
  take();
  Template& generic = templates_.emplace_back(Template{.parameters = templateParameters(), .scope = state_.scope});
  generic.declaration = state_.at;
  if ((peek().is("struct") || peek().is("class")) && !peek(2).isWord()) return structTemplate(generic);
  if (!accept("using")) return functionTemplate(generic);
  generic.kind = Template::Kind::Alias;
  generic.name = expectName("a type's name");
  expect("=");
  generic.declaration = state_.at;
  skipUntil(";");
  declare(generic.name, &Symbol::isScope).typeTemplate = &generic;
}

void Parser::structTemplate(Template& generic) {
  take();
  generic.kind = Template::Kind::Struct;
  generic.name = expectName("a struct's name");
  if (peek().is("<")) {
    generic.pattern = &take();
    do {
      skipTemplateArgument();
    } while (accept(","));
    expect(">");
  }
  generic.declaration = state_.at;
  skipUntil("{;");
  generic.defined = peek().is("{");
  if (generic.defined) skipBrackets();
  expect(";");

  Template* primary = state_.scope->symbols[generic.name.name].typeTemplate;
  if (generic.pattern != nullptr) {
    if (primary == nullptr) undeclared({generic.name}, "no template to specialise is named");
    specializeStruct(*primary, generic);
  } else if (primary == nullptr || (primary->defined && generic.defined)) {
    declare(generic.name, &Symbol::isScope).typeTemplate = &generic;
  } else if (generic.defined) {
    generic.specializations = primary->specializations;
    generic.fullSpecializations = primary->fullSpecializations;
    *primary = generic;
  }
}

void Parser::specializeStruct(Template& primary, Template& specialization) {
  if (!specialization.parameters.empty()) return addTemplate(primary.specializations, specialization);
  const Excursion excursion = visit(specialization.pattern, state_.scope);
  TemplateArguments arguments = templateArguments();
  bind(primary, arguments, specialization.name.location);
  primary.fullSpecializations[arguments] = &specialization;
}

void Parser::functionTemplate(Template& generic) {
  Template* owner = nullptr;
  attributes();
  for (Brackets brackets; brackets.open() || !peek().is("("); brackets.pass(take())) {
    if (peek().isEnd() || peek().is(";") || peek().is("{")) unexpected("a function's parameters");
    if (brackets.open()) continue;
    if (generic.name.name != nullptr && (peek().is("=") || peek().is("["))) return variableTemplate(generic);
    if (peek().is("operator")) {
      generic.name = functionName().name;
      break;
    }
    if (peek().isWord()) generic.name = peek();
    if (generic.name.name != nullptr && peek().is("::") && peek(2).is("(") && state_.at[-1].is(">")) {
      const Symbol* symbol = state_.scope->find(generic.name.name, &Symbol::isType);
      if (symbol == nullptr || symbol->typeTemplate == nullptr) undeclared({generic.name}, "unknown template");
      owner = symbol->typeTemplate;
    }
  }
  if (generic.name.name == nullptr) unexpected("a function's name");
  generic.pattern = state_.at;
  skipUntil("{;");
  generic.defined = peek().is("{");
  generic.defined ? skipBrackets() : void(take());
  if (generic.parameters.empty()) return specializeFunction(generic);
  if (owner == nullptr) return addFunctionTemplate(generic);
  owner->methods.push_back(&generic);
  for (const auto& [arguments, instance] : std::map(owner->types)) {
    if (arguments == instance->arguments) defineMethod(generic, *instance);
  }
}

void Parser::variableTemplate(Template& generic) {
  if (state_.at[-1].is(">")) fail(generic.name.location, "a variable template cannot be specialised");
  generic.kind = Template::Kind::Variable;
  skipUntil(";");
  declare(generic.name, &Symbol::isAnything).variableTemplate = &generic;
}

Variable* Parser::instantiateVariable(Template& generic, TemplateArguments arguments, Location use) {
  Scope* scope = bind(generic, arguments, use);
  if (const auto known = generic.variables.find(arguments); known != generic.variables.end()) return known->second;
  countInstance(use);
  const Excursion excursion = visit(generic.declaration, scope);
  Specifiers declared = specifiers();
  if (declared.type == nullptr) unexpected("a type");
  declared.isStatic = true;
  return generic.variables[arguments] = variable(declared);
}

void Parser::defineMethod(const Template& method, const Type& instance) {
  Symbol* symbol = instance.scope->member(method.name.name, &Symbol::isCallable);
  if (symbol == nullptr) return;
  TemplateArguments arguments = instance.arguments;
  Scope* scope = bind(method, arguments, method.name.location);
  scope->parent = instance.scope;
  scope->record = &instance;
  const Excursion excursion = visit(method.declaration, scope);
  const Specifiers declared = specifiers();
  Function* function = merge(*symbol, signature(declared, {functionName().name}));
  if (function->firstCall) define(*function, function->firstCall);
}

void Parser::addFunctionTemplate(Template& generic) {
  std::vector<Template*>& overloads = state_.scope->symbols[generic.name.name].functionTemplates;
  const auto promised = std::ranges::find_if(overloads, [&](const Template* known) {
    return !known->defined && known->parameters.size() == generic.parameters.size() &&
           splitList(known->pattern).size() == splitList(generic.pattern).size();
  });
  if (promised == overloads.end()) return addTemplate(overloads, generic);
  // Instances that were called before the definition get their bodies now.
  for (auto& [arguments, function] : generic.functions = std::exchange(*promised, &generic)->functions) {
    TemplateArguments bound = arguments;
    if (function == nullptr || function->body != nullptr) continue;
    const Location use = function->firstCall;
    Variable* self = function->self;
    *function = *templateSignature(generic, bind(generic, bound, function->location));
    function->self = self;
    if (use) define(*function, use);
  }
}

void Parser::specializeFunction(const Template& specialization) {
  TemplateArguments given;
  const Excursion excursion = visit(specialization.declaration, state_.scope);
  const Specifiers declared = specifiers();
  const Path name = functionName();
  if (peek().is("<")) given = templateArguments();
  Function* function = signature(declared, name);
  if (name.qualifier != nullptr && name.qualifier->record != nullptr &&
      name.qualifier->symbols[name.name.name].functionTemplates.empty()) {
    return void(merge(name.qualifier->symbols[name.name.name], function));
  }
  std::deque<Expr> stands;
  std::vector<const Expr*> arguments;
  for (const Variable* parameter : function->parameters)
    arguments.push_back(&stands.emplace_back(Expr{.type = parameter->type}));
  const Symbol* symbol = lookUp(name, &Symbol::isCallable);
  for (Template* generic : symbol != nullptr ? symbol->functionTemplates : std::vector<Template*>()) {
    uint32_t specificity = 0;
    const std::optional<TemplateArguments> deduced = deduceCall(*generic, given, arguments, specificity);
    if (deduced && splitList(generic->pattern).size() == splitList(specialization.pattern).size()) {
      generic->functions[*deduced] = function;
      return;
    }
  }
  fail(name.name.location, "no template named '{}' matches this specialisation", name.name.text());
}

void Parser::countInstance(Location use) {
  if (++instances_ > kMaxTemplateInstances) exceed(use, "templates have more than {} instances", kMaxTemplateInstances);
}

/// A scope in which the parameters name the arguments, to which it adds the defaults.
Scope* Parser::bind(const Template& generic, TemplateArguments& arguments, Location use) {
  if (arguments.size() > generic.parameters.size())
    fail(use, "'{}' is given too many template arguments", generic.name.text());
  Scope* scope = newScope(generic.scope, generic.scope->prefix);
  scope->record = generic.scope->record;
  for (size_t i = 0; i < generic.parameters.size(); ++i) {
    const Template::Parameter& parameter = generic.parameters[i];
    if (i == arguments.size()) {
      if (parameter.fallback == nullptr) fail(use, "'{}' is given too few template arguments", generic.name.text());
      const Excursion excursion = visit(parameter.fallback, scope);
      arguments.push_back(templateArgument());
    }
    if (arguments[i].value.has_value() != (parameter.type != nullptr)) {
      fail(use, "template argument {} of '{}' must be a {}", i + 1, generic.name.text(),
           parameter.type != nullptr ? "value" : "type");
    }
    Symbol symbol{.type = parameter.type == nullptr ? arguments[i].type : nullptr};
    if (parameter.type != nullptr) {
      const Excursion excursion = visit(parameter.type, scope);
      const Type* declared = type();
      if (!declared->isScalar() || isFloat(declared->scalar))
        fail(parameter.type->location, "a template's value must be an integer");
      if (declared->scalar == Scalar::Bool) arguments[i].value = *arguments[i].value != 0 ? 1 : 0;
      symbol.constant = check_.literal(declared, *arguments[i].value, use);
    }
    if (parameter.name != nullptr) scope->symbols[parameter.name] = symbol;
  }
  return scope;
}

std::pair<Template*, Scope*> Parser::chooseSpecialization(Template& generic, const TemplateArguments& arguments,
                                                          Location use) {
  if (const auto full = generic.fullSpecializations.find(arguments); full != generic.fullSpecializations.end()) {
    TemplateArguments none;
    return {full->second, bind(*full->second, none, use)};
  }
  check_.countTrials(generic.specializations.size() * kTrialsPerTemplate, use);
  std::pair<Template*, Scope*> best;
  uint32_t highest = 0;
  for (Template* candidate : generic.specializations) {
    Deduction deduction(*candidate, types_, {});
    const std::vector<const Token*> starts = splitList(candidate->pattern);
    for (size_t i = 0; i < arguments.size() && i + 1 < starts.size(); ++i)
      deduction.match(starts[i], starts[i + 1] - 1, arguments[i], false);
    std::optional<TemplateArguments> deduced = deduction.result();
    const uint32_t rank = deduction.specificity + 1;
    if (!deduced || rank <= highest) continue;
    try {
      Scope* scope = bind(*candidate, *deduced, use);
      const Excursion excursion = visit(candidate->pattern, scope);
      TemplateArguments spelled = templateArguments();
      bind(generic, spelled, use);
      if (spelled != arguments) continue;
      best = {candidate, scope};
      highest = rank;
    } catch (const Failure&) {
      continue;
    }
  }
  return best;
}

const Type* Parser::instantiateType(Template& generic, TemplateArguments arguments, Location use) {
  if (const auto known = generic.types.find(arguments); known != generic.types.end()) return known->second;
  const Depth depth = nest();
  countInstance(use);
  const TemplateArguments given = arguments;
  Scope* scope = bind(generic, arguments, use);
  if (arguments != given) return generic.types[given] = instantiateType(generic, arguments, use);
  Template* chosen = &generic;
  if (const auto special = chooseSpecialization(generic, arguments, use); special.first != nullptr)
    std::tie(chosen, scope) = special;
  const Excursion excursion = visit(chosen->declaration, scope);
  if (generic.kind == Template::Kind::Alias) return generic.types[arguments] = type();

  state_.instantiatedAt = use;
  Type* instance = types_.newStruct(generic.scope->prefix + std::string(generic.name.text()) + nameOf(arguments));
  instance->origin = &generic;
  instance->arguments = arguments;
  instance->scope = scope;
  if (!chosen->defined) return instance;
  scope->symbols[generic.name.name] = {.type = instance, .typeTemplate = &generic};
  generic.types[arguments] = instance;
  recordBody(*instance, scope);
  for (const Template* method : chosen->methods) defineMethod(*method, *instance);
  return instance;
}

std::optional<TemplateArguments> Parser::deduceCall(Template& generic, const TemplateArguments& given,
                                                    const std::vector<const Expr*>& arguments, uint32_t& specificity) {
  const std::vector<const Token*> starts = splitList(generic.pattern);
  if (given.size() > generic.parameters.size() || arguments.size() >= starts.size()) return std::nullopt;
  Deduction deduction(generic, types_, given);
  for (bool literals : {false, true}) {
    for (size_t i = 0; i < arguments.size(); ++i) {
      const Type* type = settledType(types_, *arguments[i]);
      if ((type != arguments[i]->type) == literals)
        deduction.match(starts[i], starts[i + 1] - 1, {type->canonical}, literals);
    }
  }
  specificity = deduction.specificity;
  std::optional<TemplateArguments> deduced = deduction.result();
  try {
    if (deduced && !generic.functions.contains(*deduced)) bind(generic, *deduced, generic.name.location);
  } catch (const Failure&) {
    return std::nullopt;
  }
  return deduced;
}

Function* Parser::templateSignature(const Template& generic, Scope* scope) {
  const Excursion excursion = visit(generic.declaration, scope);
  const Specifiers declared = specifiers();
  return signature(declared, functionName());
}

/// A signature that has an error with these arguments only takes the template out of the running.
Instantiator::Instance Parser::instantiate(Template& generic, const TemplateArguments& given, const Exprs& arguments) {
  const Depth depth = nest();
  Instance instance;
  std::optional<TemplateArguments> deduced =
      deduceCall(generic, given, {arguments.begin(), arguments.end()}, instance.specificity);
  if (!deduced) return {};
  const auto [entry, added] = generic.functions.try_emplace(*deduced);
  if (added) {
    countInstance(peek().location);
    try {
      entry->second = templateSignature(generic, bind(generic, *deduced, generic.name.location));
    } catch (const Failure& failure) {
      generic.rejection = failure;
      return {};
    }
  }
  instance.function = entry->second;
  return instance;
}

void Parser::define(Function& function, Location use) {
  if (!function.firstCall) function.firstCall = use;
  if (function.instantiated && function.pending != nullptr) body(function, use);
}

}  // namespace wavelane::hlsl
