#include "front/spirv/translate/memory/pointers.h"

#include <utility>

#include "front/spirv/translate/scalars.h"
#include "ir/expr.h"

namespace wavelane::spirv_reader {

using Next = Object::Next;

Object Pointers::step(Object pointer, Value* index) {
  // Only an array in device memory can have over 2^32 elements.
  if (!pointer.place.inDeviceMemory() || !pointer.type->is(spv::OpTypeRuntimeArray)) index = toIndex(c_.b, index);
  const bool isMember = pointer.type->is(spv::OpTypeStruct);
  const auto member = static_cast<uint32_t>(isMember ? index->bits : 0);
  pointer.origin = origins_.after({Origins::Step::Kind::Part, pointer.origin, member});
  if (isMember) noteConstantsUsed(pointer, index);
  pointer.parent = pointer.type;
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
      pointer.place = isMember ? c_.places.member(pointer.place, member) : c_.places.element(pointer.place, index);
  }
  return pointer;
}

/// That of the pointer's type, or else of the array that it points into, or else 0.
uint32_t Pointers::strideOf(const Object& pointer) const {
  for (const Type* type : {pointer.pointerType, pointer.parent}) {
    if (type == nullptr) continue;
    if (const auto stride = c_.annotations.find(type->id, spv::DecorationArrayStride)) return *stride;
  }
  return 0;
}

/// 0 unless the place is in a structured buffer.
uint32_t Pointers::elementBytesOf(const front::Place& place) const {
  const ResourceInfo& resource = c_.kernel.entry.resources[place.object];
  return resource.kind == ResourceKind::StructuredBuffer && !c_.isInWorkgroup(place) ? resource.element.size : 0;
}

Object Pointers::advance(Object pointer, Value* count) {
  const uint32_t stride = strideOf(pointer);
  return advance(std::move(pointer), count, stride);
}

// The pointer may leave its array and come back, so only the access checks its range.
Object Pointers::advance(Object pointer, Value* count, uint32_t stride) {
  front::Place& place = pointer.place;
  if (count->is(0)) return pointer;
  if (place.type == nullptr) c_.unsupported("OpPtrAccessChain on an image or a sampler");
  const bool isBlock =
      place.inBuffer() && !place.inDeviceMemory() && c_.annotations.has(pointer.type->id, spv::DecorationBlock);
  if (place.inBuffer() && !isBlock && stride == 0) c_.invalid("the base of OpPtrAccessChain needs an ArrayStride");
  place.inner = {};
  place.inRange = nullptr;
  if (place.inDeviceMemory()) {
    place.element = c_.places.advance(place.element, count, stride);
    return pointer;
  }
  const ir::Expr steps(c_.b, resize(c_.b, count, ir::Type::I32, true));
  if (isBlock) {
    if (c_.kernel.entry.resources[place.object].arraySize != 0) place.slot = (steps + place.slot).value();
  } else if (!place.inBuffer()) {
    Value*& index = place.offset != nullptr ? place.offset : place.element;
    index = (steps + index).value();
  } else if (const uint32_t size = elementBytesOf(place); size == 0) {
    place.offset = (steps * stride + place.offset).value();
  } else if (stride % size == 0) {
    place.element = (steps * (stride / size) + place.element).value();
  } else {
    const ir::Expr byte = steps * stride + steps.like(place.element) * size + place.offset;
    place.element = (byte / size).value();
    place.offset = byte.apply(ir::Op::URem, size).value();
  }
  return pointer;
}

Value* Pointers::distance(const Object& pointer, const Values& to) {
  const front::Place& place = pointer.place;
  if (place.type == nullptr) c_.unsupported("OpPtrDiff of images or samplers");
  const auto minus = [&](Value* x, Value* y) { return ir::Expr(c_.b, x) - y; };
  if (!place.inBuffer()) {
    const bool isComponent = place.offset != nullptr;
    return (isComponent ? minus(place.offset, to.at(kOffset)) : minus(place.element, to.at(kElement))).value();
  }
  const uint32_t stride = strideOf(pointer);
  if (stride == 0) c_.invalid("the operands of OpPtrDiff need an ArrayStride");
  if (place.inDeviceMemory()) return minus(c_.places.addressOf(place), to.at(0)).apply(ir::Op::SDiv, stride).value();
  const ir::Expr bytes =
      minus(place.element, to.at(kElement)) * elementBytesOf(place) + minus(place.offset, to.at(kOffset));
  return bytes.apply(ir::Op::SDiv, stride).value();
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
