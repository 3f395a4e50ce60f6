#include "front/spirv/translate/objects.h"

#include <fmt/core.h>

#include <algorithm>

namespace wavelane::spirv_reader {

namespace {

/// A sampled image is of its image's class, as either may be made from the other.
Origins::Class classOf(const Type& referred, bool inWorkgroup) {
  return {referred.is(spv::OpTypeSampledImage) ? referred.part().id : referred.id, inWorkgroup};
}

}  // namespace

Origins::Class classOfHeld(const Type& type) {
  if (!type.is(spv::OpTypePointer)) return classOf(type, false);
  return classOf(type.part(), type.declaration[0] == spv::StorageClassWorkgroup);
}

void Objects::define(Id id, Object object) {
  if (variables_.contains(id)) object.origin = origins_.after({.which = id});
  objects_[id] = std::move(object);
}

void Objects::define(const Instruction& inst, Values scalars) {
  const Type& type = types_[inst.type];
  if (scalars.size() != type.scalars) c_.fail(fmt::format("the operands of {} do not suit its result", inst.name()));
  if (!type.isAddress()) return define(inst.result, {&type, std::move(scalars)});
  if (scalars[0]->type != ir::Type::I64) c_.invalid("an address is not of 64 bits");
  const front::Place place = c_.places.atAddress(scalars[0], types_.layoutInDeviceMemory(type.part()));
  define(inst.result, {.type = &type.part(), .place = place, .pointerType = &type});
}

const Object& Objects::operator[](Id id) {
  c_.throwIfPostponed(id);
  if (const auto deferred = deferred_.extract(id)) deferred.mapped()();
  const auto found = objects_.find(id);
  if (found == objects_.end()) c_.fail(fmt::format("%{} has no value here", id));
  c_.spend(found->second.scalars.size() / 4);
  return found->second;
}

bool Objects::isHeld(Id id) const {
  const auto found = objects_.find(id);
  return found != objects_.end() && found->second.isData() && found->second.type->isHeld();
}

Values Objects::hold(const Object& object) {
  const front::Place& place = object.place;
  if (place.inDeviceMemory()) return {c_.places.addressOf(place)};
  if (object.origin == 0) c_.unsupported("choosing, storing or returning a pointer to private memory");
  if (place.type == nullptr && (!object.type->isHeld() || !object.scalars.empty()))
    c_.unsupported("choosing, storing or returning a pointer to a texel, or an array of images or samplers,");
  origins_.noteHeld(classOf(*object.type, c_.isInWorkgroup(place)), object.origin);
  Values words = {c_.b.u32(object.origin), place.slot, place.element, place.offset};
  if (place.type == nullptr) words = {words[kOrigin], object.image.slot, object.sampler.slot, nullptr};
  std::ranges::replace(words, nullptr, c_.b.u32(0));
  return words;
}

const Values& Objects::data(Id id) {
  const Object& found = (*this)[id];
  return found.isData() ? found.scalars : asData_.emplace_back(hold(found));
}

const Values& Objects::dataOfType(Id id, const Type* type) {
  const Object& found = (*this)[id];
  const Values& scalars = data(id);
  const bool suits = found.isData() ? found.type == type : type != nullptr && scalars.size() == type->scalars;
  if (!suits) c_.invalid(fmt::format("%{} has the wrong type here", id));
  return scalars;
}

Value* Objects::scalar(Id id) {
  const Values& scalars = data(id);
  if (scalars.empty()) c_.invalid(fmt::format("%{} has the wrong type here", id));
  return scalars[0];
}

uint32_t Objects::number(Id id) {
  const Value* value = scalar(id);
  if (!value->isConstant()) c_.fail(fmt::format("%{} must be a constant", id));
  return static_cast<uint32_t>(std::min<uint64_t>(value->bits, UINT32_MAX));
}

}  // namespace wavelane::spirv_reader
