// The intrinsics that only calculate.
#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numbers>
#include <optional>
#include <tuple>
#include <type_traits>

#include "front/hlsl/intrinsics/intrinsics.h"
#include "ir/evaluate.h"
#include "ir/math.h"

namespace wavelane::hlsl {
namespace {

namespace math = ir::math;
using ir::Builder;
using ir::Op;
using vectors::add;
using vectors::mad;
using vectors::multiply;
using vectors::subtract;
using enum Domain;

/// Applies a scalar function to each component. If it asks, it is also told whether they are signed.
template <class... Parameters>
Values eachOf(Call& c, Value* (*function)(Builder&, Parameters...)) {
  return componentwise(c[0].size(), [&](size_t i) {
    size_t next = 0;
    const auto take = [&]<class Parameter>() {
      if constexpr (std::is_same_v<Parameter, bool>) {
        return isSigned(c.scalar());
      } else {
        return c[next++][i];
      }
    };
    return std::apply(function, std::tuple<Builder&, Parameters...>{c.b, take.template operator()<Parameters>()...});
  });
}

Values eachOf(Call& c, Op op) {
  return componentwise(c[0].size(), [&](size_t i) {
    return c.b.op(op, componentwise(c.size(), [&](size_t argument) { return c[argument][i]; }));
  });
}

template <auto operation>
Values each(Call& c) {
  return eachOf(c, operation);
}

/// For a function with a second result, which goes to the `out` argument.
template <std::pair<Value*, Value*> (*function)(Builder&, Value*)>
Values split(Call& c) {
  return componentwise(c[0].size(), [&](size_t i) {
    const auto [result, other] = function(c.b, c[0][i]);
    c[1].push_back(ir::isFloat(other->type) ? other : c.b.convert(Op::SToF, result->type, other));
    return result;
  });
}

/// Applies a function of whole vectors to the arguments with those numbers.
template <auto function, size_t... argument>
Values whole(Call& c) {
  return {function(c.b, c[argument]...)};
}

template <Op op>
Values reduce(Call& c) {
  return {vectors::fold(c.b, op, c[0])};
}

Values selectWhole(Call& c) {
  return componentwise(c[1].size(), [&](size_t i) { return c.b(Op::Select, c[0][0], c[1][i], c[2][i]); });
}

Values bitcast(Call& c) {
  return componentwise(c[0].size(),
                       [&](size_t i) { return c.b.convert(Op::Bitcast, irType(c.result->scalar), c[0][i]); });
}

Value* asDouble(Builder& b, Value* low, Value* high) {
  return b.convert(Op::Bitcast, ir::Type::F64, joinWords(b, low, high));
}

Values splitDouble(Call& c) {
  for (Value* value : c[0]) {
    const auto [low, high] = splitWords(c.b, c.b.convert(Op::Bitcast, ir::Type::I64, value));
    c[1].push_back(low);
    c[2].push_back(high);
  }
  return {};
}

Values sincos(Call& c) {
  for (Value* angle : c[0]) {
    c[1].push_back(math::sin(c.b, angle));
    c[2].push_back(math::cos(c.b, angle));
  }
  return {};
}

/// The exponent of `pow`, if it is one small whole constant in every component.
std::optional<int> wholeExponent(const Values& exponents) {
  constexpr double kLargest = 1024;
  const Value* first = exponents[0];
  if (!first->isConstant() || std::ranges::count(exponents, first) != std::ssize(exponents)) return std::nullopt;
  const double exponent = ir::floatValue(first->type, first->bits);
  if (!(std::abs(exponent) <= kLargest) || exponent != std::trunc(exponent)) return std::nullopt;
  return static_cast<int>(exponent);
}

/// DXC multiplies out only a square. FXC, and DXC for HLSL 2016, do so when that takes no more instructions than
/// logarithms would.
bool isMultipliedOut(int exponent, size_t components, const Dialect& dialect) {
  if (dialect.isDxc() && dialect.version > 2016) return exponent == 2;
  const auto magnitude = static_cast<unsigned>(std::abs(exponent));
  const int products = static_cast<int>(std::bit_width(magnitude)) + std::popcount(magnitude) - 2;
  return products <= static_cast<int>(exponent < 0 ? components + 1 : 2 * components + 1);
}

/// exp2(y * log2(x)), which is NaN for a negative x, unless the dialect's compiler multiplies it out.
Values power(Call& c, const Values& bases, const Values& exponents) {
  constexpr int kLargestQuickPower = 16;
  Builder& b = c.b;
  const std::optional<int> whole = wholeExponent(exponents);
  return componentwise(bases.size(), [&](size_t i) {
    Value* x = bases[i];
    if (whole && isMultipliedOut(*whole, bases.size(), c.dialect)) return math::wholePower(b, x, *whole);
    const std::optional<int> own = wholeExponent({exponents[i]});
    if (!own || *own < 1 || *own > kLargestQuickPower) return math::powByLogarithm(b, x, exponents[i]);
    // Products are quicker and more exact than logarithms, and can give the same NaN.
    Value* negative = b(Op::FLt, x, b.real(x->type, 0));
    Value* product = math::wholePower(b, b(Op::FAbs, x), *own);
    return b(Op::Select, negative, b.real(x->type, std::numeric_limits<double>::quiet_NaN()), product);
  });
}

/// The compilers find the quadrant by comparing, so -0 counts as 0. For DXC, the origin lies straight up.
Values angleOf(Call& c) {
  if (c.dialect.spirvMinorVersion) return each<math::atan2>(c);
  Builder& b = c.b;
  return componentwise(c[0].size(), [&](size_t i) {
    Value* x = c[1][i];
    Value* zero = b.real(x->type, 0);
    Value* level = b(Op::FEq, c[0][i], zero);
    Value* angle = math::atan2(b, b(Op::Select, level, zero, c[0][i]), x);
    if (!c.dialect.isDxc()) return angle;
    Value* atOrigin = b(Op::And, level, b(Op::FEq, x, zero));
    return b(Op::Select, atOrigin, b.real(x->type, std::numbers::pi / 2), angle);
  });
}

std::pair<Value*, Value*> unsignedFrexp(Builder& b, Value* x) { return math::frexp(b, b(Op::FAbs, x)); }

/// In Direct3D the mantissa has no sign. In SPIR-V it has, as in C.
Values mantissaOf(Call& c) { return c.dialect.spirvMinorVersion ? split<math::frexp>(c) : split<unsignedFrexp>(c); }

Values lit(Call& c) {
  Builder& b = c.b;
  Value* zero = b.real(c[0][0]->type, 0);
  Value* one = b.real(zero->type, 1);
  Value* behind = b(Op::FLt, c[0][0], zero);
  Value* dark = b(Op::Or, behind, b(Op::FLt, c[1][0], zero));
  return {one, b(Op::Select, behind, zero, c[0][0]), b(Op::Select, dark, zero, power(c, c[1], c[2])[0]), one};
}

Values distanceVector(Call& c) {
  return {convert(c.b, c.b.u32(1), Scalar::UInt, c.scalar()), multiply(c.b, c[0][1], c[1][1]), c[0][2], c[1][3]};
}

Values product(Call& c) {
  if (c.type(0)->isScalar()) return vectors::scale(c.b, c[1], c[0][0]);
  if (c.type(1)->isScalar()) return vectors::scale(c.b, c[0], c[1][0]);
  return vectors::product(c.b, c[0], c[1], c.type(0)->columns);
}

Value* byteOf(Builder& b, Value* word, size_t index, bool isSigned) {
  return b(isSigned ? Op::AShr : Op::LShr, b(Op::Shl, word, b.u32(24 - 8 * index)), b.u32(24));
}

Values nonUniform(Call& c) {
  return componentwise(c[0].size(), [&](size_t i) { return c.b.nonUniform(c[0][i]); });
}

Values maskedDifferences(Call& c) {
  Builder& b = c.b;
  return componentwise(4, [&](size_t shift) {
    Value* sum = c[2][shift];
    for (size_t i = 0; i < 4; ++i) {
      Value* reference = byteOf(b, c[0][0], i, false);
      Value* gap = math::abs(b, subtract(b, reference, byteOf(b, c[1][(shift + i) / 4], (shift + i) % 4, false)));
      sum = add(b, sum, b(Op::Select, b(Op::IEq, reference, b.u32(0)), b.u32(0), gap));
    }
    return sum;
  });
}

Values dotPacked(Call& c) {
  const Op dot = isSigned(c.result->scalar) ? Op::SDot4 : Op::UDot4;
  return {c.b(Op::IAdd, c.b(dot, c[0][0], c[1][0]), c[2][0])};
}

Values unpack(Call& c) {
  const Scalar scalar = c.result->scalar;
  return componentwise(
      4, [&](size_t i) { return c.b.convert(Op::ITrunc, irType(scalar), byteOf(c.b, c[0][0], i, isSigned(scalar))); });
}

/// Clamps to [low, high] first, unless that is empty.
template <int low = 0, int high = 0>
Values pack(Call& c) {
  Builder& b = c.b;
  const Values bytes = componentwise(4, [&](size_t i) {
    Value* value = low < high ? math::clamp(b, c[0][i], b.u32(low), b.u32(high)) : c[0][i];
    return b(Op::Shl, b(Op::And, value, b.u32(0xFF)), b.u32(8 * i));
  });
  Value* lower = b(Op::Or, bytes[0], bytes[1]);
  return {b(Op::Or, lower, b(Op::Or, bytes[2], bytes[3]))};
}

Values addWide(Call& c) {
  Values sums;
  for (size_t i = 0; i + 1 < c[0].size(); i += 2) {
    Value* low = add(c.b, c[0][i], c[1][i]);
    Value* carry = convert(c.b, c.b(Op::ULt, low, c[0][i]), Scalar::Bool, Scalar::UInt);
    sums.insert(sums.end(), {low, add(c.b, add(c.b, c[0][i + 1], c[1][i + 1]), carry)});
  }
  return sums;
}

Values colorToBytes(Call& c) {
  return componentwise(4, [&](size_t i) {
    return c.b.convert(Op::FToS, ir::Type::I32, multiply(c.b, c[0][i == 3 ? 3 : 2 - i], c.b.f32(255.001953F)));
  });
}

constexpr Prototype kUnary = "T<any> (T<any>)";
constexpr Prototype kBinary = "T<any> (T<any>, T<any>)";
constexpr Prototype kTernary = "T<any> (T<any>, T<any>, T<any>)";

constexpr Intrinsic kMath[] = {
    {"abs", kUnary, each<math::abs>, Number},
    {"acos", kUnary, each<math::acos>, Float},
    {"AddUint64", "uint2 (uint2, uint2)", addWide},
    {"AddUint64", "uint4 (uint4, uint4)", addWide},
    {"all", "bool (bool<any>)", reduce<Op::And>},
    {"and", "bool<any> (bool<any>, bool<any>)", each<Op::And>},
    {"any", "bool (bool<any>)", reduce<Op::Or>},
    {"asdouble", "double<any> (uint<any> low, uint<any> high)", each<asDouble>},
    {"asfloat", "float<any> (T<any>)", bitcast, Bits32},
    {"asfloat16", "float16_t<any> (T<any>)", bitcast, Bits16},
    {"asin", kUnary, each<math::asin>, Float},
    {"asint", "int<any> (T<any>)", bitcast, Bits32},
    {"asint16", "int16_t<any> (T<any>)", bitcast, Bits16},
    {"asuint", "uint<any> (T<any>)", bitcast, Bits32},
    {"asuint", "void (double<any> x, out uint<any> low, out uint<any> high)", splitDouble},
    {"asuint16", "uint16_t<any> (T<any>)", bitcast, Bits16},
    {"atan", kUnary, each<math::atan>, Float},
    {"atan2", kBinary, angleOf, Float},
    {"ceil", kUnary, each<Op::Ceil>, Real},
    {"clamp", kTernary, each<math::clamp>, Number},
    {"cos", kUnary, each<math::cos>, Float},
    {"cosh", kUnary, each<math::cosh>, Float},
    {"countbits", "uint<any> (T<any>)", each<Op::CountBits>, Integer},
    {"cross", "T3 (T3, T3)", whole<vectors::cross, 0, 1>, Real},
    {"D3DCOLORtoUBYTE4", "int4 (float4)", colorToBytes},
    {"degrees", kUnary, each<math::degrees>, Real},
    {"determinant", "T (T<matrix>)", [](Call& c) { return Values{vectors::determinant(c.b, c[0], c.type(0)->rows)}; },
     Real},
    {"distance", "T (T<vector>, T<vector>)", whole<vectors::distance, 0, 1>, Real},
    {"dot", "T (T<vector>, T<vector>)", whole<vectors::dot, 0, 1>, Number},
    {"dot2add", "float (float2 a, float2 b, float sum)",
     [](Call& c) { return Values{add(c.b, vectors::dot(c.b, c[0], c[1]), c[2][0])}; }},
    {"dot4add_i8packed", "int (uint a, uint b, int sum)", dotPacked},
    {"dot4add_u8packed", "uint (uint a, uint b, uint sum)", dotPacked},
    {"dst", "T4 (T4, T4)", distanceVector, Number},
    {"exp", kUnary, each<math::exp>, Float},
    {"exp2", kUnary, each<math::exp2>, Float},
    {"f16tof32", "float<any> (uint<any>)", each<Op::UnpackHalf>},
    {"f32tof16", "uint<any> (float<any>)", each<Op::PackHalf>},
    {"faceforward", "T<vector> (T<vector> n, T<vector> incident, T<vector> normal)",
     whole<vectors::faceForward, 0, 1, 2>, Real},
    {"firstbithigh", "uint<any> (T<any>)", each<math::firstBitHigh>, Integer},
    {"firstbitlow", "uint<any> (T<any>)", each<Op::LowestBit>, Integer},
    {"floor", kUnary, each<Op::Floor>, Real},
    {"fma", kTernary, each<Op::Fma>, Real},
    {"fmod", kBinary, each<math::fmod>, Real},
    {"frac", kUnary, each<math::frac>, Real},
    {"frexp", "T<any> (T<any> x, out T<any> exponent)", mantissaOf, Float},
    {"isfinite", "bool<any> (T<any>)", each<math::isFinite>, Real},
    {"isinf", "bool<any> (T<any>)", each<math::isInf>, Real},
    {"isnan", "bool<any> (T<any>)", each<math::isNan>, Real},
    {"isnormal", "bool<any> (T<any>)", each<math::isNormal>, Real},
    {"ldexp", kBinary, each<math::ldexp>, Float},
    {"length", "T (T<vector>)", whole<vectors::length, 0>, Real},
    {"lerp", kTernary, each<math::lerp>, Real},
    {"lit", "T4 (T nDotL, T nDotH, T power)", lit, Float},
    {"log", kUnary, each<math::log>, Float},
    {"log10", kUnary, each<math::log10>, Float},
    {"log2", kUnary, each<math::log2>, Float},
    {"mad", kTernary, each<mad>, Number},
    {"max", kBinary, each<math::max>, Number},
    {"min", kBinary, each<math::min>, Number},
    {"modf", "T<any> (T<any> x, out T<any> whole)", split<math::modf>, Real},
    {"msad4", "uint4 (uint reference, uint2 source, uint4 sums)", maskedDifferences},
    {"mul", Prototype::product(), product, Number},
    {"NonUniformResourceIndex", kUnary, nonUniform},
    {"normalize", "T<vector> (T<vector>)", whole<vectors::normalize, 0>, Float},
    {"or", "bool<any> (bool<any>, bool<any>)", each<Op::Or>},
    {"pack_clamp_s8", "uint (int4)", pack<-128, 127>},
    {"pack_clamp_u8", "uint (int4)", pack<0, 255>},
    {"pack_s8", "uint (int4)", pack<>},
    {"pack_u8", "uint (uint4)", pack<>},
    {"pow", kBinary, [](Call& c) { return power(c, c[0], c[1]); }, Float},
    {"radians", kUnary, each<math::radians>, Real},
    {"rcp", kUnary, each<math::rcp>, Real},
    {"reflect", "T<vector> (T<vector> incident, T<vector> normal)", whole<vectors::reflect, 0, 1>, Real},
    {"refract", "T<vector> (T<vector> incident, T<vector> normal, T eta)",
     [](Call& c) { return vectors::refract(c.b, c[0], c[1], c[2][0]); }, Real},
    {"reversebits", kUnary, each<Op::ReverseBits>, Integer},
    {"round", kUnary, each<Op::Round>, Real},
    {"rsqrt", kUnary, each<math::rsqrt>, Float},
    {"saturate", kUnary, each<Op::Saturate>, Real},
    {"select", "T<any> (bool<any> condition, T<any> ifTrue, T<any> ifFalse)", each<Op::Select>},
    {"select", "NonNumeric (bool condition, NonNumeric ifTrue, NonNumeric ifFalse)", selectWhole},
    {"sign", "int<any> (T<any>)", each<math::sign>, Number},
    {"sin", kUnary, each<math::sin>, Float},
    {"sincos", "void (T<any> x, out T<any> sine, out T<any> cosine)", sincos, Float},
    {"sinh", kUnary, each<math::sinh>, Float},
    {"smoothstep", kTernary, each<math::smoothstep>, Real},
    {"sqrt", kUnary, each<Op::Sqrt>, Real},
    {"step", kBinary, each<math::step>, Real},
    {"tan", kUnary, each<math::tan>, Float},
    {"tanh", kUnary, each<math::tanh>, Float},
    {"transpose", "T<transposed> (T<matrix>)", [](Call& c) { return vectors::transpose(c[0], c.type(0)->rows); }},
    {"trunc", kUnary, each<Op::Trunc>, Real},
    {"unpack_s8s16", "int16_t4 (uint)", unpack},
    {"unpack_s8s32", "int4 (uint)", unpack},
    {"unpack_u8u16", "uint16_t4 (uint)", unpack},
    {"unpack_u8u32", "uint4 (uint)", unpack},
};

}  // namespace

std::span<const Intrinsic> mathIntrinsics() { return kMath; }

}  // namespace wavelane::hlsl
