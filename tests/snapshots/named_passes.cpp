#include "snapshots/named_passes.h"

#include "back/cpu/wave/clusters/arrange_components.h"
#include "back/cpu/wave/lower_addresses.h"
#include "back/cpu/wave/narrow_waves.h"
#include "back/cpu/wave/polling.h"
#include "back/cpu/wave/rewrites.h"
#include "back/cpu/wave/split_stages.h"
#include "back/cpu/wave/wave_form.h"
#include "back/cpu/wave/widen_halves.h"
#include "back/spirv/lower/lowering.h"
#include "passes/inline_calls.h"
#include "passes/passes.h"
#include "passes/predicate_accesses.h"

namespace wavelane::snapshots {
namespace {

using ir::Kernel;

/// Registers of 8 lanes, for a group of one row.
cpu::Layout layoutOf(const Kernel& kernel) {
  return {.width = 8, .lanes = 8, .rowThreads = kernel.threadsPerGroup(), .rowSlots = kernel.threadsPerGroup()};
}

analysis::Uniformity uniformityOf(const Kernel& kernel) { return cpu::laneUniformity(kernel, layoutOf(kernel)); }

}  // namespace

std::map<std::string, std::function<void(Kernel&)>> namedPasses() {
  return {
      {"inlineCalls", [](Kernel& kernel) { passes::inlineCalls(kernel); }},
      {"promoteVariables", passes::promoteVariables},
      {"simplify", passes::simplify},
      {"structureExits", passes::structureExits},
      {"dropLoopBounds", passes::dropLoopBounds},
      {"shareTripCounts", passes::shareTripCounts},
      {"findTables", passes::findTables},
      {"indexBySelects", passes::indexBySelects},
      {"numberValues", passes::numberValues},
      {"removeDeadCode", passes::removeDeadCode},
      {"hoistInvariants", passes::hoistInvariants},
      {"flattenBranches", [](Kernel& kernel) { passes::flattenBranches(kernel); }},
      {"predicateAccesses", passes::predicateAccesses},
      {"lowerMath", passes::lowerMath},
      {"unrollLoops", [](Kernel& kernel) { passes::unrollLoops(kernel); }},

      {"lowerAddresses", cpu::lowerAddresses},
      {"liftSurvivingArms", cpu::liftSurvivingArms},
      {"splitOddGroups", cpu::splitOddGroups},
      {"splitCounters", cpu::splitCounters},
      {"widenHalves",
       [](Kernel& kernel) {
         kernel.memoryModel = ir::MemoryModel::Glsl;
         cpu::widenHalves(kernel);
       }},
      {"arrangeComponents", [](Kernel& kernel) { cpu::arrangeComponents(kernel, layoutOf(kernel)); }},
      {"placeSlotAccesses", cpu::placeSlotAccesses},
      {"packNarrowWaves", [](Kernel& kernel) { cpu::packNarrowWaves(kernel, 4, 16); }},
      {"passThreadIds", cpu::passThreadIds},
      {"splitStages", [](Kernel& kernel) { cpu::splitStages(kernel, layoutOf(kernel)); }},
      {"wrapOneWave", [](Kernel& kernel) { cpu::wrapOneWave(kernel, layoutOf(kernel)); }},
      {"addPolls", cpu::addPolls},
      {"flushDenormalsInCode", cpu::flushDenormalsInCode},
      {"hoistArrayLoads", [](Kernel& kernel) { cpu::hoistArrayLoads(kernel, 2); }},
      {"mergeFieldAccesses", cpu::mergeFieldAccesses},
      {"splitMixedExits", [](Kernel& kernel) { cpu::splitMixedExits(kernel, uniformityOf(kernel)); }},
      {"mergeTexelPairs", [](Kernel& kernel) { cpu::mergeTexelPairs(kernel, analysis::Ranges(kernel)); }},
      {"serialiseDescriptorChoices",
       [](Kernel& kernel) { cpu::serialiseDescriptorChoices(kernel, uniformityOf(kernel)); }},

      {"flattenGroup", spirv::flattenGroup},
      {"zeroVariables", spirv::zeroVariables},
      {"markCoherent", spirv::markCoherent},
      {"lowerAtomics", [](ir::Kernel& kernel) { spirv::lowerAtomics(kernel, {}); }},
      {"guardAccesses",
       [](Kernel& kernel) { spirv::guardAccesses(kernel, {}, std::vector<Format>(kernel.entry.resources.size())); }},
      {"hideOperands", spirv::hideOperands},
      {"convertStores", [](Kernel& kernel) { spirv::convertStores(kernel, {Format::R8G8B8A8_UINT}); }},
      {"widenIntegers", spirv::widenIntegers},
      {"lowerArithmetic", [](Kernel& kernel) { spirv::lowerArithmetic(kernel, {}); }},
  };
}

}  // namespace wavelane::snapshots
