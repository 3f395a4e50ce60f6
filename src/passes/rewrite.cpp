#include "passes/rewrite.h"

namespace wavelane::passes {

using namespace ir;

void rebuild(Kernel& kernel, const std::function<void(Substitution&, Builder&, Inst&)>& rewrite) {
  Substitution renamed;
  const std::function<void(Region&)> visit = [&](Region& region) {
    Builder builder(kernel, region);
    for (Inst* inst : std::exchange(region, {})) {
      renamed.apply(*inst);
      for (Region& nested : inst->regions) visit(nested);
      builder.location = inst->location;
      rewrite(renamed, builder, *inst);
    }
  };
  visit(kernel.body());
}

bool expandEach(Kernel& kernel, const std::function<bool(const Inst&)>& applies,
                const std::function<Values(Builder&, const Inst&)>& expand) {
  bool changed = false;
  rebuild(kernel, [&](Substitution& renamed, Builder& builder, Inst& inst) {
    if (!applies(inst)) return builder.append(&inst);
    renamed.set(inst.results, expand(builder, inst));
    changed = true;
  });
  return changed;
}

bool isMovable(const Kernel& kernel, const Inst& inst) {
  if (has(inst.op, kPure)) return true;
  if (!has(inst.op, kReads) || has(inst.op, kWrites)) return false;
  if (inst.op == Op::Load) return kernel.variables[inst.object].space == Space::Constant;
  return !kernel.resource(inst).writable && !kernel.resource(inst).coherent;
}

uint32_t weight(const Kernel& kernel, const Inst& inst) {
  using enum Op;
  switch (inst.op) {
    case Call:
    case Sample:
    case SampleGrad:
    case Gather: return 48;
    case WaveMultiply: return 2 * static_cast<uint32_t>(inst.operands.size());
    case Exp2:
    case Log2:
    case Sin:
    case Cos: return 12;
    case UDiv:
    case URem:
    case SDiv:
    case SRem:
    case FDiv:
    case Sqrt:
    case Rsqrt: return 4;
    case Break:
    case Continue: return 0;
    default: break;
  }
  const bool constant = inst.op == BufferLoad && kernel.resource(inst).kind == ResourceKind::ConstantBuffer;
  return has(inst.op, kResource) && !has(inst.op, kPure) && !constant ? 4 : 1;
}

}  // namespace wavelane::passes
