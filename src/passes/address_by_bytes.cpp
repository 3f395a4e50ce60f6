#include "passes/address_by_bytes.h"

#include <set>

#include "ir/buffer_range.h"
#include "ir/expr.h"
#include "passes/rewrite.h"

namespace wavelane::passes {

using namespace ir;

namespace {

/// Null unless the access divides a byte's number into its element and its offset.
Value* dividedByteOf(const Inst& access, uint32_t stride) {
  const Value* element = access.element();
  const Value* offset = access.offset();
  if (!isFrom(element, Op::UDiv) || !isFrom(offset, Op::URem) || element->def->operands != offset->def->operands)
    return nullptr;
  return element->def->b()->is(stride) ? element->def->a() : nullptr;
}

}  // namespace

std::vector<uint32_t> findDividedAddresses(const Kernel& kernel) {
  std::set<uint32_t> found;
  if (kernel.memoryModel == MemoryModel::Direct3D) return {};
  walk(kernel.body(), [&](const Inst& inst) {
    if (!hasOperand(inst.op, Role::Offset)) return;
    const ResourceInfo& resource = kernel.resource(inst);
    const bool mayBeRaw = resource.kind == ResourceKind::StructuredBuffer && !resource.hasCounter;
    if (mayBeRaw && dividedByteOf(inst, resource.element.size) != nullptr) found.insert(inst.object);
  });
  return {found.begin(), found.end()};
}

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
      Value* byte = dividedByteOf(inst, stride);
      inst.setOperand(Role::Offset, byte != nullptr ? byte : byteOffsetOf(b, inst, stride));
      inst.setOperand(Role::Element, b.u32(0));
    }
    b.append(&inst);
    if (stride != 0 && inst.op == Op::BufferSize) renamed.set(inst.result(), b(Op::UDiv, inst.result(), b.u32(stride)));
  });
}

}  // namespace wavelane::passes
