#include "back/cpu/wave/wave_form.h"

#include <fmt/core.h>

#include "back/cpu/wave/clusters/arrange_components.h"
#include "back/cpu/wave/lower_addresses.h"
#include "back/cpu/wave/polling.h"
#include "back/cpu/wave/queries.h"
#include "back/cpu/wave/rewrites.h"
#include "back/cpu/wave/split_stages.h"
#include "back/cpu/wave/widen_halves.h"
#include "ir/text.h"
#include "passes/address_aliases.h"
#include "passes/inline_calls.h"
#include "passes/passes.h"
#include "passes/predicate_accesses.h"
#include "passes/rewrite.h"
#include "passes/run_pass.h"
#include "support/refuse.h"

namespace wavelane::cpu {
namespace {

using namespace ir;
using analysis::Uniformity;

// Making machine code takes most of the compile time, so loops unroll only where that buys speed.
constexpr passes::Options kThreadOptions{
    .unrollBudget = 256, .eagerUnrollBudget = 1536, .dropLoopBounds = true, .shareTripCounts = true};
constexpr passes::Options kStepOptions{.unrollBudget = 48, .eagerUnrollBudget = 48, .indexBySelects = false};

void fixWaveSize(Kernel& kernel, unsigned waveSize) {
  ir::walk(kernel.body(), [&](Inst& inst) {
    for (Value*& operand : inst.operands) {
      if (isFrom(operand, Op::WaveSize)) operand = kernel.constant(Type::I32, waveSize);
    }
  });
}

/// Past the limits, making machine code would take minutes. `slack` multiplies them, for a kernel that may yet shrink.
void refuseHugeKernel(const Kernel& kernel, size_t slack) {
  const size_t maxWeight = 500'000 * slack;
  const size_t maxBranches = 16'384 * slack;
  size_t weight = 0;
  size_t branches = 0;
  ir::walk(kernel.body(), [&](const Inst& inst) {
    weight += has(inst.op, kTerminator) ? inst.operands.size() : passes::weight(kernel, inst);
    branches += inst.op == Op::If || isGroupSync(inst) ? 1 : 0;
  });
  if (weight <= maxWeight && branches <= maxBranches) return;
  refuse("'{}' has about {} instructions, and {} branches and barriers; the limits of the cpu device are {} and {}",
         kernel.entry.name, weight, branches, maxWeight, maxBranches);
}

}  // namespace

Uniformity laneUniformity(const Kernel& kernel, const Layout& layout) {
  return {kernel, [&](const Inst& inst) {
            using Rule = Uniformity::Rule;
            if (has(inst.op, kPerThread | kAtomic) || inst.op == Op::WavePrefix) return Rule::Varying;
            if (isIn(kernel, inst, Space::Private)) return Rule::Varying;
            if (layout.groups > 1 && isIn(kernel, inst, Space::GroupShared)) return Rule::Varying;
            const bool broadcasts = has(inst.op, kWave) && (inst.op != Op::WaveRead || inst.lane()->isConstant());
            return broadcasts ? Rule::Uniform : Rule::Operands;
          }};
}

analysis::Ranges laneRanges(const Kernel& kernel, const Uniformity& uniformity, const Layout& layout) {
  constexpr uint32_t kMaxGroupWidth = 1024;
  analysis::RangeOptions options = {[&](const Value* condition) { return !uniformity.varies(condition); },
                                    {.mostLanes = layout.lanes}};
  // splitOddGroups may have multiplied the number of groups.
  if (kernel.entry.groupSize[0] == 1) options.limits.mostGroups[0] *= kMaxGroupWidth;
  return analysis::Ranges(kernel, options);
}

void optimizeThreads(Kernel& kernel, unsigned waveSize) {
  RUN_PASS(passes::allowAddressAliases, kernel);
  RUN_PASS(passes::predicateAccesses, kernel);
  const std::vector<uint32_t> uses = countUses(kernel);
  RUN_PASS(passes::inlineCalls, kernel, [&](const Inst& inst) { return mayStayInFunction(kernel, uses, inst); });
  refuseHugeKernel(kernel, 2);
  RUN_PASS(fixWaveSize, kernel, waveSize);
  passes::optimize(kernel, kThreadOptions);
  if (!kernel.functions().empty() && pollsThroughFunction(kernel)) {
    RUN_PASS(passes::inlineCalls, kernel);
    refuseHugeKernel(kernel, 2);
    passes::optimize(kernel, kThreadOptions);
  }
  if (RUN_PASS(lowerAddresses, kernel)) passes::optimize(kernel, kStepOptions);
  refuseHugeKernel(kernel, 1);
  RUN_PASS(widenHalves, kernel);
  RUN_PASS(flattenSharedBranches, kernel);
  RUN_PASS(splitCounters, kernel);
  RUN_PASS(passes::lowerMath, kernel);
}

WaveForm toWaveForm(const Kernel& prepared, const Layout& layout, bool resumable) {
  Kernel kernel = prepared.clone();
  const bool staged = !resumable && contains(*kernel.root, isGroupSync);
  if (!kernel.functions().empty()) RUN_PASS(passThreadIds, kernel);
  if (resumable) {
    RUN_PASS(wrapOneWave, kernel, layout);
    RUN_PASS(addPolls, kernel);
  } else {
    RUN_PASS(splitStages, kernel, layout);
  }
  passes::optimize(kernel, kStepOptions);
  RUN_PASS(liftSurvivingArms, kernel);
  const bool flushesInCode = kernel.floats.keepsF32Denormals() || RUN_PASS(flushDenormalsInCode, kernel);
  if (staged) RUN_PASS(placeSlotAccesses, kernel);
  RUN_PASS(hoistArrayLoads, kernel, layout.registers / 2 / layout.parts());
  RUN_PASS(mergeFieldAccesses, kernel);
  RUN_PASS(arrangeComponents, kernel, layout);
  Uniformity uniformity = laneUniformity(kernel, layout);
  if (RUN_PASS(scalariseLoneLanes, kernel, uniformity)) uniformity = laneUniformity(kernel, layout);
  if (RUN_PASS(splitMixedExits, kernel, uniformity)) uniformity = laneUniformity(kernel, layout);
  RUN_PASS(mergeTexelPairs, kernel, laneRanges(kernel, uniformity, layout));
  while (RUN_PASS(serialiseDescriptorChoices, kernel, uniformity)) uniformity = laneUniformity(kernel, layout);
  return {std::move(kernel), layout, std::move(uniformity), {}, flushesInCode, staged, resumable};
}

std::string print(const WaveForm& form) {
  const Layout& layout = form.layout;
  const std::string heading =
      fmt::format("; a pack is {} group(s) in {} row(s) of {} slots: {} step(s) of {} x {} lanes\n", layout.groups,
                  layout.rows, layout.rowSlots, layout.steps(), layout.parts(), layout.width);
  return heading + ir::print(form.kernel, [&](const Inst& inst) {
           if (has(inst.op, kConstruct)) return form.uniformity.diverges(&inst) ? "masked" : "";
           return !inst.results.empty() && form.uniformity.varies(inst.result()) ? "varying" : "";
         });
}

}  // namespace wavelane::cpu
