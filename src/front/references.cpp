#include "front/references.h"

#include <algorithm>
#include <ranges>

namespace wavelane::front {
namespace {

using ir::Value;

bool hasArray(const DataType& type) {
  const auto inMember = [](const Member& member) { return hasArray(member.type); };
  return type.kind == DataType::Kind::Array || std::ranges::any_of(type.members, inMember);
}

bool holds(const Place& place, uint32_t variable) {
  return !place.inBuffer() && variable >= place.object && variable < place.object + variableCount(*place.type);
}

void passPlace(Arguments& arguments, Place& place) {
  place.describe(arguments);
  place.forEachValue([&](Value*& value) { arguments.passOrFix(value); });
}

}  // namespace

// An array is likely to be indexed in memory, where a copy would cost time.
bool References::mayCopy(const Reference& reference) const {
  const Place& place = reference.original;
  const auto overlaps = [&](const Reference& other) {
    return &other != &reference &&
           (holds(other.original, place.object) || (!other.original.inBuffer() && holds(place, other.original.object)));
  };
  const bool isSmall = place.type->size <= kMaxFlatBytes && !hasArray(*place.type) && variableCount(*place.type) != 0;
  return isSmall && place.part == Place::Part::Whole && places_.isIn(place, ir::Space::Private) &&
         !calls_.isLasting(place.object) && std::ranges::none_of(references_, overlaps);
}

void References::pass(Arguments& arguments) {
  for (Reference& reference : references_) {
    reference.copied = mayCopy(reference);
    arguments.describe(reference.copied);
    if (!reference.copied) {
      passPlace(arguments, *reference.place);
      continue;
    }
    reference.contents = places_.load(reference.original);
    for (Value*& value : reference.contents) arguments.pass(value);
  }
}

void References::receive() {
  for (Reference& reference : references_) {
    if (!reference.copied) continue;
    *reference.place = places_.allocate(reference.name, *reference.original.type, ir::Space::Private);
    places_.store(*reference.place, reference.contents);
  }
}

/// But for the store that `receive` made. A function that is given the variable itself may write it too.
bool References::isWritten(const ir::Inst& function, const Place& own) const {
  size_t scalars = 0;
  const auto count = [&](const ir::Inst& inst) {
    if (inst.op == ir::Op::Store && holds(own, inst.object)) scalars += inst.data().size();
  };
  ir::walk(function.regions[0], count);
  for (const ir::Inst* other : b_.kernel().functions()) {
    if (other->object > function.object) ir::walk(other->regions[0], count);
  }
  return scalars > flatten(*own.type).size();
}

void References::addOutputs(const ir::Inst& function, ir::Values& results) {
  for (const Reference& reference : references_) {
    if (!reference.copied) continue;
    const ir::Values last = isWritten(function, *reference.place) ? places_.load(*reference.place) : reference.contents;
    results.insert(results.end(), last.begin(), last.end());
  }
}

void References::writeBack(ir::Values& results) {
  for (const Reference& reference : references_ | std::views::reverse) {
    if (!reference.copied) continue;
    const auto last = std::span(results).last(reference.contents.size());
    if (!std::ranges::equal(last, reference.contents)) places_.store(reference.original, last);
    results.resize(results.size() - last.size());
  }
}

}  // namespace wavelane::front
