// Checker: `.` and `[]`.
#include "front/hlsl/check/checker.h"

namespace wavelane::hlsl {
namespace {

using Kind = Expr::Kind;

/// The components that `xzy`, `rgb`, `_m00_m11` or `_11_22` names; none if it is malformed or out of range.
std::vector<uint8_t> readSwizzle(std::string_view text, const Type& type) {
  std::vector<uint8_t> picks;
  if (!type.isMatrix()) {
    const std::string_view letters = text.find_first_of("rgba") == 0 ? "rgba" : "xyzw";
    for (char letter : text) {
      if (letters.find(letter) >= type.columns) return {};
      picks.push_back(letters.find(letter));
    }
    return picks;
  }
  while (!text.empty()) {
    const size_t start = text.starts_with("_m") ? 2 : 1;
    if (text[0] != '_' || text.size() < start + 2) return {};
    const char base = start == 2 ? '0' : '1';
    const auto row = static_cast<uint32_t>(text[start] - base);
    const auto column = static_cast<uint32_t>(text[start + 1] - base);
    if (row >= type.rows || column >= type.columns) return {};
    picks.push_back(row * type.columns + column);
    text.remove_prefix(start + 2);
  }
  return picks;
}

}  // namespace

/// DXC does not check the subscript of a matrix, or of an array in a buffer, if only a part of the element is used.
void Checker::selectFrom(Expr& base) const {
  if (!base.mustFit || program_.dialect.fxc) return;
  const Variable* root = rootOf(base);
  if (root == nullptr || root->storage == Variable::Storage::Uniform || !base.operands[0]->type->isArray())
    base.mustFit = false;
}

Expr* Checker::swizzle(Expr* object, const Token& name) {
  const std::vector<uint8_t> picks = readSwizzle(name.text(), *object->type);
  if (picks.empty() || picks.size() > 4)
    fail(diag::NoMember, name.location, "'{}' has no components '{}'", nameOf(object->type), name.text());
  Expr* expr = make(Kind::Swizzle, types_.tuple(object->type->scalar, picks.size()), object->location, {object});
  std::ranges::copy(picks, expr->picks.begin());
  return expr;
}

Expr* Checker::field(Expr* object, const Symbol& symbol, Location location) {
  // A derived struct repeats its base's fields, at the same numbers.
  const Field& field = object->type->fields[symbol.field];
  Expr* expr = make(Kind::Field, field.type, location, {object});
  expr->bits = symbol.field;
  if (!symbol.bitField) return expr;
  expr = make(Kind::BitField, field.bits[*symbol.bitField].type, location, {expr});
  expr->bits = *symbol.bitField;
  return expr;
}

Expr* Checker::member(Expr* object, const Token& name) {
  object = settle(object);
  selectFrom(*object);
  const Type* type = object->type;
  if (type->isNumeric()) return swizzle(object, name);
  if (type->isArray() && name.is("Length") && type->count != Type::kUnbounded) {
    return literal(types_.scalar(Scalar::UInt), type->count, name.location);
  }
  if (type->isObject(kBindable) && name.is("Length")) return call(method(object, name), {});
  if ((name.is("mips") && type->isObject(k1D | k2D | k3D) && !type->isObject(kWritable)) ||
      (name.is("sample") && type->isObject(kMultisample))) {
    return make(Kind::Level, types_.voidType(), object->location, {object});
  }
  const Symbol* symbol = type->isStruct() ? type->scope->member(name.name, &Symbol::isValue) : nullptr;
  if (symbol == nullptr) {
    std::vector<std::string> known;
    for (const Field& field : type->fields) known.emplace_back(field.name->text);
    failUndeclared(diag::NoMember, name, fmt::format("'{}' has no member", nameOf(type)), known);
  }
  if (symbol->owner != nullptr) return field(object, *symbol, object->location);
  return symbol->variable != nullptr ? variable(symbol->variable, name.location) : symbol->constant;
}

Expr* Checker::pointee(Expr* pointer, const Type* type) {
  if (!type->complete) fail(diag::IncompleteType, pointer->span(), "'{}' is not yet defined", nameOf(type));
  if (!type->isPlainData()) fail(diag::InvalidType, pointer->span(), "a buffer cannot hold '{}'", nameOf(type));
  return make(Kind::Pointee, type, pointer->location, {pointer});
}

Expr* Checker::element(Expr* resource, Expr* subscript, Expr* level, Location location) {
  const Type* type = resource->type;
  Exprs operands = {resource, implicit(subscript, types_.tuple(Scalar::UInt, type->object->coordinates()))};
  if (level != nullptr) operands.push_back(level);
  return make(Kind::Element, type->element, location, std::move(operands));
}

Expr* Checker::index(Expr* base, Expr* subscript, Location location) {
  const Type* word = types_.scalar(Scalar::UInt);
  if (base->kind == Kind::Level) {
    Expr* resource = base->operands[0];
    if (base->operands.size() == 2) return element(resource, subscript, base->operands[1], base->location);
    return make(Kind::Level, base->type, base->location, {resource, implicit(subscript, word)});
  }
  base = settle(base);
  selectFrom(*base);
  const Type* type = base->type;
  if (type->isObject(kHeap)) {
    return make(Kind::HeapEntry, types_.object(*findObject("descriptor")), base->location,
                {base, implicit(subscript, word)});
  }
  if (type->isObject(kStructured | (kTexels & ~kCube))) return element(base, subscript, nullptr, base->location);
  if (Expr* overloaded = type->isStruct() ? callOperator("[]", location, {base, subscript}) : nullptr)
    return overloaded;
  if (!type->isArray() && !type->isNumeric())
    fail(diag::InvalidOperands, {location, base->first, location}, "'{}' cannot be indexed", nameOf(type));

  const uint32_t count = type->isArray() ? type->count : type->isMatrix() ? type->rows : type->columns;
  if (subscript->kind == Kind::Literal && !isFloat(subscript->type->scalar) && subscript->bits >= count) {
    diagnostics_.warning(diag::ArrayBounds, subscript->span(),
                         fmt::format("index {} is outside '{}'", static_cast<int64_t>(subscript->bits), nameOf(type)));
  }
  const Type* result = type->isArray()    ? type->element
                       : type->isMatrix() ? types_.vector(type->scalar, type->columns)
                                          : types_.scalar(type->scalar);
  Expr* expr = make(Kind::Index, result, base->location, {base, implicit(subscript, word)});
  // DXC allows for C's habit of ending a struct in an array of one, and in HLSL 2016 for any array.
  const Dialect& dialect = program_.dialect;
  const bool isExcused =
      type->isArray() && !dialect.fxc && ((count == 1 && base->kind == Kind::Field) || dialect.version == 2016);
  expr->mustFit = !isExcused && isSpelledOut(*subscript);
  return expr;
}

}  // namespace wavelane::hlsl
