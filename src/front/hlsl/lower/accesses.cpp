// Memory: reading and writing places.
#include <algorithm>
#include <utility>

#include "front/hlsl/bounds.h"
#include "front/hlsl/failure.h"
#include "front/hlsl/lower/memory.h"

namespace wavelane::hlsl {
namespace {

using Kind = Place::Kind;
using ir::Op;

std::vector<uint32_t> sortedPicks(const Place& place) {
  std::vector<uint32_t> picks = place.picks;
  std::ranges::sort(picks);
  picks.erase(std::unique(picks.begin(), picks.end()), picks.end());
  return picks;
}

Place unchecked(Place place) {
  place.inner = {};
  return place;
}

/// A bool lies in a buffer as a uint.
Scalar storedAs(const Place& place) {
  return place.kind == Kind::Buffer && place.type->scalar == Scalar::Bool ? Scalar::UInt : place.type->scalar;
}

/// Whether each scalar takes two of a texel's 32-bit channels.
bool isSplit(const Type* element) {
  const Scalar scalar = firstScalar(element);
  return ir::bitWidth(irType(scalar)) == 64 && (isFloat(scalar) || element->size() > 1);
}

Scalar channelOf(const Type* element) {
  const Scalar scalar = firstScalar(element);
  if (isSplit(element)) return Scalar::UInt;
  if (irType(scalar) == ir::Type::I64) return scalar;
  return isFloat(scalar) ? Scalar::Float : isSigned(scalar) ? Scalar::Int : Scalar::UInt;
}

/// Then reading more components than the shader asks for would be a race.
bool othersMayWrite(const ir::Kernel& kernel, const Place& place) {
  if (place.kind == Kind::Variable) return kernel.variables[place.first].space == ir::Space::GroupShared;
  return place.kind == Kind::Buffer && !place.readOnly;
}

/// Splits a place whose component only the running shader knows into a case for each component.
template <class Action>
void forEachChoice(ir::Builder& b, Place place, Action action) {
  Value* chosen = std::exchange(place.chosenPick, nullptr);
  const std::vector<uint32_t> picks = place.picks;
  for (uint32_t i = 0; i < picks.size(); ++i) {
    place.picks = {picks[i]};
    action(b(Op::IEq, chosen, b.u32(i)), place);
  }
}

}  // namespace

ir::Inst* Memory::emit(Op op, Handle resource, Values operands, const std::vector<ir::Type>& results, Handle sampler) {
  if (sampler.index != nullptr) operands.insert(operands.begin(), sampler.index);
  operands.insert(operands.begin(), resource.index);
  ir::Inst* inst = b_.emit(op, std::move(operands), results);
  origins.uses[inst] = {resource.number, sampler.number};
  return inst;
}

size_t Memory::runLength(const Place& place, std::span<const uint32_t> picks) const {
  const bool inBuffer = place.kind == Kind::Buffer;
  const uint32_t step = inBuffer ? ir::byteSize(irType(place.type->scalar)) : 1;
  const size_t components = inBuffer ? 4 : b_.kernel().variables[place.first].components;
  const size_t limit = std::min(picks.size(), inBuffer ? components : components - picks[0] % components);
  size_t length = 1;
  while (length < limit && picks[length] == picks[length - 1] + step) ++length;
  return length;
}

/// The element and the component. A matrix in a variable is an array of its rows.
std::pair<Value*, uint32_t> Memory::locate(const Place& place, uint32_t pick) {
  const ir::Variable& variable = b_.kernel().variables[place.first];
  const uint32_t components = variable.components;
  Value* row = place.chosenRow != nullptr ? place.chosenRow : b_.u32(pick / components);
  return {scaled(row, place.element, place.rows), pick % components};
}

Value* Memory::address(const Place& buffer, uint32_t pick) {
  return scaled(b_.u32(buffer.fixedOffset + pick), buffer.offset, 1);
}

Values Memory::load(const Place& place) {
  if (!place.inner.empty()) return place.inner.checkRead(b_, load(unchecked(place)));
  // Constants cost no instructions, so they need a count of their own.
  loaded_ += place.type->size();
  if (loaded_ > kMaxLoadedScalars || b_.kernel().instCount() + place.type->size() > kMaxInstructions)
    exceedInstructions(b_.location);
  if (place.kind == Kind::Scalars && place.bits == nullptr) return place.values;
  Values values;
  loadInto(place, values);
  return values;
}

void Memory::loadInto(const Place& place, Values& values) {
  const Type* type = place.type;
  if (type->count == Type::kUnbounded)
    fail(diag::InvalidAssignment, b_.location, "an array without a size cannot be copied");
  if (type->size() == 0) return;
  if (place.bits != nullptr) {
    values.insert(values.end(), type->size(), extract(load(wordOf(place))[0], *place.bits));
  } else if (place.kind == Kind::Scalars) {
    values.insert(values.end(), place.values.begin(), place.values.end());
  } else if (type->isStruct() && place.kind != Kind::Texel) {
    for (uint32_t i = 0; i < type->fields.size(); ++i) loadInto(field(place, i), values);
  } else if (type->isArray() && place.kind != Kind::Texel) {
    for (uint32_t i = 0; i < type->count; ++i) loadInto(index(place, b_.u32(i)), values);
  } else if (place.kind == Kind::Splat) {
    values.insert(values.end(), type->size(),
                  type->isObject() ? b_.u32(0) : convert(b_, place.values[0], place.scalar, type->scalar));
  } else if (type->isObject() && place.kind == Kind::Buffer) {
    values.insert(values.end(), {b_.u32(place.first), place.objectIndex});
  } else if (place.chosenPick != nullptr && othersMayWrite(b_.kernel(), place)) {
    const ir::Inst* choice = b_.block([&](ir::Inst* block) {
      forEachChoice(b_, place, [&](Value* chosen, const Place& component) {
        b_.when(chosen, [&] { b_.exit(block, loadPicks(component)); });
      });
      return Values{b_.constant(irType(type->scalar), 0)};
    });
    values.insert(values.end(), type->size(), choice->result());
  } else if (const Values picked = loadPicks(place); place.chosenPick != nullptr) {
    values.insert(values.end(), type->size(), choose(place.chosenPick, picked));
  } else {
    values.insert(values.end(), picked.begin(), picked.end());
  }
  if (place.precise && type->isObject()) origins.preciseResources.push_back(values[values.size() - type->size()]);
}

Values Memory::loadPicks(const Place& place) {
  Values values;
  if (place.kind == Kind::Texel) {
    const Values texel = loadTexel(place);
    for (uint32_t pick : place.picks) values.push_back(texel[pick]);
    return values;
  }
  const std::vector<uint32_t> sorted = sortedPicks(place);
  Values loaded;
  while (loaded.size() < sorted.size()) {
    const auto rest = std::span(sorted).subspan(loaded.size());
    const Values run = loadRun(place, rest[0], runLength(place, rest));
    loaded.insert(loaded.end(), run.begin(), run.end());
  }
  for (uint32_t pick : place.picks) values.push_back(loaded[std::ranges::find(sorted, pick) - sorted.begin()]);
  return values;
}

Values Memory::loadRun(const Place& place, uint32_t pick, uint32_t count) {
  if (place.kind == Kind::Buffer) {
    ir::Inst* inst = emit(Op::BufferLoad, place.resource, {place.element, address(place, pick)},
                          std::vector(count, irType(storedAs(place))));
    Origins::Use& use = origins.uses[inst];
    use.fixedOffset = place.fixedOffset + pick;
    use.isConstant = place.inConstants && place.offset->is(0);
    Values values = inst->results;
    for (Value*& value : values) value = convert(b_, value, storedAs(place), place.type->scalar);
    return values;
  }
  const auto [element, component] = locate(place, pick);
  const ir::Variable& variable = b_.kernel().variables[place.first];
  if (variable.space != ir::Space::Constant || !element->isConstant() || element->bits >= variable.count()) {
    return b_.load(place.first, element, component, count);
  }
  Values values;
  for (uint32_t i = 0; i < count; ++i) {
    values.push_back(
        b_.constant(variable.type(), variable.contents[element->bits * variable.components + component + i]));
  }
  return values;
}

std::vector<ir::Type> Memory::texelTypes(const Type* element) {
  const ir::Type channel = irType(channelOf(element));
  return std::vector(channel == ir::Type::I64 ? 1 : 4, channel);
}

Values Memory::fromTexel(const Type* element, const Values& texel) {
  const Scalar scalar = firstScalar(element);
  Values values;
  for (uint32_t i = 0; i < element->size(); ++i) {
    if (irType(scalar) == ir::Type::F16) {
      // A texture unit narrows toward zero, so a finite texel stays finite.
      Value* bits = b_.convert(Op::ITrunc, ir::Type::I16, b_(Op::PackHalf, texel[i]));
      values.push_back(b_.convert(Op::Bitcast, ir::Type::F16, bits));
    } else if (!isSplit(element)) {
      values.push_back(convert(b_, texel[i], channelOf(element), scalar));
    } else {
      values.push_back(b_.convert(Op::Bitcast, irType(scalar), joinWords(b_, texel[2 * i], texel[2 * i + 1])));
    }
  }
  return values;
}

Values Memory::loadTexel(const Place& place) {
  return fromTexel(place.texel, emit(Op::TextureLoad, place.resource, place.values, texelTypes(place.texel))->results);
}

void Memory::store(const Place& place, const Values& values) {
  if (place.inner.empty()) return storeFrom(place, values);
  place.inner.checkWrite(b_);
  storeFrom(unchecked(place), values);
}

void Memory::storeFrom(const Place& place, std::span<Value* const> values) {
  const Type* type = place.type;
  if (place.kind == Kind::Scalars || place.kind == Kind::Splat)
    fail(diag::InvalidAssignment, b_.location, "this cannot be assigned to");
  if (type->size() == 0) return;
  if (place.bits != nullptr) {
    const Place word = wordOf(place);
    store(word, {insert(load(word)[0], *place.bits, values[0])});
  } else if (place.chosenPick != nullptr) {
    // Other threads may be writing the other components, unless they are private.
    const bool isPrivate =
        place.kind == Kind::Variable && b_.kernel().variables[place.first].space == ir::Space::Private;
    forEachChoice(b_, place, [&](Value* chosen, const Place& component) {
      if (isPrivate) return store(component, {b_(Op::Select, chosen, values[0], load(component)[0])});
      b_.when(chosen, [&] { storeFrom(component, values); });
    });
  } else if (place.kind == Kind::Texel) {
    storeTexel(place, values);
  } else if (type->isStruct()) {
    for (uint32_t i = 0; i < type->fields.size(); ++i) {
      storeFrom(field(place, i), values.subspan(type->fields[i].before.scalars, type->fields[i].type->size()));
    }
  } else if (type->isArray()) {
    const size_t size = type->element->size();
    for (uint32_t i = 0; i < type->count; ++i) storeFrom(index(place, b_.u32(i)), values.subspan(i * size, size));
  } else {
    storePicks(place, values);
  }
}

void Memory::storePicks(const Place& place, std::span<Value* const> values) {
  const std::vector<uint32_t> sorted = sortedPicks(place);
  for (std::span<const uint32_t> rest = sorted; !rest.empty();) {
    Values run;
    for (uint32_t pick : rest.first(runLength(place, rest))) {
      run.push_back(values[std::ranges::find(place.picks, pick) - place.picks.begin()]);
    }
    storeRun(place, rest[0], run);
    rest = rest.subspan(run.size());
  }
}

void Memory::storeRun(const Place& place, uint32_t pick, Values values) {
  if (place.kind == Kind::Variable) {
    const auto [element, component] = locate(place, pick);
    const bool outer = std::exchange(b_.precise, b_.precise || place.precise);
    b_.store(place.first, element, values, component);
    b_.precise = outer;
    return;
  }
  for (Value*& value : values) value = convert(b_, value, place.type->scalar, storedAs(place));
  values.insert(values.begin(), {place.element, address(place, pick)});
  emit(Op::BufferStore, place.resource, std::move(values))->precise |= place.precise;
}

/// A texel is written whole. As with Direct3D's compilers, channels that the element type lacks repeat the first.
void Memory::storeTexel(const Place& place, std::span<Value* const> values) {
  Values whole = place.picks.size() < place.texel->size() ? loadTexel(place) : Values(place.texel->size());
  for (size_t i = 0; i < values.size(); ++i) whole[place.picks[i]] = values[i];
  Values channels;
  for (Value* value : whole) {
    if (isSplit(place.texel)) {
      const auto [low, high] = splitWords(b_, b_.convert(Op::Bitcast, ir::Type::I64, value));
      channels.insert(channels.end(), {low, high});
    } else {
      channels.push_back(convert(b_, value, firstScalar(place.texel), channelOf(place.texel)));
    }
  }
  channels.resize(texelTypes(place.texel).size(), channels[0]);
  channels.insert(channels.begin(), place.values.begin(), place.values.begin() + 3);
  const bool precise = place.precise || std::ranges::any_of(place.texel->fields, &Field::precise);
  emit(Op::TextureStore, place.resource, std::move(channels))->precise |= precise;
}

void Memory::copy(const Place& to, const Place& from) {
  const Type* type = to.type;
  if (!isLarge(type) || from.kind == Kind::Scalars) return store(to, load(from));
  if (type->isStruct()) {
    for (uint32_t i = 0; i < type->fields.size(); ++i) copy(field(to, i), field(from, i));
    return;
  }
  b_.loop({b_.u32(0)}, [&](ir::Inst* loop) {
    Value* i = loop->parameters[0];
    b_.exitIf(b_(Op::Not, b_(Op::ULt, i, b_.u32(type->count))), loop);
    copy(index(to, i), index(from, i));
    return Values{b_(Op::IAdd, i, b_.u32(1))};
  });
}

Place Memory::snapshot(Place place, const std::string& name) {
  if (!isLarge(place.type)) {
    // Reading all of a struct of constants would count every member as used.
    const bool lazy = place.readOnly && place.type->isAggregate() && (place.kind != Kind::Buffer || place.inConstants);
    return lazy ? std::move(place) : Place::of(place.type, load(place));
  }
  if (place.kind == Kind::Scalars) return intoVariable(place, name);
  if (place.readOnly) return place;
  Place kept = allocate(place.type, name, ir::Space::Private);
  copy(kept, place);
  kept.readOnly = true;
  return kept;
}

Value* Memory::atomic(const Place& place, ir::Combine combine, const Values& operands) {
  const ir::Type type = operands[0]->type;
  if (!place.inner.empty()) {
    place.inner.checkWrite(b_);
    return atomic(unchecked(place), combine, operands);
  }
  if (place.chosenPick != nullptr) {
    Value* old = b_.constant(type, 0);
    forEachChoice(b_, place, [&](Value* chosen, const Place& component) {
      const auto act = [&](ir::Inst*) { return Values{atomic(component, combine, operands)}; };
      old = b_.branch(chosen, act, [&](ir::Inst*) { return Values{old}; })->result();
    });
    return old;
  }
  ir::Inst* inst = nullptr;
  if (place.bits != nullptr) fail(diag::InvalidAtomic, b_.location, "an atomic operation cannot act on a bit-field");
  if (place.kind == Kind::Buffer) {
    inst = emit(Op::BufferAtomic, place.resource, {place.element, address(place, place.picks[0])}, {type});
  } else if (place.kind == Kind::Texel && place.texel->size() == 1) {
    inst = emit(Op::TextureAtomic, place.resource, Values(place.values.begin(), place.values.begin() + 3), {type});
  } else if (place.kind == Kind::Variable && b_.kernel().variables[place.first].space == ir::Space::GroupShared) {
    const auto [element, component] = locate(place, place.picks[0]);
    inst = b_.emit(Op::Atomic, {element}, {type});
    inst->object = place.first;
    inst->set(ir::Immediate::Component, component);
  } else {
    fail(diag::InvalidAtomic, b_.location,
         "an atomic operation needs groupshared memory, a writable buffer, or a texel of one channel");
  }
  inst->combine = combine;
  inst->precise |= place.precise;
  inst->operands.insert(inst->operands.end(), operands.begin(), operands.end());
  return inst->result();
}

Place Memory::wordOf(Place bitField) {
  bitField.type = types_.scalar(std::exchange(bitField.bits, nullptr)->stored());
  return bitField;
}

Value* Memory::extract(Value* word, const BitField& bits) {
  const uint32_t spare = ir::bitWidth(word->type) - bits.width;
  const auto number = [&](uint64_t value) { return b_.constant(word->type, value); };
  if (isSigned(bits.type->scalar)) return b_(Op::AShr, b_(Op::Shl, word, number(spare - bits.shift)), number(spare));
  Value* value = b_(Op::And, b_(Op::LShr, word, number(bits.shift)), number(ir::allBits(word->type) >> spare));
  return convert(b_, value, bits.stored(), bits.type->scalar);
}

Value* Memory::insert(Value* word, const BitField& bits, Value* value) {
  const uint64_t mask = ir::allBits(word->type) >> (ir::bitWidth(word->type) - bits.width) << bits.shift;
  const auto number = [&](uint64_t constant) { return b_.constant(word->type, constant); };
  value = convert(b_, value, bits.type->scalar, bits.stored());
  Value* kept = b_(Op::And, word, number(~mask));
  return b_(Op::Or, kept, b_(Op::And, b_(Op::Shl, value, number(bits.shift)), number(mask)));
}

}  // namespace wavelane::hlsl
