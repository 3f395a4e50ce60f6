// Parser: the instances of templates. Each is made by going back to the template's tokens, and parsing them in a
// scope where the parameters name the arguments.
#include <algorithm>

#include "front/hlsl/parser.h"

namespace wavelane::hlsl {
namespace {

bool isOpaque(const Pattern& pattern) {
  return pattern.kind == Pattern::Kind::Opaque || std::ranges::any_of(pattern.parts, isOpaque);
}

/// As in DXC, a template's argument forgets `row_major`. A resource must not, as that says where its data is.
const Type* asArgument(const Type* type) { return type->innermost().isObject() ? type : type->canonical; }

}  // namespace

void Parser::countInstance(Location use) {
  if (++instances_ > kMaxTemplateInstances) exceed(use, "templates have more than {} instances", kMaxTemplateInstances);
}

/// What the parameter's name means in the instance. A value is converted to the parameter's type.
Symbol Parser::bindOne(const Template::Parameter& parameter, TemplateArgument& argument, Scope* scope, Location use) {
  if (parameter.isTemplate) return {.typeTemplate = argument.generic};
  if (parameter.type == nullptr) return {.type = asArgument(argument.type), .isConst = argument.isConst};
  const Excursion excursion = visit(parameter.type, scope);
  const Type* declared = type();
  if (!declared->isScalar() || isFloat(declared->scalar))
    fail(parameter.type->location, "a template's value must be an integer");
  if (declared->scalar == Scalar::Bool) argument.value = *argument.value != 0 ? 1 : 0;
  return {.constant = check_.literal(declared, *argument.value, use)};
}

/// A scope in which the parameters name the arguments, to which it adds the defaults.
Scope* Parser::bind(const Template& generic, TemplateArguments& arguments, Location use) {
  if (arguments.size() > generic.parameters.size())
    fail(use, "'{}' is given too many template arguments", generic.name.text());
  Scope* scope = newScope(generic.scope, generic.scope->prefix);
  scope->record = generic.scope->record;
  scope->holdsParameters = true;
  for (size_t i = 0; i < generic.parameters.size(); ++i) {
    const Template::Parameter& parameter = generic.parameters[i];
    if (i == arguments.size()) {
      if (parameter.fallback == nullptr) fail(use, "'{}' is given too few template arguments", generic.name.text());
      const Excursion excursion = visit(parameter.fallback, scope);
      arguments.push_back(templateArgument());
    }
    // DXC lets a template whose arguments all have defaults stand without `<>`.
    if (arguments[i].generic != nullptr && !parameter.isTemplate)
      arguments[i] = {instantiateType(*arguments[i].generic, {}, use)};
    const bool isValue = parameter.type != nullptr;
    if (arguments[i].value.has_value() != isValue || (arguments[i].generic != nullptr) != parameter.isTemplate) {
      const char* wanted = parameter.isTemplate ? "template" : "type";
      fail(use, "template argument {} of '{}' must be a {}", i + 1, generic.name.text(), isValue ? "value" : wanted);
    }
    const Symbol symbol = bindOne(parameter, arguments[i], scope, use);
    if (parameter.name != nullptr) scope->symbols[parameter.name] = symbol;
  }
  return scope;
}

/// Where a member is defined outside its struct, it sees the struct's names and the parameters of its own template.
Scope* Parser::memberScope(Scope* qualifier) {
  if (!state_.scope->holdsParameters) return qualifier;
  Scope* scope = newScope(qualifier, qualifier->prefix);
  scope->record = qualifier->record;
  scope->holdsParameters = true;
  for (const Scope* outer = state_.scope; outer->holdsParameters; outer = outer->parent)
    scope->symbols.insert(outer->symbols.begin(), outer->symbols.end());
  return scope;
}

/// The scope of a partial specialisation, or of a member's definition, if its arguments can be made to be these.
Scope* Parser::bindToMatch(Template& candidate, const Template& primary, const TemplateArguments& arguments,
                           Location use) {
  const Patterns& patterns = patternsOf(candidate);
  Deduction deduction(types_, candidate.parameters.size());
  for (size_t i = 0; i < std::min(arguments.size(), patterns.size()); ++i)
    deduction.match(patterns[i], Pattern::of(arguments[i]));
  std::optional<TemplateArguments> deduced = deduction.result();
  if (!deduced) return nullptr;
  try {
    Scope* scope = bind(candidate, *deduced, use);
    const Excursion excursion = visit(candidate.pattern, scope);
    TemplateArguments spelled = templateArguments();
    bind(primary, spelled, use);
    return spelled == arguments ? scope : nullptr;
  } catch (const Failure&) {
    return nullptr;
  }
}

/// The specialisation that suits the arguments best, or else `primary`.
Parser::Choice Parser::chooseSpecialization(Choice primary, const TemplateArguments& arguments, Location use) {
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
    if (isMoreSpecialized(*choice.generic, *best.generic)) best = choice;
  }
  // The order of patterns that are partly opaque is only a guess, so those are given the benefit of the doubt.
  const auto isPlain = [&](Template* special) { return std::ranges::none_of(patternsOf(*special), isOpaque); };
  for (const auto& [other, scope] : suitable) {
    if (other == best.generic || covers(*other, *best.generic) || !isPlain(other) || !isPlain(best.generic)) continue;
    throw Failure{use,
                  fmt::format("more than one specialisation suits '{}{}'", generic.name.text(), nameOf(arguments)),
                  Failure::Kind::Error,
                  {{best.generic->name.location, "this one does"}, {other->name.location, "and so does this"}}};
  }
  return best;
}

