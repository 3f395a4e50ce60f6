// Parser: the declarations of templates. Little is checked here: it finds the name and the extent of each, and files
// it where parse_instances.cpp will look.
#include <algorithm>
#include <string>
#include <utility>

#include "front/hlsl/brackets.h"
#include "front/hlsl/parser.h"

namespace wavelane::hlsl {
namespace {

void addTemplate(std::vector<Template*>& alike, Template& generic) {
  if (alike.size() == kMaxTemplatesOfName)
    exceed(generic.name.location, "more than {} templates are named '{}'", kMaxTemplatesOfName, generic.name.text());
  alike.push_back(&generic);
}

/// A definition may leave out the defaults that an earlier declaration gave.
void inheritDefaults(Template& definition, const Template& earlier) {
  for (size_t i = 0; i < std::min(definition.parameters.size(), earlier.parameters.size()); ++i) {
    if (definition.parameters[i].fallback == nullptr)
      definition.parameters[i].fallback = earlier.parameters[i].fallback;
  }
}

/// Gives a struct or a variable that was declared its tokens. It keeps its specialisations and instances.
void defineTemplate(Template& promised, Template& definition) {
  inheritDefaults(definition, promised);
  promised.parameters = definition.parameters;
  promised.scope = definition.scope;
  promised.declaration = definition.declaration;
  promised.afterName = definition.afterName;
  promised.defined = true;
}

/// The tokens of the `enable_if<...>::type` among a function's template parameters and in its result, with the
/// parameters as numbers. Patterns cannot tell such overloads apart.
std::vector<std::string> conditionsOf(const Template& generic) {
  std::vector<std::string> words;
  const auto add = [&](const Token* first) {
    const Token* open = first;
    while (open->isWord() || open->is("::")) ++open;
    if (!open->is("<")) return;
    std::vector<std::string> own;
    const Token* token = open;
    Brackets brackets;
    do {
      const auto parameter = std::ranges::find(generic.parameters, token->name, &Template::Parameter::name);
      const bool isParameter = parameter != generic.parameters.end();
      own.push_back(isParameter ? fmt::format("#{}", parameter - generic.parameters.begin())
                                : std::string(token->text()));
      brackets.pass(*token++);
    } while (brackets.open() && !token->isEnd());
    if (token->is("::")) words.insert(words.end(), own.begin(), own.end());
  };
  for (const Template::Parameter& parameter : generic.parameters) {
    if (parameter.type != nullptr) add(parameter.type);
  }
  add(generic.declaration);
  return words;
}

/// Gives a function that was declared, and perhaps called, its definition.
void fulfil(Function& promised, const Function& definition) {
  Variable* self = promised.self;
  const Location firstCall = promised.firstCall;
  for (size_t i = 0; i < std::min(promised.parameters.size(), definition.parameters.size()); ++i) {
    if (definition.parameters[i]->initializer == nullptr)
      definition.parameters[i]->initializer = promised.parameters[i]->initializer;
  }
  promised = definition;
  promised.self = self;
  promised.firstCall = firstCall;
}

}  // namespace

Template::Parameter Parser::templateParameter() {
  const bool isType = (peek().is("typename") || peek().is("class")) && !peek(2).is("<") && !peek(2).is("::");
  Template::Parameter parameter{.isTemplate = peek().is("template")};
  const Token* first = state_.at;
  skipTemplateArgument();
  const Token* end = first;
  for (Brackets brackets; end != state_.at && (brackets.open() || !end->is("="));) brackets.pass(*end++);
  if (end == first) unexpected("a template's parameter");
  if (!isType && !parameter.isTemplate) parameter.type = first;
  if (end != state_.at) parameter.fallback = end + 1;
  if (end - first > 1 && end[-1].isWord() && !end[-2].is("::")) parameter.name = end[-1].name;
  if (end - first > 1 && (end[-1].is("...") || end[-2].is("...")))
    fail(first->location, "HLSL has no variadic templates");
  return parameter;
}

std::vector<Template::Parameter> Parser::templateParameters() {
  std::vector<Template::Parameter> parameters;
  expect("<");
  for (bool more = !peek().is(">"); more; more = accept(",")) parameters.push_back(templateParameter());
  if (parameters.size() > kMaxParameters)
    exceed(peek().location, "a template has more than {} parameters", kMaxParameters);
  expect(">");
  return parameters;
}

void Parser::templateDeclaration() {
  const Depth depth = nest();
  expect("template");
  if (!peek().is("<")) return explicitInstantiation();
  Template& generic = templates_.emplace_back(Template{.parameters = templateParameters(), .scope = state_.scope});
  generic.declaration = state_.at;
  // `template<> template<class U>` starts a member template of one instance.
  if (generic.parameters.empty() && peek().is("template")) return templateDeclaration();
  if ((peek().is("struct") || peek().is("class")) && !peek(2).isWord()) return structTemplate(generic);
  if (accept("using")) return aliasTemplate(generic);

  while (accept("template")) templateParameters();
  const Declarator declared = declarator();
  generic.name = declared.name;
  generic.defined = skipDefinition(declared.isFunction);
  if (Template* owner = ownerOf(generic, declared)) return addMember(*owner, generic);
  if (declared.isFunction) return functionTemplate(generic, declared);
  variableTemplate(generic, declared);
}

/// It asks only that the instance exist, and any that is used does.
void Parser::explicitInstantiation() {
  if (peek().is("struct") || peek().is("class")) {
    type();
    expect(";");
    return;
  }
  const Specifiers declared = specifiers();
  const Path name = functionName();
  if (lookUp(name, &Symbol::isAnything) == nullptr) undeclared(name, "unknown template");
  if (!declared.attributes.empty()) fail(name.name.location, "an explicit instantiation takes no attributes");
  skipUntil(";");
  take();
}

/// Finds the name that is declared, without parsing the type before it, and stops after it.
Parser::Declarator Parser::declarator() {
  Declarator found;
  attributes();
  Brackets brackets;
  for (;; brackets.pass(take())) {
    if (peek().isEnd() || peek().is("{") || peek().is("}")) unexpected("a function's parameters");
    if (brackets.open() && !peek().is(";")) continue;
    if (startsDecltype()) {
      take();
      continue;
    }
    if (peek().is("(") || peek().is("=") || peek().is("[") || peek().is(";")) break;
    if (peek().is("<")) found.arguments = state_.at;
    if (!peek().isWord()) continue;
    if (found.path == nullptr || !state_.at[-1].is("::")) found.path = state_.at;
    found.last = state_.at;
    found.name = peek();
    found.arguments = nullptr;
    if (peek().is("operator")) {
      found.name = functionName().name;
      if (peek().isWord()) skipUntil("(");
      break;
    }
  }
  if (found.path == nullptr) unexpected("a function's name");
  found.isFunction = peek().is("(");
  found.end = state_.at;
  return found;
}

/// Whether it has a body or an initialiser.
bool Parser::skipDefinition(bool isFunction) {
  const Token* start = state_.at;
  skipUntil(isFunction ? "{;" : ";");
  if (peek().is("{")) {
    skipBrackets();
    return true;
  }
  take();
  return !isFunction && std::any_of(start, state_.at, [](const Token& token) { return token.is("="); });
}

/// The struct template of which this defines a member, as in `template<class T> void Box<T>::open()`.
Template* Parser::ownerOf(Template& generic, const Declarator& declared) {
  if (!generic.isMentioned(declared.path, declared.last)) return nullptr;
  const Excursion excursion = visit(declared.path, state_.scope);
  const Path name = templateName();
  const Symbol* symbol = lookUp(name, &Symbol::isType);
  if (symbol == nullptr || symbol->typeTemplate == nullptr || !peek().is("<")) undeclared(name, "unknown template");
  generic.kind = Template::Kind::Member;
  generic.pattern = state_.at;
  return symbol->typeTemplate;
}

void Parser::addMember(Template& owner, Template& member) {
  addTemplate(owner.members, member);
  // Defining it may make more instances, which find it for themselves.
  for (const auto& [instance, source] : std::vector(owner.instances)) defineMember(member, *instance, *source);
}

/// The struct or namespace that a qualified name is in, or null.
Scope* Parser::qualifierOf(const Declarator& declared) {
  if (declared.path == declared.last) return nullptr;
  const Excursion excursion = visit(declared.path, state_.scope);
  return path().qualifier;
}

void Parser::aliasTemplate(Template& generic) {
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
  const Path name = templateName();
  generic.name = name.name;
  if (peek().is("<")) {
    generic.pattern = state_.at;
    skipTemplateArguments();
  }
  const bool isNested = peek().is("::");
  if (!isNested) generic.declaration = state_.at;
  skipUntil("{;");
  generic.defined = peek().is("{");
  if (generic.defined) skipBrackets();
  expect(";");

  Scope& home = name.qualifier != nullptr ? *name.qualifier : *state_.scope;
  Template* primary = home.symbols[generic.name.name].typeTemplate;
  if (generic.pattern != nullptr && primary == nullptr) undeclared(name, "no template to specialise is named");
  if (isNested) {
    if (primary == nullptr) undeclared(name, "unknown template");
    generic.kind = Template::Kind::Member;
    return addMember(*primary, generic);
  }
  if (name.qualifier != nullptr) generic.scope = memberScope(name.qualifier);
  if (generic.pattern != nullptr) {
    addSpecialization(*primary, generic);
  } else if (primary == nullptr || (primary->defined && generic.defined)) {
    declare(generic.name, &Symbol::isScope).typeTemplate = &generic;
  } else if (generic.defined) {
    defineTemplate(*primary, generic);
  }
  if (primary == nullptr || !generic.defined) return;
  for (Type* instance : std::exchange(primary->promisedInstances, {})) defineInstance(*instance, generic.name.location);
}

void Parser::addSpecialization(Template& primary, Template& specialization) {
  if (!specialization.parameters.empty()) {
    std::erase_if(primary.specializations,
                  [&](Template* known) { return !known->defined && haveSamePatterns(*known, specialization); });
    return addTemplate(primary.specializations, specialization);
  }
  const Excursion excursion = visit(specialization.pattern, state_.scope);
  TemplateArguments arguments = templateArguments();
  bind(primary, arguments, specialization.name.location);
  const auto instance = primary.types.find(arguments);
  const bool late =
      (instance != primary.types.end() && instance->second->complete) || primary.variables.contains(arguments);
  Template*& known = primary.fullSpecializations[arguments];
  if (known != nullptr && known->defined && !specialization.defined) return;
  if (late || (known != nullptr && known->defined)) {
    fail(specialization.name.location, "'{}{}' is already {}", primary.name.text(), nameOf(arguments),
         known != nullptr ? "specialised" : "in use, so it cannot be specialised here");
  }
  known = &specialization;
}

void Parser::variableTemplate(Template& generic, const Declarator& declared) {
  generic.kind = Template::Kind::Variable;
  generic.pattern = declared.arguments;
  generic.afterName = declared.end;
  Scope* qualifier = qualifierOf(declared);
  if (qualifier != nullptr) generic.scope = memberScope(qualifier);
  const Path name{declared.name, qualifier};
  const Symbol* symbol =
      qualifier != nullptr || generic.pattern != nullptr ? lookUp(name, &Symbol::isAnything) : nullptr;
  Template* primary = symbol != nullptr ? symbol->variableTemplate : nullptr;
  if (generic.pattern != nullptr) {
    if (primary == nullptr) undeclared(name, "no template to specialise is named");
    addSpecialization(*primary, generic);
  } else if (qualifier == nullptr) {
    declare(generic.name, &Symbol::isAnything).variableTemplate = &generic;
  } else if (primary != nullptr) {
    defineTemplate(*primary, generic);
  } else {
    // `template<> const int Box<int>::kSize = 4`
    const Excursion excursion = visit(generic.declaration, state_.scope);
    specializedMembers_.insert(variable(specifiers()));
  }
}

/// Another declaration of the same function template, where one of the two lacks a body.
Template** Parser::findPromise(std::vector<Template*>& overloads, Template& generic, bool isQualified) {
  Template** alike = nullptr;
  for (Template*& known : overloads) {
    if ((known->defined && generic.defined) || known->parameters.size() != generic.parameters.size()) continue;
    if (patternsOf(*known).size() != patternsOf(generic).size() || !haveSamePatterns(*known, generic)) continue;
    if (conditionsOf(*known) == conditionsOf(generic)) return &known;
    // Outside its struct, a member spells its types in another way.
    if (isQualified && alike == nullptr) alike = &known;
  }
  return alike;
}

void Parser::functionTemplate(Template& generic, const Declarator& declared) {
  generic.pattern = declared.end;
  if (generic.parameters.empty()) return specializeFunction(generic);
  if (declared.arguments != nullptr)
    fail(declared.name.location, "a function template cannot be partly specialised; overload it");
  Scope* qualifier = qualifierOf(declared);
  if (qualifier != nullptr) generic.scope = memberScope(qualifier);
  Scope& home = qualifier != nullptr ? *qualifier : *state_.scope;
  std::vector<Template*>& overloads = home.symbols[generic.name.name].functionTemplates;
  Template** promised = findPromise(overloads, generic, qualifier != nullptr);
  if (promised == nullptr) {
    if (qualifier != nullptr) undeclared({declared.name, qualifier}, "no such template was declared:");
    return addTemplate(overloads, generic);
  }
  if (!generic.defined) return;
  Template& earlier = **promised;
  inheritDefaults(generic, earlier);
  generic.promise = &earlier;
  generic.functions = earlier.functions;
  *promised = &generic;
  // Instances that were called before the definition get their bodies now.
  for (const auto& [arguments, function] : earlier.functions) {
    if (function == nullptr || function->body != nullptr || function->pending != nullptr) continue;
    TemplateArguments bound = arguments;
    fulfil(*function, *signatureIn(generic, bind(generic, bound, function->location)));
    if (function->firstCall) define(*function, function->firstCall);
  }
}

/// An instance's signature. Only the first declaration says `static`, and gives the defaults.
Function* Parser::templateSignature(const Template& generic, TemplateArguments arguments) {
  Function* function = signatureIn(generic, bind(generic, arguments, generic.name.location));
  if (generic.promise == nullptr) return function;
  Function* promised = signatureIn(*generic.promise, bind(*generic.promise, arguments, generic.name.location));
  fulfil(*promised, *function);
  return promised;
}

Function* Parser::signatureIn(const Template& generic, Scope* scope) {
  const Excursion excursion = visit(generic.declaration, scope);
  const Specifiers declared = specifiers();
  return signature(declared, functionName());
}

/// The arguments for which a template has the types of `function`, if there are any.
std::optional<TemplateArguments> Parser::argumentsThatGive(const Function& function, Template& generic,
                                                           const TemplateArguments& given) {
  const Patterns& patterns = patternsOf(generic);
  if (patterns.size() != function.parameters.size() || given.size() > generic.parameters.size()) return std::nullopt;
  Deduction deduction(types_, generic.parameters.size(), given);
  for (size_t i = 0; i < patterns.size(); ++i)
    deduction.match(patterns[i], Pattern::of({function.parameters[i]->type}));
  try {
    const Excursion excursion = visit(generic.declaration, generic.scope);
    deduction.match(typePattern(generic), Pattern::of({function.result}), true);
    std::optional<TemplateArguments> deduced = deduction.result();
    if (!deduced) return std::nullopt;
    const Function* instance = signatureIn(generic, bind(generic, *deduced, function.location));
    return canonicalTypes(instance->parameters) == canonicalTypes(function.parameters) ? deduced : std::nullopt;
  } catch (const Failure&) {
    return std::nullopt;
  }
}

void Parser::specializeFunction(const Template& specialization) {
  const Excursion excursion = visit(specialization.declaration, state_.scope);
  const Specifiers declared = specifiers();
  const Path name = functionName();
  const TemplateArguments given = peek().is("<") ? templateArguments() : TemplateArguments();
  Function* function = signature(declared, name);
  Symbol* symbol = lookUp(name, &Symbol::isCallable);
  if (symbol == nullptr) undeclared(name, "no template to specialise is named");

  Template* best = nullptr;
  TemplateArguments arguments;
  for (Template* generic : symbol->functionTemplates) {
    const std::optional<TemplateArguments> deduced = argumentsThatGive(*function, *generic, given);
    if (!deduced || (best != nullptr && !isMoreSpecialized(*generic, *best))) continue;
    best = generic;
    arguments = *deduced;
  }
  if (best == nullptr && name.qualifier != nullptr && name.qualifier->record != nullptr) {
    // `template<> void Box<int>::open()`
    specializedMembers_.insert(merge(*symbol, function));
    return;
  }
  if (best == nullptr) fail(name.name.location, "no template named '{}' matches this specialisation", name.name.text());
  Function*& known = best->functions[arguments];
  if (known == nullptr) known = templateSignature(*best, arguments);
  if (known->body != nullptr) {
    fail(name.name.location, "'{}{}' is already in use, so it cannot be specialised here", name.name.text(),
         nameOf(arguments));
  }
  fulfil(*known, *function);
  if (known->firstCall) define(*known, known->firstCall);
}

}  // namespace wavelane::hlsl
