// Each reduces its argument until a Taylor series converges quickly.
#include "front/zeta/doubles.h"

#include <cfloat>
#include <cmath>
#include <numbers>

namespace wavelane::zeta::doubles {
namespace {

using ir::Op;
using ir::Type;
using std::numbers::ln2;
using std::numbers::log2e;
using std::numbers::pi;

constexpr int kFractionBits = 52;

/// The sum of coefficient(k) * x^k, for k below `terms`.
template <class Coefficient>
Real series(const Real& x, int terms, Coefficient coefficient) {
  Real sum = x.like(coefficient(terms - 1));
  for (int k = terms - 2; k >= 0; --k) sum = sum * x + coefficient(k);
  return sum;
}

double inverseFactorial(int n) { return n <= 1 ? 1 : inverseFactorial(n - 1) / n; }

/// x * (1 + z/3! + z^2/5! ...): sinh x for z = x^2, and sin x for z = -x^2.
Real oddFactorials(const Real& x, const Real& z) {
  return series(z, 11, [](int k) { return inverseFactorial(2 * k + 1); }) * x;
}

/// x * (1 + z/3 + z^2/5 ...): atanh x for z = x^2, and atan x for z = -x^2. For |x| up to 0.2.
Real oddReciprocals(const Real& x, const Real& z) {
  return series(z, 12, [](int k) { return 1.0 / (2 * k + 1); }) * x;
}

Real magnitude(const Real& x) { return x.apply(Op::FAbs); }
Real negatedIf(const Real& condition, const Real& x) { return x.unless(condition, -x); }
Real isOdd(const Real& whole) { return (whole * 0.5).apply(Op::Floor).differs(whole * 0.5); }

/// NaN passes through.
Real within(const Real& x, double limit) {
  const Real raised = x.unless(x < -limit, -limit);
  return raised.unless(raised > limit, limit);
}

/// 2^n * exp(r), for a whole n and a small r. Two factors reach the denormals and infinity.
Real scaledExp(const Real& n, const Real& r) {
  const Real whole = n.to(Op::FToS, Type::I32);
  const Real half = whole.apply(Op::AShr, 1);
  Real result = series(r, 14, inverseFactorial);
  for (const Real& part : {half, whole - half}) {
    result = result * ((part + 1023).to(Op::ZExt, Type::I64) << kFractionBits).to(Op::Bitcast, Type::F64);
  }
  return result;
}

/// exponent * perExponent + ln(mantissa) * perLogarithm
Real logarithm(const Real& x, double perExponent, double perLogarithm) {
  const Real denormal = x < DBL_MIN;
  const Real bits = x.unless(denormal, x * 0x1p54).to(Op::Bitcast, Type::I64);
  const Real exponent = (bits - std::bit_cast<uint64_t>(std::numbers::sqrt2 / 2)).apply(Op::AShr, kFractionBits);
  const Real mantissa = (bits - (exponent << kFractionBits)).to(Op::Bitcast, Type::F64);
  const Real above = mantissa - 1;
  const Real ratio = above / (mantissa + 1);
  Real whole = exponent.to(Op::ITrunc, Type::I32).to(Op::SToF, Type::F64);
  whole = whole.unless(denormal, whole - 54) * perExponent;
  Real result = oddReciprocals(ratio, ratio * ratio) * (2 * perLogarithm) + whole;
  result = x.unless(x < INFINITY, result);
  result = result.unless(x.equals(0), -INFINITY);
  return result.unless(x < 0, NAN);
}

/// sin(x + phase * pi). The parts of pi are short enough for exact products up to an angle of about 1e8.
Real sine(const Real& x, double phase) {
  const Real n = (x * std::numbers::inv_pi + phase).apply(Op::Round);
  const Real multiple = n - phase;
  Real r = x;
  for (double part : {0x1.921fb5p+1, 0x1.110b46p-25, 0x1.1a62633145c07p-53}) r = r - multiple * part;
  const Real value = within(oddFactorials(r, -(r * r)), 1);
  return negatedIf(isOdd(n), value);
}

Real halfExp(const Real& x) {
  const Real root = exp(magnitude(x) * 0.5);
  return root * 0.5 * root;
}

Real complementOfSine(const Real& x) {
  const Real sum = x + 1;
  return (sum * (x.like(1) - x)).apply(Op::Sqrt);
}

}  // namespace

Real rsqrt(const Real& x) { return x.like(1) / x.apply(Op::Sqrt); }

Real exp(const Real& argument) {
  const Real x = within(argument, 800);
  const Real n = (x * log2e).apply(Op::Round);
  const Real rough = x - n * 0x1.62e42feep-1;
  return scaledExp(n, rough - n * 0x1.a39ef35793c76p-33);
}

Real exp2(const Real& argument) {
  const Real x = within(argument, 1100);
  const Real n = x.apply(Op::Round);
  return scaledExp(n, (x - n) * ln2);
}

Real log(const Real& x) { return logarithm(x, ln2, 1); }
Real log2(const Real& x) { return logarithm(x, 1, log2e); }
Real log10(const Real& x) { return logarithm(x, std::log10(2.0), std::numbers::log10e); }

Real pow(const Real& x, const Real& y) {
  const Real base = x.unless(y.apply(Op::Floor).equals(y), magnitude(x));
  const Real power = exp2(log2(base) * y).unless(y.equals(0), 1);
  const Real negative = x < 0;
  return negatedIf(negative & isOdd(y), power);
}

Real sin(const Real& x) { return sine(x, 0); }
Real cos(const Real& x) { return sine(x, 0.5); }

Real tan(const Real& x) {
  const Real rise = sin(x);
  return rise / cos(x);
}

Real atan(const Real& x) {
  const Real steep = magnitude(x) > 1;
  Real t = magnitude(x).unless(steep, x.like(1) / magnitude(x));
  // Each step halves the angle.
  for (int step = 0; step < 2; ++step) t = t / ((t * t + 1).apply(Op::Sqrt) + 1);
  const Real angle = oddReciprocals(t, -(t * t)) * 4;
  const Real whole = angle.unless(steep, angle.like(pi / 2) - angle);
  return negatedIf(x < 0, whole);
}

Real atan2(const Real& y, const Real& x) {
  const Real tie = y.like(1).unless(y.equals(0), 0);  // Two infinities, or two zeros.
  const Real height = magnitude(y);
  const Real width = magnitude(x);
  const Real equal = height.equals(width);
  const Real acute = atan((height / width).unless(equal, tie));
  const Real obtuse = acute.like(pi) - acute;
  const Real angle = acute.unless(x < 0, obtuse);
  return negatedIf(y < 0, angle);
}

Real asin(const Real& x) { return atan2(x, complementOfSine(x)); }
Real acos(const Real& x) { return atan2(complementOfSine(x), x); }

Real sinh(const Real& x) {
  const Real half = halfExp(x);
  const Real far = half - half.like(0.25) / half;
  const Real near = oddFactorials(x, x * x);
  const Real result = negatedIf(x < 0, far);
  return result.unless(magnitude(x) < 1, near);
}

Real cosh(const Real& x) {
  const Real half = halfExp(x);
  return half + half.like(0.25) / half;
}

Real tanh(const Real& x) {
  const Real s = sinh(within(x, 20));
  return s / (s * s + 1).apply(Op::Sqrt);
}

}  // namespace wavelane::zeta::doubles
