#include "front/hlsl/templates/pattern_reader.h"

#include <algorithm>

#include "front/hlsl/parse/brackets.h"
#include "front/hlsl/parse/parser.h"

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

void PatternReader::skipTypeName() {
  if (in_.peek().is("unsigned") && in_.peek(1).isWord() && types_.numeric(in_.peek(1).text(), false) != nullptr)
    in_.take();
  in_.accept("::");
  while (in_.peek().isWord()) {
    in_.accept("template");
    const bool isDecltype = parser_.startsDecltype();
    in_.take();
    if (isDecltype) in_.skipBrackets();
    if (in_.peek().is("<")) in_.skipTemplateArguments();
    if (!in_.accept("::")) return;
  }
}

/// Tokens that have an error here are left for the instance to report.
Pattern PatternReader::knownPattern(const Token* first, bool mayBeValue) {
  const Excursion excursion = parser_.visit(first, scopes_.current);
  try {
    if (mayBeValue) return Pattern::of(parser_.templateArgument());
    const Type* type = parser_.tryBareType();
    return type != nullptr ? Pattern::of({type}) : Pattern();
  } catch (const Failure&) {
    return {};
  }
}

/// A type's name, up to `end`, in which some parameter stands.
Pattern PatternReader::dependentPattern(const Template& generic, const Token* end) {
  const std::optional<Pattern> parameter = parameterNamed(generic, in_.peek());
  if (parameter && !in_.peek(1).is("<")) return &in_.peek(1) == end ? *parameter : Pattern();
  const Path name = parser_.templateName(generic);
  if (!in_.peek().is("<")) return {};
  Patterns arguments = argumentPatterns(generic);
  if (in_.at != end) return {};
  if (parameter) {
    arguments.insert(arguments.begin(), *parameter);
    return {.kind = Kind::Instance, .parts = std::move(arguments)};
  }
  const Symbol* symbol = scopes_.find(name, &Symbol::isType);
  if (symbol == nullptr) {
    const ObjectInfo* object = findObject(name.name.text());
    const Kind kind = name.name.is("vector") ? Kind::Vector : name.name.is("matrix") ? Kind::Matrix : Kind::Object;
    return {.kind = kind, .object = object, .parts = std::move(arguments)};
  }
  if (symbol->typeTemplate == nullptr) return {};
  if (symbol->typeTemplate->kind == Template::Kind::Alias) {
    Pattern meant = of(*symbol->typeTemplate)[0].substituted(arguments);
    return countParts(meant) <= kMaxPatternParts ? meant : Pattern();
  }
  arguments.insert(arguments.begin(), Pattern::of({.type = types_.voidType(), .generic = symbol->typeTemplate}));
  return {.kind = Kind::Instance, .parts = std::move(arguments)};
}

Pattern PatternReader::typePattern(const Template& generic) {
  const Depth depth = in_.nest();
  Specifiers ignored;
  do {
    parser_.attributes();
  } while (parser_.qualifier(ignored));
  if (!in_.accept("struct")) in_.accept("class");
  const Token* first = in_.at;
  skipTypeName();
  const Token* end = in_.at;
  in_.accept("const");
  if (!generic.isMentioned(first, end)) return knownPattern(first, false);
  const Excursion excursion = parser_.visit(first, scopes_.current);
  return dependentPattern(generic, end);
}

Pattern PatternReader::arrayPattern(const Template& generic, Pattern element) {
  const Depth depth = in_.nest();
  if (!in_.peek().is("[")) return element;
  const Token* first = in_.at + 1;
  in_.skipBrackets();
  const Token* end = in_.at - 1;
  Pattern length;
  if (!generic.isMentioned(first, end)) {
    length = knownPattern(first, true);
  } else if (end == first + 1) {
    length = *parameterNamed(generic, *first);
  }
  return {.kind = Kind::Array, .parts = {arrayPattern(generic, std::move(element)), std::move(length)}};
}

Pattern PatternReader::argumentPattern(const Template& generic) {
  const Token* first = in_.at;
  in_.skipTemplateArgument();
  const Token* end = in_.at;
  if (!generic.isMentioned(first, end)) return knownPattern(first, true);
  const Excursion excursion = parser_.visit(first, scopes_.current);
  try {
    Pattern pattern = arrayPattern(generic, typePattern(generic));
    return in_.at == end ? pattern : Pattern();
  } catch (const Failure&) {
    return {};  // It is an expression.
  }
}

Patterns PatternReader::argumentPatterns(const Template& generic) {
  Patterns patterns;
  in_.expect("<");
  for (bool more = !in_.peek().is(">"); more; more = in_.accept(",")) patterns.push_back(argumentPattern(generic));
  in_.expect(">");
  return patterns;
}

Patterns PatternReader::parameterPatterns(const Template& generic) {
  Patterns patterns;
  in_.expect("(");
  if (in_.peek().is("void") && in_.peek(1).is(")")) in_.take();
  for (bool more = !in_.peek().is(")"); more; more = in_.accept(",")) {
    Pattern element = typePattern(generic);
    if (in_.peek().isWord()) in_.take();
    patterns.push_back(arrayPattern(generic, std::move(element)));
    // Past the semantic and the default value.
    for (Brackets brackets; brackets.open() || (!in_.peek().is(",") && !in_.peek().is(")"));
         brackets.pass(in_.take())) {
      if (in_.peek().isEnd()) return patterns;
      while (in_.peek().is("{")) in_.skipBrackets();
      if (!brackets.open() && (in_.peek().is(",") || in_.peek().is(")"))) break;
    }
  }
  return patterns;
}

const Patterns& PatternReader::of(Template& generic) {
  if (generic.patterns) return *generic.patterns;
  const Depth depth = in_.nest();
  const Excursion excursion =
      parser_.visit(generic.pattern != nullptr ? generic.pattern : generic.declaration, generic.scope);
  Patterns patterns;
  if (generic.kind == Template::Kind::Alias) {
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

bool PatternReader::covers(Template& general, Template& specific) {
  return hlsl::covers(types_, general.parameters.size(), of(general), of(specific));
}

bool PatternReader::isMoreSpecialized(Template& first, Template& second) {
  return covers(second, first) && !covers(first, second);
}

bool PatternReader::haveSamePatterns(Template& first, Template& second) {
  return covers(first, second) && covers(second, first);
}

}  // namespace wavelane::hlsl
