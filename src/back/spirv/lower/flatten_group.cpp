#include "back/spirv/lower/lowering.h"
#include "ir/expr.h"

namespace wavelane::spirv {

void flattenGroup(ir::Kernel& kernel) {
  bool usesWaves = false;
  ir::walk(kernel.body(), [&](const ir::Inst& inst) {
    const bool waveBarrier = inst.barrier.execution == ir::Scope::Wave || inst.barrier.memory == ir::Scope::Wave;
    usesWaves |= has(inst.op, ir::kWave) || waveBarrier || inst.scope == ir::Scope::Wave;
  });
  const Size3 size = kernel.entry.groupSize;
  if (!usesWaves || size[0] == kernel.threadsPerGroup()) return;

  const Size3 steps = {1, size[0], size[0] * size[1]};
  passes::expandEach(
      kernel, [](const ir::Inst& inst) { return inst.op == ir::Op::LocalId; },
      [&](ir::Builder& b, const ir::Inst& inst) {
        const ir::Expr index(b, b.emit(ir::Op::LocalIndex, {}, {ir::Type::I32})->result());
        return ir::Values{(index / steps[inst.axis()]).apply(ir::Op::URem, size[inst.axis()]).value()};
      });
  kernel.entry.groupSize = {kernel.threadsPerGroup(), 1, 1};
}

}  // namespace wavelane::spirv
