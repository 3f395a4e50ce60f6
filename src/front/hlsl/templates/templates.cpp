#include "front/hlsl/templates/templates.h"

#include <algorithm>
#include <string>
#include <utility>

#include "front/hlsl/parse/brackets.h"
#include "front/hlsl/parse/parser.h"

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

}  // namespace

Template::Parameter Templates::templateParameter() {
  const bool isType =
      (in_.peek().is("typename") || in_.peek().is("class")) && !in_.peek(2).is("<") && !in_.peek(2).is("::");
  Template::Parameter parameter{.isTemplate = in_.peek().is("template")};
  const Token* first = in_.at;
  in_.skipTemplateArgument();
  const Token* end = first;
  for (Brackets brackets; end != in_.at && (brackets.open() || !end->is("="));) brackets.pass(*end++);
  if (end == first) in_.unexpected("a template's parameter");
  if (!isType && !parameter.isTemplate) parameter.type = first;
  if (end != in_.at) parameter.fallback = end + 1;
  if (end - first > 1 && end[-1].isWord() && !end[-2].is("::")) parameter.name = end[-1].name;
  if (end - first > 1 && (end[-1].is("...") || end[-2].is("...")))
    fail(diag::Unsupported, first->location, "HLSL has no variadic templates");
  return parameter;
}

std::vector<Template::Parameter> Templates::templateParameters() {
  std::vector<Template::Parameter> parameters;
  in_.expect("<");
  for (bool more = !in_.peek().is(">"); more; more = in_.accept(",")) parameters.push_back(templateParameter());
  if (parameters.size() > kMaxParameters)
    exceed(in_.peek().location, "a template has more than {} parameters", kMaxParameters);
  in_.expect(">");
  return parameters;
}

void Templates::declaration() {
  const Depth depth = in_.nest();
  in_.expect("template");
  if (!in_.peek().is("<")) return explicitInstantiation();
  Template& generic = all_.emplace_back(Template{.parameters = templateParameters(), .scope = scopes_.current});
  generic.declaration = in_.at;
  // `template<> template<class U>` starts a member template of one instance.
  if (generic.parameters.empty() && in_.peek().is("template")) return declaration();
  // Those of a member template are read again for each instance of its struct.
  while (in_.accept("template")) templateParameters();
  if ((in_.peek().is("struct") || in_.peek().is("class")) && !in_.peek(2).isWord()) return structTemplate(generic);
  if (in_.accept("using")) return aliasTemplate(generic);

  const Declarator declared = declarator();
  generic.name = declared.name;
  generic.defined = skipDefinition(declared.isFunction);
  if (Template* owner = ownerOf(generic, declared)) return addMember(*owner, generic);
  if (declared.isFunction) return functionTemplate(generic, declared);
  variableTemplate(generic, declared);
}

/// It asks only that the instance exist, and any that is used does.
void Templates::explicitInstantiation() {
  if (in_.peek().is("struct") || in_.peek().is("class")) {
    parser_.type();
    in_.expect(";");
    return;
  }
  const Specifiers declared = parser_.specifiers();
  const Path name = parser_.functionName();
  if (scopes_.find(name, &Symbol::isAnything) == nullptr) scopes_.undeclared(name, "unknown template");
  if (!declared.attributes.empty())
    fail(diag::InvalidTemplate, name.name.location, "an explicit instantiation takes no attributes");
  in_.skipUntil(";");
  in_.take();
}

