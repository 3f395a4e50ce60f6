#include "front/hlsl/lower/arguments.h"

#include <memory>

namespace wavelane::hlsl {
namespace {

/// All of the place that is not a value.
void describe(front::Arguments& arguments, const Place& place) {
  arguments.describe(place.kind, place.type, place.values.size(), place.readOnly, place.precise, place.scalar,
                     place.inner.size(), place.first, place.rows, place.fixedOffset, place.inConstants, place.layout,
                     place.texel, place.picks.size(), place.bits, place.instance != nullptr);
  place.inner.describe(arguments);
  for (const uint32_t pick : place.picks) arguments.describe(pick);
  if (place.instance != nullptr) describe(arguments, *place.instance);
}

}  // namespace

void forEachValue(Place& place, const std::function<void(Value*&)>& visit) {
  for (Value*& value : place.values) visit(value);
  place.inner.forEachIndex(visit);
  for (Value** value : {&place.element, &place.chosenRow, &place.resource.number, &place.resource.index, &place.offset,
                        &place.objectIndex, &place.chosenPick}) {
    visit(*value);
  }
  if (place.instance == nullptr) return;
  const auto instance = std::make_shared<Place>(*place.instance);
  place.instance = instance;
  forEachValue(*instance, visit);
}

// The constants of an address, and the numbers of resources, decide what the shader is found to use.
void passPlace(front::Arguments& arguments, Place& place, bool returnsResources) {
  describe(arguments, place);
  const bool isPlainData =
      place.kind == Place::Kind::Scalars && place.type->extent.objects == 0 && place.instance == nullptr;
  forEachValue(place, [&](Value*& value) {
    if (isPlainData) return arguments.pass(value);
    // A parameter is taken to be any resource that any call passes. One caller's must not seem to reach another.
    if (returnsResources) return arguments.passAlone(value);
    arguments.passOrFix(value);
  });
}

}  // namespace wavelane::hlsl
