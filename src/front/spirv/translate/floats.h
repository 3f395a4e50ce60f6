#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "front/spirv/translate/float_bits.h"
#include "front/spirv/translate/types.h"

namespace wavelane::spirv_reader {

using float_bits::Rounding;

/// Float arithmetic under the entry point's float controls.
///
/// The IR rounds to nearest even, keeps signed zeros, infinities and NaN, and flushes only the denormals of f32, unless
/// the kernel says to keep them. Whatever else a mode asks for is spelt out in instructions here, so every device and
/// every written module obeys it. A directed rounding applies where Vulkan asks for a correctly rounded result: to
/// sums, products and conversions.
class Floats {
 public:
  Floats(Context& context, const Types& types) : c_(context), types_(types) {}

  /// DenormPreserve, DenormFlushToZero, SignedZeroInfNanPreserve, RoundingModeRTE or RoundingModeRTZ.
  void setMode(uint32_t mode, uint32_t width);
  /// FPFastMathDefault.
  void setFastMath(const Type& type, uint32_t flags);
  void forbidContraction() { mayContract_ = false; }

  /// Tells the builder whether the instruction's arithmetic is `precise`.
  void begin(const Instruction& inst);

  Rounding rounding(ir::Type type) const;
  /// The instruction's FPRoundingMode, if it has one.
  std::optional<Rounding> ownRounding(const Instruction& inst) const;
  bool asksForNearestEven(ir::Type type) const { return (c_.kernel.floats.roundsToEven & bitWidth(type)) != 0; }
  bool flushes(ir::Type type) const {
    return isFloat(type) && (c_.kernel.floats.flushesDenormals & bitWidth(type)) != 0;
  }

  /// An operand as arithmetic reads it, and a result as arithmetic writes it.
  Value* asOperand(Value* x);
  Value* asResult(Value* x);

  Value* add(Value* x, Value* y);
  Value* subtract(Value* x, Value* y);
  Value* multiply(Value* x, Value* y);
  /// x * y + z, which may be rounded twice.
  Value* multiplyAdd(Value* x, Value* y, Value* z);
  /// FMin or FMax. Where fast-math flags care for the sign of a zero, -0 is less than +0.
  Value* extreme(ir::Op op, Value* x, Value* y);

 private:
  Context& c_;
  const Types& types_;
  uint32_t roundsTowardZero_ = 0;  ///< A sum of widths, as in ir::FloatControls.
  std::map<ir::Type, uint32_t> fastMath_;
  bool mayContract_ = true;
  bool ordersZeros_ = false;  ///< In the instruction at hand.
};

}  // namespace wavelane::spirv_reader