/// Finds the name that is declared, without parsing the type before it, and stops after it.
Templates::Declarator Templates::declarator() {
  Declarator found;
  parser_.attributes();
  Brackets brackets;
  for (;; brackets.pass(in_.take())) {
    if (in_.peek().isEnd() || in_.peek().is("{") || in_.peek().is("}")) in_.unexpected("a function's parameters");
    if (brackets.open() && !in_.peek().is(";")) continue;
    if (parser_.startsDecltype()) {
      in_.take();
      continue;
    }
    if (in_.peek().is("(") || in_.peek().is("=") || in_.peek().is("[") || in_.peek().is(";")) break;
    if (in_.peek().is("<")) found.arguments = in_.at;
    if (!in_.peek().isWord()) continue;
    if (found.path == nullptr || !in_.previous().is("::")) found.path = in_.at;
    found.last = in_.at;
    found.name = in_.peek();
    found.arguments = nullptr;
    if (in_.peek().is("operator")) {
      found.name = parser_.functionName().name;
      if (in_.peek().isWord()) in_.skipUntil("(");
      break;
    }
  }
  if (found.path == nullptr) in_.unexpected("a function's name");
  found.isFunction = in_.peek().is("(");
  found.end = in_.at;
  return found;
}

/// Whether it has a body or an initialiser.
bool Templates::skipDefinition(bool isFunction) {
  const Token* start = in_.at;
  in_.skipUntil(isFunction ? "{;" : ";");
  if (in_.peek().is("{")) {
    in_.skipBrackets();
    return true;
  }
  in_.take();
  return !isFunction && std::any_of(start, in_.at, [](const Token& token) { return token.is("="); });
}

/// The struct template of which this defines a member, as in `template<class T> void Box<T>::open()`.
Template* Templates::ownerOf(Template& generic, const Declarator& declared) {
  if (!generic.isMentioned(declared.path, declared.last)) return nullptr;
  const Excursion excursion = parser_.visit(declared.path, scopes_.current);
  const Path name = parser_.templateName(generic);
  const Symbol* symbol = scopes_.find(name, &Symbol::isType);
  if (symbol == nullptr || symbol->typeTemplate == nullptr || !in_.peek().is("<"))
    scopes_.undeclared(name, "unknown template");
  generic.kind = Template::Kind::Member;
  generic.pattern = in_.at;
  return symbol->typeTemplate;
}

void Templates::addMember(Template& owner, Template& member) {
  addTemplate(owner.members, member);
  // Defining it may make more instances, which find it for themselves.
  for (const auto& [instance, source] : std::vector(owner.instances))
    instances_.defineMember(member, *instance, *source);
}

/// The struct or namespace that a qualified name is in, or null.
Scope* Templates::qualifierOf(const Declarator& declared) {
  if (declared.path == declared.last) return nullptr;
  const Excursion excursion = parser_.visit(declared.path, scopes_.current);
  return parser_.path().qualifier;
}

void Templates::aliasTemplate(Template& generic) {
  generic.kind = Template::Kind::Alias;
  generic.name = in_.expectName("a type's name");
  in_.expect("=");
  generic.declaration = in_.at;
  in_.skipUntil(";");
  scopes_.declare(generic.name, &Symbol::isScope).typeTemplate = &generic;
}

void Templates::structTemplate(Template& generic) {
  in_.take();
  generic.kind = Template::Kind::Struct;
  const Path name = parser_.templateName(generic);
  generic.name = name.name;
  if (in_.peek().is("<")) {
    generic.pattern = in_.at;
    in_.skipTemplateArguments();
  }
  const bool isNested = in_.peek().is("::");
  if (!isNested) generic.declaration = in_.at;
  in_.skipUntil("{;");
  generic.defined = in_.peek().is("{");
  if (generic.defined) in_.skipBrackets();
  in_.expect(";");

  Scope& home = name.qualifier != nullptr ? *name.qualifier : *scopes_.current;
  Template* primary = home.symbols[generic.name.name].typeTemplate;
  if (generic.pattern != nullptr && primary == nullptr) scopes_.undeclared(name, "no template to specialise is named");
  if (generic.parameters.empty() && generic.pattern == nullptr)
    fail(diag::InvalidTemplate, generic.name.location, "a specialisation of '{}' needs its template arguments",
         generic.name.text());
  if (isNested) {
    if (primary == nullptr) scopes_.undeclared(name, "unknown template");
    generic.kind = Template::Kind::Member;
    return addMember(*primary, generic);
  }
  if (name.qualifier != nullptr) generic.scope = scopes_.memberScope(name.qualifier);
  if (generic.pattern != nullptr) {
    addSpecialization(*primary, generic);
  } else if (primary == nullptr || (primary->defined && generic.defined)) {
    scopes_.declare(generic.name, &Symbol::isScope).typeTemplate = &generic;
  } else if (generic.defined) {
    defineTemplate(*primary, generic);
  }
  if (primary == nullptr || !generic.defined) return;
  for (Type* instance : std::exchange(primary->promisedInstances, {}))
    instances_.defineInstance(*instance, generic.name.location);
}

