// Memory: making places, and choosing their parts.
#include <algorithm>
#include <numeric>

#include "front/hlsl/bounds.h"
#include "front/hlsl/failure.h"
#include "front/hlsl/lower/memory.h"

namespace wavelane::hlsl {
namespace {

using Kind = Place::Kind;
using ir::Op;

constexpr uint32_t kMaxFlatScalars = 64;

template <class T>
void keepRange(std::vector<T>& items, size_t first, size_t count) {
  items = std::vector<T>(items.begin() + first, items.begin() + first + count);
}

bool isEvenlySpaced(const std::vector<uint32_t>& picks) {
  for (size_t i = 1; i < picks.size(); ++i) {
    if (picks[i] <= picks[i - 1] || picks[i] - picks[i - 1] != picks[1] - picks[0]) return false;
  }
  return picks.size() > 1;
}

Values checkChoice(ir::Builder& b, Value* index, uint32_t count, Values chosen) {
  front::InnerIndices inner;
  inner.add(index, count);
  return inner.checkRead(b, std::move(chosen));
}

void fillConstants(const Type* type, std::span<Value* const> values, std::span<ir::Variable> variables) {
  if (type->isArray()) {
    const uint32_t size = type->element->size();
    for (size_t at = 0; at < values.size(); at += size)
      fillConstants(type->element, values.subspan(at, size), variables);
  } else if (type->isStruct()) {
    for (const Field& field : type->fields) {
      fillConstants(field.type, values.subspan(field.before.scalars, field.type->size()),
                    variables.subspan(field.before.variables));
    }
  } else {
    for (const Value* value : values) variables[0].contents.push_back(value->bits);
  }
}

}  // namespace

bool Memory::isLarge(const Type* type) { return type->size() > kMaxFlatScalars || type->count == Type::kUnbounded; }

void Memory::addVariables(const Type* type, ir::Variable variable) {
  if (type->isStruct()) {
    for (const Field& field : type->fields) {
      ir::Variable member = variable;
      member.name.append(".").append(field.name->text);
      addVariables(field.type, std::move(member));
    }
    return;
  }
  if (type->isArray() || type->isMatrix()) {
    variable.name += "[]";
    variable.dimensions.push_back(type->isArray() ? type->count : type->rows);
  }
  if (type->isArray()) return addVariables(type->element, std::move(variable));
  variable.scalar = storageOf(type->scalar);
  variable.components = type->isObject() ? type->size() : type->columns;
  b_.addVariable(std::move(variable));
}

/// For a value that already exists. What is written to a place that is `precise` is marked as it is written.
void Memory::markPrecise(const Place& place) {
  if (place.kind == Kind::Variable) {
    for (uint32_t i = 0; i < place.type->extent.variables; ++i) origins.preciseVariables.push_back(place.first + i);
  } else {
    origins.preciseValues.insert(origins.preciseValues.end(), place.values.begin(), place.values.end());
  }
}

Place Memory::allocate(const Type* type, const std::string& name, ir::Space space, bool precise) {
  if (space == ir::Space::Private && (type->size() > kMaxVariableScalars || type->count == Type::kUnbounded)) {
    fail(diag::Limit, b_.location, "'{}' has more than the {} scalars that a thread's variable may hold", name,
         kMaxVariableScalars);
  }
  if (b_.kernel().variables.size() > kMaxInstructions) {
    exceed(b_.location, "the shader has more than {} variables", kMaxInstructions);
  }
  Place place{.kind = Kind::Variable,
              .type = type,
              .precise = precise,
              .first = static_cast<uint32_t>(b_.kernel().variables.size()),
              .element = b_.u32(0)};
  addVariables(type, {.name = name, .space = space, .location = b_.location});
  enter(place);
  return place;
}

void Memory::declare(const Place& variable) {
  for (uint32_t i = 0; i < variable.type->extent.variables; ++i) b_.emit(Op::Declare, {})->object = variable.first + i;
}

Place Memory::inBuffer(const Type* type, Handle resource, Value* element, Value* offset, const DataType* layout,
                       uint32_t fixedOffset) {
  Place place{.kind = Kind::Buffer,
              .type = type,
              .element = element,
              .resource = resource,
              .offset = offset,
              .fixedOffset = fixedOffset,
              .layout = layout,
              .objectIndex = b_.u32(0)};
  enter(place);
  return place;
}

Place Memory::bufferElement(const Type* buffer, Handle resource, Value* element) {
  Place place =
      inBuffer(buffer->element, resource, element, b_.u32(0), &types_.layoutOf(buffer->element, buffer->object->use()));
  place.readOnly = !buffer->isObject(kWritable);
  place.inConstants = buffer->isObject(kConstants);
  return place;
}

Place Memory::rawElement(const Type* type, Handle resource, Value* address) {
  return inBuffer(type, resource, b_.u32(0), address, &types_.layoutOf(type, BufferUse::Raw));
}

Place Memory::texel(const Type* texture, Handle resource, const Values& coordinates, Value* level) {
  const ObjectInfo& object = *texture->object;
  Place place{.kind = Kind::Texel, .type = texture->element, .values = Values(4, b_.u32(0)), .resource = resource};
  std::copy_n(coordinates.begin(), object.dimensions(), place.values.begin());
  if (object.is(kLayered)) place.values[2] = coordinates[object.dimensions()];
  if (object.is(kMultisample) && object.is(kLayered)) {
    Value* sample = level != nullptr ? level : b_.u32(0);
    Value* exists = b_(Op::ULt, sample, b_.u32(texture->count));
    exists = b_(Op::And, exists, b_(Op::ULt, place.values[2], b_.u32(kMaxLayers)));
    place.values[2] = b_(Op::Select, exists, scaled(sample, place.values[2], texture->count), b_.u32(kMaxLayers));
  } else if (level != nullptr) {
    place.values[object.is(kMultisample) ? 2 : 3] = level;
  }
  place.readOnly = !object.is(kWritable);
  place.texel = place.type;
  place.picks.resize(place.type->size());
  std::iota(place.picks.begin(), place.picks.end(), 0);
  return place;
}

/// On reaching a type that has no further fields or elements, lists where its scalars are.
void Memory::enter(Place& place) {
  const Type* type = place.type;
  if (type->isAggregate() || (place.kind == Kind::Buffer && type->isObject())) return;
  place.rows = type->rows;
  place.picks.resize(type->size());
  for (uint32_t i = 0; i < type->size(); ++i) {
    const bool laidOut = place.kind == Kind::Buffer;
    place.picks[i] = laidOut ? front::componentOffset(*place.layout, i / type->columns, i % type->columns) : i;
  }
}

Value* Memory::scaled(Value* base, Value* index, uint32_t step) {
  Value* product = step == 1 ? index : b_(Op::IMul, index, b_.u32(step));
  return base->is(0) ? product : product->is(0) ? base : b_(Op::IAdd, product, base);
}

Place Memory::field(Place base, uint32_t number) {
  const Field& field = base.type->fields[number];
  base.type = field.type;
  base.precise |= field.precise;
  switch (base.kind) {
    case Kind::Scalars: keepRange(base.values, field.before.scalars, field.type->size()); return base;
    case Kind::Texel: keepRange(base.picks, field.before.scalars, field.type->size()); return base;
    case Kind::Splat:
      if (field.precise) markPrecise(base);
      return base;
    case Kind::Variable: base.first += field.before.variables; break;
    case Kind::Buffer:
      if (base.first != 0) base.first += field.before.objects;
      if (field.type->hasData()) {
        base.fixedOffset += base.layout->members[field.member].offset;
        base.layout = &base.layout->members[field.member].type;
      }
  }
  enter(base);
  return base;
}

/// Scalars must be in a variable before a running shader can index them.
Place Memory::intoVariable(const Place& place, const std::string& name) {
  if (place.type->extent.objects != 0 || !std::ranges::all_of(place.values, &Value::isConstant)) {
    Place variable = allocate(place.type, name, ir::Space::Private);
    copy(variable, place);
    return variable;
  }
  const auto [table, added] = tables_.try_emplace({place.type, place.values});
  if (added) {
    table->second = allocate(place.type, name, ir::Space::Constant);
    table->second.readOnly = true;
    fillConstants(place.type, place.values, std::span(b_.kernel().variables).subspan(table->second.first));
  }
  return table->second;
}

Place Memory::index(Place base, Value* index, const std::string& name) {
  const Type* type = base.type;
  if (!type->isArray()) return type->isMatrix() ? row(std::move(base), index) : component(std::move(base), index);
  const uint32_t size = type->element->size();
  if (base.kind == Kind::Scalars || base.kind == Kind::Texel) {
    if (index->isConstant() && index->bits < type->count) {
      base.kind == Kind::Texel ? keepRange(base.picks, index->bits * size, size)
                               : keepRange(base.values, index->bits * size, size);
      base.type = type->element;
      return base;
    }
    base = intoVariable(Place::of(type, load(base)), name);
  }
  base.type = type->element;
  if (base.kind == Kind::Splat) return base;
  if (base.kind == Kind::Variable) {
    base.inner.addInVariable(index, type->count);
    base.element = scaled(index, base.element, type->count);
  } else {
    // An array of constants may reach to the end of a larger buffer.
    if (!base.inConstants && type->extent.objects == 0) base.inner.add(index, type->count);
    if (type->extent.objects != 0) {
      base.inner.addInVariable(index, type->count);
      base.objectIndex = scaled(index, base.objectIndex, type->count);
    }
    if (type->hasData()) {
      if (index->isConstant() && index->bits < type->count) {
        base.fixedOffset += index->bits * base.layout->stride;
      } else {
        base.offset = scaled(base.offset, index, base.layout->stride);
      }
      base.layout = &base.layout->members[0].type;
    }
  }
  enter(base);
  return base;
}

Place Memory::row(Place base, Value* index) {
  const Type* matrix = base.type;
  const uint32_t columns = matrix->columns;
  const Type* type = types_.vector(matrix->scalar, columns);
  const bool known = index->isConstant() && index->bits < matrix->rows;
  if (!known && base.kind == Kind::Variable) {
    base.inner.addInVariable(index, matrix->rows);
    base.chosenRow = index;
  } else if (!known && base.kind == Kind::Buffer) {
    base.inner.add(index, matrix->rows);
    if (matrix->rows > 1) base.offset = scaled(base.offset, index, base.picks[columns]);
  } else if (!known || base.kind == Kind::Scalars || base.kind == Kind::Splat) {
    const Values all = load(base);
    Values chosen;
    for (uint32_t column = 0; column < columns; ++column) {
      Values alternatives;
      for (size_t at = column; at < all.size(); at += columns) alternatives.push_back(all[at]);
      chosen.push_back(choose(index, alternatives));
    }
    return Place::of(type, checkChoice(b_, index, matrix->rows, std::move(chosen)));
  }
  keepRange(base.picks, known ? index->bits * columns : 0, columns);
  base.type = type;
  return base;
}

Place Memory::component(Place base, Value* index) {
  const Type* type = types_.scalar(base.type->scalar);
  if (base.kind == Kind::Scalars || base.kind == Kind::Splat)
    return Place::of(type, checkChoice(b_, index, base.type->size(), {choose(index, load(base))}));
  base.inner.add(index, base.type->size());
  base.type = type;
  if (base.chosenPick != nullptr) return base;
  if (index->isConstant() || base.picks.size() == 1) {
    keepRange(base.picks, index->isConstant() && index->bits < base.picks.size() ? index->bits : 0, 1);
  } else if (base.kind == Kind::Buffer && isEvenlySpaced(base.picks)) {
    base.offset = scaled(base.offset, index, base.picks[1] - base.picks[0]);
    base.picks.resize(1);
  } else {
    base.chosenPick = index;
  }
  return base;
}

Place Memory::swizzle(Place base, const Type* type, std::span<const uint8_t> picks) {
  const auto pick = [&](auto& items) {
    std::remove_reference_t<decltype(items)> chosen;
    for (uint8_t number : picks) chosen.push_back(items[number]);
    items = std::move(chosen);
  };
  base.type = type;
  if (base.kind == Kind::Scalars) {
    pick(base.values);
  } else if (base.kind != Kind::Splat && base.chosenPick == nullptr) {
    pick(base.picks);
  }
  return base;
}

Value* Memory::choose(Value* index, const Values& alternatives) {
  Value* chosen = alternatives[0];
  for (uint32_t i = 1; i < alternatives.size(); ++i) {
    chosen = b_(Op::Select, b_(Op::IEq, index, b_.u32(i)), alternatives[i], chosen);
  }
  return chosen;
}

}  // namespace wavelane::hlsl
