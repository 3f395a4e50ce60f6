#include "front/zeta/types.h"

#include <fmt/core.h>

#include <algorithm>

#include "front/layout.h"
#include "ir/math.h"

namespace wavelane::zeta {
namespace {

using enum ScalarType;
using ir::math::isSigned;

constexpr std::pair<std::string_view, ScalarType> kScalars[] = {{"bool", Bool},   {"i32", Int32},   {"u32", UInt32},
                                                                {"i64", Int64},   {"u64", UInt64},  {"f32", Float32},
                                                                {"f64", Float64}, {"usize", UInt32}};

bool holds(ScalarType scalar, const Type& open) {
  if (isReal(open.scalar)) return isReal(scalar);
  return isWhole(scalar) && (isSigned(scalar) || !open.negated) && open.largest <= largestValue(scalar);
}

void chooseDefault(Type& open) {
  if (isReal(open.scalar)) return;
  for (ScalarType scalar : {UInt64, Int64, UInt32, Int32}) {
    if (holds(scalar, open)) open.scalar = scalar;
  }
}

bool unifyScalars(Type* a, Type* b) {
  if (!a->open) std::swap(a, b);
  if (a == b || !a->open) return a->scalar == b->scalar;
  if (b->open ? isReal(a->scalar) != isReal(b->scalar) : !holds(b->scalar, *a)) return false;
  if (b->open) {
    b->negated |= a->negated;
    b->largest = std::max(a->largest, b->largest);
    chooseDefault(*b);
  }
  a->same = b;
  return true;
}

DataType shapeOf(Type* type) {
  if (isArithmetic(type)) {
    return {.kind = type->is(Type::Kind::Vector) ? DataType::Kind::Vector : DataType::Kind::Scalar,
            .scalar = scalarOf(type),
            .columns = static_cast<uint32_t>(type->scalars)};
  }
  if (type->is(Type::Kind::Array)) {
    return {.kind = DataType::Kind::Array,
            .count = static_cast<uint32_t>(type->count),
            .members = {{.type = shapeOf(type->element())}}};
  }
  DataType result{.kind = DataType::Kind::Struct, .name = nameOf(type)};  // A unit is an empty struct.
  for (size_t i = 0; i < type->fields.size(); ++i) {
    result.members.push_back(
        {.name = std::string(type->declaration->fields[i].name), .type = shapeOf(type->fields[i])});
  }
  return result;
}

}  // namespace

Type* scalarPart(Type* type) {
  if (type->is(Type::Kind::Vector)) type = type->element();
  for (; type->same != nullptr; type = type->same) {
    if (type->same->same != nullptr) type->same = type->same->same;
  }
  return type;
}

std::optional<ScalarType> scalarNamed(std::string_view name) {
  const auto* found = std::ranges::find(kScalars, name, [](const auto& row) { return row.first; });
  return found != std::end(kScalars) ? std::optional(found->second) : std::nullopt;
}

std::vector<std::string> scalarNames() {
  std::vector<std::string> names;
  for (const auto& row : kScalars) names.emplace_back(row.first);
  return names;
}

std::string nameOf(Type* type) {
  switch (type->kind) {
    case Type::Kind::Unit: return "()";
    case Type::Kind::Never: return "!";
    case Type::Kind::Scalar:
      return std::string(
          std::ranges::find(kScalars, scalarOf(type), [](const auto& row) { return row.second; })->first);
    case Type::Kind::Vector: return fmt::format("vec{}<{}>", type->count, nameOf(type->element()));
    case Type::Kind::Array: return fmt::format("[{}; {}]", nameOf(type->element()), type->count);
    case Type::Kind::Vec: return fmt::format("Vec<{}>", nameOf(type->element()));
    case Type::Kind::Number: return std::to_string(static_cast<int64_t>(type->count));
    case Type::Kind::Struct: break;
  }
  std::string name(type->declaration->name);
  for (size_t i = 0; i < type->arguments.size(); ++i) name += (i == 0 ? "<" : ", ") + nameOf(type->arguments[i]);
  return type->arguments.empty() ? name : name + ">";
}

uint64_t largestValue(ScalarType whole) { return ir::allBits(ir::typeOf(whole)) >> (isSigned(whole) ? 1 : 0); }

bool unify(Type* a, Type* b) {
  if (a->kind != b->kind) return false;
  if (a->is(Type::Kind::Scalar)) return unifyScalars(scalarPart(a), scalarPart(b));
  return a->count == b->count && a->declaration == b->declaration &&
         std::ranges::equal(a->arguments, b->arguments, unify);
}

Type* settle(Type* type) {
  if (type->is(Type::Kind::Scalar)) scalarPart(type)->open = false;
  for (Type* argument : type->arguments) settle(argument);
  return type;
}

void requireSign(Type* type) {
  Type* scalar = scalarPart(type);
  if (!scalar->open) return;
  scalar->negated = true;
  chooseDefault(*scalar);
}

DataType dataTypeOf(Type* type) {
  DataType result = shapeOf(type);
  front::layOut(result, front::Packing::Structured);
  return result;
}

Type* Types::integerLiteral(uint64_t largest, bool negated) {
  Type* type = scalar(UInt64);
  type->open = true;
  type->largest = largest;
  type->negated = negated;
  chooseDefault(*type);
  return type;
}

Type* Types::realLiteral() {
  Type* type = scalar(Float32);
  type->open = true;
  return type;
}

Type* Types::sequence(Type::Kind kind, Type* element, uint64_t count) {
  return add({.kind = kind,
              .count = count,
              .arguments = {element},
              .scalars = element->scalars * count,
              .leaves = element->leaves});
}

Type* Types::common(Type* a, Type* b) {
  if (unify(a, b)) return a;
  if (isReal(scalarOf(a)) != isReal(scalarOf(b))) return isReal(scalarOf(a)) ? a : b;
  // The enum lists each family from narrow to wide.
  const ScalarType x = scalarOf(settle(a));
  const ScalarType y = scalarOf(settle(b));
  return scalar(isSigned(x) != isSigned(y) ? Int64 : std::max(x, y));
}

}  // namespace wavelane::zeta