void Templates::addSpecialization(Template& primary, Template& specialization) {
  if (!specialization.parameters.empty()) {
    std::erase_if(primary.specializations, [&](Template* known) {
      return !known->defined && patterns_.haveSamePatterns(*known, specialization);
    });
    return addTemplate(primary.specializations, specialization);
  }
  const Excursion excursion = parser_.visit(specialization.pattern, scopes_.current);
  TemplateArguments arguments = parser_.templateArguments();
  instances_.bind(primary, arguments, specialization.name.location);
  const auto instance = primary.types.find(arguments);
  const bool late =
      (instance != primary.types.end() && instance->second->complete) || primary.variables.contains(arguments);
  Template*& known = primary.fullSpecializations[arguments];
  if (known != nullptr && known->defined && !specialization.defined) return;
  if (late || (known != nullptr && known->defined)) {
    fail(diag::Redefinition, specialization.name.location, "'{}{}' is already {}", primary.name.text(),
         nameOf(arguments), known != nullptr ? "specialised" : "in use, so it cannot be specialised here");
  }
  known = &specialization;
}

void Templates::variableTemplate(Template& generic, const Declarator& declared) {
  generic.kind = Template::Kind::Variable;
  generic.pattern = declared.arguments;
  generic.afterName = declared.end;
  Scope* qualifier = qualifierOf(declared);
  if (qualifier != nullptr) generic.scope = scopes_.memberScope(qualifier);
  const Path name{declared.name, qualifier};
  const Symbol* symbol =
      qualifier != nullptr || generic.pattern != nullptr ? scopes_.find(name, &Symbol::isAnything) : nullptr;
  Template* primary = symbol != nullptr ? symbol->variableTemplate : nullptr;
  if (generic.pattern != nullptr) {
    if (primary == nullptr) scopes_.undeclared(name, "no template to specialise is named");
    addSpecialization(*primary, generic);
  } else if (qualifier == nullptr) {
    scopes_.declare(generic.name, &Symbol::isAnything).variableTemplate = &generic;
  } else if (primary != nullptr) {
    defineTemplate(*primary, generic);
  } else {
    // `template<> const int Box<int>::kSize = 4`
    const Excursion excursion = parser_.visit(generic.declaration, scopes_.current);
    specializedMembers_.insert(parser_.variable(parser_.specifiers()));
  }
}

/// Another declaration of the same function template, where one of the two lacks a body.
Template** Templates::findPromise(std::vector<Template*>& overloads, Template& generic, bool isQualified) {
  Template** alike = nullptr;
  for (Template*& known : overloads) {
    if ((known->defined && generic.defined) || known->parameters.size() != generic.parameters.size()) continue;
    if (patterns_.of(*known).size() != patterns_.of(generic).size() || !patterns_.haveSamePatterns(*known, generic))
      continue;
    if (conditionsOf(*known) == conditionsOf(generic)) return &known;
    // Outside its struct, a member spells its types in another way.
    if (isQualified && alike == nullptr) alike = &known;
  }
  return alike;
}

