// Places: making them, and choosing their parts. None of this reads or writes.
#include "front/places.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "front/layout.h"
#include "ir/buffer_range.h"

namespace wavelane::front {

using ir::Op;
using ir::Value;
using ir::Values;
using Kind = DataType::Kind;
using Part = Place::Part;

Value* scaled(ir::Builder& b, Value* value, uint32_t factor, Value* term) {
  Value* product = factor == 1 ? value : b(Op::IMul, value, b.u32(factor));
  if (product->is(0)) return term;
  if (term->is(0)) return product;
  return product->isConstant() ? b(Op::IAdd, term, product) : b(Op::IAdd, product, term);
}

Value* choose(ir::Builder& b, Value* index, const Values& alternatives, Value* otherwise) {
  Value* chosen = otherwise != nullptr ? otherwise : alternatives[0];
  for (uint32_t i = otherwise != nullptr ? 0 : 1; i < alternatives.size(); ++i)
    chosen = b(Op::Select, b(Op::IEq, index, b.u32(i)), alternatives[i], chosen);
  return chosen;
}

void Place::describe(Arguments& arguments) const {
  arguments.describe(type, part, object, endsBuffer, overrun, swizzle.size(), inner.size());
  for (const uint8_t pick : swizzle) arguments.describe(pick);
  inner.describe(arguments);
}

void Place::forEachValue(const std::function<void(Value*&)>& visit) {
  inner.forEachIndex(visit);
  for (Value** value : {&slot, &element, &offset, &inRange}) visit(*value);
}

std::vector<ir::Type> flatten(const DataType& type) {
  if (type.kind < Kind::Array) return std::vector(size_t{type.rows} * type.columns, ir::typeOf(type.scalar));
  std::vector<ir::Type> all;
  for (const Member& member : type.members) {
    const std::vector<ir::Type> own = flatten(member.type);
    for (uint32_t i = 0; i < (type.kind == Kind::Array ? type.count : 1); ++i)
      all.insert(all.end(), own.begin(), own.end());
  }
  return all;
}

uint32_t variableCount(const DataType& type) {
  uint32_t count = type.kind < Kind::Array ? 1 : 0;
  for (const Member& member : type.members) count += variableCount(member.type);
  return count;
}

void Places::addVariablesLike(ir::Variable prototype, const DataType& type) {
  if (type.kind == Kind::Array || type.kind == Kind::Matrix) {
    prototype.name += "[]";
    prototype.dimensions.push_back(type.kind == Kind::Array ? type.count : type.rows);
  }
  for (const Member& member : type.members) {
    ir::Variable part = prototype;
    if (type.kind == Kind::Struct) part.name += "." + member.name;
    addVariablesLike(std::move(part), member.type);
  }
  if (type.kind >= Kind::Array) return;
  prototype.scalar = type.scalar;
  prototype.components = type.columns;
  b_.addVariable(std::move(prototype));
}

Place Places::addVariables(const std::string& name, const DataType& type, ir::Space space) {
  const auto first = static_cast<uint32_t>(b_.kernel().variables.size());
  addVariablesLike({.name = name, .space = space, .location = b_.location}, type);
  return {.type = &type, .object = first, .element = b_.u32(0)};
}

void Places::declare(const Place& variable) {
  const uint32_t count = variableCount(*variable.type);
  for (uint32_t i = 0; i < count; ++i) b_.emit(Op::Declare, {})->object = variable.object + i;
}

Place Places::allocate(const std::string& name, const DataType& type, ir::Space space) {
  Place place = addVariables(name, type, space);
  if (space == ir::Space::Private) declare(place);
  return place;
}

Place Places::buffer(uint32_t resource, const DataType& type) const {
  return {.type = &type,
          .object = resource,
          .slot = b_.u32(0),
          .element = b_.u32(0),
          .offset = b_.u32(0),
          .endsBuffer = true};
}

Place Places::atAddress(Value* address, const DataType& type) {
  std::vector<ResourceInfo>& resources = b_.kernel().entry.resources;
  const auto index = static_cast<uint32_t>(
      std::ranges::find(resources, ResourceKind::DeviceMemory, &ResourceInfo::kind) - resources.begin());
  if (index == resources.size())
    resources.push_back({.name = "$DeviceMemory", .kind = ResourceKind::DeviceMemory, .element = {.size = 4}});
  Place place = buffer(index, type);
  place.element = address;
  return place;
}

Value* Places::addressOf(const Place& place) { return advance(place.element, place.offset, 1); }

Value* Places::advance(Value* address, Value* index, uint32_t stride) {
  if (index->is(0)) return address;
  Value* bytes = b_.convert(Op::SExt, ir::Type::I64, index);
  if (stride != 1) bytes = b_(Op::IMul, bytes, b_.constant(ir::Type::I64, stride));
  return b_(Op::IAdd, address, bytes);
}

Place Places::member(const Place& base, uint32_t index, std::optional<uint32_t> variablesBefore) {
  const std::vector<Member>& members = base.type->members;
  Place place = base;
  place.type = &members[index].type;
  if (base.inBuffer()) {
    place.offset = scaled(b_, b_.u32(members[index].offset), 1, base.offset);
    place.endsBuffer = base.endsBuffer && members[index].offset + members[index].type.size >= base.type->size;
  } else if (variablesBefore) {
    place.object += *variablesBefore;
  } else {
    for (const Member& earlier : std::span(members).first(index)) place.object += variableCount(earlier.type);
  }
  return place;
}

std::vector<Place> Places::members(const Place& base) {
  std::vector<Place> all;
  uint32_t variablesBefore = 0;
  for (uint32_t i = 0; i < base.type->members.size(); ++i) {
    all.push_back(member(base, i, variablesBefore));
    variablesBefore += variableCount(*all.back().type);
  }
  return all;
}

Place Places::element(const Place& base, Value* index) {
  if (!base.swizzle.empty() || base.part == Part::Component) return elementOfSwizzle(base, index);
  const DataType& type = *base.type;
  const bool array = type.kind == Kind::Array;
  const bool row = type.kind == Kind::Matrix && base.part == Part::Whole;
  Place place = base;
  if (array) place.type = &type.members[0].type;
  if (!array) place.part = row ? Part::Row : Part::Component;
  const uint32_t count = array ? type.count : row ? type.rows : type.columns;
  const bool isSurelyPast = index->isConstant() && index->bits >= count;
  if (place.part == Part::Component && base.overrun != Place::Overrun::Guarded && (count == 1 || isSurelyPast)) {
    // It costs nothing to stay within the vector.
    place.inner.add(index, count);
    index = b_.u32(0);
  }
  if (base.inBuffer()) {
    stepInBuffer(place, base, index, count);
  } else if (array || row) {
    place.inner.addInVariable(index, count);
    place.element = scaled(b_, base.element, count, index);
  } else {
    place.inner.add(index, count);
    place.offset = index;
  }
  return place;
}

/// Of a place with no swizzle. Only a whole matrix has rows.
Place Places::scalarAt(const Place& base, Value* row, Value* column) {
  if (base.part == Part::Component) return base;
  const bool hasRows = base.type->kind == Kind::Matrix && base.part == Part::Whole;
  Place scalar = element(hasRows ? element(base, row) : base, column);
  // The row and the column exist, so there is nothing more to report.
  scalar.inner = base.inner;
  return scalar;
}

Place Places::swizzle(Place base, std::span<const uint8_t> picks) {
  std::vector<uint8_t> scalars(picks.begin(), picks.end());
  for (uint8_t& scalar : scalars) scalar = base.swizzle.empty() ? scalar : base.swizzle[scalar];
  base.swizzle = std::move(scalars);
  return picks.size() == 1 ? elementOfSwizzle(std::move(base), b_.u32(0)) : base;
}

/// The index is turned into the row and the column that it stands for. A component counts as a swizzle of one.
Place Places::elementOfSwizzle(Place base, Value* index) {
  std::vector<uint8_t> picks = std::exchange(base.swizzle, {});
  if (picks.empty()) picks = {0};
  base.inner.add(index, picks.size());
  if (base.part == Part::Component) return base;
  Values rows;
  Values columns;
  for (const uint8_t pick : picks) {
    rows.push_back(b_.u32(pick / base.type->columns));
    columns.push_back(b_.u32(pick % base.type->columns));
  }
  Value* row = std::ranges::count(rows, rows[0]) == std::ssize(rows) ? rows[0] : choose(b_, index, rows);
  Place scalar = scalarAt(base, row, choose(b_, index, columns));
  if (!index->isConstant()) guard(scalar, index, picks.size());
  return scalar;
}

Place Places::rowOfCorner(Place corner, Value* index, uint32_t rows, uint32_t columns) {
  if (corner.swizzle.empty()) return element(corner, index);
  corner.swizzle.clear();
  if (rows < corner.type->rows) corner.inner.add(index, rows);
  std::vector<uint8_t> kept(columns);
  std::iota(kept.begin(), kept.end(), 0);
  return swizzle(element(corner, index), kept);
}

/// Makes a component, or a place in a buffer, be nowhere unless the index is less than the count.
void Places::guard(Place& place, Value* index, uint32_t count) {
  Value* inRange = b_(Op::ULt, index, b_.u32(count));
  if (inRange->is(1)) return;
  if (place.inBuffer()) {
    place.inRange = place.inRange != nullptr ? b_(Op::And, place.inRange, inRange) : inRange;
  } else {
    place.offset = b_(Op::Select, inRange, place.offset, b_.u32(place.type->columns));
  }
}

/// The access checks only that its offset is in the buffer or the element. So without a guard, an index that is past
/// its own array lands on another member, or wraps around.
void Places::stepInBuffer(Place& place, const Place& base, Value* index, uint32_t count) {
  const DataType& type = *base.type;
  const bool array = type.kind == Kind::Array;
  const bool row = place.part == Part::Row;
  const uint32_t stride = array ? type.stride : componentOffset(type, row ? 1 : 0, row ? 0 : 1);
  // The last array of a constant or raw buffer runs on to the buffer's end.
  const bool structured = base.object != Place::kPendingResource &&
                          b_.kernel().entry.resources[base.object].kind == ResourceKind::StructuredBuffer;
  const bool mayRunOn = count == 0 || base.endsBuffer || base.overrun == Place::Overrun::ArraysRunOn;
  const bool openEnded = array && !structured && mayRunOn;
  place.endsBuffer = false;
  if (openEnded && base.inDeviceMemory()) {
    place.element = advance(base.element, index, stride);
    return;
  }
  if (openEnded) {
    count = ir::kPastAnyBuffer / std::max(stride, 1U);
  } else {
    place.inner.add(index, count);
  }
  if (base.overrun == Place::Overrun::Guarded) guard(place, index, count);
  place.offset = scaled(b_, index, stride, base.offset);
}

}  // namespace wavelane::front
