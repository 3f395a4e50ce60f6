// The GLSL.std.450 instructions.
#include <fmt/core.h>
#include <spirv/unified1/GLSL.std.450.h>

#include "front/spirv/translator.h"
#include "ir/expr.h"
#include "ir/math.h"

namespace wavelane::spirv_reader {
namespace {

using namespace ir;

/// The first operand follows the instruction set and the instruction's number.
constexpr size_t kFirst = 2;

using Arguments = std::span<Value* const>;

struct Elementwise {
  GLSLstd450 number;
  Value* (*emit)(Builder&, Arguments);
};

template <Op op>
Value* direct(Builder& b, Arguments x) {
  return b.op(op, {x.begin(), x.end()});
}
template <auto function, auto... last>
Value* one(Builder& b, Arguments x) {
  return function(b, x[0], last...);
}
template <auto function, auto... last>
Value* two(Builder& b, Arguments x) {
  return function(b, x[0], x[1], last...);
}
template <auto function, auto... last>
Value* three(Builder& b, Arguments x) {
  return function(b, x[0], x[1], x[2], last...);
}

Value* sign(Builder& b, Value* x) {
  const Expr value(b, x);
  const Op less = isFloat(x->type) ? Op::FLt : Op::SLt;
  const Expr positive = value.like(0).unless(value.like(0).apply(less, value), 1);
  return positive.unless(value.apply(less, 0), -1).value();
}

Value* asinh(Builder& b, Value* x) {
  const Expr magnitude = Expr(b, x).apply(Op::FAbs);
  return math::copySign(b, math::log(b, ((magnitude * magnitude + 1).apply(Op::Sqrt) + magnitude).value()), x);
}
Value* acosh(Builder& b, Value* x) { return math::log(b, ((Expr(b, x) * x - 1).apply(Op::Sqrt) + x).value()); }
Value* atanh(Builder& b, Value* x) {
  const Expr sum = Expr(b, x) + 1;
  return (Expr(b, math::log(b, (sum / (sum.like(1) - x)).value())) * 0.5).value();
}

/// In two steps, as the whole power of two may be out of range when the result is not.
Value* ldexp(Builder& b, Value* x, Value* exponent) {
  const bool wide = x->type == ir::Type::F64;
  const ir::Type real = wide ? ir::Type::F64 : ir::Type::F32;
  const int bias = wide ? 1023 : 127;
  const Expr given = Expr(b, exponent).to(exponent->type == ir::Type::I64 ? Op::ITrunc : Op::SExt, ir::Type::I32);
  const Expr whole = given.apply(Op::SMax, 2 - 2 * bias).apply(Op::SMin, 2 * bias);
  const Expr half = whole.apply(Op::AShr, 1);
  Expr result = Expr(b, x).to(Op::FConvert, real);
  for (const Expr& part : {half, whole - half}) {
    result = result * ((part + bias).to(Op::ZExt, math::integerOf(real)) << (wide ? 52 : 23)).to(Op::Bitcast, real);
  }
  return result.to(Op::FConvert, x->type).value();
}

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
                                        {GLSLstd450InverseSqrt, one<vectors::inverseSqrt>},
                                        {GLSLstd450FMin, direct<Op::FMin>},
                                        {GLSLstd450UMin, direct<Op::UMin>},
                                        {GLSLstd450SMin, direct<Op::SMin>},
                                        {GLSLstd450NMin, direct<Op::FMin>},
                                        {GLSLstd450FMax, direct<Op::FMax>},
                                        {GLSLstd450UMax, direct<Op::UMax>},
                                        {GLSLstd450SMax, direct<Op::SMax>},
                                        {GLSLstd450NMax, direct<Op::FMax>},
                                        {GLSLstd450FClamp, three<math::clamp, true>},
                                        {GLSLstd450UClamp, three<math::clamp, false>},
                                        {GLSLstd450SClamp, three<math::clamp, true>},
                                        {GLSLstd450NClamp, three<math::clamp, true>},
                                        {GLSLstd450FMix, three<math::lerp>},
                                        {GLSLstd450Step, two<math::step>},
                                        {GLSLstd450SmoothStep, three<math::smoothstep>},
                                        {GLSLstd450Fma, direct<Op::Fma>},
                                        {GLSLstd450Ldexp, two<ldexp>},
                                        {GLSLstd450FindILsb, direct<Op::LowestBit>},
                                        {GLSLstd450FindSMsb, one<math::firstBitHigh, true>},
                                        {GLSLstd450FindUMsb, one<math::firstBitHigh, false>}};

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

}  // namespace

