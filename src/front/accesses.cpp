// Places: reading and writing them.
//
// A value is taken apart down to its scalars, vectors and matrices. The scalars of one of those are sorted by where
// they lie, and neighbours are joined into runs, each of which is one instruction. No scalar is touched that the place
// does not name, unless it is private to the thread, for another thread may be writing it.
#include <algorithm>
#include <numeric>
#include <utility>

#include "front/layout.h"
#include "front/places.h"
#include "ir/buffer_range.h"
#include "ir/math.h"

namespace wavelane::front {

using ir::Op;
using ir::Value;
using ir::Values;
using Kind = DataType::Kind;
using Part = Place::Part;

namespace {

constexpr uint32_t kLongestRun = 4;

/// Where each scalar of a place lies: in a buffer, so many bytes on; in a variable, at that number along the rows.
using Positions = std::vector<uint32_t>;

uint32_t scalarCount(const Place& place) {
  if (!place.swizzle.empty()) return place.swizzle.size();
  if (place.part == Part::Component) return 1;
  return place.part == Part::Row ? place.type->columns : place.type->rows * place.type->columns;
}

/// Whether it is a component of a variable that only the running shader can choose, or one that does not exist.
bool needsChoice(const Place& place) {
  if (place.inBuffer() || place.part != Part::Component) return false;
  return !place.offset->isConstant() || place.offset->bits >= place.type->columns;
}

Positions positionsOf(const Place& place) {
  const DataType& type = *place.type;
  Positions positions(scalarCount(place));
  std::iota(positions.begin(), positions.end(), 0);
  std::ranges::copy(place.swizzle, positions.begin());
  for (uint32_t& position : positions) {
    if (place.inBuffer()) {
      position = componentOffset(type, position / type.columns, position % type.columns);
    } else if (place.part == Part::Component) {
      position = place.offset->bits;
    }
  }
  return positions;
}

/// Calls `visit(run)` with each stretch of the positions that one instruction can reach, in the order of memory.
template <class Visitor>
void forEachRun(const Place& place, Positions positions, Visitor&& visit) {
  std::ranges::sort(positions);
  positions.erase(std::unique(positions.begin(), positions.end()), positions.end());
  const uint32_t step = place.inBuffer() ? scalarSize(place.type->scalar) : 1;
  for (std::span<const uint32_t> rest = positions; !rest.empty();) {
    const size_t room = place.inBuffer() ? kLongestRun : place.type->columns - rest[0] % place.type->columns;
    size_t length = 1;
    while (length < std::min(room, rest.size()) && rest[length] == rest[length - 1] + step) ++length;
    visit(rest.first(length));
    rest = rest.subspan(length);
  }
}

/// A bool lies in a buffer as a uint.
ScalarType storedInBuffer(ScalarType scalar) { return scalar == ScalarType::Bool ? ScalarType::UInt32 : scalar; }

}  // namespace

/// Calls `visit(place)` for each scalar, vector and matrix in it.
template <class Visitor>
void Places::forEachLeaf(const Place& place, Visitor&& visit) {
  if (place.type->kind == Kind::Struct) {
    for (const Place& part : members(place)) forEachLeaf(part, visit);
  } else if (place.type->kind == Kind::Array) {
    for (uint32_t i = 0; i < place.type->count; ++i) forEachLeaf(element(place, b_.u32(i)), visit);
  } else {
    visit(place);
  }
}

Place Places::table(const std::string& name, const DataType& type, std::span<const uint64_t> bits) {
  const Place place = allocate(name, type, ir::Space::Constant);
  forEachLeaf(place, [&](const Place& leaf) {
    const auto own = bits.first(scalarCount(leaf));
    std::ranges::copy(own, std::back_inserter(b_.kernel().variables[leaf.object].contents));
    bits = bits.subspan(own.size());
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

/// An instruction on the bytes of a buffer that are `position` past the place's start.
ir::Inst* Places::accessBuffer(Op op, const Place& place, uint32_t position, const Values& data,
                               const std::vector<ir::Type>& results) {
  Values operands = {place.slot};
  if (op != Op::BufferSize) {
    Value* offset = scaled(b_, b_.u32(position), 1, place.offset);
    if (place.inRange != nullptr) offset = b_(Op::Select, place.inRange, offset, b_.u32(ir::kPastAnyBuffer));
    operands.insert(operands.end(), {place.element, offset});
  }
  operands.insert(operands.end(), data.begin(), data.end());
  ir::Inst* inst = b_.emit(op, std::move(operands), results);
  if (place.object == Place::kPendingResource) {
    pending_.push_back(inst);
    return inst;
  }
  inst->object = place.object;
  ResourceInfo& resource = b_.kernel().entry.resources[place.object];
  resource.used = !place.inDeviceMemory();
  resource.writable |= has(op, ir::kWrites);
  return inst;
}

std::vector<ir::Inst*> Places::takePendingAccesses() { return std::exchange(pending_, {}); }

Value* Places::bufferSize(const Place& place) {
  return accessBuffer(Op::BufferSize, place, 0, {}, {ir::Type::I32})->result();
}

/// The element of a variable that holds the position. A matrix in a variable is an array of its rows.
Value* Places::elementAt(const Place& place, uint32_t position) {
  if (place.type->kind != Kind::Matrix || place.part != Part::Whole) return place.element;
  return scaled(b_, place.element, place.type->rows, b_.u32(position / place.type->columns));
}

Values Places::loadRun(const Place& place, uint32_t position, uint32_t count) {
  const ScalarType scalar = place.type->scalar;
  if (place.inBuffer()) {
    const std::vector types(count, ir::typeOf(storedInBuffer(scalar)));
    Values values = accessBuffer(Op::BufferLoad, place, position, {}, types)->results;
    for (Value*& value : values) value = ir::math::convert(b_, value, storedInBuffer(scalar), scalar);
    return values;
  }
  Value* element = elementAt(place, position);
  const uint32_t component = position % place.type->columns;
  const ir::Variable& variable = b_.kernel().variables[place.object];
  const bool isKnown =
      variable.space == ir::Space::Constant && element->isConstant() && element->bits < variable.count();
  if (!isKnown) return b_.load(place.object, element, component, count);
  Values values;
  for (const uint64_t bits :
       std::span(variable.contents).subspan(element->bits * variable.components + component, count))
    values.push_back(b_.constant(variable.type(), bits));
  return values;
}

void Places::storeRun(const Place& place, uint32_t position, Values values) {
  if (!place.inBuffer()) {
    b_.store(place.object, elementAt(place, position), values, position % place.type->columns);
    return;
  }
  const ScalarType scalar = place.type->scalar;
  for (Value*& value : values) value = ir::math::convert(b_, value, scalar, storedInBuffer(scalar));
  accessBuffer(Op::BufferStore, place, position, values, {});
}

/// Runs `access` for only the component of a variable that the place's index picks, and gives its result, or 0.
Value* Places::forChosenComponent(const Place& place, const std::function<Value*(uint32_t)>& access) {
  Value* result = b_.constant(ir::typeOf(place.type->scalar), 0);
  if (place.offset->isConstant()) return result;
  for (uint32_t i = 0; i < place.type->columns; ++i) {
    const auto hit = [&](ir::Inst*) { return Values{access(i)}; };
    const auto miss = [&](ir::Inst*) { return Values{result}; };
    result = b_.branch(b_(Op::IEq, place.offset, b_.u32(i)), hit, miss)->result();
  }
  return result;
}

Value* Places::loadChosenComponent(const Place& place) {
  if (isIn(place, ir::Space::GroupShared))
    return forChosenComponent(place, [&](uint32_t component) { return loadRun(place, component, 1)[0]; });
  const Values components = loadRun(place, 0, place.type->columns);
  Value* zero = b_.constant(components[0]->type, 0);
  return choose(b_, place.offset, components, place.overrun == Place::Overrun::Guarded ? zero : nullptr);
}

void Places::storeChosenComponent(const Place& place, Value* value) {
  if (place.offset->isConstant()) return;
  for (uint32_t i = 0; i < place.type->columns; ++i) {
    Value* hit = b_(Op::IEq, place.offset, b_.u32(i));
    if (isIn(place, ir::Space::Private)) {
      Value* old = loadRun(place, i, 1)[0];
      storeRun(place, i, {b_(Op::Select, hit, value, old)});
    } else {
      b_.when(hit, [&] { storeRun(place, i, {value}); });
    }
  }
}

Values Places::loadLeaf(const Place& place) {
  Values values(scalarCount(place));
  if (needsChoice(place)) {
    std::ranges::fill(values, loadChosenComponent(place));
    return values;
  }
  const Positions positions = positionsOf(place);
  forEachRun(place, positions, [&](std::span<const uint32_t> run) {
    const Values loaded = loadRun(place, run[0], run.size());
    for (size_t i = 0; i < positions.size(); ++i) {
      if (const auto found = std::ranges::find(run, positions[i]); found != run.end())
        values[i] = loaded[found - run.begin()];
    }
  });
  return values;
}

void Places::storeLeaf(const Place& place, std::span<Value* const> values) {
  if (needsChoice(place)) return storeChosenComponent(place, values[0]);
  const Positions positions = positionsOf(place);
  forEachRun(place, positions, [&](std::span<const uint32_t> run) {
    Values data;
    for (const uint32_t position : run)
      data.push_back(values[std::ranges::find(positions, position) - positions.begin()]);
    storeRun(place, run[0], std::move(data));
  });
}

Values Places::load(const Place& place) {
  Values values;
  forEachLeaf(place, [&](const Place& leaf) { std::ranges::copy(loadLeaf(leaf), std::back_inserter(values)); });
  return place.inner.checkRead(b_, std::move(values));
}

void Places::store(const Place& place, std::span<Value* const> values) {
  place.inner.checkWrite(b_);
  forEachLeaf(place, [&](const Place& leaf) {
    storeLeaf(leaf, values);
    values = values.subspan(scalarCount(leaf));
  });
}

void Places::countTo(uint32_t end, const std::function<void(Value*)>& body) {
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
  const auto apply = [&](uint32_t position) {
    ir::Inst* inst = nullptr;
    if (place.inBuffer()) {
      inst = accessBuffer(Op::BufferAtomic, place, position, operands, {operands[0]->type});
    } else {
      inst = b_.emit(Op::Atomic, {elementAt(place, position)}, {operands[0]->type});
      inst->operands.insert(inst->operands.end(), operands.begin(), operands.end());
      inst->object = place.object;
      inst->set(ir::Immediate::Component, position);
    }
    kind.applyTo(*inst);
    return inst->result();
  };
  place.inner.checkWrite(b_);
  return needsChoice(place) ? forChosenComponent(place, apply) : apply(positionsOf(place)[0]);
}

}  // namespace wavelane::front
