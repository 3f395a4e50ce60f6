// The polynomials are minimax fits of the relative error, with coefficients rounded to f32.
#include "ir/math.h"

#include <cmath>
#include <limits>
#include <numbers>

#include "ir/evaluate.h"
#include "ir/expr.h"

namespace wavelane::ir::math {
namespace {

using std::numbers::pi;
constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kLargestMultipliedPower = 16;

unsigned fractionBits(Type type) { return type == Type::F16 ? 10 : type == Type::F32 ? 23 : 52; }
uint64_t signBit(Type type) { return uint64_t{1} << (bitWidth(type) - 1); }
uint64_t exponentMask(Type type) { return floatBits(type, kInfinity); }

Expr bitsOf(const Expr& x) { return x.to(Op::Bitcast, integerOf(x.type())); }
Expr magnitudeBits(Builder& b, Value* x) { return bitsOf({b, x}) & (signBit(x->type) - 1); }
Expr single(Builder& b, Value* x) { return Expr(b, x).to(Op::FConvert, Type::F32); }
Value* asTypeOf(const Value* original, const Expr& result) { return result.to(Op::FConvert, original->type).value(); }

/// A result that is not negative, given the sign of x.
Expr signedLike(const Expr& x, const Expr& result) {
  return (bitsOf(result) | (bitsOf(x) & signBit(x.type()))).to(Op::Bitcast, x.type());
}

Expr naturalPower(const Expr& x) { return (x * std::numbers::log2e).apply(Op::Exp2); }

/// x + x * z * P(z), for z = x * x.
Expr oddSeries(const Expr& x, const Expr& z, std::initializer_list<double> coefficients) {
  return z.polynomial(coefficients) * (x * z) + x;
}

/// For a ratio in [0, 1].
Expr smallAtan(const Expr& ratio) {
  return oddSeries(ratio, ratio * ratio,
                   {-0.333331525, 0.199937686, -0.142110243, 0.106658928, -0.0755199343, 0.0432094261, -0.0163665209,
                    0.00292035984});
}

struct ReducedAsin {
  Expr large;  ///< |x| > 1/2
  Expr angle;  ///< asin |x|; or where x is large, half of acos |x|.
};

ReducedAsin reduceAsin(const Expr& x) {
  const Expr magnitude = x.apply(Op::FAbs);
  const Expr large = magnitude > 0.5;
  const Expr z = (x * x).unless(large, magnitude * -0.5 + 0.5);
  const Expr sine = magnitude.unless(large, z.apply(Op::Sqrt));
  return {large, oddSeries(sine, z, {0.166667536, 0.0749525204, 0.0454760417, 0.0241520926, 0.0422117971})};
}

/// exp |x| / 2, which overflows no sooner than cosh does.
Expr halfExp(const Expr& x) { return (x.apply(Op::FAbs) * std::numbers::log2e - 1).apply(Op::Exp2); }

Expr repeatedProduct(const Expr& x, unsigned power) {
  if (power <= 1) return power == 0 ? x.like(1) : x;
  const Expr root = repeatedProduct(x, power / 2);
  return power % 2 == 0 ? root * root : root * root * x;
}

Value* resize(Builder& b, Value* x, Type to, bool isSigned) {
  return b.convert(bitWidth(to) < bitWidth(x->type) ? Op::ITrunc : isSigned ? Op::SExt : Op::ZExt, to, x);
}

/// All ones for a negative integer, else zero.
Expr signMask(const Expr& x) { return x.apply(Op::AShr, bitWidth(x.type()) - 1); }

}  // namespace

Value* rsqrt(Builder& b, Value* x) { return asTypeOf(x, single(b, x).apply(Op::Rsqrt)); }
Value* exp2(Builder& b, Value* x) { return asTypeOf(x, single(b, x).apply(Op::Exp2)); }
Value* exp(Builder& b, Value* x) { return asTypeOf(x, naturalPower(single(b, x))); }
Value* log2(Builder& b, Value* x) { return asTypeOf(x, single(b, x).apply(Op::Log2)); }
Value* log(Builder& b, Value* x) { return asTypeOf(x, single(b, x).apply(Op::Log2) * std::numbers::ln2); }
Value* log10(Builder& b, Value* x) { return asTypeOf(x, single(b, x).apply(Op::Log2) * std::log10(2.0)); }
Value* sin(Builder& b, Value* x) { return asTypeOf(x, single(b, x).apply(Op::Sin)); }
Value* cos(Builder& b, Value* x) { return asTypeOf(x, single(b, x).apply(Op::Cos)); }

Value* pow(Builder& b, Value* x, Value* y) {
  const double power = y->isConstant() ? floatValue(y->type, y->bits) : -1;
  const bool multiplies = power >= 0 && power <= kLargestMultipliedPower && power == std::trunc(power);
  return multiplies ? wholePower(b, x, static_cast<int>(power)) : powByLogarithm(b, x, y);
}

Value* powByLogarithm(Builder& b, Value* x, Value* y) {
  const Expr logarithm = single(b, x).apply(Op::Log2);
  return asTypeOf(x, (logarithm * single(b, y)).apply(Op::Exp2));
}

Value* wholePower(Builder& b, Value* x, int power) {
  const Expr product = repeatedProduct(single(b, x), static_cast<unsigned>(std::abs(power)));
  return asTypeOf(x, power < 0 ? product.like(1) / product : product);
}

Value* ldexp(Builder& b, Value* x, Value* exponent) {
  const Expr scale = single(b, exponent).apply(Op::Exp2);
  return asTypeOf(x, scale * single(b, x));
}

Value* tan(Builder& b, Value* x) {
  const Expr angle = single(b, x);
  const Expr sine = angle.apply(Op::Sin);
  return asTypeOf(x, sine / angle.apply(Op::Cos));
}

Value* asin(Builder& b, Value* x) {
  const Expr sine = single(b, x);
  const auto [large, angle] = reduceAsin(sine);
  return asTypeOf(x, signedLike(sine, angle.unless(large, angle * -2 + pi / 2)));
}

Value* acos(Builder& b, Value* x) {
  const Expr cosine = single(b, x);
  const auto [large, angle] = reduceAsin(cosine);
  const Expr doubled = angle + angle;
  const Expr acute = (angle.like(pi / 2) - angle).unless(large, doubled);
  const Expr obtuse = acute.like(pi) - acute;
  return asTypeOf(x, acute.unless(cosine < 0, obtuse));
}

Value* atan(Builder& b, Value* x) {
  const Expr slope = single(b, x);
  const Expr magnitude = slope.apply(Op::FAbs);
  const Expr steep = magnitude > 1;
  const Expr angle = smallAtan(magnitude.unless(steep, slope.like(1) / magnitude));
  return asTypeOf(x, signedLike(slope, angle.unless(steep, angle.like(pi / 2) - angle)));
}

Value* atan2(Builder& b, Value* y, Value* x) {
  const Expr rise = single(b, y);
  const Expr run = single(b, x);
  const Expr height = rise.apply(Op::FAbs);
  const Expr width = run.apply(Op::FAbs);
  const Expr steep = height > width;
  const Expr shorter = height.unless(steep, width);
  const Expr longer = width.unless(steep, height);
  Expr ratio = shorter / longer;
  const Expr tie = ratio.like(1).unless(longer.equals(0), 0);  // Two infinities, or two zeros.
  ratio = ratio.unless(shorter.equals(longer), tie);
  Expr angle = smallAtan(ratio);
  angle = angle.unless(steep, angle.like(pi / 2) - angle);
  const Expr obtuse = angle.like(pi) - angle;
  return asTypeOf(x, signedLike(rise, angle.unless(run < 0, obtuse)));
}

Value* sinh(Builder& b, Value* x) {
  const Expr v = single(b, x);
  const Expr half = halfExp(v);
  const Expr far = signedLike(v, half - half.like(0.25) / half);
  const Expr near = oddSeries(v, v * v, {1 / 6.0, 1 / 120.0, 1 / 5040.0, 1 / 362880.0});
  return asTypeOf(x, far.unless(v.apply(Op::FAbs) < 1, near));
}

Value* cosh(Builder& b, Value* x) {
  const Expr half = halfExp(single(b, x));
  return asTypeOf(x, half + half.like(0.25) / half);
}

Value* tanh(Builder& b, Value* x) {
  const Expr v = single(b, x);
  const Expr magnitude = v.apply(Op::FAbs);
  const Expr far = v.like(-2) / ((magnitude * (2 * std::numbers::log2e)).apply(Op::Exp2) + 1) + 1;
  const Expr near =
      oddSeries(magnitude, v * v, {-0.333332837, 0.133314863, -0.0537431724, 0.0206497088, -0.00571620278});
  return asTypeOf(x, signedLike(v, far.unless(magnitude < 0.625, near)));
}

Value* rcp(Builder& b, Value* x) { return b(Op::FDiv, b.real(x->type, 1), x); }
Value* degrees(Builder& b, Value* x) { return (Expr(b, x) * (180 / pi)).value(); }
Value* radians(Builder& b, Value* x) { return (Expr(b, x) * (pi / 180)).value(); }

Value* frac(Builder& b, Value* x) {
  // Fused with a product that feeds x, the difference could be negative.
  const Expr fraction = precisely(b, [&] { return Expr(b, x) - b(Op::Floor, x); });
  // A tiny negative x rounds up to 1.
  return fraction.unless(fraction >= 1, b.constant(x->type, floatBits(x->type, 1) - 1)).value();
}

Value* fmod(Builder& b, Value* x, Value* y) {
  if (x->type == Type::F16) {
    Value* dividend = single(b, x).value();
    return b.convert(Op::FConvert, Type::F16, fmod(b, dividend, single(b, y).value()));
  }
  const Expr dividend(b, x);
  const Expr rest = precisely(b, [&] { return dividend - (dividend / y).apply(Op::Trunc) * y; }).apply(Op::FAbs);
  // Once the quotient has no fraction bits, the rest is only rounding error.
  return signedLike(dividend, rest.unless(rest >= b(Op::FAbs, y), 0)).value();
}

std::pair<Value*, Value*> modf(Builder& b, Value* x) {
  Value* whole = b(Op::Trunc, x);
  const Expr fraction = precisely(b, [&] { return Expr(b, x) - whole; });
  return {copySign(b, fraction.unless({b, isInf(b, x)}, 0).value(), x), whole};
}

std::pair<Value*, Value*> frexp(Builder& b, Value* x) {
  const Expr wide = x->type == Type::F16 ? single(b, x) : Expr(b, x);
  const Type type = wide.type();
  const Expr bits = bitsOf(wide);
  const Expr field = bits & exponentMask(type);
  const Expr zero = field.equals(0);
  const Expr mantissa = ((bits ^ field) | floatBits(type, 0.5)).unless(zero, 0).to(Op::Bitcast, type);
  const Expr exponent = (field - floatBits(type, 0.5)).apply(Op::AShr, fractionBits(type)).unless(zero, 0);
  return {asTypeOf(x, mantissa), resize(b, exponent.value(), Type::I32, true)};
}

Value* copySign(Builder& b, Value* magnitude, Value* sign) {
  return signedLike({b, sign}, {b, b(Op::FAbs, magnitude)}).value();
}

Value* lerp(Builder& b, Value* from, Value* to, Value* t) { return ((Expr(b, to) - from) * t + from).value(); }

Value* step(Builder& b, Value* edge, Value* x) { return Expr(b, x).like(1).unless(Expr(b, x) < edge, 0).value(); }

Value* smoothstep(Builder& b, Value* low, Value* high, Value* x) {
  const Expr offset = Expr(b, x) - low;
  const Expr t = (offset / (Expr(b, high) - low)).apply(Op::Saturate);
  const Expr square = t * t;
  return (square * (t * -2 + 3)).value();
}

// These test bits, which a driver that assumes finite values cannot fold away.
Value* isNan(Builder& b, Value* x) { return (magnitudeBits(b, x) > exponentMask(x->type)).value(); }
Value* isInf(Builder& b, Value* x) { return magnitudeBits(b, x).equals(exponentMask(x->type)).value(); }
Value* isFinite(Builder& b, Value* x) { return (magnitudeBits(b, x) < exponentMask(x->type)).value(); }

Value* isNormal(Builder& b, Value* x) {
  const uint64_t smallest = uint64_t{1} << fractionBits(x->type);
  return (magnitudeBits(b, x) - smallest < exponentMask(x->type) - smallest).value();
}

Value* negate(Builder& b, Value* x) { return (-Expr(b, x)).value(); }

Value* abs(Builder& b, Value* x, bool isSigned) {
  if (isFloat(x->type)) return b(Op::FAbs, x);
  return isSigned ? b(Op::SMax, x, negate(b, x)) : x;
}

Value* min(Builder& b, Value* x, Value* y, bool isSigned) {
  return b(isFloat(x->type) ? Op::FMin : isSigned ? Op::SMin : Op::UMin, x, y);
}

Value* max(Builder& b, Value* x, Value* y, bool isSigned) {
  return b(isFloat(x->type) ? Op::FMax : isSigned ? Op::SMax : Op::UMax, x, y);
}

Value* clamp(Builder& b, Value* x, Value* low, Value* high, bool isSigned) {
  return min(b, max(b, x, low, isSigned), high, isSigned);
}

Value* sign(Builder& b, Value* x, bool isSigned) {
  Value* zero = b.constant(x->type, 0);
  const Op less = isFloat(x->type) ? Op::FLt : isSigned ? Op::SLt : Op::ULt;
  Value* positive = b(Op::Select, b(less, zero, x), b.u32(1), b.u32(0));
  return b(Op::Select, b(less, x, zero), b.u32(~0U), positive);
}

Value* convert(Builder& b, Value* x, ScalarType from, ScalarType to) {
  const Type type = typeOf(to);
  if (x->type == type) return x;
  if (type == Type::Bool) return Expr(b, x).differs(0).value();
  if (x->type == Type::Bool) {
    return b(Op::Select, x, isFloat(type) ? b.real(type, 1) : b.constant(type, 1), b.constant(type, 0));
  }
  if (isFloat(x->type)) return b.convert(isFloat(type) ? Op::FConvert : isSigned(to) ? Op::FToS : Op::FToU, type, x);
  if (isFloat(type)) return b.convert(isSigned(from) ? Op::SToF : Op::UToF, type, x);
  return resize(b, x, type, isSigned(from));
}

Value* firstBitHigh(Builder& b, Value* x, bool isSigned) {
  return b(Op::HighestBit, isSigned ? (signMask({b, x}) ^ x).value() : x);
}

Value* mulHigh(Builder& b, Value* x, Value* y, bool isSigned) {
  // By halves, since not every device has a wider integer.
  const unsigned half = bitWidth(x->type) / 2;
  const uint64_t mask = allBits(x->type) >> half;
  const Expr xLow = Expr(b, x) & mask;
  const Expr xHigh = Expr(b, x) >> half;
  const Expr yLow = Expr(b, y) & mask;
  const Expr yHigh = Expr(b, y) >> half;
  Expr first = (xLow * yLow) >> half;
  first = first + xHigh * yLow;
  Expr second = first & mask;
  second = second + xLow * yHigh;
  Expr high = xHigh * yHigh;
  high = high + (first >> half);
  high = high + (second >> half);
  if (!isSigned) return high.value();
  high = high - (signMask({b, x}) & y);
  return (high - (signMask({b, y}) & x)).value();
}

}  // namespace wavelane::ir::math
