// What each arithmetic operation computes, for one thread. The constant folder and the interpreter both use this.
// It is all inline and nearly branch-free, so that a loop over lanes vectorises.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "ir/evaluate.h"
#include "support/check.h"

namespace wavelane::ir {

/// A value's bits, zero-extended. A bool is 0 or 1.
template <Type type>
using Word = std::conditional_t<bitWidth(type) == 64, uint64_t, uint32_t>;

inline float halfToFloat(uint32_t half) {
  const uint32_t magnitude = half & 0x7fff;
  const uint32_t normal = (magnitude << 13) + ((magnitude >= 0x7c00 ? 224U : 112U) << 23);
  const auto denormal = std::bit_cast<uint32_t>(static_cast<float>(static_cast<int32_t>(magnitude)) * 0x1p-24F);
  return std::bit_cast<float>((magnitude < 0x400 ? denormal : normal) | (half & 0x8000) << 16);
}

inline uint32_t halfNearest(double value) {
  const double magnitude = std::abs(value);
  const auto bits = std::bit_cast<uint64_t>(magnitude);
  const auto normal = static_cast<uint32_t>((bits + (uint64_t{1} << 41) - 1 + (bits >> 42 & 1)) >> 42) - (1008U << 10);
  // The sum's last place is that of a denormal half, so the addition rounds.
  const auto denormal = static_cast<uint32_t>(std::bit_cast<uint64_t>(magnitude + 0x1p28));
  const uint32_t half = std::isnan(value)     ? 0x7e00
                        : magnitude >= 65520  ? 0x7c00
                        : magnitude < 0x1p-14 ? denormal
                                              : normal;
  return half | (std::signbit(value) ? 0x8000 : 0);
}

inline uint32_t halfTowardZero(float value) {
  const float finite = std::min(65504.0F, std::abs(value));
  const uint32_t normal = (std::bit_cast<uint32_t>(finite) >> 13) - (112U << 10);
  const auto denormal = static_cast<uint32_t>(static_cast<int32_t>(std::min(finite, 1.0F) * 0x1p24F));
  const uint32_t half = std::isnan(value) ? 0x7e00 : std::isinf(value) ? 0x7c00 : finite < 0x1p-14F ? denormal : normal;
  return half | (std::signbit(value) ? 0x8000 : 0);
}

constexpr uint32_t flushDenormal(uint32_t bits) { return (bits & 0x7f800000) == 0 ? bits & 0x80000000 : bits; }

/// A float as arithmetic reads it. Halves are computed as doubles, which hold every intermediate result.
template <Type type>
auto readFloat(Word<type> bits) {
  if constexpr (type == Type::F16) return static_cast<double>(halfToFloat(bits));
  if constexpr (type == Type::F32) return std::bit_cast<float>(flushDenormal(bits));
  if constexpr (type == Type::F64) return std::bit_cast<double>(bits);
}

/// A number, rounded to a float as arithmetic writes it.
template <Type type, class Number>
Word<type> writeFloat(Number value) {
  if constexpr (type == Type::F16) return halfNearest(static_cast<double>(value));
  if constexpr (type == Type::F32) return flushDenormal(std::bit_cast<uint32_t>(static_cast<float>(value)));
  if constexpr (type == Type::F64) return std::bit_cast<uint64_t>(static_cast<double>(value));
}

template <Type type>
constexpr auto readSigned(Word<type> bits) {
  constexpr unsigned kUnused = type == Type::Bool ? 0 : 8 * sizeof(bits) - bitWidth(type);
  return static_cast<std::make_signed_t<Word<type>>>(bits << kUnused) >> kUnused;
}

namespace detail {

template <Type type>
constexpr Word<type> reverseBits(Word<type> bits) {
  using W = Word<type>;
  W mask = ~W{0};
  for (unsigned shift = sizeof(W) * 4; shift != 0; shift /= 2) {
    mask ^= mask << shift;
    bits = (bits >> shift & mask) | (bits << shift & ~mask);
  }
  return bits >> (sizeof(W) * 8 - bitWidth(type));
}

constexpr uint64_t quotient(uint64_t a, uint64_t b) { return a / b; }
/// Vectors cannot divide integers. A double's 53 bits never round a quotient of 32 bits up to the next whole number.
constexpr uint32_t quotient(uint32_t a, uint32_t b) { return static_cast<uint32_t>(static_cast<double>(a) / b); }

template <Op op, Type type>
constexpr Word<type> divide(Word<type> a, Word<type> b) {
  using enum Op;
  if constexpr (op == UDiv) return b == 0 ? ~Word<type>{0} : quotient(a, b);
  if constexpr (op == URem) return b == 0 ? ~Word<type>{0} : a - b * quotient(a, b);
  if constexpr (op == SDiv || op == SRem) {
    const bool negativeA = readSigned<type>(a) < 0;
    const bool negativeB = readSigned<type>(b) < 0;
    const auto negateIf = [](bool negate, Word<type> x) -> Word<type> { return (negate ? -x : x) & allBits(type); };
    const auto magnitude = divide<(op == SDiv ? UDiv : URem), type>(negateIf(negativeA, a), negateIf(negativeB, b));
    return negateIf(op == SDiv ? negativeA != negativeB : negativeA, magnitude);
  }
}

template <bool signedA, bool signedB>
constexpr int32_t dotOfBytes(uint32_t a, uint32_t b) {
  const auto byte = [](uint32_t word, unsigned shift, bool isSigned) {
    return isSigned ? readSigned<Type::I8>(word >> shift) : static_cast<int32_t>(word >> shift & 0xff);
  };
  const auto product = [&](unsigned shift) { return byte(a, shift, signedA) * byte(b, shift, signedB); };
  return product(0) + product(8) + product(16) + product(24);
}

/// The bits above the result's width are arbitrary.
template <Op op, Type type>
constexpr auto integerMeaning(Word<type> a, Word<type> b) {
  using enum Op;
  [[maybe_unused]] const auto signedA = readSigned<type>(a);
  [[maybe_unused]] const auto signedB = readSigned<type>(b);
  if constexpr (op == IAdd) return a + b;
  if constexpr (op == ISub) return a - b;
  if constexpr (op == IMul) return a * b;
  if constexpr (op == UDiv || op == URem || op == SDiv || op == SRem) return divide<op, type>(a, b);
  if constexpr (op == And) return a & b;
  if constexpr (op == Or) return a | b;
  if constexpr (op == Xor) return a ^ b;
  if constexpr (op == Not) return ~a;
  if constexpr (op == Shl) return a << (b % bitWidth(type));
  if constexpr (op == LShr) return a >> (b % bitWidth(type));
  if constexpr (op == AShr) return signedA >> (b % bitWidth(type));
  if constexpr (op == SMin) return signedA < signedB ? a : b;
  if constexpr (op == SMax) return signedA < signedB ? b : a;
  if constexpr (op == UMin) return a < b ? a : b;
  if constexpr (op == UMax) return a < b ? b : a;
  if constexpr (op == CountBits) return std::popcount(a);
  if constexpr (op == LowestBit) return a == 0 ? -1 : std::countr_zero(a);
  if constexpr (op == HighestBit) return static_cast<int>(std::bit_width(a)) - 1;
  if constexpr (op == ReverseBits) return reverseBits<type>(a);
  if constexpr (op == SDot4) return dotOfBytes<true, true>(a, b);
  if constexpr (op == UDot4) return dotOfBytes<false, false>(a, b);
  if constexpr (op == SUDot4) return dotOfBytes<true, false>(a, b);
  if constexpr (op == IEq) return a == b;
  if constexpr (op == INe) return a != b;
  if constexpr (op == SLt) return signedA < signedB;
  if constexpr (op == SLe) return signedA <= signedB;
  if constexpr (op == ULt) return a < b;
  if constexpr (op == ULe) return a <= b;
  if constexpr (op == ZExt || op == ITrunc) return a;
  if constexpr (op == SExt) return static_cast<int64_t>(signedA);
}

template <Op op, class Real>
auto floatMeaning(Real a, Real b, Real c) {
  using enum Op;
  if constexpr (op == FAdd) return a + b;
  if constexpr (op == FSub) return a - b;
  if constexpr (op == FMul) return a * b;
  if constexpr (op == FDiv) return a / b;
  if constexpr (op == Fma) return std::fma(a, b, c);
  if constexpr (op == FMin) return a < b || std::isnan(b) ? a : b;
  if constexpr (op == FMax) return a > b || std::isnan(b) ? a : b;
  if constexpr (op == Saturate) return a > 0 ? std::min(a, Real{1}) : Real{0};
  if constexpr (op == Floor) return std::floor(a);
  if constexpr (op == Ceil) return std::ceil(a);
  if constexpr (op == Trunc) return std::trunc(a);
  if constexpr (op == Round) return std::nearbyint(a);
  if constexpr (op == Sqrt) return std::sqrt(a);
  if constexpr (op == Rsqrt) return 1 / std::sqrt(a);
  if constexpr (op == Exp2) return std::exp2(a);
  if constexpr (op == Log2) return std::log2(a);
  if constexpr (op == Sin) return std::sin(a);
  if constexpr (op == Cos) return std::cos(a);
  if constexpr (op == FEq) return a == b;
  if constexpr (op == FNe) return a != b;
  if constexpr (op == FLt) return a < b;
  if constexpr (op == FLe) return a <= b;
  if constexpr (op == FConvert) return a;
}

template <class Integer, class Real>
std::make_unsigned_t<Integer> saturatingCast(Real value) {
  using Limits = std::numeric_limits<Integer>;
  constexpr auto kLowest = static_cast<Real>(Limits::min());
  constexpr Real kPastHighest = 2 * static_cast<Real>(Integer{1} << (Limits::digits - 1));
  const auto inRange = static_cast<Integer>(value > kLowest && value < kPastHighest ? value : 0);
  return value >= kPastHighest ? Limits::max() : value <= kLowest ? Limits::min() : inRange;
}

}  // namespace detail

/// The result of `op`. `from` is the type of the last operand. Operands that `op` lacks are ignored.
template <Op op, Type to, Type from>
inline Word<to> meaning(Word<from> a, Word<from> b, Word<from> c) {
  using enum Op;
  using Unsigned = std::conditional_t<to == Type::I8, uint8_t, std::conditional_t<to == Type::I16, uint16_t, Word<to>>>;
  constexpr Word<from> kMagnitude = allBits(from) >> 1;
  if constexpr (op == Select) {
    return a != 0 ? b : c;
  } else if constexpr (op == Bitcast) {
    return a;
  } else if constexpr (op == FNeg) {
    return a ^ (kMagnitude + 1);
  } else if constexpr (op == FAbs) {
    return a & kMagnitude;
  } else if constexpr (op == SToF) {
    return writeFloat<to>(readSigned<from>(a));
  } else if constexpr (op == UToF) {
    return writeFloat<to>(a);
  } else if constexpr (op == FToS) {
    return detail::saturatingCast<std::make_signed_t<Unsigned>>(readFloat<from>(a));
  } else if constexpr (op == FToU) {
    return detail::saturatingCast<Unsigned>(readFloat<from>(a));
  } else if constexpr (op == PackHalf) {
    return halfTowardZero(std::bit_cast<float>(a));
  } else if constexpr (op == UnpackHalf) {
    return std::bit_cast<uint32_t>(halfToFloat(a));
  } else if constexpr (!isFloat(from)) {
    return static_cast<Word<to>>(detail::integerMeaning<op, from>(a, b)) & static_cast<Word<to>>(allBits(to));
  } else if constexpr (to == Type::Bool) {
    return detail::floatMeaning<op>(readFloat<from>(a), readFloat<from>(b), readFloat<from>(c));
  } else {
    return writeFloat<to>(detail::floatMeaning<op>(readFloat<from>(a), readFloat<from>(b), readFloat<from>(c)));
  }
}

namespace detail {

template <Op op, size_t pair, class Visitor>
bool visitPair(Type to, Type from, Visitor& visit) {
  constexpr auto kTo = static_cast<Type>(pair / kTypeCount);
  constexpr auto kFrom = static_cast<Type>(pair % kTypeCount);
  if constexpr (accepts(op, kTo, kFrom)) {
    if (to != kTo || from != kFrom) return false;
    visit.template operator()<op, kTo, kFrom>();
    return true;
  }
  return false;
}

template <Op op, class Visitor, size_t... pairs>
bool visitTypes(Type to, Type from, Visitor& visit, std::index_sequence<pairs...> /*pairs*/) {
  return (visitPair<op, pairs>(to, from, visit) || ...);
}

}  // namespace detail

/// Turns run-time arguments into template arguments: calls `visit.operator()<op, to, from>()`, as of a lambda
/// `[&]<Op op, Type to, Type from> { ... }`, which is instantiated for each valid arithmetic instruction.
template <class Visitor>
void withMeaning(Op op, Type to, Type from, Visitor&& visit) {
  bool valid = false;
  switch (op) {
#define OP(name, text, signature, traits)                                                                         \
  case Op::name:                                                                                                  \
    if constexpr (isArithmetic(Op::name)) {                                                                       \
      valid = detail::visitTypes<Op::name>(to, from, visit, std::make_index_sequence<kTypeCount * kTypeCount>()); \
    }                                                                                                             \
    break;
#include "ir/ops.def"
#undef OP
  }
  require(valid, "an arithmetic operation has the wrong types");
}

}  // namespace wavelane::ir
