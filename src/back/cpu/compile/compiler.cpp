#include "back/cpu/compile/compiler.h"

#include <utility>

#include "back/cpu/compile/machine_code.h"
#include "back/cpu/wave/batching.h"
#include "back/cpu/wave/narrow_waves.h"
#include "back/cpu/wave/plan_layouts.h"
#include "back/cpu/wave/polling.h"
#include "back/cpu/wave/queries.h"
#include "back/cpu/wave/rewrites.h"
#include "passes/run_pass.h"

namespace wavelane::cpu {
namespace {

uint32_t unitBytesOf(const ResourceInfo& resource) {
  if (resource.kind == ResourceKind::StructuredBuffer) return resource.element.size;
  return resource.kind == ResourceKind::RawBuffer || resource.kind == ResourceKind::ConstantBuffer ? 1 : 0;
}

std::vector<ResourceDescription> describeResources(const ir::Kernel& kernel) {
  std::vector<ResourceDescription> described;
  for (const ResourceInfo& resource : kernel.entry.resources)
    described.push_back({.unitBytes = unitBytesOf(resource), .writable = resource.writable});
  ir::walk(kernel.body(), [&](const ir::Inst& inst) {
    if (inst.op != ir::Op::BufferLoad) return;
    const ResourceInfo& resource = kernel.resource(inst);
    if (isPaddedConstants(resource)) described[inst.object].uncheckedBytes = resource.element.size;
  });
  return described;
}

}  // namespace

std::string symbolOf(const std::string& entryPoint) { return "wavelane." + entryPoint; }

Compiler::Compiler(ir::Kernel kernel, const Target& target, unsigned waveSize)
    : target_(target), kernel_(std::move(kernel)) {
  if (kernel_.entry.waveSize != 0) waveSize = kernel_.entry.waveSize;
  const uint32_t declaredWidth = kernel_.entry.groupSize[0];
  optimizeThreads(kernel_, waveSize);
  const bool waits = hasPollingLoop(kernel_);
  if (!waits) RUN_PASS(splitOddGroups, kernel_);
  if (!waits) waveSize = RUN_PASS(packNarrowWaves, kernel_, waveSize, target.width);
  RUN_PASS(liftSurvivingArms, kernel_);
  // Stages would need a copy of a function's variables for each step, which is what a resumable wave has.
  const bool resumable = waits || (!kernel_.functions().empty() && contains(*kernel_.root, ir::isGroupSync));
  description_ = {.threadsPerGroup = kernel_.threadsPerGroup(),
                  .groupsPerDeclaredGroup = declaredWidth / kernel_.entry.groupSize[0],
                  .resumable = resumable,
                  .layouts = planLayouts(kernel_, target, waveSize, waits, resumable),
                  .resources = describeResources(kernel_)};
  if (!resumable) description_.batches = findBatches(kernel_);
}

WaveForm Compiler::waveForm(const Variant& variant) const {
  WaveForm form = toWaveForm(kernel_, variant.layout, description_.resumable);
  if (variant.batched) form.batches = description_.batches;
  return form;
}

Object Compiler::compile(const Variant& variant) const { return makeObject(waveForm(variant), target_); }

}  // namespace wavelane::cpu
