// Memory: making operands, and choosing their parts.
#include <algorithm>
#include <utility>

#include "front/hlsl/bounds.h"
#include "front/hlsl/failure.h"
#include "front/hlsl/lower/memory.h"

namespace wavelane::hlsl {
namespace {

using Kind = Operand::Kind;
using Overrun = front::Place::Overrun;

constexpr uint32_t kMaxFlatScalars = 64;

template <class T>
void keepRange(std::vector<T>& items, size_t first, size_t count) {
  items = std::vector<T>(items.begin() + first, items.begin() + first + count);
}

/// Of the scalars of a value, or the channels of a texel.
void keepScalars(Operand& operand, size_t first, size_t count) {
  if (operand.kind == Kind::Texel) {
    keepRange(operand.texel.channels, first, count);
  } else {
    keepRange(operand.values, first, count);
  }
}

template <class T>
std::vector<T> picked(const std::vector<T>& items, std::span<const uint8_t> picks) {
  std::vector<T> chosen;
  for (const uint8_t number : picks) chosen.push_back(items[number]);
  return chosen;
}

bool isInMemory(const Operand& operand) { return operand.kind == Kind::Variable || operand.kind == Kind::Buffer; }
bool isKnownBelow(const Value* index, uint32_t count) { return index->isConstant() && index->bits < count; }

Values checkChoice(ir::Builder& b, Value* index, uint32_t count, Values chosen) {
  front::InnerIndices inner;
  inner.add(index, count);
  return inner.checkRead(b, std::move(chosen));
}

}  // namespace

bool Memory::isLarge(const Type* type) { return type->size() > kMaxFlatScalars || type->count == Type::kUnbounded; }

/// For a value that already exists. What is written to an operand that is `precise` is marked as it is written.
void Memory::markPrecise(const Operand& operand) {
  if (operand.kind == Kind::Variable) {
    for (uint32_t i = 0; i < operand.type->extent.variables; ++i)
      origins.preciseVariables.push_back(operand.firstVariable() + i);
  } else {
    origins.preciseValues.insert(origins.preciseValues.end(), operand.values.begin(), operand.values.end());
  }
}

void Memory::countVariables() {
  if (b_.kernel().variables.size() > kMaxInstructions)
    exceed(b_.location, "the shader has more than {} variables", kMaxInstructions);
}

Operand Memory::allocate(const Type* type, const std::string& name, ir::Space space, bool precise) {
  if (space == ir::Space::Private && (type->size() > kMaxVariableScalars || type->count == Type::kUnbounded)) {
    fail(diag::Limit, b_.location, "'{}' has more than the {} scalars that a thread's variable may hold", name,
         kMaxVariableScalars);
  }
  countVariables();
  Operand variable{.kind = Kind::Variable,
                   .type = type,
                   .precise = precise,
                   .place = places_.addVariables(name, types_.shapeInVariables(type), space)};
  variable.place.overrun = Overrun::Unguarded;
  return variable;
}

Operand Memory::inBuffer(const Type* type, Handle resource, const DataType* layout) {
  return {.kind = Kind::Buffer,
          .type = type,
          .place = {.type = layout,
                    .object = front::Place::kPendingResource,
                    .slot = resource.index,
                    .element = b_.u32(0),
                    .offset = b_.u32(0),
                    .overrun = Overrun::Unguarded},
          .resource = resource};
}

Operand Memory::uniform(const Type* type, Handle buffer, const DataType* layout, uint32_t offset) {
  Operand operand = inBuffer(type, buffer, layout);
  operand.readOnly = true;
  operand.place.offset = b_.u32(offset);
  operand.place.overrun = Overrun::ArraysRunOn;
  operand.uniform = {.memberOffset = offset, .objectIndex = b_.u32(0)};
  return operand;
}

Operand Memory::bufferElement(const Type* buffer, Handle resource, Value* element) {
  const DataType& layout = types_.layoutOf(buffer->element, buffer->object->use());
  if (buffer->isObject(kConstants)) return uniform(buffer->element, resource, &layout, 0);
  Operand operand = inBuffer(buffer->element, resource, &layout);
  operand.readOnly = !buffer->isObject(kWritable);
  operand.place.element = element;
  return operand;
}

Operand Memory::rawElement(const Type* type, Handle resource, Value* address) {
  Operand operand = inBuffer(type, resource, &types_.layoutOf(type, BufferUse::Raw));
  operand.place.offset = address;
  return operand;
}

Operand Memory::atAddress(const Type* type, Value* address) {
  Operand operand{.kind = Kind::Buffer,
                  .type = type,
                  .place = places_.atAddress(address, types_.layoutOf(type, BufferUse::Storage))};
  operand.place.overrun = Overrun::Unguarded;
  return operand;
}

Operand Memory::field(Operand base, uint32_t number) {
  const Field& field = base.type->fields[number];
  const Type* record = std::exchange(base.type, field.type);
  base.precise |= field.precise;
  // In memory, a pointer is its address.
  if (record->pointee != nullptr && isInMemory(base)) return base;
  switch (base.kind) {
    case Kind::Scalars:
    case Kind::Texel: keepScalars(base, field.before.scalars, field.type->size()); break;
    case Kind::Splat:
      if (field.precise) markPrecise(base);
      break;
    case Kind::Variable:
      if (record->extent.variables != 0) base.place = places_.member(base.place, number, field.before.variables);
      break;
    case Kind::Buffer:
      if (base.uniform.firstObject != 0) base.uniform.firstObject += field.before.objects;
      if (!field.type->hasData()) break;
      base.uniform.memberOffset += base.place.type->members[field.member].offset;
      // HLSL has no member array without a size, so a pointee's last member stands for one, whatever padding follows.
      const bool endsBuffer = base.place.endsBuffer && number + 1 == record->fields.size();
      base.place = places_.member(base.place, field.member);
      base.place.endsBuffer = endsBuffer;
  }
  return base;
}

/// Scalars must be in a variable before a running shader can index them.
Operand Memory::intoVariable(const Operand& operand, const std::string& name) {
  if (operand.type->extent.objects != 0 || !std::ranges::all_of(operand.values, &Value::isConstant)) {
    Operand variable = allocate(operand.type, name, ir::Space::Private);
    copy(variable, operand);
    return variable;
  }
  const auto [known, added] = tables_.try_emplace({operand.type, operand.values});
  Operand& table = known->second;
  if (!added) return table;
  countVariables();
  std::vector<uint64_t> bits;
  for (const Value* value : operand.values) bits.push_back(value->bits);
  table = {.kind = Kind::Variable,
           .type = operand.type,
           .readOnly = true,
           .place = places_.table(name, types_.shapeInVariables(operand.type), bits)};
  table.place.overrun = Overrun::Unguarded;
  return table;
}

Operand Memory::index(Operand base, Value* index, const std::string& name) {
  if (base.type->isArray()) return arrayElement(std::move(base), index, name);
  return base.type->isMatrix() ? row(std::move(base), index) : component(std::move(base), index);
}

Operand Memory::arrayElement(Operand base, Value* index, const std::string& name) {
  const Type* array = base.type;
  const bool known = isKnownBelow(index, array->count);
  if ((base.kind == Kind::Scalars || base.kind == Kind::Texel) && !known)
    base = intoVariable(Operand::of(array, load(base)), name);
  base.type = array->element;
  switch (base.kind) {
    case Kind::Scalars:
    case Kind::Texel: keepScalars(base, index->bits * base.type->size(), base.type->size()); break;
    case Kind::Splat: break;
    case Kind::Variable:
      if (array->extent.variables != 0) base.place = places_.element(base.place, index);
      break;
    case Kind::Buffer:
      if (array->extent.objects != 0) {
        base.place.inner.addInVariable(index, array->count);
        base.uniform.objectIndex = front::scaled(b_, base.uniform.objectIndex, array->count, index);
      }
      if (!array->hasData()) break;
      base.uniform.isFixed &= known;
      base.place = places_.element(base.place, index);
  }
  return base;
}

Operand Memory::row(Operand base, Value* index) {
  const Type* matrix = base.type;
  const uint32_t columns = matrix->columns;
  const Type* type = types_.vector(matrix->scalar, columns);
  const bool known = isKnownBelow(index, matrix->rows);
  if (isInMemory(base)) {
    base.place = places_.rowOfCorner(base.place, index, matrix->rows, columns);
    base.uniform.isFixed &= known;
  } else if (base.kind == Kind::Texel && known) {
    keepScalars(base, index->bits * columns, columns);
  } else {
    const Values all = load(base);
    Values chosen;
    for (uint32_t column = 0; column < columns; ++column) {
      Values alternatives;
      for (size_t at = column; at < all.size(); at += columns) alternatives.push_back(all[at]);
      chosen.push_back(front::choose(b_, index, alternatives));
    }
    return Operand::of(type, checkChoice(b_, index, matrix->rows, std::move(chosen)));
  }
  base.type = type;
  return base;
}

Operand Memory::component(Operand base, Value* index) {
  const Type* type = types_.scalar(base.type->scalar);
  const uint32_t count = base.type->size();
  if (base.kind == Kind::Scalars || base.kind == Kind::Splat)
    return Operand::of(type, checkChoice(b_, index, count, {front::choose(b_, index, load(base))}));
  base.type = type;
  if (isInMemory(base)) {
    base.place = places_.element(base.place, index);
    base.uniform.isFixed &= index->isConstant();
    return base;
  }
  base.place.inner.add(index, count);
  if (base.texel.chosen != nullptr) return base;
  if (index->isConstant() || count == 1) {
    keepScalars(base, isKnownBelow(index, count) ? index->bits : 0, 1);
  } else {
    base.texel.chosen = index;
  }
  return base;
}

Operand Memory::swizzle(Operand base, const Type* type, std::span<const uint8_t> picks) {
  base.type = type;
  if (base.kind == Kind::Scalars) base.values = picked(base.values, picks);
  if (base.kind == Kind::Texel && base.texel.chosen == nullptr)
    base.texel.channels = picked(base.texel.channels, picks);
  // All the scalars of a bit-field's swizzle are the one word.
  if (isInMemory(base) && base.bits == nullptr) base.place = places_.swizzle(base.place, picks);
  return base;
}

}  // namespace wavelane::hlsl
