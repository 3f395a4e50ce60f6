// The polynomials are minimax fits of the relative error. Each function is right whether or not its multiplies and
// adds are fused. Clamps are comparisons and Selects, which let NaN through.
#include <cfloat>
#include <limits>
#include <numbers>

#include "ir/expr.h"
#include "passes/passes.h"
#include "passes/rewrite.h"

namespace wavelane::passes {
namespace {

using namespace ir;

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr int kFractionBits = 23;
/// A sum with this has no fraction bits, and holds the other term in its low bits.
constexpr double kRounder = 0x1.8p23;

Expr clamped(const Expr& x, double low, double high) {
  const Expr raised = x.unless(x < low, low);
  return raised.unless(raised > high, high);
}

Expr bitsOf(const Expr& x) { return x.to(Op::Bitcast, Type::I32); }
Expr floatOf(const Expr& bits) { return bits.to(Op::Bitcast, Type::F32); }

/// 2^floor(x) is built in the exponent field, where -127 is zero and 128 is infinity.
Expr exp2(const Expr& argument) {
  const Expr x = clamped(argument, -127, 128);
  const Expr whole = x.apply(Op::Floor);
  const Expr scale = floatOf(bitsOf(whole + (kRounder + 127)) << kFractionBits);
  return (x - whole).polynomial(
             {1, 0.693147063, 0.240229085, 0.0554861836, 0.00967377517, 0.00124822895, 0.000215659718}) *
         scale;
}

/// The mantissa is taken in [sqrt(1/2), sqrt(2)), so that nothing cancels near 1.
Expr log2(const Expr& x) {
  const Expr bits = bitsOf(x);
  const Expr shifted = bits - std::bit_cast<uint32_t>(std::numbers::sqrt2_v<float> / 2);
  const Expr exponent = shifted.apply(Op::AShr, kFractionBits).to(Op::SToF, Type::F32);
  const Expr t = floatOf(bits - (shifted & (~0U << kFractionBits))) - 1;
  const Expr finite = t.polynomial({1.44269502, -0.721347392, 0.48090899, -0.360700518, 0.287952453, -0.239016145,
                                    0.215492114, -0.206781119, 0.125804633}) *
                          t +
                      exponent;
  const Expr positive = x.unless(x < kInfinity, finite);
  const Expr other = x.like(-kInfinity).unless(x <= -FLT_MIN, std::numeric_limits<double>::quiet_NaN());
  return positive.unless(x < FLT_MIN, other);
}

/// sin(x + phase * pi), as (-1)^n sin(r) with r in [-pi/2, pi/2].
Expr sine(const Expr& x, double phase) {
  const Expr halfTurns = phase == 0 ? x * std::numbers::inv_pi : x * std::numbers::inv_pi + phase;
  const Expr rounded = halfTurns + kRounder;
  const Expr n = rounded - kRounder;
  const Expr multiple = phase == 0 ? n : n - phase;
  // Pi in parts, after Cody and Waite. The first products are exact, even unfused, for thousands of turns.
  Expr r = x;
  for (double part : {0x1.92p+1, 0x1.fb4p-11, 0x1.4442d2p-23}) r = multiple * -part + r;
  const Expr value = (r * r).polynomial({1, -0.166666582, 0.00833303016, -0.000198068417, 2.59946614e-06}) * r;
  const Expr magnitude = bitsOf(clamped(value, -1, 1));
  return floatOf(magnitude ^ (bitsOf(rounded) << 31));
}

Values expand(Builder& b, const Inst& inst) {
  const Expr x(b, inst.a());
  return {(inst.op == Op::Exp2   ? exp2(x)
           : inst.op == Op::Log2 ? log2(x)
                                 : sine(x, inst.op == Op::Cos ? 0.5 : 0))
              .value()};
}

}  // namespace

bool lowerMath(Kernel& kernel) {
  return expandEach(
      kernel, [](const Inst& inst) { return isOneOf(inst.op, {Op::Exp2, Op::Log2, Op::Sin, Op::Cos}); }, expand);
}

}  // namespace wavelane::passes
