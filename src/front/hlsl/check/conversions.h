// Which types convert to which, and how overloading ranks them.
#pragma once

#include <optional>

#include "front/hlsl/dialect.h"
#include "front/hlsl/tree/types.h"

namespace wavelane::hlsl {

/// Nothing when there is no implicit conversion, and 0 when none is needed. A call takes the overload with the
/// least sum.
std::optional<uint32_t> conversionCost(const Type* from, const Type* to);

/// How FXC and DXC rank an argument's conversion among a shader's own overloads. It is coarser than the cost, which
/// breaks its ties, and it would rather lose a float's fraction than make an integer a float.
uint64_t conversionScore(const Type* from, const Type* to);

bool canCast(const Type* from, const Type* to);

/// Whether the result of the cast is simply a part of its operand, as a truncated vector or a base struct is.
bool selectsPart(const Type* from, const Type* to);

/// Whether each scalar of `to` has the type of the scalar of `from` in its position, so that none is converted.
bool keepsScalars(const Type* from, const Type* to);

/// Whether one aggregate becomes another of as many scalars without a cast. HLSL 2021 leaves that to arrays.
bool convertsFlat(const Type* from, const Type* to, const Dialect& dialect);

/// A type with the shape in which two numeric types meet, or null.
const Type* commonShape(Types& types, const Type* a, const Type* b);

}  // namespace wavelane::hlsl
