#include "back/spirv/lower/lowering.h"
#include "ir/expr.h"
#include "ir/sampling.h"

namespace wavelane::spirv {
namespace {

using ir::sampling::kOffsets;

/// Direct3D's offsets, which are also those that every Vulkan device has.
constexpr int32_t kLeastOffset = -8;
constexpr int32_t kOffsetCount = 16;
constexpr size_t kMaxCopies = 32768;

bool samples(const ir::Inst& inst) { return inst.op == ir::Op::Sample || inst.op == ir::Op::SampleGrad; }

size_t copiesOf(const ir::Kernel& kernel, const ir::Inst& inst) {
  size_t copies = 1;
  for (const ir::Value* offset : std::span(inst.operands).subspan(kOffsets, 3)) {
    if (!offset->isConstant()) {
      copies *= kOffsetCount;
    } else if (static_cast<uint32_t>(offset->bits - kLeastOffset) >= kOffsetCount) {
      refuseAt(kernel, inst, "in SPIR-V, the offset of a sample must be from -8 to 7");
    }
  }
  return copies;
}

/// The offset along the axis is one of `count` from `least`. Those along earlier axes are constants already.
ir::Values search(ir::Builder& b, ir::Inst inst, size_t axis, int32_t least = kLeastOffset,
                  int32_t count = kOffsetCount) {
  if (axis == 3) return repeat(b, inst).results;
  ir::Value*& offset = inst.operands[kOffsets + axis];
  if (count == 1) offset = b.u32(least);
  if (offset->isConstant()) return search(b, inst, axis + 1);
  const int32_t half = count / 2;
  return onlyIf(
      b, ir::Expr(b, offset).apply(ir::Op::SLt, least + half).value(),
      [&] { return search(b, inst, axis, least, half); }, [&] { return search(b, inst, axis, least + half, half); });
}

}  // namespace

bool hasVaryingOffsets(const ir::Inst& inst) {
  return samples(inst) && !std::ranges::all_of(std::span(inst.operands).subspan(kOffsets, 3), &ir::Value::isConstant);
}

// Moving the coordinates instead would be wrong between two mips, whose texels differ in size.
void fixOffsets(ir::Kernel& kernel) {
  size_t added = 0;
  ir::walk(kernel.body(), [&](const ir::Inst& inst) {
    if (!samples(inst) || (added += copiesOf(kernel, inst) - 1) <= kMaxCopies) return;
    refuseAt(kernel, inst,
             "in SPIR-V, offsets that are not constants need a sample for each value, which passes 32,768");
  });
  if (added == 0) return;
  passes::expandEach(kernel, samples, [](ir::Builder& b, const ir::Inst& inst) { return search(b, inst, 0); });
}

}  // namespace wavelane::spirv
