#include <gmock/gmock.h>

#include <cfloat>
#include <cmath>

#include "ir/evaluate.h"
#include "ir/math.h"
#include "ir/text.h"

namespace wavelane::ir {
namespace {

/// Each line is an instruction, and then a `print` of the constant that it must give.
TEST(Evaluate, EdgeCases) {
  const Kernel kernel = parse(R"(
    udiv 7, 0
    print -1
    urem 7:i16, 0:i16
    print -1:i16
    sdiv -7, 0
    print 1
    sdiv 0x80000000, -1
    print 0x80000000
    srem -7, 3
    print -1
    sdiv -7:i16, 2:i16
    print -3:i16
    shl 1, 33
    print 2
    ashr -8:i16, 17:i16
    print -4:i16
    lshr -1:i64, 63:i64
    print 1:i64
    not true
    print false
    highestbit 0
    print -1
    lowestbit 0x100000000:i64
    print 32
    reversebits 3:i16
    print 0xc000:i16
    sext -2:i16
    print -2:i64
    ftos 3e9
    print 0x7fffffff
    ftos -1e9
    print 0x8000:i16
    ftou -1.5
    print 0
    ftou 4294967040.0
    print 0xffffff00
    ftou 0x7fc00000:f32
    print 0
    utof -1
    print 4294967296.0
    fmin 0x7fc00000:f32, 2.0
    print 2.0
    fmax 2.0, 0x7fc00000:f32
    print 2.0
    saturate 0x7fc00000:f32
    print 0.0
    fmul -1e-40, 1.0
    print -0.0
    feq 1e-40, 0.0
    print true
    fneg 1e-40
    print -1e-40
    fadd 0x1:f16, 0x1:f16
    print 0x2:f16
    round 2.5
    print 2.0
    packhalf 1e9
    print 0x7bff
    packhalf -1.9999
    print 0xbfff
    packhalf 1e-7
    print 1
    unpackhalf 0x1234fc00
    print 0xff800000:f32
    fconvert 65520.0
    print 0x7c00:f16
    fconvert 2049.0:f64
    print 2048.0:f16
    fconvert 2051.0
    print 2052.0:f16)");
  const Region& body = kernel.body();
  for (size_t i = 0; i + 1 < body.size(); i += 2) {
    std::vector<uint64_t> bits;
    for (const Value* operand : body[i]->operands) bits.push_back(operand->bits);
    const Value* expected = body[i + 1]->operands[0];
    EXPECT_EQ(evaluate(body[i]->op, expected->type, body[i]->operands.back()->type, bits), expected->bits)
        << kernel.sources->position(body[i]->location).lineText;
  }
}

TEST(Evaluate, EveryFiniteHalfSurvivesWidening) {
  for (uint32_t half = 0; half < 0x7c00; ++half) {
    const int exponent = static_cast<int>(half >> 10);
    const double exact = std::ldexp((half & 1023) + (exponent != 0 ? 1024 : 0), std::max(exponent, 1) - 25);
    ASSERT_EQ(floatValue(Type::F16, half), exact);
    ASSERT_EQ(floatBits(Type::F16, -exact), half | 0x8000);
  }
}

/// The builder folds constants, so building a function computes it.
class Math : public testing::Test {
 protected:
  static double number(const Value* value) { return floatValue(value->type, value->bits); }
  template <class Function, class... Arguments>
  double at(Function function, Arguments... arguments) {
    return number(function(b_, b_.real(Type::F32, arguments)...));
  }

  Kernel kernel_;
  Builder b_{kernel_};
};

TEST_F(Math, FollowsLibm) {
  const struct {
    Value* (*ours)(Builder&, Value*);
    double (*exact)(double);
    float limit;
  } functions[] = {{math::tan, std::tan, 100},   {math::asin, std::asin, 1}, {math::acos, std::acos, 1},
                   {math::atan, std::atan, 1e9}, {math::sinh, std::sinh, 4}, {math::cosh, std::cosh, 4},
                   {math::tanh, std::tanh, 1e9}, {math::exp, std::exp, 4}};
  for (const auto& [ours, exact, limit] : functions) {
    for (float x = limit; std::abs(x) > 1e-9; x *= -0.93F) {
      ASSERT_NEAR(at(ours, x), exact(x), 5e-7 * std::abs(exact(x))) << x;
    }
  }
  for (float y : {-INFINITY, -3.0F, -0.5F, 0.0F, 0.01F, 3.0F}) {
    for (float x : {-3.0F, -1e-3F, 0.0F, 2.0F, INFINITY}) EXPECT_NEAR(at(math::atan2, y, x), std::atan2(y, x), 5e-7);
  }
}

TEST_F(Math, EdgeCases) {
  EXPECT_LT(at(math::frac, -1e-10), 1);
  EXPECT_TRUE(std::isnan(at(math::frac, INFINITY)));
  EXPECT_EQ(at(math::fmod, -7, 3), -1);
  EXPECT_EQ(at(math::fmod, 7, -3), 1);
  EXPECT_TRUE(std::isnan(at(math::pow, -2, 2.5)));
  EXPECT_EQ(at(math::pow, -2, 3), -8);
  EXPECT_TRUE(std::isnan(at(math::asin, 1.5)));
  EXPECT_EQ(at(math::tanh, -INFINITY), -1);
  EXPECT_LT(at(math::cosh, 89), FLT_MAX);
  EXPECT_EQ(at(math::smoothstep, 2, 4, 2.5), 0.15625);
  EXPECT_TRUE(math::sign(b_, b_.f32(NAN))->is(0));
  EXPECT_TRUE(math::firstBitHigh(b_, b_.u32(~4U), true)->is(2));
  EXPECT_TRUE(math::mulHigh(b_, b_.u32(~0U), b_.u32(~0U), false)->is(~1U));
  EXPECT_TRUE(math::mulHigh(b_, b_.u32(~0U), b_.u32(5), true)->is(~0U));
  for (Type type : {Type::F16, Type::F32, Type::F64}) {
    const auto [mantissa, exponent] = math::frexp(b_, b_.real(type, -0.1875));
    EXPECT_EQ(number(mantissa), -0.75);
    EXPECT_TRUE(exponent->is(~1U));
    EXPECT_EQ(number(math::modf(b_, b_.real(type, -2.25)).first), -0.25);
    EXPECT_TRUE(math::isInf(b_, b_.real(type, -INFINITY))->is(1));
    EXPECT_TRUE(math::isNormal(b_, b_.constant(type, 1))->is(0));
  }
}

}  // namespace
}  // namespace wavelane::ir
