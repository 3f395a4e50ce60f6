// Which types convert to which, and how overloading ranks them.
#pragma once

#include <optional>

#include "front/hlsl/types.h"

namespace wavelane::hlsl {

/// Nothing when there is no implicit conversion, and 0 when none is needed. A call takes the overload with the
/// least sum.
std::optional<uint32_t> conversionCost(const Type* from, const Type* to);

bool canCast(const Type* from, const Type* to);

/// Whether two aggregates hold the same scalars in the same order.
bool haveSameLayout(const Type* a, const Type* b);

/// A type with the shape in which two numeric types meet, or null.
const Type* commonShape(Types& types, const Type* a, const Type* b);

}  // namespace wavelane::hlsl
