#include "back/spirv/writer.h"

#include "back/spirv/function.h"
#include "back/spirv/lowering.h"
#include "passes/emulate_denormals.h"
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

void controlFloats(Assembler& out, const ir::FloatControls& floats) {
  const auto control = [&](uint32_t widths, spv::Capability capability, spv::ExecutionMode mode) {
    for (const uint32_t width : {16U, 32U, 64U}) {
      if ((widths & width) == 0) continue;
      out.need(capability);
      out.executionMode(mode, {width});
    }
  };
  control(floats.preservesSpecialValues, spv::CapabilitySignedZeroInfNanPreserve,
          spv::ExecutionModeSignedZeroInfNanPreserve);
  // In this order, as the validation layers compare the modes of 16 and 64 bits with the first that they meet.
  control(floats.preservesDenormals, spv::CapabilityDenormPreserve, spv::ExecutionModeDenormPreserve);
  control(floats.flushesDenormals, spv::CapabilityDenormFlushToZero, spv::ExecutionModeDenormFlushToZero);
  control(floats.roundsToEven, spv::CapabilityRoundingModeRTE, spv::ExecutionModeRoundingModeRTE);
}

void controlReconvergence(Assembler& out, ir::Reconvergence reconvergence) {
  constexpr auto kMaximallyReconverges = static_cast<spv::ExecutionMode>(6023);  // Newer than Debian 12's headers.
  if (reconvergence == ir::Reconvergence::Maximal) {
    out.needExtension("SPV_KHR_maximal_reconvergence");
    out.executionMode(kMaximallyReconverges, {});
  } else if (reconvergence == ir::Reconvergence::SubgroupUniform) {
    out.needExtension("SPV_KHR_subgroup_uniform_control_flow");
    out.executionMode(spv::ExecutionModeSubgroupUniformControlFlowKHR, {});
  }
}

/// A portable module asks for every control that its source did, and the engine finds out whether its driver has them.
void addPortableControls(ir::Kernel& kernel, const Target& portable) {
  kernel.floats.preservesSpecialValues |= portable.floats.preservesSpecialValues;
}

/// A driver is asked only for the controls that it has. For f32, code makes up for those that it lacks.
void takeDriverControls(ir::Kernel& kernel, const Target& target) {
  if (!target.canKeepF32Denormals) passes::emulateDenormals(kernel);
  if ((target.floats.flushesDenormals & 32) == 0) passes::emulateFlushing(kernel);
  const bool keepsDenormals = kernel.floats.keepsF32Denormals();
  kernel.floats = target.floats;
  if (keepsDenormals) {
    kernel.floats.preservesDenormals |= 32;
    kernel.floats.flushesDenormals &= ~32U;
  }
}

Words emit(Function& function) {
  emitControlFlow(function);
  const EntryPointInfo& entry = function.kernel.entry;
  function.out.executionMode(spv::ExecutionModeLocalSize, {entry.groupSize.begin(), entry.groupSize.end()});
  controlFloats(function.out, function.kernel.floats);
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
  addPortableControls(kernel, portable);
  dropDebugOutput(kernel);
  optimize(kernel);
  fixOffsets(kernel);
  lower(kernel, portable, formats);

  Function function(kernel, portable);
  function.bindings = assignBindings(kernel.entry, options.bindingShifts);
  function.formats = formats;
  function.lineInformation = options.lineInformation;
  controlReconvergence(function.out, kernel.reconvergence);
  return emit(function);
}

Module specialize(ir::Kernel kernel, const Target& target, const Views& views) {
  takeDriverControls(kernel, target);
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
