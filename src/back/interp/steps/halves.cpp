// The commonest arithmetic on 16-bit floats, by the processor's own conversions. It gives the bits that ir/meaning.h
// defines, but works in floats, of which a vector holds twice as many as of doubles.
//
// A float has more than twice a half's digits, so to round a sum or a product first to a float and then to a half is
// the same as to round it once. A fused multiply-add lacks that room. There the float is rounded to odd, which keeps
// the knowledge that it is inexact (Boldo and Melquiond, 2008).
#include <cmath>

#include "back/interp/steps/chunks.h"

namespace wavelane::interp {
namespace {

using ir::Op;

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

template <Op op>
[[gnu::always_inline]] inline uint32_t onHalves(uint32_t a, uint32_t b, uint32_t c) {
  if constexpr (op == Op::FAdd) return narrow(widen(a) + widen(b));
  if constexpr (op == Op::FSub) return narrow(widen(a) - widen(b));
  if constexpr (op == Op::FMul) return narrow(widen(a) * widen(b));
  if constexpr (op == Op::Fma) return narrow(sumRoundedToOdd(widen(a) * widen(b), widen(c)));
  if constexpr (op == Op::FConvert) return narrow(std::bit_cast<float>(a));
}

template <Op op>
Handler handlerOf() {
  return vectorised<byChunks<op, onHalves<op>>>();
}

}  // namespace

Handler halfHandler(const ir::Inst& inst) {
  if (inst.result()->type != ir::Type::F16) return nullptr;
  switch (inst.op) {
    case Op::FAdd: return handlerOf<Op::FAdd>();
    case Op::FSub: return handlerOf<Op::FSub>();
    case Op::FMul: return handlerOf<Op::FMul>();
    case Op::Fma: return handlerOf<Op::Fma>();
    case Op::FConvert: return inst.operandType() == ir::Type::F32 ? handlerOf<Op::FConvert>() : nullptr;
    default: return nullptr;
  }
}

}  // namespace wavelane::interp
