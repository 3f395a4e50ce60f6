#include "back/spirv/lower/lowering.h"

namespace wavelane::spirv {

void markCoherent(ir::Kernel& kernel) {
  bool fences = false;
  std::vector<bool> isRead(kernel.entry.resources.size());
  ir::walk(kernel.body(), [&](const ir::Inst& inst) {
    fences |= inst.op == ir::Op::Barrier && inst.barrier.resources;
    if (has(inst.op, ir::kResource) && has(inst.op, ir::kReads)) isRead[inst.object] = true;
  });
  for (size_t index = 0; fences && index < isRead.size(); ++index) {
    ResourceInfo& resource = kernel.entry.resources[index];
    resource.coherent |= resource.writable && isRead[index];
  }
}

}  // namespace wavelane::spirv
