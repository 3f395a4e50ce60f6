// Memory: reading and writing operands.
#include <algorithm>
#include <utility>

#include "front/hlsl/bounds.h"
#include "front/hlsl/failure.h"
#include "front/hlsl/lower/memory.h"

namespace wavelane::hlsl {
namespace {

using Kind = Operand::Kind;
using ir::Op;

/// The indices that lead to an operand are checked once, and not again for each of its parts.
Operand unchecked(Operand operand) {
  operand.place.inner = {};
  return operand;
}

/// While it lives, the builder marks what it makes as precise if the target is.
class PreciseWrites {
 public:
  PreciseWrites(ir::Builder& b, const Operand& target) : b_(b), outer_(b.precise) { b.precise |= target.precise; }
  PreciseWrites(const PreciseWrites&) = delete;
  ~PreciseWrites() { b_.precise = outer_; }

 private:
  ir::Builder& b_;
  bool outer_;
};

}  // namespace

ir::Inst* Memory::emit(Op op, Handle resource, Values operands, const std::vector<ir::Type>& results, Handle sampler) {
  if (sampler.index != nullptr) operands.insert(operands.begin(), sampler.index);
  operands.insert(operands.begin(), resource.index);
  ir::Inst* inst = b_.emit(op, std::move(operands), results);
  origins.uses[inst] = {resource.number, sampler.number};
  return inst;
}

/// Records which resource the latest accesses to a buffer are for.
void Memory::noteAccesses(const Operand& operand) {
  for (const ir::Inst* access : places_.takePendingAccesses()) {
    origins.uses[access] = {.resource = operand.resource.number,
                            .fixedOffset = operand.uniform.memberOffset,
                            .isConstant = operand.isUniform() && operand.uniform.isFixed};
  }
}

Values Memory::load(const Operand& operand) {
  if (!operand.place.inner.empty()) return operand.place.inner.checkRead(b_, load(unchecked(operand)));
  // Constants cost no instructions, so they need a count of their own.
  loaded_ += operand.type->size();
  if (loaded_ > kMaxLoadedScalars || b_.kernel().instCount() + operand.type->size() > kMaxInstructions)
    exceedInstructions(b_.location);
  if (operand.kind == Kind::Scalars && operand.bits == nullptr) return operand.values;
  Values values;
  loadInto(operand, values);
  return values;
}

void Memory::loadInto(const Operand& operand, Values& values) {
  const Type* type = operand.type;
  if (type->count == Type::kUnbounded)
    fail(diag::InvalidAssignment, b_.location, "an array without a size cannot be copied");
  if (type->size() == 0) return;
  const auto append = [&](const Values& more) { values.insert(values.end(), more.begin(), more.end()); };
  if (operand.bits != nullptr) {
    values.insert(values.end(), type->size(), extract(load(wordOf(operand))[0], *operand.bits));
  } else if (operand.kind == Kind::Scalars) {
    append(operand.values);
  } else if (operand.kind == Kind::Texel) {
    append(loadTexel(operand));
  } else if (type->isStruct()) {
    for (uint32_t i = 0; i < type->fields.size(); ++i) loadInto(field(operand, i), values);
  } else if (type->isArray()) {
    for (uint32_t i = 0; i < type->count; ++i) loadInto(index(operand, b_.u32(i)), values);
  } else if (operand.kind == Kind::Splat) {
    Value* value = type->isObject() ? b_.u32(0) : convert(b_, operand.values[0], operand.scalar, type->scalar);
    values.insert(values.end(), type->size(), value);
  } else if (type->isObject() && operand.isUniform()) {
    append({b_.u32(operand.uniform.firstObject), operand.uniform.objectIndex});
  } else {
    append(places_.load(operand.place));
    noteAccesses(operand);
  }
  if (operand.precise && type->isObject()) origins.preciseResources.push_back(values[values.size() - type->size()]);
}

void Memory::store(const Operand& operand, const Values& values) {
  if (operand.place.inner.empty()) return storeFrom(operand, values);
  operand.place.inner.checkWrite(b_);
  storeFrom(unchecked(operand), values);
}

void Memory::storeFrom(const Operand& operand, std::span<Value* const> values) {
  const Type* type = operand.type;
  if (operand.kind == Kind::Scalars || operand.kind == Kind::Splat)
    fail(diag::InvalidAssignment, b_.location, "this cannot be assigned to");
  if (type->size() == 0) return;
  if (operand.bits != nullptr) {
    const Operand word = wordOf(operand);
    store(word, {insert(load(word)[0], *operand.bits, values[0])});
  } else if (operand.kind == Kind::Texel) {
    storeTexel(operand, values);
  } else if (type->isStruct()) {
    for (uint32_t i = 0; i < type->fields.size(); ++i) {
      storeFrom(field(operand, i), values.subspan(type->fields[i].before.scalars, type->fields[i].type->size()));
    }
  } else if (type->isArray()) {
    const size_t size = type->element->size();
    for (uint32_t i = 0; i < type->count; ++i) storeFrom(index(operand, b_.u32(i)), values.subspan(i * size, size));
  } else {
    const PreciseWrites precise(b_, operand);
    places_.store(operand.place, values);
    noteAccesses(operand);
  }
}

void Memory::copy(const Operand& to, const Operand& from) {
  const Type* type = to.type;
  if (!isLarge(type) || from.kind == Kind::Scalars) return store(to, load(from));
  if (type->isArray()) return places_.countTo(type->count, [&](Value* i) { copy(index(to, i), index(from, i)); });
  for (uint32_t i = 0; i < type->fields.size(); ++i) copy(field(to, i), field(from, i));
}

Operand Memory::snapshot(Operand operand, const std::string& name) {
  if (!isLarge(operand.type)) {
    // Reading all of a struct of constants would count every member as used.
    const bool lazy =
        operand.readOnly && operand.type->isAggregate() && (operand.kind != Kind::Buffer || operand.isUniform());
    return lazy ? std::move(operand) : Operand::of(operand.type, load(operand));
  }
  if (operand.kind == Kind::Scalars) return intoVariable(operand, name);
  if (operand.readOnly) return operand;
  Operand kept = allocate(operand.type, name, ir::Space::Private);
  copy(kept, operand);
  kept.readOnly = true;
  return kept;
}

Value* Memory::atomic(const Operand& target, ir::Combine combine, const Values& data) {
  if (target.bits != nullptr) fail(diag::InvalidAtomic, b_.location, "an atomic operation cannot act on a bit-field");
  const PreciseWrites precise(b_, target);
  if (target.kind == Kind::Texel && target.texel.element->size() == 1) {
    target.place.inner.checkWrite(b_);
    Values operands(target.values.begin(), target.values.begin() + 3);
    operands.insert(operands.end(), data.begin(), data.end());
    ir::Inst* inst = emit(Op::TextureAtomic, target.resource, std::move(operands), {data[0]->type});
    inst->combine = combine;
    return inst->result();
  }
  const bool isShared = target.kind == Kind::Variable && places_.isIn(target.place, ir::Space::GroupShared);
  if (!isShared && target.kind != Kind::Buffer) {
    fail(diag::InvalidAtomic, b_.location,
         "an atomic operation needs groupshared memory, a writable buffer, or a texel of one channel");
  }
  Value* old = places_.atomic(target.place, {.combine = combine}, data);
  noteAccesses(target);
  return old;
}

Operand Memory::wordOf(Operand bitField) {
  bitField.type = types_.scalar(bitField.bits->stored());
  bitField.bits = nullptr;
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