Variable* Parser::instantiateVariable(Template& generic, TemplateArguments arguments, Location use) {
  const Depth depth = nest();
  Scope* scope = bind(generic, arguments, use);
  if (const auto known = generic.variables.find(arguments); known != generic.variables.end()) return known->second;
  countInstance(use);
  const Choice chosen = chooseSpecialization({&generic, scope}, arguments, use);
  const Excursion excursion = visit(chosen.generic->declaration, chosen.scope);
  Specifiers declared = specifiers();
  if (declared.type == nullptr) unexpected("a type");
  declared.isStatic = true;
  // Its own name must go on meaning the template.
  const std::string& text = names_.keep(std::string(generic.name.text()) + nameOf(arguments));
  Token name = chosen.generic->name;
  name.name = names_.intern(text);
  state_.at = chosen.generic->afterName;
  Variable* instance = variable(declared, {name});
  generic.variables[arguments] = instance;
  return instance;
}

const Type* Parser::instantiateType(Template& generic, TemplateArguments arguments, Location use) {
  if (const auto known = generic.types.find(arguments); known != generic.types.end()) return known->second;
  const Depth depth = nest();
  countInstance(use);
  const TemplateArguments given = arguments;
  Scope* primaryScope = bind(generic, arguments, use);
  if (arguments != given) return generic.types[given] = instantiateType(generic, arguments, use);
  if (generic.kind == Template::Kind::Alias) {
    const Excursion excursion = visit(generic.declaration, primaryScope);
    return generic.types[arguments] = type();
  }
  Type* instance = types_.newStruct(generic.scope->prefix + std::string(generic.name.text()) + nameOf(arguments));
  instance->origin = &generic;
  instance->arguments = arguments;
  instance->scope = primaryScope;
  generic.types[arguments] = instance;
  defineInstance(*instance, use);
  return instance;
}

/// It stays incomplete, and is tried again later, while its template is only declared.
void Parser::defineInstance(Type& instance, Location use) {
  Template& generic = *instance.origin;
  TemplateArguments arguments = instance.arguments;
  const auto [chosen, scope] = chooseSpecialization({&generic, bind(generic, arguments, use)}, arguments, use);
  if (!chosen->defined) return generic.promisedInstances.push_back(&instance);
  const Excursion excursion = visit(chosen->declaration, scope);
  state_.instantiatedAt = use;
  scope->symbols[generic.name.name] = {.type = &instance, .typeTemplate = &generic};
  recordBody(instance, scope);
  generic.instances.emplace_back(&instance, chosen);
  for (Template* member : std::vector(generic.members)) defineMember(*member, instance, *chosen);
}

/// `source` is the template or specialisation that the instance was made from. The member may belong to another.
void Parser::defineMember(Template& member, const Type& instance, Template& source) {
  check_.countTrials(kTrialsPerTemplate, member.name.location);
  if (!haveSamePatterns(member, source)) return;
  Scope* scope = bindToMatch(member, *instance.origin, instance.arguments, member.name.location);
  if (scope == nullptr) return;
  const Excursion excursion = visit(member.declaration, scope);
  declaration();
}

std::optional<TemplateArguments> Parser::deduceCall(Template& generic, const TemplateArguments& given,
                                                    const Exprs& arguments) {
  const Patterns& patterns = patternsOf(generic);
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
Function* Parser::instantiate(Template& generic, const TemplateArguments& given, const Exprs& arguments) {
  const Depth depth = nest();
  try {
    const std::optional<TemplateArguments> deduced = deduceCall(generic, given, arguments);
    if (!deduced) return nullptr;
    const auto [entry, added] = generic.functions.try_emplace(*deduced);
    if (added) {
      countInstance(peek().location);
      entry->second = templateSignature(generic, *deduced);
    }
    return entry->second;
  } catch (const Failure& failure) {
    generic.rejection = failure;
    return nullptr;
  }
}

void Parser::define(Function& function, Location use) {
  if (!function.firstCall) function.firstCall = use;
  if (function.instantiated && function.pending != nullptr) body(function, use);
}

}  // namespace wavelane::hlsl
