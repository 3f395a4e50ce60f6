// Parser: attributes, qualifiers, names and types.
#include <algorithm>

#include "front/hlsl/parse/parser.h"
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

Attributes Parser::attributes() {
  Attributes all;
  while (in_.accept("[")) {
    const bool doubled = in_.accept("[");
    do {
      Attribute& attribute = all.emplace_back(Attribute{.location = in_.peek().location});
      if (!in_.peek().isWord()) in_.unexpected("an attribute");
      while (in_.peek().isWord() || in_.peek().is("::")) attribute.name += inLowerCase(in_.take().text());
      if (!in_.peek().is("(")) continue;
      attribute.arguments = in_.at;
      in_.skipBrackets();
    } while (in_.accept(","));
    in_.expect("]");
    if (doubled) in_.expect("]");
  }
  return all;
}

std::vector<uint32_t> Parser::attributeNumbers(const Attribute& attribute, size_t least, size_t most) {
  std::vector<uint32_t> numbers;
  if (attribute.arguments != nullptr) {
    const Excursion excursion = visit(attribute.arguments, scopes_.current);
    for (Expr* argument : arguments()) {
      const int64_t value = check_.integerConstant(argument, fmt::format("an argument of {}", attribute.name));
      if (value < 0 || value > UINT32_MAX)
        fail(diag::InvalidAttribute, argument->span(), "{} cannot be {}", attribute.name, value);
      numbers.push_back(value);
    }
  }
  if (numbers.size() < least || numbers.size() > most) {
    fail(diag::InvalidAttribute, attribute.location, "{} takes {} number{}, not {}", attribute.name, most,
         most == 1 ? "" : "s", numbers.size());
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
  const Token& word = in_.peek();
  const bool beforeName =
      word.isWord() && (in_.peek(1).isWord() || in_.peek(1).is("[") || (isReserved(word) && in_.peek(1).is("::")));
  if (!beforeName && !word.is("const")) return false;
  const auto* flag = std::ranges::find(kFlags, word.text(), [](const auto& entry) { return entry.first; });
  if (flag != std::end(kFlags) && (in_.peek(1).isWord() || word.is("const") || specifiers.type == nullptr)) {
    specifiers.*flag->second = true;
  } else if (word.is("inout")) {
    specifiers.in = specifiers.out = true;
  } else if (word.is("row_major") || word.is("column_major")) {
    specifiers.order = word.is("row_major") ? MatrixOrder::RowMajor : MatrixOrder::ColumnMajor;
  } else if (!in_.peek(1).isWord() || !std::ranges::binary_search(kIdleQualifiers, word.text()) ||
             (scopes_.current->find(word.name, &Symbol::isType) != nullptr && !in_.peek(2).isWord())) {
    return false;
  }
  specifiers.normalized |= word.is("unorm") || word.is("snorm");
  in_.take();
  return true;
}

Specifiers Parser::specifiers() {
  Specifiers result;
  do {
    for (Attribute& attribute : attributes()) result.attributes.push_back(std::move(attribute));
  } while (qualifier(result));
  const bool amongMembers = scopes_.current->record != nullptr && !result.isTypedef;
  if (amongMembers && in_.peek().is("operator") && in_.peek(1).isWord()) return result;
  result.isAuto = in_.peek().is("auto") && in_.peek(1).isWord() &&
                  scopes_.current->find(in_.peek().name, &Symbol::isType) == nullptr;
  if (result.isAuto) {
    in_.take();
    result.type = types_.voidType();
  } else if (startsRecord()) {
    result.type = record();
  } else if (in_.peek().is("enum")) {
    result.type = enumeration();
  } else {
    result.type = tryBareType();
  }
  if (result.type == nullptr) type();
  while (qualifier(result)) continue;
  result.type = qualified(result.type, result);
  return result;
}

const Type* Parser::qualified(const Type* type, const Specifiers& specifiers) {
  const Type& inner = type->innermost();
  const Location location = in_.previous().location;
  const bool isOrdered = specifiers.order != MatrixOrder::Unstated;
  if (isOrdered && !inner.isMatrix() && !context_.inTemplate)
    fail(diag::InvalidType, location, "only a matrix can be row_major or column_major, not '{}'", nameOf(type));
  if (isOrdered && inner.order != MatrixOrder::Unstated && inner.order != specifiers.order) {
    fail(diag::InvalidType, location, "this type is already {}, from where its typedef stands",
         inner.order == MatrixOrder::RowMajor ? "row_major" : "column_major");
  }
  if (specifiers.normalized && inner.isNumeric() && !isFloat(inner.scalar) && !context_.inTemplate)
    fail(diag::InvalidType, location, "only floats can be unorm or snorm, not '{}'", nameOf(type));
  if (isOrdered) type = types_.ordered(type, specifiers.order);
  return specifiers.coherent ? types_.coherent(type) : type;
}

/// For a type that lies in a buffer, settles the order of its matrices.
const Type* Parser::stored(const Type* type) {
  return types_.ordered(type, in_.previous().rowMajor ? MatrixOrder::RowMajor : MatrixOrder::ColumnMajor);
}

Path Parser::path() {
  Path result;
  if (in_.accept("::")) result.qualifier = scopes_.globals();
  for (;;) {
    if (result.qualifier != nullptr) in_.accept("template");
    result.name = in_.expectName("a name");
    const Symbol* symbol = in_.peek().is("::") || in_.peek().is("<") ? scopes_.find(result, &Symbol::isScope) : nullptr;
    if (in_.peek().is("::") && symbol == nullptr) scopes_.undeclared(result, "unknown namespace or type");
    if (symbol == nullptr || (in_.peek().is("<") && symbol->typeTemplate == nullptr)) return result;
    const Token* afterName = in_.at;
    const Type* type = symbol->space != nullptr ? nullptr : namedType(result);
    if (!in_.accept("::")) {
      in_.at = afterName;
      return result;
    }
    if (type != nullptr && type->scope == nullptr)
      fail(diag::NoMember, result.name.location, "'{}' has no members", nameOf(type));
    result.qualifier = type != nullptr ? type->scope : symbol->space;
  }
}

/// `a::B<int>::Name`, up to the first template arguments that depend on `generic`, or that end the name.
Path Parser::templateName(const Template& generic) {
  Path result;
  if (in_.accept("::")) result.qualifier = scopes_.globals();
  for (;;) {
    result.name = in_.expectName("a name");
    const Token* afterName = in_.at;
    if (afterName->is("<")) in_.skipTemplateArguments();
    const bool goesOn = in_.peek().is("::") && !generic.isMentioned(afterName, in_.at);
    in_.at = afterName;
    if (!goesOn) return result;
    const Symbol* symbol = scopes_.find(result, &Symbol::isScope);
    if (symbol == nullptr) scopes_.undeclared(result, "unknown namespace or type");
    const Type* type = symbol->space == nullptr ? namedType(result) : nullptr;
    result.qualifier = type != nullptr ? type->scope : symbol->space;
    if (result.qualifier == nullptr)
      fail(diag::NoMember, result.name.location, "'{}' has no members", result.name.text());
    in_.expect("::");
    in_.accept("template");
  }
}

/// Also takes its template arguments. Null if the name is not a type's.
const Type* Parser::namedType(const Path& path) {
  const Token& name = path.name;
  const bool declarator = in_.peek().isWord() || in_.peek().is("::");
  Symbol* symbol = scopes_.find(path, declarator ? &Symbol::isType : &Symbol::isAnything);
  if (symbol == nullptr)
    return path.qualifier == nullptr || path.qualifier == scopes_.builtins() ? builtinTemplate(name) : nullptr;
  if (!declarator && symbol->isValue()) return nullptr;
  if (symbol->typeTemplate != nullptr && in_.peek().is("<"))
    return instances_.instantiateType(*symbol->typeTemplate, templateArguments(), name.location);
  if (symbol->type != nullptr || symbol->typeTemplate == nullptr) return symbol->type;
  const std::vector<Template::Parameter>& parameters = symbol->typeTemplate->parameters;
  if (!parameters.empty() && parameters[0].fallback == nullptr)
    fail(diag::InvalidTemplate, name.location, "template '{}' needs its arguments", name.text());
  return instances_.instantiateType(*symbol->typeTemplate, {}, name.location);
}

bool Parser::startsDecltype() const {
  const bool named = in_.peek().is("__decltype") || in_.peek().is("decltype");
  return named && in_.peek(1).is("(") && scopes_.current->find(in_.peek().name) == nullptr;
}

/// `__decltype(expression)`, or a type that is a member of that.
const Type* Parser::declaredType() {
  const Token& keyword = in_.take();
  const size_t effects = check_.effects;
  const Exprs given = arguments();
  check_.effects = effects;
  if (given.size() != 1) fail(diag::InvalidType, keyword.location, "{} takes one expression", keyword.text());
  const Type* type = settledType(types_, *given[0]);
  while (type->scope != nullptr && in_.peek().is("::") &&
         type->scope->member(in_.peek(1).name, &Symbol::isType) != nullptr) {
    in_.take();
    const Path member{in_.take(), type->scope};
    type = namedType(member);
    if (type == nullptr) scopes_.undeclared(member, "unknown type");
  }
  return type;
}

/// Null, having taken nothing, if no type is next.
const Type* Parser::tryBareType() {
  if (startsDecltype()) return declaredType();
  const Token* start = in_.at;
  if (in_.peek().is("struct") || in_.peek().is("class") || in_.peek().is("enum")) in_.take();
  const bool isUnsigned = in_.accept("unsigned");
  const bool isSigned = !isUnsigned && in_.peek().is("signed") && in_.peek(1).isWord();
  if (isSigned) in_.take();
  const Token* afterSign = in_.at;
  const bool named = in_.peek().is("::") || (in_.peek().isWord() && !isReserved(in_.peek()));
  const Type* type = named ? namedType(path()) : nullptr;
  if (type == nullptr) in_.at = isUnsigned || isSigned ? afterSign : start;
  if (!isUnsigned && !isSigned) return type;
  if (type == nullptr) type = types_.scalar(Scalar::Int);
  if (!type->isNumeric() || isFloat(type->scalar))
    fail(diag::InvalidType, start->location, "'{}' cannot be {}", nameOf(type), start->text());
  return isSigned ? type : types_.shaped(type, unsignedOf(type->scalar));
}

/// With qualifiers and dimensions, as in a cast.
const Type* Parser::tryType() {
  const Token* start = in_.at;
  Specifiers specifiers;
  while (qualifier(specifiers)) continue;
  specifiers.type = tryBareType();
  if (specifiers.type == nullptr) {
    in_.at = start;
    return nullptr;
  }
  in_.accept("const");
  return dimensions(qualified(specifiers.type, specifiers));
}

const Type* Parser::type() {
  if (const Type* type = tryType()) return type;
  if (!in_.peek().isWord() || isReserved(in_.peek())) in_.unexpected("a type");
  scopes_.undeclared(path(), "unknown type");
}

const Type* Parser::dimensions(const Type* element) {
  const Depth depth = in_.nest();
  const Location location = in_.peek().location;
  if (!in_.peek().is("[") || in_.peek(1).is("[")) return element;
  in_.take();
  int64_t count = Type::kUnbounded;
  if (!in_.peek().is("]")) {
    const Excursion excursion = enter(scopes_.current);
    count = check_.integerConstant(assignment(), "an array's size");
    if (count <= 0 || count >= Type::kUnbounded)
      fail(diag::InvalidType, location, "an array cannot have {} elements", count);
  }
  in_.expect("]");
  return types_.array(dimensions(element), count, location);
}

/// An argument that is a template without arguments of its own. Null, having taken nothing, if none is next.
Template* Parser::tryTemplateName() {
  const Token* start = in_.at;
  const Token* last = start;
  while (last->isWord() && last[1].is("::")) last += 2;
  if (!last->isWord() || isReserved(*last) || (!last[1].is(",") && !last[1].is(">"))) return nullptr;
  const Symbol* symbol = scopes_.find(path(), &Symbol::isAnything);
  if (symbol != nullptr && symbol->typeTemplate != nullptr && symbol->type == nullptr) return symbol->typeTemplate;
  in_.at = start;
  return nullptr;
}

TemplateArgument Parser::templateArgument() {
  const Depth depth = in_.nest();
  const Excursion excursion = enter(scopes_.current);
  const Token* start = in_.at;
  if (Template* generic = tryTemplateName()) return {.type = types_.voidType(), .generic = generic};
  if (const Type* type = tryType(); type != nullptr && !in_.peek().is("(") && !in_.peek().is("::")) {
    const Symbol* named = in_.at == start + 1 ? scopes_.current->find(start->name, &Symbol::isType) : nullptr;
    return {.type = type,
            .isConst = start->is("const") || in_.previous().is("const") || (named != nullptr && named->isConst)};
  }
  in_.at = start;
  context_.inAngles = true;
  Expr* value = conditional();
  return {settledType(types_, *value), check_.integerConstant(value, "a template's argument")};
}

TemplateArguments Parser::templateArguments() {
  const std::pair<const Token*, const Scope*> key(in_.at, scopes_.current);
  if (const auto known = argumentLists_.find(key); known != argumentLists_.end()) {
    in_.at = known->second.second;
    return known->second.first;
  }
  TemplateArguments arguments;
  in_.expect("<");
  for (bool more = !in_.peek().is(">"); more; more = in_.accept(",")) arguments.push_back(templateArgument());
  in_.expect(">");
  argumentLists_[key] = {arguments, in_.at};
  return arguments;
}

}  // namespace wavelane::hlsl
