#include "back/interp/steps/halves.h"

#include <gtest/gtest.h>

#include <random>

#include "ir/meaning.h"

namespace wavelane::interp {
namespace {

using ir::Op;
using ir::Type;

/// The sign of a NaN is not defined.
template <Op op, Type from = Type::F16>
bool agrees(uint32_t a, uint32_t b, uint32_t c) {
  const uint32_t expected = ir::meaning<op, Type::F16, from>(a, b, c);
  const uint32_t got = halves::meaning<op>(a, b, c);
  return got == expected || ((expected & 0x7fff) == 0x7e00 && (got & 0x7fff) == 0x7e00);
}

TEST(Halves, HaveTheMeaningOfTheIr) {
  std::mt19937 random(1);
  for (uint32_t a = 0; a <= 0xffff; ++a) {
    const uint32_t b = random() & 0xffff;
    const uint32_t c = random() & 0xffff;
    ASSERT_TRUE(agrees<Op::FAdd>(a, b, c) && agrees<Op::FSub>(a, b, c) && agrees<Op::FMul>(a, b, c)) << a << " " << b;
    ASSERT_TRUE(agrees<Op::Fma>(a, b, c)) << a << " " << b << " " << c;
    ASSERT_TRUE((agrees<Op::FConvert, Type::F32>(a << 16 | (b & 0xf001), 0, 0))) << a << " " << b;
  }
}

/// 683 * 3 = 2049 lies midway between two halves, and a float cannot hold the addend beside it.
TEST(Halves, AFusedSumIsRoundedOnce) {
  const auto fused = [](double addend) {
    return ir::halfToFloat(halves::meaning<Op::Fma>(ir::halfNearest(683), ir::halfNearest(3), ir::halfNearest(addend)));
  };
  EXPECT_EQ(fused(0x1p-24), 2050);
  EXPECT_EQ(fused(0), 2048);
  EXPECT_EQ(fused(-0x1p-24), 2048);
}

}  // namespace
}  // namespace wavelane::interp
