#include "back/interp/resource_indices.h"

#include <utility>

#include "ir/builder.h"

namespace wavelane::interp {
namespace {

void restateIn(ir::Kernel& kernel, ir::Region& region) {
  const ir::Region original = std::exchange(region, {});
  ir::Builder builder(kernel, region);
  // Loading a struct takes many instructions with one index, and the first speaks for them all.
  const ir::Inst* latest = nullptr;
  const auto restate = [&](uint32_t resource, ir::Value* index) {
    if (kernel.entry.resources[resource].arraySize == 0) return;
    if (latest != nullptr && latest->object == resource && latest->ifTrue() == index) return;
    ir::Inst* mark = builder.emit(ir::Op::Select, {builder.boolean(true), index, index}, {index->type});
    mark->hint = ir::Hint::ResourceIndex;
    mark->object = resource;
    latest = mark;
  };
  for (ir::Inst* inst : original) {
    builder.location = inst->location;
    if (has(inst->op, ir::kResource)) restate(inst->object, inst->arrayIndex());
    if (has(inst->op, ir::kSampler)) restate(inst->sampler, inst->samplerIndex());
    for (ir::Region& nested : inst->regions) restateIn(kernel, nested);
    region.push_back(inst);
  }
}

}  // namespace

void restateResourceIndices(ir::Kernel& kernel) { restateIn(kernel, kernel.body()); }

}  // namespace wavelane::interp
