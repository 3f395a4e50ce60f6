#include "front/spirv/translate/memory/pointers.h"

#include <utility>

#include "front/spirv/translate/scalars.h"
#include "ir/expr.h"

namespace wavelane::spirv_reader {

using Next = Object::Next;

Object Pointers::step(Object pointer, Value* index) {
  index = toIndex(c_.b, index);
  const bool isMember = pointer.type->is(spv::OpTypeStruct);
  if (isMember) noteConstantsUsed(pointer, index);
  pointer.type = &pointer.type->part(index->bits);
  switch (std::exchange(pointer.next, Next::Part)) {
    case Next::Resource:
      for (Value** slot : {&pointer.place.slot, &pointer.image.slot, &pointer.sampler.slot}) {
        if (*slot != nullptr) *slot = index;
      }
      if (pointer.structured) pointer.next = Next::SoleMember;
      break;
    case Next::SoleMember: pointer.next = Next::Element; break;
    case Next::Element: pointer.place.element = index; break;
    case Next::Part:
      if (pointer.place.type == nullptr) c_.unsupported("an array of arrays of resources");
      pointer.place = isMember ? c_.places.member(pointer.place, static_cast<uint32_t>(index->bits))
                               : c_.places.element(pointer.place, index);
  }
  return pointer;
}

/// If the pointer is to a whole constant buffer: one of its members is read, or with no index, all of them.
void Pointers::noteConstantsUsed(const Object& pointer, const Value* member) {
  if (!pointer.place.inBuffer()) return;
  ResourceInfo& info = c_.kernel.entry.resources[pointer.place.object];
  if (info.kind != ResourceKind::ConstantBuffer || !c_.annotations.has(pointer.type->id, spv::DecorationBlock)) return;
  for (size_t i = 0; i < info.element.members.size(); ++i)
    info.element.members[i].used |= member == nullptr || member->bits == i;
}

/// A place that stands for the pointer, or for each of the buffer's elements that it covers.
std::vector<front::Place> Pointers::placesOf(const Object& pointer) {
  types_.layoutOf(*pointer.type);  // For its limits.
  if (pointer.place.type == nullptr) c_.unsupported("a load or a store through a pointer to a texel");
  if (pointer.next == Next::Part) return {pointer.place};
  std::vector<front::Place> places;
  for (uint32_t i = 0; i < (pointer.next == Next::SoleMember ? 1 : pointer.type->length); ++i) {
    for (const front::Place& place : placesOf(step(pointer, c_.b.u32(i)))) places.push_back(place);
  }
  return places;
}

Values Pointers::load(const Object& pointer) {
  noteConstantsUsed(pointer, nullptr);
  Values values;
  for (const front::Place& place : placesOf(pointer)) {
    for (Value* value : c_.places.load(place)) values.push_back(value);
  }
  return values;
}

void Pointers::store(const Object& pointer, std::span<Value* const> values) {
  requireWritable(pointer);
  const std::vector<front::Place> places = placesOf(pointer);
  for (size_t i = 0; i < places.size(); ++i)
    c_.places.store(places[i], values.subspan(i * (values.size() / places.size())));
}

void Pointers::requireWritable(const Object& pointer) const {
  if (pointer.place.inBuffer() && c_.kernel.entry.resources[pointer.place.object].kind == ResourceKind::ConstantBuffer)
    c_.fail("a uniform buffer cannot be written");
}

Value* Pointers::arrayLength(const Object& block, uint32_t member) {
  if (!block.place.inBuffer()) c_.fail("OpArrayLength needs a buffer");
  const ir::Expr size(c_.b, c_.places.bufferSize(block.place));
  if (block.structured) return size.value();
  const Member& array = block.place.type->members.at(member);
  return ((size.apply(ir::Op::UMax, array.offset) - array.offset) / array.type.stride).value();
}

}  // namespace wavelane::spirv_reader
