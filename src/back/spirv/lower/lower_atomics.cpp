// A float atomic that the target lacks works on the float's bits: as an exchange of integers, or as a loop of
// compare-exchanges. A pointer's type must be the atomic's. A buffer has a view for each type, but a variable or a
// texture has only one, so it becomes one of integers. A groupshared half then takes a whole word.
#include "back/spirv/lower/lowering.h"
#include "ir/evaluate.h"
#include "ir/math.h"

namespace wavelane::spirv {
namespace {

using ir::Combine;
using ir::Op;
using ir::Type;
using ir::Value;
using ir::Values;
using ir::math::integerOf;

/// The integers that hold the floats of an access.
Type holderOf(const ir::Inst& inst) {
  const Type bits = integerOf(inst.payload()[0]->type);
  return bits == Type::I16 && has(inst.op, ir::kVariable) ? Type::I32 : bits;
}

Value* toBits(ir::Builder& b, Type holder, Value* value) {
  return b.convert(Op::ZExt, holder, b.convert(Op::Bitcast, integerOf(value->type), value));
}

Value* fromBits(ir::Builder& b, Type type, Value* bits) {
  return b.convert(Op::Bitcast, type, b.convert(Op::ITrunc, integerOf(type), bits));
}

/// The same atomic on other operands, which are integers.
Value* atomic(ir::Builder& b, const ir::Inst& inst, Combine combine, const Values& operands) {
  ir::Inst& copy = repeat(b, inst);
  copy.operands.resize(copy.operands.size() - (inst.combine == Combine::CompareExchange ? 2 : 1));
  copy.operands.insert(copy.operands.end(), operands.begin(), operands.end());
  copy.combine = combine;
  copy.result()->type = operands[0]->type;
  return copy.result();
}

Value* onIntegers(ir::Builder& b, const ir::Inst& inst) {
  const Type holder = holderOf(inst);
  const Type type = inst.result()->type;
  Values operands;
  for (Value* value : inst.data()) operands.push_back(toBits(b, holder, value));
  if (exchanges(inst.combine) && holder != Type::I16) return atomic(b, inst, inst.combine, operands);

  const auto replacement = [&](Value* old) {
    if (inst.combine == Combine::Exchange) return operands[0];
    if (inst.combine == Combine::CompareExchange) return b(Op::Select, b(Op::IEq, old, operands[1]), operands[0], old);
    return toBits(b, holder, b(ir::operationOf(inst.combine, type), fromBits(b, type, old), inst.data()[0]));
  };
  ir::Inst plain = inst;
  plain.hint = ir::Hint::None;
  const auto attempt = [&](ir::Inst* loop) {
    Value* expected = loop->parameters[0];
    Value* found = atomic(b, plain, Combine::CompareExchange, {replacement(expected), expected});
    b.exitIf(b(Op::IEq, found, expected), loop, {found});
    return Values{found};
  };
  return b.loop({b.constant(holder, 0)}, attempt)->result();
}

/// A load or a store of floats, in a variable that now holds their bits.
Values accessBits(ir::Builder& b, const ir::Inst& inst) {
  const Type holder = holderOf(inst);
  if (inst.op == Op::Store) {
    Values operands(inst.address().begin(), inst.address().end());
    for (Value* value : inst.data()) operands.push_back(toBits(b, holder, value));
    repeat(b, inst).operands = operands;
    return {};
  }
  const Type type = inst.results[0]->type;
  Values floats;
  for (Value* bits : repeat(b, inst).results) {
    bits->type = holder;
    floats.push_back(fromBits(b, type, bits));
  }
  return floats;
}

bool targetHas(const ir::Kernel& kernel, const Target& target, const ir::Inst& inst) {
  const Type type = inst.result()->type;
  if (inst.combine == Combine::Mul || bitWidth(type) == 16) return false;
  if (!isFloat(type)) return true;
  // An image that declares its format is bound with that one, so it cannot be taken for integers.
  if (inst.op == Op::TextureAtomic) return kernel.resource(inst).format == Format::R32_FLOAT;
  return target.addsFloats && type == Type::F32 && inst.combine == Combine::Add;
}

}  // namespace

void lowerAtomics(ir::Kernel& kernel, const Target& target) {
  ir::walk(kernel.body(), [&](const ir::Inst& inst) {
    if (!has(inst.op, ir::kAtomic) || !isFloat(inst.result()->type) || targetHas(kernel, target, inst)) return;
    const ScalarType bits = ir::scalarOf(holderOf(inst));
    if (inst.op == Op::Atomic) kernel.variables[inst.object].scalar = bits;
    if (inst.op == Op::TextureAtomic) kernel.entry.resources[inst.object].element.scalar = bits;
  });
  const auto isRetyped = [&](const ir::Inst& inst) {
    return isOneOf(inst.op, {Op::Load, Op::Store, Op::Atomic}) &&
           inst.payload()[0]->type != kernel.variables[inst.object].type();
  };
  const auto isMissing = [&](const ir::Inst& inst) {
    return isRetyped(inst) || (has(inst.op, ir::kAtomic) && !targetHas(kernel, target, inst));
  };
  passes::expandEach(kernel, isMissing, [](ir::Builder& b, const ir::Inst& inst) {
    if (!has(inst.op, ir::kAtomic)) return accessBits(b, inst);
    return Values{fromBits(b, inst.result()->type, onIntegers(b, inst))};
  });
}

}  // namespace wavelane::spirv
