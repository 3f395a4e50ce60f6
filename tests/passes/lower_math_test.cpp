#include <gtest/gtest.h>

#include <bit>
#include <cfloat>
#include <cmath>
#include <numbers>

#include "ir/text.h"
#include "ir/validate.h"
#include "passes/one_thread.h"
#include "passes/passes.h"

namespace wavelane::ir {
namespace {

/// A back end may or may not fuse multiplies with adds; the parameter says which.
class LowerMath : public testing::TestWithParam<bool> {
 protected:
  void lower(const std::string& op) {
    kernel_ = parse("resource @x structured f32 1 4 writable\n%x:f32 = bufferload @x 0, 0, 0\n%y:f32 = " + op +
                    " %x\nbufferstore @x 0, 0, 0, %y");
    ASSERT_TRUE(passes::lowerMath(kernel_));
    passes::optimize(kernel_);
    for (Inst* inst : kernel_.body()) {
      if (!GetParam() || inst->op != Op::FAdd || inst->operands[0]->def->op != Op::FMul) continue;
      const Values& factors = inst->operands[0]->def->operands;
      inst->op = Op::Fma;
      inst->operands = {factors[0], factors[1], inst->operands[1]};
    }
    validate(kernel_);
  }

  float at(float x) const { return std::bit_cast<float>(OneThread(kernel_, {std::bit_cast<uint32_t>(x)}).memory[0]); }

  double ulps(float x, double exact) const { return std::abs(at(x) - exact) / std::ldexp(1.0, std::ilogb(exact) - 23); }

 private:
  Kernel kernel_;
};

TEST_P(LowerMath, Exp2) {
  lower("exp2");
  for (float x = -125.9F; x < 128; x += 0.171F) ASSERT_LE(ulps(x, std::exp2(double{x})), 1.5) << x;
  for (float x = -1e-10F; x > -1; x *= 1.1F) ASSERT_LE(ulps(x, std::exp2(double{x})), 2) << x;
  for (int n = -126; n < 128; ++n) ASSERT_EQ(at(static_cast<float>(n)), std::ldexp(1.0F, n));
  for (float x : {-126.5F, -200.0F, -INFINITY}) EXPECT_EQ(at(x), 0);
  for (float x : {128.0F, 1e20F, INFINITY}) EXPECT_EQ(at(x), INFINITY);
  EXPECT_EQ(at(-1e-40F), 1);
  EXPECT_TRUE(std::isnan(at(NAN)));
}

TEST_P(LowerMath, Log2) {
  lower("log2");
  for (float x = FLT_MIN; x < FLT_MAX; x *= 1.21F) ASSERT_LE(ulps(x, std::log2(double{x})), 2.5) << x;
  for (float x = 0.5F; x < 2; x += 0.00093F) ASSERT_LE(ulps(x, std::log2(double{x})), 2.5) << x;
  for (int n = -126; n < 128; ++n) ASSERT_EQ(at(std::ldexp(1.0F, n)), static_cast<float>(n));
  for (float x : {0.0F, -0.0F, 1e-40F, -1e-40F}) EXPECT_EQ(at(x), -INFINITY);
  for (float x : {-1.0F, -INFINITY, NAN}) EXPECT_TRUE(std::isnan(at(x)));
  EXPECT_EQ(at(INFINITY), INFINITY);
}

TEST_P(LowerMath, SinAndCos) {
  for (bool cosine : {false, true}) {
    lower(cosine ? "cos" : "sin");
    for (float x = 1e-6F; x < 2e4F; x *= -1.013F) {
      ASSERT_NEAR(at(x), cosine ? std::cos(double{x}) : std::sin(double{x}), 3e-7) << x;
    }
    for (float x = 2e4F; x < FLT_MAX; x *= 1.7F) ASSERT_LE(std::abs(at(x)), 1) << x;
    EXPECT_EQ(at(0), cosine ? 1 : 0);
    EXPECT_EQ(at(std::numbers::pi_v<float> * (cosine ? 1 : -0.5F)), -1);
    for (float x : {INFINITY, -INFINITY, NAN}) EXPECT_TRUE(std::isnan(at(x)));
  }
}

INSTANTIATE_TEST_SUITE_P(Fused, LowerMath, testing::Bool());

}  // namespace
}  // namespace wavelane::ir
