#include "passes/address_by_bytes.h"

#include "ir/buffer_range.h"
#include "ir/expr.h"
#include "passes/rewrite.h"

namespace wavelane::passes {

using namespace ir;

Value* byteOffsetOf(Builder& b, const Inst& access, uint32_t stride) {
  const Expr element = Expr(b, access.element()).apply(Op::UMin, (1U << 31) / std::max(stride, 1U));
  return (element * stride + Expr(b, access.offset()).apply(Op::UMin, kPastAnyBuffer)).value();
}

void addressByBytes(Kernel& kernel, std::span<const uint32_t> resources) {
  if (resources.empty()) return;
  std::vector<uint32_t> strides(kernel.entry.resources.size());
  for (const uint32_t index : resources) {
    ResourceInfo& resource = kernel.entry.resources[index];
    strides[index] = resource.element.size;
    resource.kind = ResourceKind::RawBuffer;
    resource.element = {.size = 4};
    resource.fixedBlock = false;
  }
  rebuild(kernel, [&](Substitution& renamed, Builder& b, Inst& inst) {
    const uint32_t stride = has(inst.op, kResource) ? strides[inst.object] : 0;
    if (stride != 0 && inst.op != Op::BufferSize) {
      inst.setOperand(Role::Offset, byteOffsetOf(b, inst, stride));
      inst.setOperand(Role::Element, b.u32(0));
    }
    b.append(&inst);
    if (stride != 0 && inst.op == Op::BufferSize) renamed.set(inst.result(), b(Op::UDiv, inst.result(), b.u32(stride)));
  });
}

}  // namespace wavelane::passes
