// Memory: values as flat lists of scalars, which is how casts and initialiser lists see them.
#include "front/hlsl/lower/memory.h"

namespace wavelane::hlsl {

void Memory::flatten(const Type* type, std::span<Value* const> values, Elements& elements, BitFields bitFields) {
  if (values.empty()) return;
  if (type->isArray()) {
    const size_t size = type->element->size();
    for (size_t at = 0; at < values.size(); at += size)
      flatten(type->element, values.subspan(at, size), elements, bitFields);
  } else if (!type->isStruct()) {
    for (Value* value : values) elements.emplace_back(value, type->scalar);
  }
  for (const Field& field : type->fields) {
    const auto own = values.subspan(field.before.scalars, field.type->size());
    if (field.bits.empty()) flatten(field.type, own, elements, bitFields);
    for (const BitField& bits : field.bits) {
      if (bits.name == nullptr) continue;
      if (bitFields == BitFields::Words) {
        elements.emplace_back(own[0], bits.stored());
      } else {
        elements.emplace_back(extract(own[0], bits), bits.type->scalar);
      }
    }
  }
}

Values Memory::assemble(const Type* type, const Elements& elements, BitFields bitFields) {
  Values values;
  std::span rest(elements);
  assembleInto(type, rest, values, bitFields);
  return values;
}

void Memory::assembleInto(const Type* type, std::span<const Elements::value_type>& rest, Values& values,
                          BitFields bitFields) {
  if (type->size() == 0) return;
  const auto take = [&](Scalar as) {
    const auto [value, scalar] = rest.front();
    rest = rest.subspan(1);
    return convert(b_, value, scalar, as);
  };
  if (type->isArray()) {
    for (uint32_t i = 0; i < type->count; ++i) assembleInto(type->element, rest, values, bitFields);
  } else if (!type->isStruct()) {
    for (uint32_t i = 0; i < type->size(); ++i) values.push_back(take(type->scalar));
  }
  for (const Field& field : type->fields) {
    if (field.bits.empty()) {
      assembleInto(field.type, rest, values, bitFields);
      if (field.precise) markPrecise(Operand::of(field.type, Values(values.end() - field.type->size(), values.end())));
      continue;
    }
    Value* word = b_.constant(irType(field.type->scalar), 0);
    for (const BitField& bits : field.bits) {
      if (bits.name == nullptr) continue;
      word = bitFields == BitFields::Words ? take(field.type->scalar) : insert(word, bits, take(bits.type->scalar));
    }
    values.push_back(word);
  }
}

void Memory::overwriteStart(const Operand& to, const Operand& from) {
  Elements elements;
  flatten(from.type, load(from), elements, BitFields::Words);
  std::span<const Elements::value_type> rest(elements);
  storeElements(to, rest);
}

void Memory::storeElements(const Operand& to, std::span<const Elements::value_type>& rest) {
  const Type* type = to.type;
  if (rest.empty()) return;
  if (countElements(type) <= rest.size()) {
    Values values;
    assembleInto(type, rest, values, BitFields::Words);
    store(to, values);
  } else if (type->isArray()) {
    for (uint32_t i = 0; !rest.empty(); ++i) storeElements(index(to, b_.u32(i)), rest);
  } else if (type->isStruct()) {
    for (uint32_t i = 0; i < type->fields.size(); ++i) storeElements(field(to, i), rest);
  } else {
    for (uint8_t i = 0; !rest.empty(); ++i) storeElements(swizzle(to, types_.scalar(type->scalar), {&i, 1}), rest);
  }
}

}  // namespace wavelane::hlsl
