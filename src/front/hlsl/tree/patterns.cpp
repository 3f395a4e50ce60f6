#include "front/hlsl/tree/patterns.h"

#include <algorithm>

namespace wavelane::hlsl {

using Kind = Pattern::Kind;

bool Pattern::operator==(const Pattern& other) const {
  if (kind != other.kind) return false;
  if (kind == Kind::Known) return known == other.known;
  return parameter == other.parameter && object == other.object && parts == other.parts;
}

Pattern Pattern::substituted(std::span<const Pattern> arguments) const {
  if (kind == Kind::Parameter) return parameter < arguments.size() ? arguments[parameter] : Pattern();
  Pattern result{kind, known, parameter, object};
  for (const Pattern& part : parts) result.parts.push_back(part.substituted(arguments));
  return result;
}

Deduction::Deduction(Types& types, size_t parameters, const TemplateArguments& given)
    : types_(types), found_(parameters), given_(given.size()) {
  std::ranges::transform(given, found_.begin(), Pattern::of);
}

bool Deduction::bind(size_t parameter, const Pattern& actual, bool weak) {
  if (parameter < given_) return true;
  if (!found_[parameter]) found_[parameter] = actual;
  const bool agrees = weak || *found_[parameter] == actual;
  conflict_ |= !agrees;
  return agrees;
}

std::optional<Pattern> Deduction::opened(const Type* type, const Pattern& form) {
  const auto number = [&](uint32_t value) { return Pattern::of({types_.scalar(Scalar::Int), value}); };
  const Pattern scalar = Pattern::of({types_.scalar(type->scalar)});
  Pattern whole{.kind = form.kind, .object = form.object};
  if (form.kind == Kind::Array && type->isArray()) {
    whole.parts = {Pattern::of({type->element}), number(type->count)};
  } else if (form.kind == Kind::Vector && type->kind == Type::Kind::Vector) {
    whole.parts = {scalar, number(type->columns)};
  } else if (form.kind == Kind::Matrix && type->isMatrix()) {
    whole.parts = {scalar, number(type->rows), number(type->columns)};
  } else if (form.kind == Kind::Object && type->isObject(kHasElement) && type->object == form.object) {
    whole.parts = {Pattern::of({type->element})};
  } else if (form.kind == Kind::Instance) {
    // A struct also fits the template of one of its bases.
    const Template* wanted = form.parts[0].known.generic;
    while (type != nullptr && (type->origin == nullptr || (wanted != nullptr && type->origin != wanted)))
      type = type->base;
    if (type == nullptr) return std::nullopt;
    whole.parts = {Pattern::of({.type = types_.voidType(), .generic = type->origin})};
    for (const TemplateArgument& argument : type->arguments) whole.parts.push_back(Pattern::of(argument));
  } else {
    return std::nullopt;
  }
  return whole;
}

bool Deduction::match(const Pattern& pattern, const Pattern& actual, bool weak) {
  if (pattern.kind == Kind::Opaque) return true;
  if (pattern.kind == Kind::Parameter) return bind(pattern.parameter, actual, weak);
  if (pattern.kind == Kind::Known) return pattern == actual;
  if (actual.kind == Kind::Known) {
    const std::optional<Pattern> whole = actual.known.value ? std::nullopt : opened(actual.known.type, pattern);
    return whole && match(pattern, *whole, weak);
  }
  if (pattern.kind != actual.kind || pattern.object != actual.object) return false;
  // Arguments that one of them leaves to their defaults are not compared.
  bool fits = true;
  for (size_t i = 0; i < std::min(pattern.parts.size(), actual.parts.size()); ++i)
    fits &= match(pattern.parts[i], actual.parts[i], weak);
  return fits;
}

std::optional<TemplateArguments> Deduction::result() const {
  if (conflict_) return std::nullopt;
  TemplateArguments arguments;
  for (const std::optional<Pattern>& found : found_) {
    if (!found) break;
    arguments.push_back(found->known);
  }
  return arguments;
}

bool covers(Types& types, size_t parameters, const Patterns& general, const Patterns& specific) {
  Deduction deduction(types, parameters);
  for (size_t i = 0; i < std::min(general.size(), specific.size()); ++i) {
    if (!deduction.match(general[i], specific[i])) return false;
  }
  return true;
}

}  // namespace wavelane::hlsl
