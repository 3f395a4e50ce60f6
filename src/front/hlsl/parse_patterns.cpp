// Parser: the patterns of a template, from which its arguments are deduced. See patterns.h.
#include <algorithm>

#include "front/hlsl/brackets.h"
#include "front/hlsl/parser.h"

namespace wavelane::hlsl {
namespace {

using Kind = Pattern::Kind;

/// Aliases of aliases can double a pattern's size at each step.
constexpr size_t kMaxPatternParts = 256;

size_t countParts(const Pattern& pattern) {
  size_t count = 1;
  for (const Pattern& part : pattern.parts) count += countParts(part);
  return count;
}

std::optional<Pattern> parameterNamed(const Template& generic, const Token& name) {
  const auto found = std::ranges::find(generic.parameters, name.name, &Template::Parameter::name);
  if (found == generic.parameters.end()) return std::nullopt;
  return Pattern{.kind = Kind::Parameter, .parameter = static_cast<size_t>(found - generic.parameters.begin())};
}

}  // namespace

bool Template::isMentioned(const Token* first, const Token* end) const {
  for (const Token* token = first; token != end; ++token) {
    const bool isMember = token != first && (token[-1].is("::") || token[-1].is("."));
    if (!isMember && parameterNamed(*this, *token)) return true;
  }
  return false;
}

void Parser::skipTemplateArgument() {
  for (Brackets brackets; brackets.open() || (!peek().is(",") && !peek().is(">")); brackets.pass(take())) {
    if (peek().isEnd() || peek().is(";")) unexpected("'>'");
  }
}

void Parser::skipTemplateArguments() {
  expect("<");
  do {
    skipTemplateArgument();
  } while (accept(","));
  expect(">");
}

void Parser::skipTypeName() {
  if (peek().is("unsigned") && peek(1).isWord() && types_.numeric(peek(1).text(), false) != nullptr) take();
  accept("::");
  while (peek().isWord()) {
    accept("template");
    const bool isDecltype = startsDecltype();
    take();
    if (isDecltype) skipBrackets();
    if (peek().is("<")) skipTemplateArguments();
    if (!accept("::")) return;
  }
}

/// `a::b::Name`, without the arguments that follow it.
Parser::Path Parser::templateName() {
  Path result{.qualifier = accept("::") ? globals_ : nullptr};
  for (result.name = expectName("a name"); accept("::"); result.name = expectName("a name")) {
    const Symbol* symbol = lookUp(result, &Symbol::isScope);
    Scope* members = symbol != nullptr ? symbol->members() : nullptr;
    if (members == nullptr) undeclared(result, "unknown namespace or type");
    result.qualifier = members;
    accept("template");
  }
  return result;
}

/// Tokens that have an error here are left for the instance to report.
Pattern Parser::knownPattern(const Token* first, bool mayBeValue) {
  const Excursion excursion = visit(first, state_.scope);
  try {
    if (mayBeValue) return Pattern::of(templateArgument());
    const Type* type = tryBareType();
    return type != nullptr ? Pattern::of({type}) : Pattern();
  } catch (const Failure&) {
    return {};
  }
}

/// A type's name, up to `end`, in which some parameter stands.
Pattern Parser::dependentPattern(const Template& generic, const Token* end) {
  const std::optional<Pattern> parameter = parameterNamed(generic, peek());
  if (parameter && !peek(1).is("<")) return &peek(1) == end ? *parameter : Pattern();
  const Path name = templateName();
  if (!peek().is("<")) return {};
  Patterns arguments = argumentPatterns(generic);
  if (state_.at != end) return {};
  if (parameter) {
    arguments.insert(arguments.begin(), *parameter);
    return {.kind = Kind::Instance, .parts = std::move(arguments)};
  }
  const Symbol* symbol = lookUp(name, &Symbol::isType);
  if (symbol == nullptr) {
    const ObjectInfo* object = findObject(name.name.text());
    const Kind kind = name.name.is("vector") ? Kind::Vector : name.name.is("matrix") ? Kind::Matrix : Kind::Object;
    return {.kind = kind, .object = object, .parts = std::move(arguments)};
  }
  if (symbol->typeTemplate == nullptr) return {};
  if (symbol->typeTemplate->kind == Template::Kind::Alias) {
    Pattern meant = patternsOf(*symbol->typeTemplate)[0].substituted(arguments);
    return countParts(meant) <= kMaxPatternParts ? meant : Pattern();
  }
  arguments.insert(arguments.begin(), Pattern::of({.type = types_.voidType(), .generic = symbol->typeTemplate}));
  return {.kind = Kind::Instance, .parts = std::move(arguments)};
}

/// A type with its qualifiers, and without its dimensions.
Pattern Parser::typePattern(const Template& generic) {
  const Depth depth = nest();
  Specifiers ignored;
  do {
    attributes();
  } while (qualifier(ignored));
  if (!accept("struct")) accept("class");
  const Token* first = state_.at;
  skipTypeName();
  const Token* end = state_.at;
  accept("const");
  if (!generic.isMentioned(first, end)) return knownPattern(first, false);
  const Excursion excursion = visit(first, state_.scope);
  return dependentPattern(generic, end);
}

Pattern Parser::arrayPattern(const Template& generic, Pattern element) {
  const Depth depth = nest();
  if (!peek().is("[")) return element;
  const Token* first = state_.at + 1;
  skipBrackets();
  const Token* end = state_.at - 1;
  Pattern length;
  if (!generic.isMentioned(first, end)) {
    length = knownPattern(first, true);
  } else if (end == first + 1) {
    length = *parameterNamed(generic, *first);
  }
  return {.kind = Kind::Array, .parts = {arrayPattern(generic, std::move(element)), std::move(length)}};
}

Pattern Parser::argumentPattern(const Template& generic) {
  const Token* first = state_.at;
  skipTemplateArgument();
  const Token* end = state_.at;
  if (!generic.isMentioned(first, end)) return knownPattern(first, true);
  const Excursion excursion = visit(first, state_.scope);
  try {
    Pattern pattern = arrayPattern(generic, typePattern(generic));
    return state_.at == end ? pattern : Pattern();
  } catch (const Failure&) {
    return {};  // It is an expression.
  }
}

Patterns Parser::argumentPatterns(const Template& generic) {
  Patterns patterns;
  expect("<");
  for (bool more = !peek().is(">"); more; more = accept(",")) patterns.push_back(argumentPattern(generic));
  expect(">");
  return patterns;
}

Patterns Parser::parameterPatterns(const Template& generic) {
  Patterns patterns;
  expect("(");
  if (peek().is("void") && peek(1).is(")")) take();
  for (bool more = !peek().is(")"); more; more = accept(",")) {
    Pattern element = typePattern(generic);
    if (peek().isWord()) take();
    patterns.push_back(arrayPattern(generic, std::move(element)));
    // Past the semantic and the default value.
    for (Brackets brackets; brackets.open() || (!peek().is(",") && !peek().is(")")); brackets.pass(take())) {
      if (peek().isEnd()) return patterns;
      while (peek().is("{")) skipBrackets();
      if (!brackets.open() && (peek().is(",") || peek().is(")"))) break;
    }
  }
  return patterns;
}

/// They are read when they are first needed, since reading may instantiate other templates.
const Patterns& Parser::patternsOf(Template& generic) {
  if (generic.patterns) return *generic.patterns;
  const Depth depth = nest();
  const Excursion excursion = visit(generic.pattern, generic.scope);
  Patterns patterns;
  if (generic.kind == Template::Kind::Alias) {
    state_.at = generic.declaration;
    patterns.push_back(arrayPattern(generic, typePattern(generic)));
  } else if (generic.kind == Template::Kind::Function) {
    patterns = parameterPatterns(generic);
  } else if (generic.pattern != nullptr) {
    patterns = argumentPatterns(generic);
  } else {
    for (size_t i = 0; i < generic.parameters.size(); ++i)
      patterns.push_back({.kind = Kind::Parameter, .parameter = i});
  }
  return generic.patterns.emplace(std::move(patterns));
}

bool Parser::covers(Template& general, Template& specific) {
  return hlsl::covers(types_, general.parameters.size(), patternsOf(general), patternsOf(specific));
}

bool Parser::isMoreSpecialized(Template& first, Template& second) {
  return covers(second, first) && !covers(first, second);
}

bool Parser::haveSamePatterns(Template& first, Template& second) {
  return covers(first, second) && covers(second, first);
}

}  // namespace wavelane::hlsl