void Templates::functionTemplate(Template& generic, const Declarator& declared) {
  generic.pattern = declared.end;
  if (generic.parameters.empty()) return specializeFunction(generic);
  if (declared.arguments != nullptr)
    fail(diag::InvalidTemplate, declared.name.location,
         "a function template cannot be partly specialised; overload it");
  Scope* qualifier = qualifierOf(declared);
  if (qualifier != nullptr) generic.scope = scopes_.memberScope(qualifier);
  Scope& home = qualifier != nullptr ? *qualifier : *scopes_.current;
  std::vector<Template*>& overloads = home.symbols[generic.name.name].functionTemplates;
  Template** promised = findPromise(overloads, generic, qualifier != nullptr);
  if (promised == nullptr) {
    if (qualifier != nullptr) scopes_.undeclared({declared.name, qualifier}, "no such template was declared:");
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
    fulfil(*function, *instances_.signatureIn(generic, instances_.bind(generic, bound, function->location)));
    if (function->firstCall) instances_.define(*function, function->firstCall);
  }
}

/// The arguments for which a template has the types of `function`, if there are any.
std::optional<TemplateArguments> Templates::argumentsThatGive(const Function& function, Template& generic,
                                                              const TemplateArguments& given) {
  const Patterns& patterns = patterns_.of(generic);
  if (patterns.size() != function.parameters.size() || given.size() > generic.parameters.size()) return std::nullopt;
  Deduction deduction(types_, generic.parameters.size(), given);
  for (size_t i = 0; i < patterns.size(); ++i)
    deduction.match(patterns[i], Pattern::of({function.parameters[i]->type}));
  try {
    const Excursion excursion = parser_.visit(generic.declaration, generic.scope);
    deduction.match(patterns_.typePattern(generic), Pattern::of({function.result}), true);
    std::optional<TemplateArguments> deduced = deduction.result();
    if (!deduced) return std::nullopt;
    const Function* instance = instances_.signatureIn(generic, instances_.bind(generic, *deduced, function.location));
    return canonicalTypes(instance->parameters) == canonicalTypes(function.parameters) ? deduced : std::nullopt;
  } catch (const Failure&) {
    return std::nullopt;
  }
}

void Templates::specializeFunction(const Template& specialization) {
  const Excursion excursion = parser_.visit(specialization.declaration, scopes_.current);
  const Specifiers declared = parser_.specifiers();
  const Path name = parser_.functionName();
  const TemplateArguments given = in_.peek().is("<") ? parser_.templateArguments() : TemplateArguments();
  Function* function = parser_.signature(declared, name);
  Symbol* symbol = scopes_.find(name, &Symbol::isCallable);
  if (symbol == nullptr) scopes_.undeclared(name, "no template to specialise is named");

  Template* best = nullptr;
  TemplateArguments arguments;
  for (Template* generic : symbol->functionTemplates) {
    const std::optional<TemplateArguments> deduced = argumentsThatGive(*function, *generic, given);
    if (!deduced || (best != nullptr && !patterns_.isMoreSpecialized(*generic, *best))) continue;
    best = generic;
    arguments = *deduced;
  }
  if (best == nullptr && name.qualifier != nullptr && name.qualifier->record != nullptr) {
    // `template<> void Box<int>::open()`
    specializedMembers_.insert(parser_.merge(*symbol, function));
    return;
  }
  if (best == nullptr)
    fail(diag::InvalidTemplate, name.name.location, "no template named '{}' matches this specialisation",
         name.name.text());
  Function*& known = best->functions[arguments];
  if (known == nullptr) known = instances_.templateSignature(*best, arguments);
  if (known->body != nullptr) {
    fail(diag::Redefinition, name.name.location, "'{}{}' is already in use, so it cannot be specialised here",
         name.name.text(), nameOf(arguments));
  }
  fulfil(*known, *function);
  if (known->firstCall) instances_.define(*known, known->firstCall);
}

}  // namespace wavelane::hlsl
