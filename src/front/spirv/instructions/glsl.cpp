// OpExtInst, for the set GLSL.std.450.
#include <fmt/core.h>
#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>
#include <numbers>
#include <span>

#include "front/spirv/instructions/handlers.h"
#include "front/spirv/translate/scalars.h"
#include "front/vectors.h"
#include "ir/expr.h"
#include "ir/math.h"

namespace wavelane::spirv_reader {
namespace {

using ir::Builder;
using ir::Expr;
using ir::Op;
namespace math = ir::math;
namespace vectors = front::vectors;

// Functions of one component of each operand

using Arguments = std::span<Value* const>;

struct Elementwise {
  GLSLstd450 number;
  Value* (*emit)(Translator&, Arguments);
};

template <Op op>
Value* direct(Translator& t, Arguments x) {
  return t.b.op(op, {x.begin(), x.end()});
}
template <auto function, auto... last>
Value* one(Translator& t, Arguments x) {
  return function(t.b, x[0], last...);
}
template <auto function, auto... last>
Value* two(Translator& t, Arguments x) {
  return function(t.b, x[0], x[1], last...);
}
template <auto function, auto... last>
Value* three(Translator& t, Arguments x) {
  return function(t.b, x[0], x[1], x[2], last...);
}

Value* sign(Builder& b, Value* x) {
  const Expr value(b, x);
  const Op less = isFloat(x->type) ? Op::FLt : Op::SLt;
  const Expr positive = value.like(0).unless(value.like(0).apply(less, value), 1);
  return positive.unless(value.apply(less, 0), -1).value();
}

// The inverse hyperbolic functions are logarithms. They are computed in f32, and by a series near 0, where the
// logarithm's argument would round to 1.

constexpr double kEndOfSeries = 0.25;

Expr single(Builder& b, Value* x) { return Expr(b, x).to(Op::FConvert, ir::Type::F32); }
Expr logarithm(const Expr& x) { return x.like(math::log(x.builder(), x.value())); }

/// log(x + root), where the root is nearly x once x is large, if its square has not overflowed by then.
Expr logOfSum(const Expr& x, const Expr& root) {
  const Expr large = x > 0x1p12;
  return logarithm((x + root).unless(large, x)) + x.like(0).unless(large, std::numbers::ln2);
}

Value* asinh(Builder& b, Value* x) {
  const Expr magnitude = single(b, x).apply(Op::FAbs);
  const Expr square = magnitude * magnitude;
  const Expr series = square.polynomial({1, -1 / 6.0, 3 / 40.0, -15 / 336.0, 105 / 3456.0}) * magnitude;
  const Expr result = logOfSum(magnitude, (square + 1).apply(Op::Sqrt)).unless(magnitude < kEndOfSeries, series);
  return math::copySign(b, result.to(Op::FConvert, x->type).value(), x);
}

Value* acosh(Builder& b, Value* x) {
  const Expr wide = single(b, x);
  const Expr root = precisely(b, [&] { return (wide - 1) * (wide + 1); }).apply(Op::Sqrt);
  return logOfSum(wide, root).to(Op::FConvert, x->type).value();
}

Value* atanh(Builder& b, Value* x) {
  const Expr magnitude = single(b, x).apply(Op::FAbs);
  const Expr series = (magnitude * magnitude).polynomial({1, 1 / 3.0, 1 / 5.0, 1 / 7.0, 1 / 9.0, 1 / 11.0}) * magnitude;
  const Expr sum = magnitude + 1;
  const Expr result = (logarithm(sum / (sum.like(1) - magnitude)) * 0.5).unless(magnitude < kEndOfSeries, series);
  return math::copySign(b, result.to(Op::FConvert, x->type).value(), x);
}

/// The specification's formula, which unlike HLSL's `lerp` gives exactly y where a is 1.
Value* mix(Builder& b, Value* x, Value* y, Value* a) {
  const Expr first = (Expr(b, a).like(1) - a) * x;
  return (Expr(b, y) * a + first).value();
}

Value* minimum(Translator& t, Arguments x) { return t.floats.extreme(Op::FMin, x[0], x[1]); }
Value* maximum(Translator& t, Arguments x) { return t.floats.extreme(Op::FMax, x[0], x[1]); }
Value* clamp(Translator& t, Arguments x) { return t.floats.extreme(Op::FMin, maximum(t, x), x[2]); }
Value* fma(Translator& t, Arguments x) { return t.floats.multiplyAdd(x[0], x[1], x[2]); }
Value* ldexp(Translator& t, Arguments x) { return float_bits::ldexp(t.b, x[0], x[1], t.floats.rounding(x[0]->type)); }

constexpr Elementwise kElementwise[] = {{GLSLstd450Round, direct<Op::Round>},
                                        {GLSLstd450RoundEven, direct<Op::Round>},
                                        {GLSLstd450Trunc, direct<Op::Trunc>},
                                        {GLSLstd450FAbs, direct<Op::FAbs>},
                                        {GLSLstd450SAbs, one<math::abs, true>},
                                        {GLSLstd450FSign, one<sign>},
                                        {GLSLstd450SSign, one<sign>},
                                        {GLSLstd450Floor, direct<Op::Floor>},
                                        {GLSLstd450Ceil, direct<Op::Ceil>},
                                        {GLSLstd450Fract, one<math::frac>},
                                        {GLSLstd450Radians, one<math::radians>},
                                        {GLSLstd450Degrees, one<math::degrees>},
                                        {GLSLstd450Sin, one<math::sin>},
                                        {GLSLstd450Cos, one<math::cos>},
                                        {GLSLstd450Tan, one<math::tan>},
                                        {GLSLstd450Asin, one<math::asin>},
                                        {GLSLstd450Acos, one<math::acos>},
                                        {GLSLstd450Atan, one<math::atan>},
                                        {GLSLstd450Sinh, one<math::sinh>},
                                        {GLSLstd450Cosh, one<math::cosh>},
                                        {GLSLstd450Tanh, one<math::tanh>},
                                        {GLSLstd450Asinh, one<asinh>},
                                        {GLSLstd450Acosh, one<acosh>},
                                        {GLSLstd450Atanh, one<atanh>},
                                        {GLSLstd450Atan2, two<math::atan2>},
                                        {GLSLstd450Pow, two<math::pow>},
                                        {GLSLstd450Exp, one<math::exp>},
                                        {GLSLstd450Log, one<math::log>},
                                        {GLSLstd450Exp2, one<math::exp2>},
                                        {GLSLstd450Log2, one<math::log2>},
                                        {GLSLstd450Sqrt, direct<Op::Sqrt>},
                                        {GLSLstd450InverseSqrt, one<front::vectors::inverseSqrt>},
                                        {GLSLstd450FMin, minimum},
                                        {GLSLstd450UMin, direct<Op::UMin>},
                                        {GLSLstd450SMin, direct<Op::SMin>},
                                        {GLSLstd450NMin, minimum},
                                        {GLSLstd450FMax, maximum},
                                        {GLSLstd450UMax, direct<Op::UMax>},
                                        {GLSLstd450SMax, direct<Op::SMax>},
                                        {GLSLstd450NMax, maximum},
                                        {GLSLstd450FClamp, clamp},
                                        {GLSLstd450UClamp, three<math::clamp, false>},
                                        {GLSLstd450SClamp, three<math::clamp, true>},
                                        {GLSLstd450NClamp, clamp},
                                        {GLSLstd450FMix, three<mix>},
                                        {GLSLstd450Step, two<math::step>},
                                        {GLSLstd450SmoothStep, three<math::smoothstep>},
                                        {GLSLstd450Fma, fma},
                                        {GLSLstd450Ldexp, ldexp},
                                        {GLSLstd450FindILsb, direct<Op::LowestBit>},
                                        {GLSLstd450FindSMsb, one<math::firstBitHigh, true>},
                                        {GLSLstd450FindUMsb, one<math::firstBitHigh, false>}};

Values elementwise(Translator& t, const Instruction& call, const Elementwise& row) {
  std::vector<Values> operands;
  for (const Id id : call.operands) operands.push_back(t.floatOperand(id));
  return vectors::componentwise(t.resultType(call).scalars, [&](size_t i) {
    Values arguments;
    for (const Values& operand : operands) arguments.push_back(operand.at(i));
    return resize(t.b, row.emit(t, arguments), t.resultScalar(call), true);
  });
}

/// Modf and Frexp. The second result goes through a pointer, or else after the first in a struct.
Values splitFloats(Translator& t, const Instruction& call, std::pair<Value*, Value*> (*split)(Builder&, Value*)) {
  const bool throughPointer = call.size() > 1;
  const Type& secondType = throughPointer ? *t.objects[call[1]].type : t.resultType(call).part(1);
  Values firsts;
  Values seconds;
  for (Value* x : t.floatOperand(call[0])) {
    const auto [first, second] = split(t.b, x);
    firsts.push_back(first);
    seconds.push_back(resize(t.b, second, secondType.scalarType(), true));
  }
  if (throughPointer) {
    t.pointers.store(t.objects[call[1]], seconds);
  } else {
    firsts.insert(firsts.end(), seconds.begin(), seconds.end());
  }
  return firsts;
}

// Packing

struct Norm {
  GLSLstd450 pack;
  GLSLstd450 unpack;
  unsigned bits;
  bool isSigned;
};

constexpr Norm kNorms[] = {{GLSLstd450PackSnorm4x8, GLSLstd450UnpackSnorm4x8, 8, true},
                           {GLSLstd450PackUnorm4x8, GLSLstd450UnpackUnorm4x8, 8, false},
                           {GLSLstd450PackSnorm2x16, GLSLstd450UnpackSnorm2x16, 16, true},
                           {GLSLstd450PackUnorm2x16, GLSLstd450UnpackUnorm2x16, 16, false}};

/// Packs or unpacks the field that starts at a bit.
Value* convertNorm(const Norm& norm, const Expr& x, unsigned first) {
  const unsigned scale = (1U << (norm.bits - (norm.isSigned ? 1 : 0))) - 1;
  const int lowest = norm.isSigned ? -1 : 0;
  if (isFloat(x.type())) {
    const Expr code =
        (x.apply(Op::FMax, lowest).apply(Op::FMin, 1) * scale).apply(Op::Round).to(Op::FToS, ir::Type::I32);
    return ((code & ((1U << norm.bits) - 1)) << first).value();
  }
  const Expr code = (x << (32 - norm.bits - first)).apply(norm.isSigned ? Op::AShr : Op::LShr, 32 - norm.bits);
  return (code.to(Op::SToF, ir::Type::F32) / scale).apply(Op::FMax, lowest).value();
}

Values packNorm(Builder& b, const Norm& norm, const Values& vector) {
  const auto field = [&](size_t i) { return convertNorm(norm, {b, vector[i]}, i * norm.bits); };
  return {vectors::fold(b, Op::Or, vectors::componentwise(vector.size(), field))};
}

Values unpackNorm(Builder& b, const Norm& norm, Value* word) {
  return vectors::componentwise(32 / norm.bits, [&](size_t i) { return convertNorm(norm, {b, word}, i * norm.bits); });
}

/// Without a rounding mode for halves, Vulkan leaves the rounding open. HLSL's f32tof16 truncates, and GPUs mostly
/// round GLSL's to nearest.
Values packHalves(Translator& t, const Values& pair) {
  constexpr ir::Type kHalf = ir::Type::F16;
  const bool truncates =
      t.floats.rounding(kHalf) == Rounding::TowardZero || (t.binary.fromHlsl && !t.floats.asksForNearestEven(kHalf));
  const auto toHalf = [&](Value* x) {
    if (!truncates) return t.floats.asResult(t.b.convert(Op::FConvert, kHalf, x));
    Value* bits = t.b.convert(Op::ITrunc, ir::Type::I16, t.b(Op::PackHalf, x));
    return t.floats.flushes(kHalf) ? t.floats.asResult(t.b.convert(Op::Bitcast, kHalf, bits)) : bits;
  };
  return bitcast(t.b, each(toHalf, pair), ir::Type::I32);
}

Values unpackHalves(Translator& t, Value* word) {
  if (!t.floats.flushes(ir::Type::F16))
    return {t.b(Op::UnpackHalf, word), t.b(Op::UnpackHalf, t.b(Op::LShr, word, t.b.u32(16)))};
  const auto widen = [&](Value* half) { return t.b.convert(Op::FConvert, ir::Type::F32, t.floats.asOperand(half)); };
  return each(widen, bitcast(t.b, {word}, ir::Type::F16));
}

Values extendedInstruction(Translator& t, const Instruction& inst) {
  const std::string& set = t.binary.instructionSets.at(inst[0]);
  const uint32_t number = inst[1];
  const auto name = [&] { return fmt::format("OpExtInst {} of {}", number, set); };
  if (set == kDebugPrintfSet) {
    debugPrintf(t, inst);
    return {};
  }
  if (set != "GLSL.std.450") t.unsupported(name());
  Instruction call = inst;
  call.operands = inst.from(2);
  const auto argument = [&](size_t i) { return t.floatOperand(call[i]); };
  Builder& b = t.b;

  const auto* row = std::ranges::find(kElementwise, number, &Elementwise::number);
  if (row != std::end(kElementwise)) return elementwise(t, call, *row);
  for (const Norm& norm : kNorms) {
    if (number == norm.pack) return packNorm(b, norm, argument(0));
    if (number == norm.unpack) return unpackNorm(b, norm, argument(0)[0]);
  }
  switch (number) {
    case GLSLstd450Modf:
    case GLSLstd450ModfStruct: return splitFloats(t, call, math::modf);
    case GLSLstd450Frexp:
    case GLSLstd450FrexpStruct: return splitFloats(t, call, float_bits::frexp);
    case GLSLstd450Determinant: return {vectors::determinant(b, argument(0), t.objects[call[0]].type->length)};
    case GLSLstd450MatrixInverse: return vectors::inverse(b, argument(0), t.resultType(call).length);
    case GLSLstd450Length: return {vectors::length(b, argument(0))};
    case GLSLstd450Distance: return {vectors::distance(b, argument(0), argument(1))};
    case GLSLstd450Normalize: return vectors::normalize(b, argument(0));
    case GLSLstd450Cross: return vectors::cross(b, argument(0), argument(1));
    case GLSLstd450FaceForward: return vectors::faceForward(b, argument(0), argument(1), argument(2));
    case GLSLstd450Reflect: return vectors::reflect(b, argument(0), argument(1));
    case GLSLstd450Refract:
      return vectors::refract(b, argument(0), argument(1),
                              b.convert(Op::FConvert, t.resultScalar(call), argument(2)[0]), /*keepsNan=*/true);
    case GLSLstd450PackHalf2x16: return packHalves(t, argument(0));
    case GLSLstd450UnpackHalf2x16: return unpackHalves(t, argument(0)[0]);
    case GLSLstd450PackDouble2x32:
    case GLSLstd450UnpackDouble2x32: return bitcast(b, t.objects.data(call[0]), t.resultScalar(call));
    default: t.unsupported(name());
  }
}

}  // namespace

void addGlslInstructions(Handlers& on) { on.arithmetic(spv::OpExtInst, extendedInstruction); }

}  // namespace wavelane::spirv_reader
