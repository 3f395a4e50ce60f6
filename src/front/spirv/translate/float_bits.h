// Float operations that the IR lacks, for all three widths. They work on the bits, or round only where the result is
// known to be exact, so every device gives the same answer, whatever it does with denormals or fuses.
#pragma once

#include <cstdint>
#include <utility>

#include "ir/builder.h"

namespace wavelane::spirv_reader::float_bits {

/// In the order of SPIR-V's FPRoundingMode.
enum class Rounding : uint8_t { ToNearestEven, TowardZero, Up, Down };

ir::Value* addTowardZero(ir::Builder& b, ir::Value* x, ir::Value* y);
ir::Value* multiplyTowardZero(ir::Builder& b, ir::Value* x, ir::Value* y);
/// FConvert, SToF or UToF.
ir::Value* convert(ir::Builder& b, ir::Op op, ir::Type to, ir::Value* x, Rounding rounding);

/// x * 2^exponent, for any signed integer. It rounds to nearest or toward zero.
ir::Value* ldexp(ir::Builder& b, ir::Value* x, ir::Value* exponent, Rounding rounding);
/// A significand of x's sign in [0.5, 1), and an i32 exponent. A zero, an infinity or NaN gives itself and 0.
std::pair<ir::Value*, ir::Value*> frexp(ir::Builder& b, ir::Value* x);

}  // namespace wavelane::spirv_reader::float_bits
