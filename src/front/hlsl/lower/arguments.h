#pragma once

#include <functional>

#include "front/calls.h"
#include "front/hlsl/lower/memory.h"

namespace wavelane::hlsl {

/// Visits every value of a place, null ones too. The place gets its own copy of what an interface stands for.
void forEachValue(Place& place, const std::function<void(Value*&)>& visit);

/// Adds the place to the arguments of a call, which may give resources back as its result or through a parameter.
void passPlace(front::Arguments& arguments, Place& place, bool returnsResources);

}  // namespace wavelane::hlsl
