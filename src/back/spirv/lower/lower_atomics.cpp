#include "back/spirv/lower/lowering.h"
#include "ir/expr.h"
#include "ir/math.h"

namespace wavelane::spirv {
namespace {

using ir::Combine;
using ir::Op;
using ir::Type;
using ir::Value;
using ir::Values;
using ir::math::integerOf;

Value* bitsOf(ir::Builder& b, Value* value) { return b.convert(Op::Bitcast, integerOf(value->type), value); }

/// The same atomic on other operands, which are integers.
Value* atomic(ir::Builder& b, const ir::Inst& inst, Combine combine, const Values& operands) {
  ir::Inst& copy = repeat(b, inst);
  copy.operands.resize(copy.operands.size() - (inst.combine == Combine::CompareExchange ? 2 : 1));
  copy.operands.insert(copy.operands.end(), operands.begin(), operands.end());
  copy.combine = combine;
  copy.result()->type = operands[0]->type;
  return copy.result();
}

Value* combined(ir::Builder& b, Combine combine, const ir::Expr& old, Value* operand) {
  const auto chosen = [&](Op op) { return b(op, old.value(), operand); };
  if (combine == Combine::Min || combine == Combine::Max) return chosen(combine == Combine::Min ? Op::FMin : Op::FMax);
  return (combine == Combine::Add ? old + operand : old * operand).value();
}

Value* onIntegers(ir::Builder& b, const ir::Inst& inst) {
  Value* last = inst.operands.back();
  if (inst.combine == Combine::Exchange) return atomic(b, inst, inst.combine, {bitsOf(b, last)});
  if (inst.combine == Combine::CompareExchange) {
    return atomic(b, inst, inst.combine, {bitsOf(b, inst.operands.end()[-2]), bitsOf(b, last)});
  }
  const auto attempt = [&](ir::Inst* loop) {
    Value* expected = loop->parameters[0];
    const ir::Expr old(b, b.convert(Op::Bitcast, last->type, expected));
    Value* found =
        atomic(b, inst, Combine::CompareExchange, {bitsOf(b, combined(b, inst.combine, old, last)), expected});
    b.exitIf(b(Op::IEq, found, expected), loop, {found});
    return Values{found};
  };
  return b.loop({b.constant(integerOf(last->type), 0)}, attempt)->result();
}

/// A load or a store of floats, in a variable that now holds their bits.
Values accessBits(ir::Builder& b, const ir::Inst& inst) {
  if (inst.op == Op::Store) {
    Values operands(inst.address().begin(), inst.address().end());
    for (Value* value : inst.data()) operands.push_back(bitsOf(b, value));
    repeat(b, inst).operands = operands;
    return {};
  }
  const Type type = inst.results[0]->type;
  Values floats;
  for (Value* bits : repeat(b, inst).results) {
    bits->type = integerOf(type);
    floats.push_back(b.convert(Op::Bitcast, type, bits));
  }
  return floats;
}

ScalarType unsignedScalar(Type type) { return bitWidth(type) == 64 ? ScalarType::UInt64 : ScalarType::UInt32; }

}  // namespace

void lowerAtomics(ir::Kernel& kernel) {
  // A pointer's type must be the atomic's. A buffer has a view for each type, but these have only one.
  ir::walk(kernel.body(), [&](const ir::Inst& inst) {
    if (!has(inst.op, ir::kAtomic) || !isFloat(inst.result()->type)) return;
    const ScalarType bits = unsignedScalar(inst.result()->type);
    if (inst.op == Op::Atomic) kernel.variables[inst.object].scalar = bits;
    if (inst.op == Op::TextureAtomic) kernel.entry.resources[inst.object].element.scalar = bits;
  });
  const auto isRetyped = [&](const ir::Inst& inst) {
    if (inst.op != Op::Load && inst.op != Op::Store) return false;
    return inst.payload()[0]->type != kernel.variables[inst.object].type();
  };
  passes::expandEach(kernel, isRetyped, accessBits);
  const auto isMissing = [](const ir::Inst& inst) {
    return has(inst.op, ir::kAtomic) && (isFloat(inst.result()->type) || inst.combine == Combine::Mul);
  };
  passes::expandEach(kernel, isMissing, [](ir::Builder& b, const ir::Inst& inst) {
    return Values{b.convert(Op::Bitcast, inst.result()->type, onIntegers(b, inst))};
  });
}

}  // namespace wavelane::spirv
