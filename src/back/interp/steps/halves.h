// The commonest arithmetic on 16-bit floats, by the processor's own conversions. It gives the bits that ir/meaning.h
// defines, but works in floats, of which a vector holds twice as many as of doubles.
//
// A float has more than twice a half's digits, so to round a sum or a product first to a float and then to a half is
// the same as to round it once. A fused multiply-add lacks that room. There the float is rounded to odd, which keeps
// the knowledge that it is inexact (Boldo and Melquiond, 2008).
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

#include "ir/ops.h"

namespace wavelane::interp::halves {

[[gnu::always_inline]] inline float widen(uint32_t half) {
  return std::bit_cast<_Float16>(static_cast<uint16_t>(half));
}

[[gnu::always_inline]] inline uint32_t narrow(float value) {
  const uint32_t half = std::bit_cast<uint16_t>(static_cast<_Float16>(value));
  return std::isnan(value) ? (half & 0x8000) | 0x7e00 : half;
}

[[gnu::always_inline]] inline float sumRoundedToOdd(float a, float b) {
  const float sum = a + b;
  const float partOfB = sum - a;
  const float error = (a - (sum - partOfB)) + (b - partOfB);
  const auto bits = std::bit_cast<uint32_t>(sum);
  const uint32_t towardZero = bits - ((bits ^ std::bit_cast<uint32_t>(error)) >> 31);
  return std::abs(error) > 0 ? std::bit_cast<float>(towardZero | 1) : sum;
}

template <ir::Op op>
[[gnu::always_inline]] inline uint32_t meaning(uint32_t a, uint32_t b, uint32_t c) {
  if constexpr (op == ir::Op::FAdd) return narrow(widen(a) + widen(b));
  if constexpr (op == ir::Op::FSub) return narrow(widen(a) - widen(b));
  if constexpr (op == ir::Op::FMul) return narrow(widen(a) * widen(b));
  if constexpr (op == ir::Op::Fma) return narrow(sumRoundedToOdd(widen(a) * widen(b), widen(c)));
  if constexpr (op == ir::Op::FConvert) return narrow(std::bit_cast<float>(a));
}

}  // namespace wavelane::interp::halves
