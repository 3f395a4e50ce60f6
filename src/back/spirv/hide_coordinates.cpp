#include "back/spirv/lowering.h"
#include "ir/expr.h"

namespace wavelane::spirv {

// NVIDIA's compiler moves a small constant term of a coordinate into the load's offset, and if all that remains is a
// negation, drops it. It finds that form in many others, so every coordinate gets a term that it cannot know is zero.
void hideCoordinates(ir::Kernel& kernel) {
  const auto fetches = [&](const ir::Inst& inst) {
    if (inst.op != ir::Op::TextureLoad && inst.op != ir::Op::TexelLoad) return false;
    return !kernel.resource(inst).writable && kernel.resource(inst).kind != ResourceKind::TypedBuffer;
  };
  passes::expandEach(kernel, fetches, [](ir::Builder& b, const ir::Inst& inst) {
    // Direct3D allows 65,535 groups along x, and this driver 2^31 - 1.
    const ir::Expr zero = ir::Expr(b, b.id(ir::Op::GroupCount, 0)) >> 30;
    ir::Inst hidden = inst;
    for (ir::Value*& coordinate : std::span(hidden.operands).subspan(1, 3)) {
      if (!coordinate->isConstant()) coordinate = (zero + coordinate).value();
    }
    return repeat(b, hidden).results;
  });
}

}  // namespace wavelane::spirv
