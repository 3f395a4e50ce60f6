// NVIDIA's compiler has rewrites that give wrong results. It finds their patterns in many forms, so an operand that
// could complete one gets a term that the compiler cannot know is zero.
#include "back/spirv/lower/lowering.h"
#include "ir/evaluate.h"
#include "ir/expr.h"
#include "wavelane/data.h"

namespace wavelane::spirv {
namespace {

using ir::Op;

bool isOne(const ir::Value* value) { return value->is(ir::floatBits(value->type, 1)); }

bool isBoundedBelow(const ir::Value* value) {
  return isFrom(value, Op::FMax) && std::ranges::any_of(value->def->operands, &ir::Value::isConstant);
}

/// Of an integer, perhaps with a constant added.
bool isNegation(const ir::Value* value) {
  if (value->isConstant()) return false;
  const ir::Inst& def = *value->def;
  switch (def.op) {
    case Op::ISub: return def.a()->isConstant();
    case Op::IMul: return def.b()->is(allBits(value->type));
    case Op::IAdd: return def.b()->isConstant() && isFrom(def.a(), Op::Not);
    default: return false;
  }
}

/// Whether a float may be a converted integer that no arithmetic has touched.
bool mayBeInteger(const ir::Value* value, int depth = 3) {
  if (value->isConstant() || !isFloat(value->type) || depth == 0) return false;
  const Op op = value->def->op;
  const bool passesOn = isOneOf(op, {Op::FNeg, Op::FAbs, Op::FMin, Op::FMax, Op::Saturate, Op::Floor, Op::Ceil,
                                     Op::Trunc, Op::Round, Op::Select, Op::FConvert});
  return op == Op::SToF || op == Op::UToF || (passesOn && std::ranges::any_of(value->def->operands, [&](auto* one) {
                                                return mayBeInteger(one, depth - 1);
                                              }));
}

bool misleads(const ir::Kernel& kernel, const ir::Inst& inst, size_t index) {
  const ir::Value* operand = inst.operands[index];
  switch (inst.op) {
    // It moves a small constant term of a coordinate into the load's offset, and then takes 1 - x for 1 + x.
    case Op::TextureLoad:
    case Op::TexelLoad: {
      const ResourceInfo& resource = kernel.resource(inst);
      return index >= 1 && index <= 3 && !operand->isConstant() && !resource.writable && isTexture(resource.kind);
    }
    // It joins max(max(x, -x), y) into one instruction, without the negation.
    case Op::SMin:
    case Op::SMax:
    case Op::UMin:
    case Op::UMax: return isNegation(operand);
    // It takes max(min(x, 1), 0) for saturate(x), though they differ for NaN.
    case Op::FMin: return isOne(operand) && !isBoundedBelow(inst.operands[1 - index]);
    // It multiplies a sign-extended word by 2^31 as if by -2^31.
    case Op::IMul:
    case Op::Shl:
      return operand->type == ir::Type::I64 && (operand->is(inst.op == Op::IMul ? 1U << 31 : 31) ||
                                                isFrom(operand, Op::SExt) || isFrom(operand, Op::AShr));
    // It takes a conversion to float and back to cancel, though the first one rounds.
    case Op::FToS:
    case Op::FToU: return mayBeInteger(operand);
    default: return false;
  }
}

ir::Value* hidden(ir::Builder& b, ir::Value* value) {
  // Direct3D allows 65,535 groups along x, and this driver 2^31 - 1.
  const ir::Expr zero = ir::Expr(b, b.id(Op::GroupCount, 0)) >> 30;
  const Op resize = bitWidth(value->type) < 32 ? Op::ITrunc : Op::ZExt;
  return (zero.to(isFloat(value->type) ? Op::UToF : resize, value->type) + value).value();
}

/// It crashes on some loops that carry a bool, so they carry an integer.
void hideCarriedBools(ir::Kernel& kernel) {
  passes::rebuild(kernel, [&](passes::Substitution&, ir::Builder& b, ir::Inst& inst) {
    for (ir::Value*& operand : inst.operands) {
      if (operand->type != ir::Type::Bool || (inst.op != Op::Loop && inst.op != Op::Continue)) continue;
      operand = b(Op::Select, operand, b.u32(1), hidden(b, b.u32(0)));
    }
    for (ir::Value*& parameter : inst.parameters) {
      if (parameter->type != ir::Type::Bool) continue;
      ir::Value* flag = std::exchange(parameter, kernel.newValue(ir::Type::I32, &inst));
      flag->def = kernel.newInst(Op::INe);
      flag->def->operands = {parameter, b.u32(0)};
      flag->def->results = {flag};
      inst.regions[0].insert(inst.regions[0].begin(), flag->def);
    }
    b.append(&inst);
  });
}

}  // namespace

void hideOperands(ir::Kernel& kernel) {
  hideCarriedBools(kernel);
  const auto applies = [&](const ir::Inst& inst) {
    for (size_t index = 0; index < inst.operands.size(); ++index) {
      if (misleads(kernel, inst, index)) return true;
    }
    return false;
  };
  passes::expandEach(kernel, applies, [&](ir::Builder& b, const ir::Inst& inst) {
    ir::Inst changed = inst;
    for (size_t index = 0; index < inst.operands.size(); ++index) {
      if (misleads(kernel, inst, index)) changed.operands[index] = hidden(b, inst.operands[index]);
    }
    return repeat(b, changed).results;
  });
}

}  // namespace wavelane::spirv
