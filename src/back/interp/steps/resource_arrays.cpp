// An index into an array of resources picks a descriptor. A GPU does not check its range, and some read it only once
// for a whole wave unless the shader says otherwise.
#include <algorithm>

#include "back/interp/machine/machine.h"
#include "back/interp/steps/steps.h"

namespace wavelane::interp {
namespace {

uint32_t lengthOf(const Group& group, uint32_t resource) {
  const ResourceInfo& info = group.program.kernel.entry.resources[resource];
  if (info.arraySize != ResourceInfo::kUnbounded) return info.arraySize;
  // Samplers are compiled into the kernel, and a dispatch does not say how many there are.
  if (info.kind == ResourceKind::Sampler) return UINT32_MAX;
  return group.run.dispatch.bindings[resource].count;
}

void checkRange(Strand& strand, const Site& site, const Register& index) {
  const uint32_t length = lengthOf(strand.group, site.inst->object);
  if (index.uniform() && index[0] < length) return;
  for (const uint32_t lane : strand.lanes()) {
    if (index[lane] < length) continue;
    if (Incident* incident = strand.report(Problem::PastResourceArray, site, lane)) incident->size = {length};
  }
}

void checkUniformity(Strand& strand, const Site& site, const Register& index) {
  strand.forEachWave([&](Lanes wave) {
    const auto other = std::ranges::find_if(wave, [&](uint32_t lane) { return index[lane] != index[wave[0]]; });
    if (other == wave.end()) return;
    if (Incident* incident = strand.report(Problem::NonUniformIndex, site, wave[0]))
      incident->size = {*other, index[*other]};
  });
}

}  // namespace

const Step* checkResourceIndex(Strand& strand, const Step* step) {
  const Site& site = *step->site;
  const Register& index = strand[site.operand(ir::Role::IfTrue).low];
  checkRange(strand, site, index);
  if (!index.uniform() && !strand.group.program.sharing.markedNonUniform[site.inst->id])
    checkUniformity(strand, site, index);
  return step + 1;
}

}  // namespace wavelane::interp
