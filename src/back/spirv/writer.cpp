#include "back/spirv/writer.h"

#include <algorithm>
#include <functional>

#include "back/spirv/emit/function.h"
#include "back/spirv/lower/lowering.h"
#include "passes/address_aliases.h"
#include "passes/emulate_denormals.h"
#include "passes/inline_calls.h"
#include "passes/passes.h"
#include "passes/run_pass.h"
#include "support/refuse.h"

namespace wavelane::spirv {
namespace {

void dropDebugOutput(ir::Kernel& kernel) {
  passes::expandEach(
      kernel, [](const ir::Inst& inst) { return inst.op == ir::Op::Print || inst.op == ir::Op::AssertFailed; },
      [](ir::Builder&, const ir::Inst&) { return ir::Values{}; });
}

void lowerAccesses(ir::Kernel& kernel, const Target& target, const std::vector<Format>& formats) {
  RUN_PASS(loopOverInitializers, kernel);
  RUN_PASS(keepLongFillsRolled, kernel);
  RUN_PASS(markCoherent, kernel);
  RUN_PASS(lowerAtomics, kernel, target);
  RUN_PASS(convertStores, kernel, formats);
  RUN_PASS(guardAccesses, kernel, target, formats);
}

void lowerTheRest(ir::Kernel& kernel, const Target& target) {
  RUN_PASS(shortenTables, kernel);
  if (!target.clusters) RUN_PASS(lowerClusters, kernel);
  if (target.hasNvidiaFaults) {
    RUN_PASS(hideOperands, kernel);
    RUN_PASS(widenIntegers, kernel);
  }
  RUN_PASS(lowerArithmetic, kernel, target);
  RUN_PASS(passes::numberValues, kernel);
  RUN_PASS(passes::removeDeadCode, kernel);
}

/// The formats that the source declares.
std::vector<Format> declaredFormats(const ir::Kernel& kernel) {
  std::vector<Format> formats;
  for (const ResourceInfo& resource : kernel.entry.resources) formats.push_back(resource.format);
  ir::walk(kernel.body(), [&](const ir::Inst& inst) {
    if (inst.op != ir::Op::TextureAtomic) return;
    const Format format = formats[inst.object];
    if (format == Format::Unknown || format == Format::R32_UINT || format == Format::R32_SINT) return;
    if (format == Format::R32_FLOAT && isFloat(inst.result()->type)) return;
    refuseAt(kernel, inst, "in SPIR-V, an atomic needs the image format r32i, r32ui or r32f, or none");
  });
  return formats;
}

void requireAllowed(const std::set<std::string, std::less<>>& needed, const std::vector<std::string>& allowed) {
  if (allowed.empty()) return;
  const bool allowsKhronos = std::ranges::count(allowed, "KHR") != 0;
  for (const std::string& extension : needed) {
    if (std::ranges::count(allowed, extension) != 0 || (allowsKhronos && extension.starts_with("SPV_KHR_"))) continue;
    refuse("the module needs {0}, which the flags leave out; add -fspv-extension={0}", extension);
  }
}

/// Gives each resource the binding of its place in the list, and each counter one after those.
void bindInOrder(ir::Kernel& kernel, std::vector<Descriptor>& descriptors) {
  for (uint32_t index = 0; index < kernel.entry.resources.size(); ++index) {
    ResourceInfo& resource = kernel.entry.resources[index];
    resource.descriptor = {.binding = index};
    if (!resource.hasCounter) continue;
    resource.descriptor.counter = descriptors.size();
    descriptors.push_back(descriptors[index]);
    descriptors.back().counter = true;
  }
}

uint32_t countStorageBuffers(const ir::Kernel& kernel) {
  uint32_t count = 0;
  for (const ResourceInfo& resource : kernel.entry.resources) {
    if (resource.kind != ResourceKind::StructuredBuffer && resource.kind != ResourceKind::RawBuffer) continue;
    count += std::max(resource.arraySize, 1U) * (resource.hasCounter ? 2 : 1);
  }
  return count;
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
/// Before Vulkan 1.2 even the one for infinities and NaN is an extension, so there it takes -Gis, as in DXC.
void addPortableControls(ir::Kernel& kernel, const Target& portable, const CompileOptions& options) {
  const bool isCore = chooseVersion(kernel, options.vulkan) >= kForVulkan12;
  if (isCore || options.strictFloats) kernel.floats.preservesSpecialValues |= portable.floats.preservesSpecialValues;
  if (options.denormals == Denormals::Flush && !kernel.floats.keepsF32Denormals()) kernel.floats.flushesDenormals |= 32;
  if (options.vulkan.maximalReconvergence) kernel.reconvergence = ir::Reconvergence::Maximal;
}

/// A driver is asked only for the controls that it has. For f32, code makes up for those that it lacks.
void takeDriverControls(ir::Kernel& kernel, const Target& target) {
  if (!target.canKeepF32Denormals) RUN_PASS(passes::emulateDenormals, kernel);
  if ((target.floats.flushesDenormals & 32) == 0) RUN_PASS(passes::emulateFlushing, kernel);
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

void allowAliases(ir::Kernel& kernel) {
  for (ResourceInfo& resource : kernel.entry.resources) {
    const bool isBuffer = resource.kind == ResourceKind::StructuredBuffer || resource.kind == ResourceKind::RawBuffer;
    resource.coherent |= isBuffer && !resource.writable;
  }
}

// Drivers unroll and hoist by their own measures. What is unrolled here frees private arrays and bounds checks.
void optimize(ir::Kernel& kernel) {
  RUN_PASS(passes::allowAddressAliases, kernel);
  // An offset that is a parameter is most often a constant in the caller.
  RUN_PASS(passes::inlineCalls, kernel, std::not_fn(hasVaryingOffsets));
  passes::optimize(kernel, {.unrollBudget = 128, .eagerUnrollBudget = 2048, .hoistInvariants = false});
}

std::vector<uint32_t> write(ir::Kernel kernel, const CompileOptions& options) {
  const Target portable;
  if (!options.vulkan.entryPointName.empty()) kernel.entry.name = options.vulkan.entryPointName;
  if (options.resourcesMayAlias) allowAliases(kernel);
  RUN_PASS(dropDebugOutput, kernel);
  optimize(kernel);
  addPortableControls(kernel, portable, options);
  if (options.vulkan.flattensArrays) RUN_PASS(flattenResourceArrays, kernel);
  RUN_PASS(fixOffsets, kernel);
  const std::vector<Format> formats = declaredFormats(kernel);
  lowerAccesses(kernel, portable, formats);
  lowerTheRest(kernel, portable);

  Function function(kernel, portable, options);
  function.formats = formats;
  controlReconvergence(function.out, kernel.reconvergence);
  Words words = emit(function);
  requireAllowed(function.out.extensions(), options.vulkan.extensions);
  return words;
}

Module specialize(ir::Kernel kernel, const Target& target, const Views& views) {
  RUN_PASS(expandMatrixProducts, kernel);
  takeDriverControls(kernel, target);
  RUN_PASS(flattenGroup, kernel);
  optimize(kernel);
  RUN_PASS(zeroVariables, kernel);
  std::vector<Format> formats;
  Module module{.descriptors = RUN_PASS(splitResourceArrays, kernel, target, views, formats),
                .groupSize = kernel.entry.groupSize};
  // Nothing is bound to it, so its binding is an empty one.
  if (const auto memory = passes::findDeviceMemory(kernel)) module.descriptors[*memory].elements.clear();
  for (ResourceInfo& resource : kernel.entry.resources) {
    resource.pushConstant = resource.textureBuffer = resource.combined = false;
    resource.format = Format::Unknown;
  }
  lowerAccesses(kernel, target, formats);
  if (countStorageBuffers(kernel) < target.mostStorageBuffers) module.tables = RUN_PASS(moveTablesToBuffer, kernel);
  if (!module.tables.empty()) module.descriptors.push_back({.elements = {0}, .tables = true});
  lowerTheRest(kernel, target);
  ir::walk(kernel.body(), [&](const ir::Inst& inst) {
    if (inst.op == ir::Op::BufferAtomic && inst.result()->type == ir::Type::I16)
      module.descriptors[inst.object].wholeWords = true;
  });
  bindInOrder(kernel, module.descriptors);

  CompileOptions options;
  options.resourcesMayAlias = target.resourcesMayAlias;
  Function function(kernel, target, options);
  function.formats = formats;
  module.words = emit(function);
  module.capabilities.assign(function.out.capabilities().begin(), function.out.capabilities().end());
  return module;
}

}  // namespace wavelane::spirv
