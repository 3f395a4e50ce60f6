// Each 8- or 16-bit integer becomes a 32-bit one whose upper bits are zero. Only memory, waves and bit casts see fewer.
#include "back/spirv/lower/lowering.h"
#include "ir/evaluate.h"
#include "ir/expr.h"

namespace wavelane::spirv {
namespace {

using enum ir::Op;
using ir::Expr;
using ir::Type;

bool isShort(const ir::Value* value) { return value->type == Type::I8 || value->type == Type::I16; }

bool readsSigns(ir::Op op) {
  return op == SDiv || op == SRem || op == AShr || op == SMin || op == SMax || op == SLt || op == SLe || op == SExt ||
         op == SToF;
}

/// The operands are wide already. The upper bits of a short result are left as they fall.
Expr compute(ir::Builder& b, const ir::Inst& inst, ir::Values operands) {
  const unsigned bits = bitWidth(inst.operandType());
  const uint64_t most = allBits(inst.result()->type);
  for (ir::Value*& operand : operands) {
    if (readsSigns(inst.op)) operand = (Expr(b, operand) << (32 - bits)).apply(AShr, 32 - bits).value();
  }
  const Expr x(b, operands[0]);
  const Type result = isShort(inst.result()) ? Type::I32 : inst.result()->type;
  switch (inst.op) {
    case Shl:
    case LShr:
    case AShr: return x.apply(inst.op, Expr(b, operands[1]) & (bits - 1));
    case ReverseBits: return x.apply(ReverseBits) >> (32 - bits);
    case FToS: return x.to(FToS, result).apply(SMax, ~(most >> 1)).apply(SMin, most >> 1);
    case FToU: return x.to(FToU, result).apply(UMin, most);
    case ZExt:
    case SExt:
    case ITrunc:
    case SToF:
    case UToF: return x.to(inst.op, result);
    default: return x.like(b.op(inst.op, std::move(operands)));
  }
}

class Widener {
 public:
  explicit Widener(ir::Kernel& kernel) : kernel_(kernel) {}

  void visit(ir::Region& region) {
    ir::Builder b(kernel_, region);
    for (ir::Inst* inst : std::exchange(region, {})) {
      b.location = inst->location;
      ir::Values operands;
      for (ir::Value* operand : inst->operands) operands.push_back(wide(operand));
      const bool touches = std::ranges::any_of(inst->operands, isShort) || std::ranges::any_of(inst->results, isShort);
      if (has(inst->op, ir::kConstruct | ir::kTerminator) || inst->op == Call) {
        inst->operands = std::move(operands);
        b.append(inst);
        widenConstruct(*inst);
      } else if (touches && isArithmetic(inst->op) && inst->op != Bitcast) {
        const Expr result = compute(b, *inst, std::move(operands));
        substitution_.set(inst->result(),
                          (isShort(inst->result()) ? result & allBits(inst->result()->type) : result).value());
      } else {
        convertAround(b, *inst, operands);
      }
    }
  }

 private:
  ir::Value* wide(ir::Value* value) const {
    return isShort(value) && value->isConstant() ? kernel_.constant(Type::I32, value->bits) : substitution_(value);
  }

  void widenConstruct(ir::Inst& inst) {
    for (ir::Values* values : {&inst.parameters, &inst.results}) {
      for (ir::Value*& value : *values) {
        if (!isShort(value)) continue;
        const ir::Value* old = std::exchange(value, kernel_.newValue(Type::I32, &inst));
        substitution_.set(old, value);
      }
    }
    for (ir::Region& nested : inst.regions) visit(nested);
  }

  void convertAround(ir::Builder& b, ir::Inst& inst, const ir::Values& operands) {
    for (size_t i = 0; i < operands.size(); ++i) {
      inst.operands[i] =
          isShort(inst.operands[i]) ? b.convert(ITrunc, inst.operands[i]->type, operands[i]) : operands[i];
    }
    b.append(&inst);
    for (ir::Value* result : inst.results) {
      if (isShort(result)) substitution_.set(result, b.convert(ZExt, Type::I32, result));
    }
  }

  ir::Kernel& kernel_;
  passes::Substitution substitution_;
};

}  // namespace

void widenIntegers(ir::Kernel& kernel) { Widener(kernel).visit(kernel.body()); }

}  // namespace wavelane::spirv
