// To keep denormals, this computes in f64, where every f32 is a normal number. The conversions would flush too, so a
// denormal crosses them as an integer: its bits count steps of 2^-149. Rounding twice changes no result but, very
// rarely, an Fma's last bit.
#include "passes/emulate_denormals.h"

#include <cfloat>
#include <cmath>
#include <cstdint>

#include "ir/evaluate.h"
#include "ir/expr.h"
#include "ir/fold.h"
#include "ir/math.h"
#include "passes/rewrite.h"

namespace wavelane::passes {
namespace {

using namespace ir;

constexpr uint32_t kSign = 0x80000000;
constexpr uint32_t kSmallestNormal = 0x00800000;

Expr widen(const Expr& x) {
  const Expr bits = x.to(Op::Bitcast, Type::I32);
  const Expr steps = bits & ~kSign;
  const Expr magnitude = steps.to(Op::UToF, Type::F64) * 0x1p-149;
  const Expr denormal = magnitude.unless(bits >= kSign, -magnitude);
  return x.to(Op::FConvert, Type::F64).unless(steps - 1 < kSmallestNormal - 1, denormal);
}

Expr narrow(const Expr& x) {
  const Expr flushed = x.to(Op::FConvert, Type::F32).to(Op::Bitcast, Type::I32);
  const Expr magnitude = x.apply(Op::FAbs);
  const Expr steps = (magnitude * 0x1p149).apply(Op::Round).to(Op::FToU, Type::I32);
  return flushed.unless(magnitude < FLT_MIN, (flushed & kSign) | steps).to(Op::Bitcast, Type::F32);
}

bool flushes(const Inst& inst) {
  if (inst.results.empty() || inst.operands.empty()) return false;
  return obeysDenormalMode(inst.op, inst.result()->type, inst.operandType());
}

Value* computeWide(Builder& b, const Inst& inst) {
  Values operands;
  for (Value* operand : inst.operands)
    operands.push_back(operand->type == Type::F32 ? widen({b, operand}).value() : operand);
  Value* result = inst.op == Op::FConvert ? operands[0] : b.op(inst.op, operands);
  return inst.result()->type == Type::F32 ? narrow({b, result}).value() : result;
}

}  // namespace

bool emulateDenormals(Kernel& kernel) {
  if (!kernel.floats.keepsF32Denormals()) return false;
  kernel.floats.preservesDenormals &= ~32U;
  return expandEach(kernel, flushes, [](Builder& b, const Inst& inst) {
    return Values{precisely(b, [&] { return computeWide(b, inst); })};
  });
}

bool emulateFlushing(Kernel& kernel) {
  if ((kernel.floats.flushesDenormals & 32) == 0) return false;
  return expandEach(kernel, flushes, [](Builder& b, const Inst& inst) {
    const auto flushed = [&](Value* x) { return x->type == Type::F32 ? flushDenormal(b, x) : x; };
    Inst* copy = Cloner(b.kernel()).clone(inst);
    for (Value*& operand : copy->operands) operand = flushed(operand);
    b.append(copy);
    return Values{flushed(copy->result())};
  });
}

Value* flushDenormal(Builder& b, Value* x) {
  const Expr bits = Expr(b, x).to(Op::Bitcast, math::integerOf(x->type));
  const Expr hasNoExponent = (bits & floatBits(x->type, INFINITY)).equals(0);
  return bits.unless(hasNoExponent, bits & floatBits(x->type, -0.0)).to(Op::Bitcast, x->type).value();
}

}  // namespace wavelane::passes
