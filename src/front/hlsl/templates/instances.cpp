#include "front/hlsl/templates/instances.h"

#include <algorithm>

#include "front/hlsl/parse/parser.h"

namespace wavelane::hlsl {
namespace {

bool isOpaque(const Pattern& pattern) {
  return pattern.kind == Pattern::Kind::Opaque || std::ranges::any_of(pattern.parts, isOpaque);
}

/// As in DXC, a template's argument forgets `row_major`. A resource must not, as that says where its data is.
const Type* asArgument(const Type* type) { return type->innermost().isObject() ? type : type->canonical; }

}  // namespace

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

void Instances::countInstance(Location use) {
  if (++count_ > kMaxTemplateInstances) exceed(use, "templates have more than {} instances", kMaxTemplateInstances);
}

/// What the parameter's name means in the instance. A value is converted to the parameter's type.
Symbol Instances::bindOne(const Template::Parameter& parameter, TemplateArgument& argument, Scope* scope,
                          Location use) {
  if (parameter.isTemplate) return {.typeTemplate = argument.generic};
  if (parameter.type == nullptr) return {.type = asArgument(argument.type), .isConst = argument.isConst};
  const Excursion excursion = parser_.visit(parameter.type, scope);
  const Type* declared = parser_.type();
  if (!declared->isScalar() || isFloat(declared->scalar))
    fail(diag::InvalidTemplate, parameter.type->location, "a template's value must be an integer");
  if (declared->scalar == Scalar::Bool) argument.value = *argument.value != 0 ? 1 : 0;
  return {.constant = check_.literal(declared, *argument.value, use)};
}

Scope* Instances::bind(const Template& generic, TemplateArguments& arguments, Location use) {
  if (arguments.size() > generic.parameters.size())
    fail(diag::InvalidTemplate, use, "'{}' is given too many template arguments", generic.name.text());
  Scope* scope = scopes_.create(generic.scope, generic.scope->prefix);
  scope->record = generic.scope->record;
  scope->holdsParameters = true;
  for (size_t i = 0; i < generic.parameters.size(); ++i) {
    const Template::Parameter& parameter = generic.parameters[i];
    if (i == arguments.size()) {
      if (parameter.fallback == nullptr)
        fail(diag::InvalidTemplate, use, "'{}' is given too few template arguments", generic.name.text());
      const Excursion excursion = parser_.visit(parameter.fallback, scope);
      arguments.push_back(parser_.templateArgument());
    }
    // DXC lets a template whose arguments all have defaults stand without `<>`.
    if (arguments[i].generic != nullptr && !parameter.isTemplate)
      arguments[i] = {instantiateType(*arguments[i].generic, {}, use)};
    const bool isValue = parameter.type != nullptr;
    if (arguments[i].value.has_value() != isValue || (arguments[i].generic != nullptr) != parameter.isTemplate) {
      const char* wanted = parameter.isTemplate ? "template" : "type";
      fail(diag::InvalidTemplate, use, "template argument {} of '{}' must be a {}", i + 1, generic.name.text(),
           isValue ? "value" : wanted);
    }
    const Symbol symbol = bindOne(parameter, arguments[i], scope, use);
    if (parameter.name != nullptr) scope->symbols[parameter.name] = symbol;
  }
  return scope;
}

/// The scope of a partial specialisation, or of a member's definition, if its arguments can be made to be these.
Scope* Instances::bindToMatch(Template& candidate, const Template& primary, const TemplateArguments& arguments,
                              Location use) {
  const Patterns& patterns = patterns_.of(candidate);
  Deduction deduction(types_, candidate.parameters.size());
  for (size_t i = 0; i < std::min(arguments.size(), patterns.size()); ++i)
    deduction.match(patterns[i], Pattern::of(arguments[i]));
  std::optional<TemplateArguments> deduced = deduction.result();
  if (!deduced) return nullptr;
  try {
    Scope* scope = bind(candidate, *deduced, use);
    const Excursion excursion = parser_.visit(candidate.pattern, scope);
    TemplateArguments spelled = parser_.templateArguments();
    bind(primary, spelled, use);
    return spelled == arguments ? scope : nullptr;
  } catch (const Failure&) {
    return nullptr;
  }
}

/// The specialisation that suits the arguments best, or else `primary`.
Instances::Choice Instances::chooseSpecialization(Choice primary, const TemplateArguments& arguments, Location use) {
  Template& generic = *primary.generic;
  if (const auto full = generic.fullSpecializations.find(arguments); full != generic.fullSpecializations.end()) {
    TemplateArguments none;
    return {full->second, bind(*full->second, none, use)};
  }
  check_.countTrials(generic.specializations.size() * kTrialsPerTemplate, use);
  std::vector<Choice> suitable;
  for (Template* candidate : generic.specializations) {
    if (Scope* scope = bindToMatch(*candidate, generic, arguments, use)) suitable.push_back({candidate, scope});
  }
  if (suitable.empty()) return primary;
  Choice best = suitable[0];
  for (const Choice& choice : suitable) {
    if (patterns_.isMoreSpecialized(*choice.generic, *best.generic)) best = choice;
  }
  // The order of patterns that are partly opaque is only a guess, so those are given the benefit of the doubt.
  const auto isPlain = [&](Template* special) { return std::ranges::none_of(patterns_.of(*special), isOpaque); };
  for (const auto& [other, scope] : suitable) {
    if (other == best.generic || patterns_.covers(*other, *best.generic) || !isPlain(other) || !isPlain(best.generic))
      continue;
    throw Failure{diag::InvalidTemplate,
                  use,
                  fmt::format("more than one specialisation suits '{}{}'", generic.name.text(), nameOf(arguments)),
                  Failure::Reported::Always,
                  {{best.generic->name.location, "this one does"}, {other->name.location, "and so does this"}}};
  }
  return best;
}

Variable* Instances::instantiateVariable(Template& generic, TemplateArguments arguments, Location use) {
  const Depth depth = in_.nest();
  Scope* scope = bind(generic, arguments, use);
  if (const auto known = generic.variables.find(arguments); known != generic.variables.end()) return known->second;
  countInstance(use);
  const Choice chosen = chooseSpecialization({&generic, scope}, arguments, use);
  const Excursion excursion = parser_.visit(chosen.generic->declaration, chosen.scope);
  Specifiers declared = parser_.specifiers();
  if (declared.type == nullptr) in_.unexpected("a type");
  declared.isStatic = true;
  // Its own name must go on meaning the template.
  const std::string& text = names_.keep(std::string(generic.name.text()) + nameOf(arguments));
  Token name = chosen.generic->name;
  name.name = names_.intern(text);
  in_.at = chosen.generic->afterName;
  Variable* instance = parser_.variable(declared, {name});
  generic.variables[arguments] = instance;
  return instance;
}

const Type* Instances::instantiateType(Template& generic, TemplateArguments arguments, Location use) {
  if (const auto known = generic.types.find(arguments); known != generic.types.end()) return known->second;
  const Depth depth = in_.nest();
  countInstance(use);
  const TemplateArguments given = arguments;
  Scope* primaryScope = bind(generic, arguments, use);
  if (arguments != given) {
    generic.types[given] = instantiateType(generic, arguments, use);
    return generic.types[given];
  }
  if (generic.kind == Template::Kind::Alias) {
    const Excursion excursion = parser_.visit(generic.declaration, primaryScope);
    generic.types[arguments] = parser_.type();
    return generic.types[arguments];
  }
  Type* instance = types_.newStruct(generic.scope->prefix + std::string(generic.name.text()) + nameOf(arguments));
  instance->origin = &generic;
  instance->arguments = arguments;
  instance->scope = primaryScope;
  if (generic.isBufferPointer) instance->pointee = arguments[0].type;
  generic.types[arguments] = instance;
  defineInstance(*instance, use);
  return instance;
}

void Instances::defineInstance(Type& instance, Location use) {
  Template& generic = *instance.origin;
  TemplateArguments arguments = instance.arguments;
  const auto [chosen, scope] = chooseSpecialization({&generic, bind(generic, arguments, use)}, arguments, use);
  if (!chosen->defined) return generic.promisedInstances.push_back(&instance);
  const Excursion excursion = parser_.visit(chosen->declaration, scope, use);
  scope->symbols[generic.name.name] = {.type = &instance, .typeTemplate = &generic};
  parser_.recordBody(instance, scope);
  generic.instances.emplace_back(&instance, chosen);
  for (Template* member : std::vector(generic.members)) defineMember(*member, instance, *chosen);
}

void Instances::defineMember(Template& member, const Type& instance, Template& source) {
  check_.countTrials(kTrialsPerTemplate, member.name.location);
  if (!patterns_.haveSamePatterns(member, source)) return;
  Scope* scope = bindToMatch(member, *instance.origin, instance.arguments, member.name.location);
  if (scope == nullptr) return;
  const Excursion excursion = parser_.visit(member.declaration, scope);
  parser_.declaration();
}

/// Only the first declaration says `static`, and gives the defaults.
Function* Instances::templateSignature(const Template& generic, TemplateArguments arguments) {
  Function* function = signatureIn(generic, bind(generic, arguments, generic.name.location));
  if (generic.promise == nullptr) return function;
  Function* promised = signatureIn(*generic.promise, bind(*generic.promise, arguments, generic.name.location));
  fulfil(*promised, *function);
  return promised;
}

Function* Instances::signatureIn(const Template& generic, Scope* scope) {
  const Excursion excursion = parser_.visit(generic.declaration, scope);
  const Specifiers declared = parser_.specifiers();
  return parser_.signature(declared, parser_.functionName());
}

std::optional<TemplateArguments> Instances::deduceCall(Template& generic, const TemplateArguments& given,
                                                       const Exprs& arguments) {
  const Patterns& patterns = patterns_.of(generic);
  if (given.size() > generic.parameters.size() || arguments.size() > patterns.size()) return std::nullopt;
  Deduction deduction(types_, generic.parameters.size(), given);
  // A literal decides a parameter only where no other argument does.
  for (bool literals : {false, true}) {
    for (size_t i = 0; i < arguments.size(); ++i) {
      const Type* type = settledType(types_, *arguments[i]);
      if ((type != arguments[i]->type) == literals) deduction.match(patterns[i], Pattern::of({type}), literals);
    }
  }
  std::optional<TemplateArguments> deduced = deduction.result();
  if (deduced && !generic.functions.contains(*deduced)) bind(generic, *deduced, generic.name.location);
  return deduced;
}

/// A signature that has an error with these arguments only takes the template out of the running.
Function* Instances::instantiate(Template& generic, const TemplateArguments& given, const Exprs& arguments) {
  const Depth depth = in_.nest();
  try {
    const std::optional<TemplateArguments> deduced = deduceCall(generic, given, arguments);
    if (!deduced) return nullptr;
    const auto [entry, added] = generic.functions.try_emplace(*deduced);
    if (added) {
      countInstance(in_.peek().location);
      entry->second = templateSignature(generic, *deduced);
    }
    return entry->second;
  } catch (const Failure& failure) {
    generic.rejection = failure;
    return nullptr;
  }
}

bool Instances::isMoreSpecialized(Template& first, Template& second) {
  return patterns_.isMoreSpecialized(first, second);
}

void Instances::define(Function& function, Location use) {
  if (!function.firstCall) function.firstCall = use;
  if (function.instantiated && function.pending != nullptr) parser_.body(function, use);
}

}  // namespace wavelane::hlsl
