#include "back/spirv/writer.h"

#include "back/spirv/function.h"
#include "back/spirv/lowering.h"
#include "passes/passes.h"

namespace wavelane::spirv {
namespace {

void dropDebugOutput(ir::Kernel& kernel) {
  passes::expandEach(
      kernel, [](const ir::Inst& inst) { return inst.op == ir::Op::Print || inst.op == ir::Op::AssertFailed; },
      [](ir::Builder&, const ir::Inst&) { return ir::Values{}; });
}

void lower(ir::Kernel& kernel, const Target& target, const std::vector<Format>& formats) {
  markCoherent(kernel);
  lowerAtomics(kernel);
  convertStores(kernel, formats);
  guardAccesses(kernel, target, formats);
  if (target.hasNvidiaFaults) {
    hideOperands(kernel);
    widenIntegers(kernel);
  }
  lowerArithmetic(kernel, target);
  passes::numberValues(kernel);
  passes::removeDeadCode(kernel);
}

void controlFloats(Assembler& out, const Target& target) {
  const auto control = [&](uint32_t widths, spv::Capability capability, spv::ExecutionMode mode) {
    for (const uint32_t width : {16U, 32U, 64U}) {
      if ((widths & width) == 0) continue;
      out.need(capability);
      out.executionMode(mode, {width});
    }
  };
  control(target.preservesSpecialValues, spv::CapabilitySignedZeroInfNanPreserve,
          spv::ExecutionModeSignedZeroInfNanPreserve);
  // In this order, as the validation layers compare the modes of 16 and 64 bits with the first that they meet.
  control(target.preservesDenormals, spv::CapabilityDenormPreserve, spv::ExecutionModeDenormPreserve);
  control(target.flushesDenormals, spv::CapabilityDenormFlushToZero, spv::ExecutionModeDenormFlushToZero);
  control(target.roundsToEven, spv::CapabilityRoundingModeRTE, spv::ExecutionModeRoundingModeRTE);
}

Words emit(Function& function) {
  emitControlFlow(function);
  const EntryPointInfo& entry = function.kernel.entry;
  function.out.executionMode(spv::ExecutionModeLocalSize, {entry.groupSize.begin(), entry.groupSize.end()});
  controlFloats(function.out, function.target);
  return function.out.finish(entry.name);
}

}  // namespace

// Drivers unroll and hoist by their own measures. What is unrolled here frees private arrays and bounds checks.
void optimize(ir::Kernel& kernel) {
  passes::optimize(kernel, {.unrollBudget = 128, .eagerUnrollBudget = 2048, .hoistInvariants = false});
}

std::vector<uint32_t> write(ir::Kernel kernel, const Options& options) {
  const Target portable;
  const std::vector formats(kernel.entry.resources.size(), Format::Unknown);
  dropDebugOutput(kernel);
  optimize(kernel);
  fixOffsets(kernel);
  lower(kernel, portable, formats);

  Function function(kernel, portable);
  function.bindings = assignBindings(kernel.entry, options.bindingShifts);
  function.formats = formats;
  function.lineInformation = options.lineInformation;
  return emit(function);
}

Module specialize(ir::Kernel kernel, const Target& target, const Views& views) {
  flattenGroup(kernel);
  optimize(kernel);
  zeroVariables(kernel);
  std::vector<Format> formats;
  Module module{.descriptors = splitResourceArrays(kernel, target, views, formats),
                .groupSize = kernel.entry.groupSize};
  lower(kernel, target, formats);

  Function function(kernel, target);
  function.formats = formats;
  for (uint32_t resource = 0; resource < formats.size(); ++resource) {
    Binding& binding = function.bindings.emplace_back(Binding{.binding = resource});
    if (!kernel.entry.resources[resource].hasCounter) continue;
    binding.counter = module.descriptors.size();
    module.descriptors.push_back(module.descriptors[resource]);
    module.descriptors.back().counter = true;
  }
  module.words = emit(function);
  module.capabilities.assign(function.out.capabilities().begin(), function.out.capabilities().end());
  return module;
}

}  // namespace wavelane::spirv
