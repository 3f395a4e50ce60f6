#include "passes/merge_groups.h"

#include <algorithm>

#include "ir/expr.h"
#include "passes/rewrite.h"

namespace wavelane::passes {
namespace {

using ir::Op;

constexpr uint32_t kMergedThreads = 256;
constexpr uint32_t kMaxGroupDepth = 64;
constexpr uint64_t kLeastGroups = 4096;
constexpr size_t kMaxInstructions = 600;

}  // namespace

uint32_t mergeLimit(const ir::Kernel& kernel) {
  bool suits = true;
  size_t instructions = 0;
  ir::walk(kernel.body(), [&](const ir::Inst& inst) {
    const bool shares = has(inst.op, ir::kVariable) && kernel.variables[inst.object].space == ir::Space::GroupShared;
    if (shares || has(inst.op, ir::kWave | ir::kConvergent) || inst.op == Op::Loop) suits = false;
    ++instructions;
  });
  const uint32_t limit =
      std::min(kMergedThreads / kernel.threadsPerGroup(), kMaxGroupDepth / kernel.entry.groupSize[2]);
  return suits && instructions < kMaxInstructions ? std::max(limit, 1U) : 1;
}

Merge chooseMerge(const Size3& groups, uint32_t limit) {
  if (uint64_t{groups[0]} * groups[1] * groups[2] < kLeastGroups) return {};
  for (uint32_t count = limit; count > 1; --count) {
    for (uint32_t axis = 0; axis < 3; ++axis) {
      if (groups[axis] % count == 0) return {axis, count};
    }
  }
  return {};
}

// They are stacked along z, which leaves each wave its shape.
void mergeGroups(ir::Kernel& kernel, Merge merge) {
  if (merge.groups == 1) return;
  const uint32_t threads = kernel.threadsPerGroup();
  const uint32_t depth = kernel.entry.groupSize[2];
  kernel.entry.groupSize[2] *= merge.groups;

  const auto changes = [&](const ir::Inst& inst) {
    if (inst.op == Op::GroupId || inst.op == Op::GroupCount) return inst.axis() == merge.axis;
    return inst.op == Op::LocalIndex || (inst.op == Op::LocalId && inst.axis() == 2);
  };
  expandEach(kernel, changes, [&](ir::Builder& b, const ir::Inst& inst) -> ir::Values {
    const ir::Expr id(b, b.id(inst.op, inst.op == Op::LocalIndex ? 0 : inst.axis()));
    if (inst.op == Op::GroupCount) return {(id * merge.groups).value()};
    if (inst.op == Op::GroupId) return {(id * merge.groups + id.like(b.id(Op::LocalId, 2)) / depth).value()};
    return {id.apply(Op::URem, inst.op == Op::LocalId ? depth : threads).value()};
  });
}

}  // namespace wavelane::passes
