#include "front/hlsl/tree/types.h"

#include <algorithm>

#include "front/hlsl/bounds.h"
#include "front/hlsl/failure.h"
#include "front/hlsl/tree/scope.h"

namespace wavelane::hlsl {
namespace {

using Kind = Type::Kind;

struct ScalarName {
  std::string_view name;
  Scalar scalar;
  Scalar with16Bits = scalar;
};

constexpr ScalarName kScalarNames[] = {
    {"float", Scalar::Float},
    {"uint", Scalar::UInt},
    {"int", Scalar::Int},
    {"bool", Scalar::Bool},
    {"half", Scalar::Half, Scalar::Float16},
    {"double", Scalar::Double},
    {"dword", Scalar::UInt},
    {"min16float", Scalar::MinFloat, Scalar::Float16},
    {"min10float", Scalar::Min10Float, Scalar::Float16},
    {"min16int", Scalar::MinInt, Scalar::Int16},
    {"min12int", Scalar::Min12Int, Scalar::Int16},
    {"min16uint", Scalar::MinUInt, Scalar::UInt16},
    {"float16_t", Scalar::Float16},
    {"float32_t", Scalar::Float},
    {"float64_t", Scalar::Double},
    {"int16_t", Scalar::Int16},
    {"int32_t", Scalar::Int},
    {"int64_t", Scalar::Int64},
    {"uint16_t", Scalar::UInt16},
    {"uint32_t", Scalar::UInt},
    {"uint64_t", Scalar::UInt64},
    {"int8_t4_packed", Scalar::UInt},
    {"uint8_t4_packed", Scalar::UInt},
};

void checkStorable(const Type* type, Location location) {
  if (type->isVoid() || type->kind == Kind::String || !type->complete) {
    fail(diag::IncompleteType, location, "nothing can hold '{}', which is not a complete type", nameOf(type));
  }
  if (type->nesting >= kMaxTypeNesting) fail(diag::Limit, location, "types nest more than {} deep", kMaxTypeNesting);
}

uint32_t checkedScalars(uint64_t scalars, Location location) {
  if (scalars > kMaxTypeScalars) fail(diag::Limit, location, "the type holds more than {} scalars", kMaxTypeScalars);
  return static_cast<uint32_t>(scalars);
}

auto keyOf(const TemplateArgument& argument) {
  const void* named = argument.type->canonical;
  if (argument.generic != nullptr) named = argument.generic;
  return std::tuple(argument.value, argument.value ? 0 : reinterpret_cast<uintptr_t>(named), argument.isConst);
}

}  // namespace

bool TemplateArgument::operator==(const TemplateArgument& other) const { return keyOf(*this) == keyOf(other); }
bool TemplateArgument::operator<(const TemplateArgument& other) const { return keyOf(*this) < keyOf(other); }

std::string nameOf(const Type* type) {
  if (!type->name.empty()) return type->name;
  switch (type->kind) {
    case Kind::Scalar: return std::string(nameOf(type->scalar));
    case Kind::Vector: return fmt::format("{}{}", nameOf(type->scalar), type->columns);
    case Kind::Matrix: return fmt::format("{}{}x{}", nameOf(type->scalar), type->rows, type->columns);
    case Kind::Object:
      return std::string(type->object->name) + (type->element != nullptr ? "<" + nameOf(type->element) + ">" : "");
    case Kind::Array: {
      std::string name = nameOf(&type->innermost());
      for (; type->isArray(); type = type->element) {
        name += type->count == Type::kUnbounded ? "[]" : fmt::format("[{}]", type->count);
      }
      return name;
    }
    default: return type->isVoid() ? "void" : "string literal";
  }
}

std::string nameOf(const TemplateArguments& arguments) {
  constexpr size_t kLongest = 200;
  std::string text;
  for (const TemplateArgument& argument : arguments) {
    text += text.empty() ? "" : ", ";
    if (argument.isConst) text += "const ";
    if (argument.generic != nullptr) {
      text += argument.generic->name.text();
    } else {
      text += argument.value ? std::to_string(*argument.value) : nameOf(argument.type);
    }
  }
  return "<" + (text.size() > kLongest ? text.substr(0, kLongest) + "..." : text) + ">";
}

bool derivesFrom(const Type* derived, const Type* base) {
  if (base->isInterface && std::ranges::count(derived->interfaces, base) != 0) return true;
  while (derived != nullptr && !same(derived, base)) derived = derived->base;
  return derived != nullptr;
}

uint32_t countElements(const Type* type) {
  if (type->isArray()) return type->count * countElements(type->element);
  return type->isStruct() ? type->elements : type->size();
}

Scalar firstScalar(const Type* type) {
  return type->isStruct()  ? firstScalar(type->fields[0].type)
         : type->isArray() ? firstScalar(type->element)
                           : type->scalar;
}

const Type* Types::intern(Type type) {
  uint64_t key = type.count;
  for (unsigned part : {static_cast<unsigned>(type.kind), static_cast<unsigned>(type.scalar), type.rows, type.columns,
                        static_cast<unsigned>(type.order), type.coherent ? 1U : 0U}) {
    key = key << 5 | part;
  }
  const Type*& known = interned_[{key, type.element, type.object}];
  if (known != nullptr) return known;
  Type& made = types_.emplace_back(type);
  made.canonical = &made;
  known = &made;
  if (made.isNumeric()) made.extent = {type.rows * type.columns, 1, 0};
  type.order = MatrixOrder::Unstated;
  type.coherent = false;
  if (type.element != nullptr) type.element = type.element->canonical;
  made.canonical = intern(std::move(type));
  return &made;
}

const Type* Types::scalar(Scalar scalar) {
  const Type*& known = vectors_[static_cast<size_t>(scalar) * 5];
  if (known == nullptr) known = intern({.kind = Kind::Scalar, .scalar = scalar});
  return known;
}

const Type* Types::vector(Scalar scalar, uint32_t length) {
  const Type*& known = vectors_[static_cast<size_t>(scalar) * 5 + length];
  if (known == nullptr) known = intern({.kind = Kind::Vector, .scalar = scalar, .columns = length});
  return known;
}

const Type* Types::tuple(Scalar of, uint32_t length) { return length == 1 ? scalar(of) : vector(of, length); }

const Type* Types::matrix(Scalar scalar, uint32_t rows, uint32_t columns) {
  return intern({.kind = Kind::Matrix, .scalar = scalar, .rows = rows, .columns = columns});
}

const Type* Types::shaped(const Type* shape, Scalar of) {
  if (shape->isMatrix()) return matrix(of, shape->rows, shape->columns);
  return shape->isScalar() ? scalar(of) : vector(of, shape->columns);
}

const Type* Types::array(const Type* element, uint32_t count, Location location) {
  checkStorable(element, location);
  if (element->count == Type::kUnbounded)
    fail(diag::InvalidType, location, "only an array's first dimension may lack a size");
  Extent extent = element->extent;
  const uint64_t length = count == Type::kUnbounded ? 0 : count;
  checkedScalars(length * std::max(extent.scalars, 1U), location);
  extent.scalars *= length;
  return intern({.kind = Kind::Array,
                 .hasArray = true,
                 .count = count,
                 .element = element,
                 .extent = extent,
                 .nesting = element->nesting + 1,
                 .members = element->members});
}

const Type* Types::object(const ObjectInfo& object, const Type* element, uint32_t samples) {
  return intern({.kind = Kind::Object,
                 .count = samples,
                 .element = element,
                 .object = &object,
                 .extent = {2, 1, 1},
                 .nesting = element != nullptr ? element->nesting + 1 : 0});
}

const Type* Types::ordered(const Type* type, MatrixOrder order) {
  const Type& inner = type->innermost();
  if (!inner.isMatrix() || inner.order != MatrixOrder::Unstated) return type;
  if (type->isArray()) return array(ordered(type->element, order), type->count, {});
  Type changed = *type;
  changed.order = order;
  return intern(std::move(changed));
}

const Type* Types::coherent(const Type* type) {
  if (type->isArray()) return array(coherent(type->element), type->count, {});
  if (!type->isObject()) return type;
  Type changed = *type;
  changed.coherent = true;
  return intern(std::move(changed));
}

Type* Types::newStruct(std::string name) {
  Type& type = types_.emplace_back(Type{.kind = Kind::Struct, .complete = false, .name = std::move(name)});
  type.canonical = &type;
  return &type;
}

Type* Types::newEnum(std::string name, Scalar underlying) {
  Type& type = types_.emplace_back(*scalar(underlying));
  type.name = std::move(name);
  type.canonical = &type;
  return &type;
}

void Types::addField(Type& record, Field field, Location location) {
  const Type* type = field.type;
  checkStorable(type, location);
  if (type->count == Type::kUnbounded) fail(diag::InvalidType, location, "a member array needs a size");
  if (record.members + type->members > kMaxTypeMembers) {
    fail(diag::Limit, location, "the struct has more than {} members, counting those of its members", kMaxTypeMembers);
  }
  field.before = record.extent;
  if (!record.fields.empty())
    field.member = record.fields.back().member + (record.fields.back().type->hasData() ? 1 : 0);
  record.extent.scalars = checkedScalars(record.extent.scalars + type->extent.scalars, location);
  record.extent.variables += type->extent.variables;
  record.extent.objects += type->extent.objects;
  record.nesting = std::max(record.nesting, type->nesting + 1);
  record.hasArray |= type->hasArray;
  record.members += type->members;
  record.fields.push_back(std::move(field));
}

void Types::complete(Type& record) {
  record.complete = true;
  for (const Field& field : record.fields) {
    record.elements += field.bits.empty()
                           ? countElements(field.type)
                           : std::ranges::count_if(field.bits, [](const BitField& bits) { return bits.name; });
  }
}

const Type* Types::numeric(std::string_view name, bool has16BitTypes) {
  const auto isLength = [](char digit) { return digit >= '1' && digit <= '4'; };
  for (const ScalarName& candidate : kScalarNames) {
    if (!name.starts_with(candidate.name)) continue;
    const Scalar of = has16BitTypes ? candidate.with16Bits : candidate.scalar;
    const std::string_view shape = name.substr(candidate.name.size());
    if (shape.empty()) return scalar(of);
    if (shape.size() == 1 && isLength(shape[0])) return vector(of, shape[0] - '0');
    if (shape.size() == 3 && isLength(shape[0]) && shape[1] == 'x' && isLength(shape[2])) {
      return matrix(of, shape[0] - '0', shape[2] - '0');
    }
  }
  return nullptr;
}

}  // namespace wavelane::hlsl
