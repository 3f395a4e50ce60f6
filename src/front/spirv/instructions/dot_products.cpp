// Dot products of integers. Their sums wrap; only the addition of an accumulator saturates.
#include "front/spirv/instructions/handlers.h"
#include "front/spirv/translate/scalars.h"
#include "front/vectors.h"
#include "ir/expr.h"

namespace wavelane::spirv_reader {
namespace {

using ir::Expr;
using ir::Op;

struct Form {
  spv::Op plain;
  spv::Op accumulating;
  Op ofBytes;
  bool leftSigned;
  bool rightSigned;
};

constexpr Form kForms[] = {{spv::OpSDot, spv::OpSDotAccSat, Op::SDot4, true, true},
                           {spv::OpUDot, spv::OpUDotAccSat, Op::UDot4, false, false},
                           {spv::OpSUDot, spv::OpSUDotAccSat, Op::SUDot4, true, false}};

/// A vector of four bytes, or a word that packs them.
bool isFourBytes(const Values& operand) {
  if (operand.size() == 1) return operand[0]->type == ir::Type::I32;
  return operand.size() == 4 && operand[0]->type == ir::Type::I8;
}

Value* dot(Translator& t, const Instruction& inst, const Form& form) {
  const Values& left = t.objects.data(inst[0]);
  const Values& right = t.objects.data(inst[1]);
  const ir::Type type = t.resultScalar(inst);
  if (isFourBytes(left) && isFourBytes(right)) {
    Value* word = bitcast(t.b, left, ir::Type::I32)[0];
    return resize(t.b, t.b(form.ofBytes, word, bitcast(t.b, right, ir::Type::I32)[0]), type, true);
  }
  if (left.size() < 2 || left.size() != right.size()) t.invalid(inst.name() + " needs two vectors of one length");
  const Values factors = each([&](Value* x) { return resize(t.b, x, type, form.leftSigned); }, left);
  return front::vectors::dot(t.b, factors,
                             each([&](Value* x) { return resize(t.b, x, type, form.rightSigned); }, right));
}

Expr addSaturating(const Expr& x, const Expr& y, bool isSigned) {
  const Expr sum = x + y;
  const uint64_t ones = allBits(x.type());
  if (!isSigned) return sum.unless(sum < x, ones);
  // A sum has overflowed if its sign is that of neither term. It then stops at the end that is on their side.
  const Expr fromX = sum ^ x;
  const Expr overflowed = (fromX & (sum ^ y)).apply(Op::SLt, 0);
  return sum.unless(overflowed, x.apply(Op::AShr, bitWidth(x.type()) - 1) ^ (ones >> 1));
}

}  // namespace

void addDotProducts(Handlers& on) {
  for (const Form& form : kForms) {
    on.expression(form.plain, [&form](Translator& t, const Instruction& inst) { return Values{dot(t, inst, form)}; });
    on.expression(form.accumulating, [&form](Translator& t, const Instruction& inst) {
      const Expr accumulator(t.b, t.objects.dataOfType(inst[2], &t.resultType(inst)).at(0));
      return Values{addSaturating(accumulator, {t.b, dot(t, inst, form)}, form.leftSigned).value()};
    });
  }
}

}  // namespace wavelane::spirv_reader
