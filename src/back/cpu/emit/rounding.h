// Conversions of half floats, and the means to round a result once where the processor would round it twice.
// Each takes a scalar or a vector.
#pragma once

#include "back/cpu/emit/lanes.h"

namespace wavelane::cpu {

enum class Rounding : uint8_t { ToNearestEven, TowardZero };

/// Between an f32 and the i16 bits of an f16.
Val fromHalf(Lanes& lanes, Val bits);
Val toHalf(Lanes& lanes, Val single, Rounding rounding = Rounding::ToNearestEven);

// Rounding to odd cuts a result toward zero, and sets its last bit if that lost anything. Rounding it again, to a type
// with two bits fewer or less, gives what one rounding would have (Boldo and Melquiond, 2008).

/// The sum must neither overflow nor have a denormal error, which holds for values from a narrower type.
Val addToOdd(Lanes& lanes, Val a, Val b);
/// From f64 to f32.
Val narrowToOdd(Lanes& lanes, Val wide);

}  // namespace wavelane::cpu
