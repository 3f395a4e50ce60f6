// Among floats of one sign, the order of the bits is the order of the magnitudes. So to add 1 to the bits is to step
// away from zero, to infinity at last, and to clear low bits is to round toward zero.
#include "front/spirv/translate/float_bits.h"

#include "front/spirv/translate/scalars.h"
#include "ir/evaluate.h"
#include "ir/expr.h"
#include "ir/math.h"

namespace wavelane::spirv_reader::float_bits {
namespace {

using namespace ir;

/// The fields of a float type.
struct Layout {
  explicit Layout(ir::Type of) : type(of) {}

  ir::Type type;
  /// The integer in which its bits are worked on.
  ir::Type word = type == ir::Type::F64 ? ir::Type::I64 : ir::Type::I32;
  int fractionBits = type == ir::Type::F16 ? 10 : type == ir::Type::F32 ? 23 : 52;
  int bias = (1 << (bitWidth(type) - 2 - fractionBits)) - 1;
  uint64_t sign = uint64_t{1} << (bitWidth(type) - 1);
  uint64_t smallestNormal = uint64_t{1} << fractionBits;
  uint64_t infinity = sign - smallestNormal;
};

Expr bitsOf(const Expr& x) { return x.to(Op::Bitcast, math::integerOf(x.type())).to(Op::ZExt, Layout(x.type()).word); }
Expr fromBits(const Expr& bits, ir::Type type) {
  return bits.to(Op::ITrunc, math::integerOf(type)).to(Op::Bitcast, type);
}
Expr signedAs(const Expr& x, ir::Type type) { return x.like(resize(x.builder(), x.value(), type, true)); }

/// A finite float other than zero, with denormals made normal.
struct Parts {
  Expr sign;         ///< In its place.
  Expr exponent;     ///< Biased, and signed: less than 1 for a denormal.
  Expr significand;  ///< With its leading 1 just above the fraction's bits.
};

Expr isZeroOrNotFinite(const Expr& x) {
  const Layout layout(x.type());
  return (bitsOf(x) & (layout.sign - 1)) - 1 >= layout.infinity - 1;
}

Parts split(const Expr& x) {
  const Layout layout(x.type());
  const Expr bits = bitsOf(x);
  const Expr field = (bits & layout.infinity) >> layout.fractionBits;
  const Expr fraction = bits & (layout.smallestNormal - 1);
  const Expr denormal = field.equals(0);
  const Expr shift = bits.like(layout.fractionBits) - signedAs(fraction.apply(Op::HighestBit), layout.word);
  return {bits & layout.sign, field.unless(denormal, bits.like(1) - shift),
          (fraction | layout.smallestNormal).unless(denormal, fraction << shift)};
}

/// The exponent may be out of range on either side.
Expr join(const Parts& parts, ir::Type type, Rounding rounding) {
  const Layout layout(type);
  const auto& [sign, exponent, significand] = parts;
  const bool nearest = rounding == Rounding::ToNearestEven;
  const Expr normal = ((exponent - 1) << layout.fractionBits) + significand;

  const Expr shift = (exponent.like(1) - exponent).apply(Op::SMin, layout.fractionBits + 2);
  Expr denormal = significand >> shift;
  if (nearest) {
    const Expr nearlyHalf = (shift.like(1) << (shift - 1)) - 1;
    denormal = (significand + nearlyHalf + (denormal & 1)) >> shift;
  }
  const Expr overflows = exponent.like(2 * layout.bias).apply(Op::SLt, exponent);
  const Expr finite = normal.unless(exponent.apply(Op::SLt, 1), denormal);
  return fromBits(finite.unless(overflows, nearest ? layout.infinity : layout.infinity - 1) | sign, type);
}

/// A conversion toward zero.
struct Truncated {
  Expr magnitude;  ///< A float.
  Expr negative;
  Expr inexact;
};

Truncated truncateFloat(const Expr& x, ir::Type type) {
  const Layout from(x.type());
  const Layout to(type);
  const Expr bits = bitsOf(x);
  const Expr magnitude = bits & (from.sign - 1);
  // A result that is denormal has fewer bits still.
  const Expr belowNormal = bits.like(from.bias - to.bias + 1) - (magnitude >> from.fractionBits);
  const Expr dropped = belowNormal.apply(Op::SMax, 0) + (from.fractionBits - to.fractionBits);
  const Expr cut = (magnitude >> dropped << dropped).unless(dropped > from.fractionBits, 0);
  const uint64_t largest = floatBits(from.type, floatValue(type, to.infinity - 1));
  const Expr kept = cut.apply(Op::UMin, largest).unless(magnitude >= from.infinity, magnitude);
  return {fromBits(kept, from.type).to(Op::FConvert, type), bits >= from.sign, kept.differs(magnitude)};
}

Truncated truncateInteger(const Expr& x, bool isSigned, ir::Type type) {
  constexpr uint32_t kLargestHalf = 65504;
  const Expr negative = isSigned ? x.apply(Op::SLt, 0) : x.like(x.builder().boolean(false));
  const Expr magnitude = x.unless(negative, -x);
  const Expr dropped =
      signedAs((magnitude.apply(Op::HighestBit) - Layout(type).fractionBits).apply(Op::SMax, 0), x.type());
  Expr kept = magnitude >> dropped << dropped;
  if (type == ir::Type::F16) kept = kept.apply(Op::UMin, std::min<uint64_t>(kLargestHalf, allBits(x.type())));
  return {kept.to(Op::UToF, type), negative, kept.differs(magnitude)};
}

}  // namespace

// The difference of a rounded sum and its larger term is exact (Dekker's Fast2Sum), so it shows which way the sum was
// rounded. That holds for a sum that overflows too.
Value* addTowardZero(Builder& b, Value* x, Value* y) {
  return precisely(b, [&] {
    const Expr swapped = Expr(b, x).apply(Op::FAbs) < b(Op::FAbs, y);
    const Expr larger = Expr(b, x).unless(swapped, y);
    const Expr smaller = Expr(b, y).unless(swapped, x);
    const Expr sum = Expr(b, x) + y;
    const Expr added = sum - larger;
    const Expr roundedAway = ((sum > 0) & (added > smaller)) | ((sum < 0) & (added < smaller));
    return sum.unless(roundedAway, fromBits(bitsOf(sum) - 1, x->type)).value();
  });
}

Value* multiplyTowardZero(Builder& b, Value* x, Value* y) {
  const Layout layout(x->type);
  const int topBit = static_cast<int>(bitWidth(layout.word)) - 1;
  const Parts left = split({b, x});
  const Parts right = split({b, y});
  const auto atTop = [&](const Parts& parts) { return (parts.significand << (topBit - layout.fractionBits)).value(); };
  const Expr high(b, math::mulHigh(b, atTop(left), atTop(right), false));
  const Expr carry = high >> topBit;  // The product of the significands is 2 or more.
  const Parts product = {left.sign ^ right.sign, left.exponent + right.exponent + carry - layout.bias,
                         high >> (carry + (topBit - 1 - layout.fractionBits))};
  // Where the device flushes, a denormal equals 0.
  const auto isSpecial = [&](Value* factor) { return isZeroOrNotFinite({b, factor}) | Expr(b, factor).equals(0); };
  const Expr exact = precisely(b, [&] { return Expr(b, x) * y; });
  return join(product, x->type, Rounding::TowardZero).unless(isSpecial(x) | isSpecial(y), exact).value();
}

Value* convert(Builder& b, Op op, ir::Type to, Value* x, Rounding rounding) {
  const bool widens = op == Op::FConvert && bitWidth(to) >= bitWidth(x->type);
  if (widens || rounding == Rounding::ToNearestEven) return b.convert(op, to, x);
  const auto [magnitude, negative, inexact] =
      op == Op::FConvert ? truncateFloat({b, x}, to) : truncateInteger({b, x}, op == Op::SToF, to);
  Expr bits = bitsOf(magnitude);
  if (rounding != Rounding::TowardZero)
    bits = bits.unless(inexact & (rounding == Rounding::Down ? negative : ~negative), bits + 1);
  return fromBits(bits.unless(negative, bits | Layout(to).sign), to).value();
}

Value* ldexp(Builder& b, Value* x, Value* exponent, Rounding rounding) {
  constexpr int kPastAnyRange = 4096;
  if (exponent->type == ir::Type::I8) exponent = resize(b, exponent, ir::Type::I32, true);
  const Expr change = Expr(b, exponent).apply(Op::SMax, -kPastAnyRange).apply(Op::SMin, kPastAnyRange);
  Parts parts = split({b, x});
  parts.exponent = parts.exponent + signedAs(change, parts.exponent.type());
  return join(parts, x->type, rounding).unless(isZeroOrNotFinite({b, x}), x).value();
}

std::pair<Value*, Value*> frexp(Builder& b, Value* x) {
  const Layout layout(x->type);
  const Parts parts = split({b, x});
  const Expr special = isZeroOrNotFinite({b, x});
  const Expr fraction = parts.significand & (layout.smallestNormal - 1);
  const Expr significand = fromBits(parts.sign | floatBits(x->type, 0.5) | fraction, x->type);
  const Expr exponent = signedAs(parts.exponent - (layout.bias - 1), ir::Type::I32);
  return {significand.unless(special, x).value(), exponent.unless(special, 0).value()};
}

}  // namespace wavelane::spirv_reader::float_bits
