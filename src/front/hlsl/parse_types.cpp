// Parser: attributes, qualifiers, names and types.
#include <algorithm>

#include "front/hlsl/parser.h"
#include "support/text.h"

namespace wavelane::hlsl {
namespace {

/// They mean nothing to a compute shader. Many are also good names for variables.
constexpr std::string_view kIdleQualifiers[] = {
    "center",   "centroid",    "export",          "extern",          "indices",       "inline",
    "line",     "lineadj",     "linear",          "nointerpolation", "noperspective", "payload",
    "point",    "primitives",  "reordercoherent", "sample",          "shared",        "snorm",
    "triangle", "triangleadj", "typename",        "unorm",           "vertices",      "volatile"};

}  // namespace

Parser::Attributes Parser::attributes() {
  Attributes all;
  while (accept("[")) {
    const bool doubled = accept("[");
    do {
      Attribute& attribute = all.emplace_back(Attribute{.location = peek().location});
      if (!peek().isWord()) unexpected("an attribute");
      while (peek().isWord() || peek().is("::")) attribute.name += inLowerCase(take().text());
      if (!peek().is("(")) continue;
      attribute.arguments = state_.at;
      skipBrackets();
    } while (accept(","));
    expect("]");
    if (doubled) expect("]");
  }
  return all;
}

std::vector<uint32_t> Parser::attributeNumbers(const Attribute& attribute, size_t least, size_t most) {
  std::vector<uint32_t> numbers;
  if (attribute.arguments != nullptr) {
    const Excursion excursion = visit(attribute.arguments, state_.scope);
    for (Expr* argument : arguments()) {
      const int64_t value = check_.integerConstant(argument, fmt::format("an argument of {}", attribute.name));
      if (value < 0 || value > UINT32_MAX) fail(argument->location, "{} cannot be {}", attribute.name, value);
      numbers.push_back(value);
    }
  }
  if (numbers.size() < least || numbers.size() > most) {
    fail(attribute.location, "{} takes {} number{}, not {}", attribute.name, most, most == 1 ? "" : "s",
         numbers.size());
  }
  return numbers;
}

bool Parser::qualifier(Specifiers& specifiers) {
  static constexpr std::pair<std::string_view, bool Specifiers::*> kFlags[] = {
      {"const", &Specifiers::isConst},     {"constexpr", &Specifiers::isConstexpr},
      {"static", &Specifiers::isStatic},   {"in", &Specifiers::in},
      {"out", &Specifiers::out},           {"groupshared", &Specifiers::groupShared},
      {"uniform", &Specifiers::uniform},   {"precise", &Specifiers::precise},
      {"typedef", &Specifiers::isTypedef}, {"globallycoherent", &Specifiers::coherent}};
  const Token& word = peek();
  const bool beforeName =
      word.isWord() && (peek(1).isWord() || peek(1).is("[") || (isReserved(word) && peek(1).is("::")));
  if (!beforeName && !word.is("const")) return false;
  const auto* flag = std::ranges::find(kFlags, word.text(), [](const auto& entry) { return entry.first; });
  if (flag != std::end(kFlags) && (peek(1).isWord() || word.is("const") || specifiers.type == nullptr)) {
    specifiers.*flag->second = true;
  } else if (word.is("inout")) {
    specifiers.in = specifiers.out = true;
  } else if (word.is("row_major") || word.is("column_major")) {
    specifiers.order = word.is("row_major") ? MatrixOrder::RowMajor : MatrixOrder::ColumnMajor;
  } else if (!peek(1).isWord() || !std::ranges::binary_search(kIdleQualifiers, word.text()) ||
             (state_.scope->find(word.name, &Symbol::isType) != nullptr && !peek(2).isWord())) {
    return false;
  }
  specifiers.normalized |= word.is("unorm") || word.is("snorm");
  take();
  return true;
}

Parser::Specifiers Parser::specifiers() {
  Specifiers result;
  do {
    for (Attribute& attribute : attributes()) result.attributes.push_back(std::move(attribute));
  } while (qualifier(result));
  const bool amongMembers = state_.scope->record != nullptr && !result.isTypedef;
  if (amongMembers && peek().is("operator") && peek(1).isWord()) return result;
  result.isAuto = peek(1).isWord() && state_.scope->find(peek().name, &Symbol::isType) == nullptr && accept("auto");
  result.type = result.isAuto       ? types_.voidType()
                : startsRecord()    ? record()
                : peek().is("enum") ? enumeration()
                                    : tryBareType();
  if (result.type == nullptr) type();
  while (qualifier(result)) continue;
  result.type = qualified(result.type, result);
  return result;
}

const Type* Parser::qualified(const Type* type, const Specifiers& specifiers) {
  const Type& inner = type->innermost();
  const Location location = state_.at[-1].location;
  const bool isOrdered = specifiers.order != MatrixOrder::Unstated;
  if (isOrdered && !inner.isMatrix() && !state_.inTemplate)
    fail(location, "only a matrix can be row_major or column_major, not '{}'", nameOf(type));
  if (isOrdered && inner.order != MatrixOrder::Unstated && inner.order != specifiers.order) {
    fail(location, "this type is already {}, from where its typedef stands",
         inner.order == MatrixOrder::RowMajor ? "row_major" : "column_major");
  }
  if (specifiers.normalized && inner.isNumeric() && !isFloat(inner.scalar) && !state_.inTemplate)
    fail(location, "only floats can be unorm or snorm, not '{}'", nameOf(type));
  if (isOrdered) type = types_.ordered(type, specifiers.order);
  return specifiers.coherent ? types_.coherent(type) : type;
}

/// For a type that lies in a buffer, settles the order of its matrices.
const Type* Parser::stored(const Type* type) {
  return types_.ordered(type, state_.at[-1].rowMajor ? MatrixOrder::RowMajor : MatrixOrder::ColumnMajor);
}

Parser::Path Parser::path() {
  Path result{.qualifier = accept("::") ? globals_ : nullptr};
  for (;;) {
    if (result.qualifier != nullptr) accept("template");
    result.name = expectName("a name");
    const Symbol* symbol = peek().is("::") || peek().is("<") ? lookUp(result, &Symbol::isScope) : nullptr;
    if (peek().is("::") && symbol == nullptr) undeclared(result, "unknown namespace or type");
    if (symbol == nullptr || (peek().is("<") && symbol->typeTemplate == nullptr)) return result;
    const Token* afterName = state_.at;
    const Type* type = symbol->space != nullptr ? nullptr : namedType(result);
    if (!accept("::")) {
      state_.at = afterName;
      return result;
    }
    if (type != nullptr && type->scope == nullptr) fail(result.name.location, "'{}' has no members", nameOf(type));
    result.qualifier = type != nullptr ? type->scope : symbol->space;
  }
}

/// Also takes its template arguments. Null if the name is not a type's.
const Type* Parser::namedType(const Path& path) {
  const Token& name = path.name;
  const bool declarator = peek().isWord() || peek().is("::");
  Symbol* symbol = lookUp(path, declarator ? &Symbol::isType : &Symbol::isAnything);
  if (symbol == nullptr)
    return path.qualifier == nullptr || path.qualifier == builtins_ ? builtinTemplate(name) : nullptr;
  if (!declarator && symbol->isValue()) return nullptr;
  if (symbol->typeTemplate != nullptr && peek().is("<"))
    return instantiateType(*symbol->typeTemplate, templateArguments(), name.location);
  if (symbol->type != nullptr || symbol->typeTemplate == nullptr) return symbol->type;
  const std::vector<Template::Parameter>& parameters = symbol->typeTemplate->parameters;
  if (!parameters.empty() && parameters[0].fallback == nullptr)
    fail(name.location, "template '{}' needs its arguments", name.text());
  return instantiateType(*symbol->typeTemplate, {}, name.location);
}

bool Parser::startsDecltype() const {
  const bool named = peek().is("__decltype") || peek().is("decltype");
  return named && peek(1).is("(") && state_.scope->find(peek().name) == nullptr;
}

/// `__decltype(expression)`, or a type that is a member of that.
const Type* Parser::declaredType() {
  const Token& keyword = take();
  const size_t effects = check_.effects;
  const Exprs given = arguments();
  check_.effects = effects;
  if (given.size() != 1) fail(keyword.location, "{} takes one expression", keyword.text());
  const Type* type = settledType(types_, *given[0]);
  while (type->scope != nullptr && peek().is("::") && type->scope->member(peek(1).name, &Symbol::isType) != nullptr) {
    take();
    const Path member{take(), type->scope};
    type = namedType(member);
    if (type == nullptr) undeclared(member, "unknown type");
  }
  return type;
}

/// Null, having taken nothing, if no type is next.
const Type* Parser::tryBareType() {
  if (startsDecltype()) return declaredType();
  const Token* start = state_.at;
  if (peek().is("struct") || peek().is("class") || peek().is("enum")) take();
  const bool isUnsigned = accept("unsigned");
  const bool isSigned = !isUnsigned && peek().is("signed") && peek(1).isWord() && accept("signed");
  const Token* afterSign = state_.at;
  const bool named = peek().is("::") || (peek().isWord() && !isReserved(peek()));
  const Type* type = named ? namedType(path()) : nullptr;
  if (type == nullptr) state_.at = isUnsigned || isSigned ? afterSign : start;
  if (!isUnsigned && !isSigned) return type;
  if (type == nullptr) type = types_.scalar(Scalar::Int);
  if (!type->isNumeric() || isFloat(type->scalar))
    fail(start->location, "'{}' cannot be {}", nameOf(type), start->text());
  return isSigned ? type : types_.shaped(type, unsignedOf(type->scalar));
}

/// With qualifiers and dimensions, as in a cast.
const Type* Parser::tryType() {
  const Token* start = state_.at;
  Specifiers specifiers;
  while (qualifier(specifiers)) continue;
  specifiers.type = tryBareType();
  if (specifiers.type == nullptr) {
    state_.at = start;
    return nullptr;
  }
  accept("const");
  return dimensions(qualified(specifiers.type, specifiers));
}

const Type* Parser::type() {
  if (const Type* type = tryType()) return type;
  if (!peek().isWord() || isReserved(peek())) unexpected("a type");
  undeclared(path(), "unknown type");
}

const Type* Parser::dimensions(const Type* element) {
  const Depth depth = nest();
  const Location location = peek().location;
  if (!peek().is("[") || peek(1).is("[")) return element;
  take();
  int64_t count = Type::kUnbounded;
  if (!peek().is("]")) {
    const Excursion excursion = enter(state_.scope);
    count = check_.integerConstant(assignment(), "an array's size");
    if (count <= 0 || count >= Type::kUnbounded) fail(location, "an array cannot have {} elements", count);
  }
  expect("]");
  return types_.array(dimensions(element), count, location);
}

/// An argument that is a template without arguments of its own. Null, having taken nothing, if none is next.
Template* Parser::tryTemplateName() {
  const Token* start = state_.at;
  const Token* last = start;
  while (last->isWord() && last[1].is("::")) last += 2;
  if (!last->isWord() || isReserved(*last) || (!last[1].is(",") && !last[1].is(">"))) return nullptr;
  const Symbol* symbol = lookUp(path(), &Symbol::isAnything);
  if (symbol != nullptr && symbol->typeTemplate != nullptr && symbol->type == nullptr) return symbol->typeTemplate;
  state_.at = start;
  return nullptr;
}

TemplateArgument Parser::templateArgument() {
  const Depth depth = nest();
  const Excursion excursion = enter(state_.scope);
  const Token* start = state_.at;
  if (Template* generic = tryTemplateName()) return {.type = types_.voidType(), .generic = generic};
  if (const Type* type = tryType(); type != nullptr && !peek().is("(") && !peek().is("::")) {
    const Symbol* named = state_.at == start + 1 ? state_.scope->find(start->name, &Symbol::isType) : nullptr;
    return {.type = type,
            .isConst = start->is("const") || state_.at[-1].is("const") || (named != nullptr && named->isConst)};
  }
  state_.at = start;
  state_.inAngles = true;
  Expr* value = conditional();
  return {settledType(types_, *value), check_.integerConstant(value, "a template's argument")};
}

TemplateArguments Parser::templateArguments() {
  const std::pair<const Token*, const Scope*> key(state_.at, state_.scope);
  if (const auto known = argumentLists_.find(key); known != argumentLists_.end()) {
    state_.at = known->second.second;
    return known->second.first;
  }
  TemplateArguments arguments;
  expect("<");
  for (bool more = !peek().is(">"); more; more = accept(",")) arguments.push_back(templateArgument());
  expect(">");
  argumentLists_[key] = {arguments, state_.at};
  return arguments;
}

}  // namespace wavelane::hlsl
