#include "front/places.h"

#include <algorithm>

#include "front/layout.h"
#include "ir/buffer_range.h"
#include "ir/math.h"

namespace wavelane::front {

using ir::Op;
using ir::Value;
using ir::Values;
using Kind = DataType::Kind;
using Part = Place::Part;

namespace {

/// value * factor + term
Value* scaled(ir::Builder& b, Value* value, uint32_t factor, Value* term) {
  Value* product = b(Op::IMul, value, b.u32(factor));
  if (product->is(0)) return term;
  return term->is(0) ? product : b(Op::IAdd, product, term);
}

}  // namespace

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

void Places::addVariables(ir::Variable prototype, const DataType& type) {
  if (type.kind == Kind::Array || type.kind == Kind::Matrix) {
    prototype.name += "[]";
    prototype.dimensions.push_back(type.kind == Kind::Array ? type.count : type.rows);
  }
  for (const Member& member : type.members) {
    ir::Variable part = prototype;
    if (type.kind == Kind::Struct) part.name += "." + member.name;
    addVariables(std::move(part), member.type);
  }
  if (type.kind >= Kind::Array) return;
  prototype.scalar = type.scalar;
  prototype.components = type.columns;
  const bool isPrivate = prototype.space == ir::Space::Private;
  const uint32_t variable = b_.addVariable(std::move(prototype));
  if (isPrivate) b_.emit(Op::Declare, {})->object = variable;
}

Place Places::allocate(const std::string& name, const DataType& type, ir::Space space) {
  const Place place{.type = &type, .object = static_cast<uint32_t>(b_.kernel().variables.size()), .element = b_.u32(0)};
  addVariables({.name = name, .space = space, .location = b_.location}, type);
  return place;
}

/// Calls `visit(place, count)` for each run of scalars that one instruction can reach.
template <class Visitor>
void Places::forVectors(const Place& place, Visitor&& visit) {
  const DataType& type = *place.type;
  if (type.kind == Kind::Struct) {
    for (const Place& part : members(place)) forVectors(part, visit);
    return;
  }
  const bool matrix = type.kind == Kind::Matrix && place.part == Part::Whole;
  const bool scattered = place.part == Part::Row && place.inBuffer() && !type.rowMajor;
  if (type.kind != Kind::Array && !matrix && !scattered)
    return visit(place, place.part == Part::Component ? 1 : type.columns);
  const uint32_t count = matrix ? type.rows : scattered ? type.columns : type.count;
  for (uint32_t i = 0; i < count; ++i) forVectors(element(place, b_.u32(i)), visit);
}

Place Places::table(const std::string& name, const DataType& type, std::span<const uint64_t> bits) {
  const Place place = allocate(name, type, ir::Space::Constant);
  auto next = bits.begin();
  forVectors(place, [&](const Place& vector, uint32_t count) {
    for (uint32_t i = 0; i < count; ++i) b_.kernel().variables[vector.object].contents.push_back(*next++);
  });
  return place;
}

/// Each thread of the group stores `valueOf` some of the elements.
void Places::fillShared(uint32_t variable, const std::function<Values(Value* element)>& valueOf) {
  b_.loop({b_.op(Op::LocalIndex, {})}, [&](ir::Inst* loop) {
    Value* element = loop->parameters[0];
    b_.exitIf(b_(Op::ULe, b_.u32(b_.kernel().variables[variable].count()), element), loop);
    b_.store(variable, element, valueOf(element));
    return Values{b_(Op::IAdd, element, b_.u32(b_.kernel().threadsPerGroup()))};
  });
}

void Places::zeroShared(uint32_t variable) {
  const ir::Variable& zeroed = b_.kernel().variables[variable];
  fillShared(variable, [&](Value*) { return Values(zeroed.components, b_.constant(zeroed.type(), 0)); });
}

void Places::initialiseShared(const Place& shared, std::span<const uint64_t> bits) {
  const uint32_t count = variableCount(*shared.type);
  if (std::ranges::none_of(bits, std::identity())) {
    for (uint32_t i = 0; i < count; ++i) zeroShared(shared.object + i);
    return;
  }
  const Place contents = table("initial", *shared.type, bits);
  for (uint32_t i = 0; i < count; ++i) {
    const uint32_t components = b_.kernel().variables[shared.object + i].components;
    fillShared(shared.object + i, [&](Value* element) { return b_.load(contents.object + i, element, 0, components); });
  }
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

Place Places::member(const Place& base, uint32_t index) {
  const std::vector<Member>& members = base.type->members;
  Place place = base;
  place.type = &members[index].type;
  if (base.inBuffer()) {
    place.offset = b_(Op::IAdd, base.offset, b_.u32(members[index].offset));
    place.endsBuffer = base.endsBuffer && members[index].offset + members[index].type.size >= base.type->size;
  } else {
    for (const Member& earlier : std::span(members).first(index)) place.object += variableCount(earlier.type);
  }
  return place;
}

/// In linear time, where `member` counts the variables before each one anew.
std::vector<Place> Places::members(const Place& base) {
  std::vector<Place> all;
  Place next = base;
  for (uint32_t i = 0; i < base.type->members.size(); ++i) {
    next.type = &base.type->members[i].type;
    all.push_back(base.inBuffer() ? member(base, i) : next);
    next.object += variableCount(*next.type);
  }
  return all;
}

Place Places::element(const Place& base, Value* index) {
  const DataType& type = *base.type;
  const bool array = type.kind == Kind::Array;
  const bool row = type.kind == Kind::Matrix && base.part == Part::Whole;
  Place place = base;
  if (array) place.type = &type.members[0].type;
  if (!array) place.part = row ? Part::Row : Part::Component;
  const uint32_t count = array ? type.count : row ? type.rows : type.columns;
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

/// The access checks only that its offset is in the buffer or the element, so an index that is past its own array
/// must not be left to land on another member, or to wrap around.
void Places::stepInBuffer(Place& place, const Place& base, Value* index, uint32_t count) {
  const DataType& type = *base.type;
  const bool array = type.kind == Kind::Array;
  const bool row = place.part == Part::Row;
  const uint32_t stride = array ? type.stride : componentOffset(type, row ? 1 : 0, row ? 0 : 1);
  // The last array of a constant or raw buffer runs on to the buffer's end.
  const bool structured = b_.kernel().entry.resources[base.object].kind == ResourceKind::StructuredBuffer;
  const bool openEnded = array && !structured && (count == 0 || base.endsBuffer);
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
  Value* inRange = b_(Op::ULt, index, b_.u32(count));
  if (!inRange->is(1)) place.inRange = base.inRange != nullptr ? b_(Op::And, base.inRange, inRange) : inRange;
  place.offset = scaled(b_, index, stride, base.offset);
}

/// Runs `access` for only the component of a variable that the place's index picks, and gives its result, or 0.
Value* Places::forComponent(const Place& place, const std::function<Value*(uint32_t)>& access) {
  Value* none = b_.constant(ir::typeOf(place.type->scalar), 0);
  if (place.offset->isConstant())
    return place.offset->bits < place.type->columns ? access(static_cast<uint32_t>(place.offset->bits)) : none;
  Value* result = none;
  for (uint32_t i = 0; i < place.type->columns; ++i) {
    const auto hit = [&](ir::Inst*) { return Values{access(i)}; };
    const auto miss = [&](ir::Inst*) { return Values{result}; };
    result = b_.branch(b_(Op::IEq, place.offset, b_.u32(i)), hit, miss)->result();
  }
  return result;
}

ir::Inst* Places::access(Op op, const Place& place, const Values& operands, const std::vector<ir::Type>& results) {
  Values all = {place.inBuffer() ? place.slot : place.element};
  if (place.inBuffer() && op != Op::BufferSize) {
    const bool checked = place.inRange != nullptr;
    all.push_back(place.element);
    all.push_back(checked ? b_(Op::Select, place.inRange, place.offset, b_.u32(ir::kPastAnyBuffer)) : place.offset);
  }
  all.insert(all.end(), operands.begin(), operands.end());
  ir::Inst* inst = b_.emit(op, std::move(all), results);
  inst->object = place.object;
  if (place.inBuffer()) {
    ResourceInfo& resource = b_.kernel().entry.resources[place.object];
    resource.used = !place.inDeviceMemory();
    resource.writable |= has(op, ir::kWrites);
  }
  return inst;
}

Value* Places::bufferSize(const Place& place) { return access(Op::BufferSize, place, {}, {ir::Type::I32})->result(); }

Values Places::loadVector(const Place& place, uint32_t count) {
  const ScalarType scalar = place.type->scalar;
  if (place.inBuffer()) {
    const ScalarType stored = scalar == ScalarType::Bool ? ScalarType::UInt32 : scalar;
    Values values = access(Op::BufferLoad, place, {}, std::vector(count, ir::typeOf(stored)))->results;
    for (Value*& value : values) value = ir::math::convert(b_, value, stored, scalar);
    return values;
  }
  if (place.offset == nullptr) return b_.load(place.object, place.element, 0, count);
  const auto loadComponent = [&](uint32_t i) { return b_.load(place.object, place.element, i)[0]; };
  // To read the other components too would race with the threads that write them.
  if (isIn(place, ir::Space::GroupShared)) return {forComponent(place, loadComponent)};
  Value* chosen = b_.constant(ir::typeOf(scalar), 0);
  for (uint32_t i = 0; i < place.type->columns; ++i) {
    Value* hit = b_(Op::IEq, place.offset, b_.u32(i));
    if (!hit->is(0)) chosen = b_(Op::Select, hit, loadComponent(i), chosen);
  }
  return {chosen};
}

void Places::storeVector(const Place& place, Values values) {
  if (place.inBuffer()) {
    for (Value*& value : values) {
      if (value->type == ir::Type::Bool) value = ir::math::convert(b_, value, ScalarType::Bool, ScalarType::UInt32);
    }
    access(Op::BufferStore, place, values, {});
  } else if (place.offset == nullptr) {
    b_.store(place.object, place.element, values);
  } else {
    for (uint32_t i = 0; i < place.type->columns; ++i) {
      Value* hit = b_(Op::IEq, place.offset, b_.u32(i));
      const auto write = [&] { b_.store(place.object, place.element, values, i); };
      if (hit->is(1)) write();
      if (!hit->isConstant()) b_.when(hit, write);
    }
  }
}

Values Places::load(const Place& place) {
  Values values;
  forVectors(place, [&](const Place& vector, uint32_t count) {
    for (Value* value : loadVector(vector, count)) values.push_back(value);
  });
  return place.inner.checkRead(b_, std::move(values));
}

void Places::store(const Place& place, std::span<Value* const> values) {
  place.inner.checkWrite(b_);
  forVectors(place, [&](const Place& vector, uint32_t count) {
    storeVector(vector, {values.begin(), values.begin() + count});
    values = values.subspan(count);
  });
}

template <class Body>
void Places::countTo(uint32_t end, Body&& body) {
  b_.loop({b_.u32(0)}, [&](ir::Inst* loop) {
    Value* index = loop->parameters[0];
    b_.exitIf(b_(Op::ULe, b_.u32(end), index), loop);
    body(index);
    return Values{b_(Op::IAdd, index, b_.u32(1))};
  });
}

void Places::copy(const Place& to, const Place& from) {
  const DataType& type = *to.type;
  if (type.size <= kMaxFlatBytes) return store(to, load(from));
  if (type.kind == Kind::Array)
    return countTo(type.count, [&](Value* index) { copy(element(to, index), element(from, index)); });
  const std::vector<Place> targets = members(to);
  const std::vector<Place> sources = members(from);
  for (size_t i = 0; i < targets.size(); ++i) copy(targets[i], sources[i]);
}

void Places::fill(const Place& array, const Place& from) {
  countTo(array.type->count, [&](Value* index) { copy(element(array, index), from); });
}

Value* Places::atomic(const Place& place, const AtomicKind& kind, const Values& operands) {
  const auto apply = [&](uint32_t component) {
    ir::Inst* inst = access(place.inBuffer() ? Op::BufferAtomic : Op::Atomic, place, operands, {operands[0]->type});
    kind.applyTo(*inst);
    if (!place.inBuffer()) inst->set(ir::Immediate::Component, component);
    return inst->result();
  };
  place.inner.checkWrite(b_);
  if (place.inBuffer() || place.offset == nullptr) return apply(0);
  return forComponent(place, apply);
}

}  // namespace wavelane::front
