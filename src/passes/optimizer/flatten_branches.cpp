// Runs both arms of a small If without effects, and selects its results.
#include "ir/builder.h"
#include "passes/passes.h"
#include "passes/rewrite.h"

namespace wavelane::passes {
namespace {

using namespace ir;

/// How much larger an If marked `[flatten]` may be.
constexpr uint32_t kHintFactor = 8;

bool isFlattenable(const Kernel& kernel, const Inst& branch, uint32_t budget) {
  if (branch.op != Op::If || branch.hint == Hint::Branch) return false;
  if (branch.hint == Hint::Flatten) budget *= kHintFactor;
  uint32_t cost = 0;
  for (const Region& arm : branch.regions) {
    for (const Inst* inst : arm) {
      if (breaks(inst, branch)) continue;
      // A guarded load is often out of range when the guard fails, which is slow.
      const bool loads = has(inst->op, kReads) && !std::ranges::all_of(inst->operands, &Value::isConstant);
      cost += weight(kernel, *inst);
      if (!isMovable(kernel, *inst) || loads || cost > budget) return false;
    }
  }
  return true;
}

void flatten(Kernel& kernel, const Inst& branch, Region& out) {
  for (const Region& arm : branch.regions) out.insert(out.end(), arm.begin(), arm.end() - 1);
  Builder builder(kernel, out);
  builder.location = branch.location;
  for (size_t i = 0; i < branch.results.size(); ++i) {
    const auto yielded = [&](size_t arm) { return branch.regions[arm].back()->operands[i]; };
    Inst* select = builder.emit(Op::Select, {branch.condition(), yielded(0), yielded(1)});
    select->results = {branch.results[i]};
    select->result()->def = select;
  }
}

bool flattenRegion(Kernel& kernel, Region& region, uint32_t budget) {
  bool changed = false;
  for (Inst* inst : std::exchange(region, {})) {
    for (Region& nested : inst->regions) changed |= flattenRegion(kernel, nested, budget);
    if (isFlattenable(kernel, *inst, budget)) {
      flatten(kernel, *inst, region);
      changed = true;
    } else {
      region.push_back(inst);
    }
  }
  return changed;
}

}  // namespace

bool flattenBranches(Kernel& kernel, const Options& options) {
  return flattenRegion(kernel, kernel.body(), options.flattenBudget);
}

}  // namespace wavelane::passes