void Translator::glsl(const Instruction& inst) {
  const std::string& set = binary_.instructionSets.at(inst[0]);
  const auto refuse = [&] { unsupported(fmt::format("OpExtInst {} of {}", inst[1], set)); };
  if (set != "GLSL.std.450") refuse();
  const auto* row = std::ranges::find(kElementwise, inst[1], &Elementwise::number);
  std::optional<Values> result;
  if (row != std::end(kElementwise)) {
    result.emplace();
    for (size_t i = 0; i < typeOf(inst.type).scalars; ++i) {
      Values arguments;
      for (Id id : inst.from(kFirst)) arguments.push_back(data(id).at(i));
      result->push_back(resize(row->emit(b_, arguments), scalarType(inst), true));
    }
  } else if (inst[1] == GLSLstd450Modf || inst[1] == GLSLstd450ModfStruct || inst[1] == GLSLstd450Frexp ||
             inst[1] == GLSLstd450FrexpStruct) {
    result = splitFloats(inst);
  } else if (result = geometry(inst); !result) {
    result = packing(inst);
  }
  if (!result) refuse();
  define(inst, std::move(*result));
}

Values Translator::splitFloats(const Instruction& inst) {
  const bool isModf = inst[1] == GLSLstd450Modf || inst[1] == GLSLstd450ModfStruct;
  const bool throughPointer = inst.size() > kFirst + 1;
  const Type& secondType = throughPointer ? *object(inst[kFirst + 1]).type : typeOf(inst.type).part(1);
  Values firsts;
  Values seconds;
  for (Value* x : data(inst[kFirst])) {
    const auto [first, second] = isModf ? math::modf(b_, x) : math::frexp(b_, x);
    firsts.push_back(first);
    seconds.push_back(resize(second, ir::typeOf(secondType.scalar), true));
  }
  if (throughPointer) {
    store(object(inst[kFirst + 1]), seconds);
  } else {
    firsts.insert(firsts.end(), seconds.begin(), seconds.end());
  }
  return firsts;
}

std::optional<Values> Translator::geometry(const Instruction& inst) {
  const auto argument = [&](size_t i) -> const Values& { return data(inst[kFirst + i]); };
  switch (inst[1]) {
    case GLSLstd450Determinant: return Values{vectors::determinant(b_, argument(0), object(inst[kFirst]).type->length)};
    case GLSLstd450MatrixInverse: return vectors::inverse(b_, argument(0), typeOf(inst.type).length);
    case GLSLstd450Length: return Values{vectors::length(b_, argument(0))};
    case GLSLstd450Distance: return Values{vectors::distance(b_, argument(0), argument(1))};
    case GLSLstd450Normalize: return vectors::normalize(b_, argument(0));
    case GLSLstd450Cross: return vectors::cross(b_, argument(0), argument(1));
    case GLSLstd450FaceForward: return vectors::faceForward(b_, argument(0), argument(1), argument(2));
    case GLSLstd450Reflect: return vectors::reflect(b_, argument(0), argument(1));
    case GLSLstd450Refract:
      return vectors::refract(b_, argument(0), argument(1), b_.convert(Op::FConvert, scalarType(inst), argument(2)[0]));
    default: return std::nullopt;
  }
}

std::optional<Values> Translator::packing(const Instruction& inst) {
  const Values& x = data(inst[kFirst]);
  for (const Norm& norm : kNorms) {
    if (inst[1] != norm.pack && inst[1] != norm.unpack) continue;
    Values fields;
    for (unsigned i = 0; i < 32 / norm.bits; ++i)
      fields.push_back(convertNorm(norm, {b_, x[i % x.size()]}, i * norm.bits));
    return inst[1] == norm.pack ? Values{vectors::fold(b_, Op::Or, fields)} : fields;
  }
  // Vulkan leaves the rounding open. HLSL's f32tof16 truncates, and GPUs mostly round GLSL's to nearest.
  const auto toHalf = [&](Value* single) {
    return binary_.fromHlsl ? b_.convert(Op::ITrunc, ir::Type::I16, b_(Op::PackHalf, single))
                            : b_.convert(Op::FConvert, ir::Type::F16, single);
  };
  switch (inst[1]) {
    case GLSLstd450PackHalf2x16: return bitcast(each(toHalf, x), ir::Type::I32);
    case GLSLstd450UnpackHalf2x16:
      return Values{b_(Op::UnpackHalf, x[0]), b_(Op::UnpackHalf, b_(Op::LShr, x[0], b_.u32(16)))};
    case GLSLstd450PackDouble2x32:
    case GLSLstd450UnpackDouble2x32: return bitcast(x, scalarType(inst));
    default: return std::nullopt;
  }
}

}  // namespace wavelane::spirv_reader
