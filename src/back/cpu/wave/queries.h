// Small questions about the IR that several of the wave passes ask.
#pragma once

#include <algorithm>
#include <vector>

#include "ir/ir.h"

namespace wavelane::cpu {

template <class Predicate>
bool contains(const ir::Inst& inst, Predicate&& matches) {
  return matches(inst) || std::ranges::any_of(inst.regions, [&](const ir::Region& region) {
           return std::ranges::any_of(region, [&](const ir::Inst* nested) { return contains(*nested, matches); });
         });
}

/// Visits an instruction and all that it holds.
template <class Visitor>
void walk(ir::Inst& inst, Visitor&& visit) {
  visit(inst);
  for (const ir::Region& region : inst.regions) ir::walk(region, visit);
}

inline bool isIn(const ir::Kernel& kernel, const ir::Inst& inst, ir::Space space) {
  return has(inst.op, ir::kVariable) && kernel.variables[inst.object].space == space;
}

/// Tells variables and resources apart.
inline uint64_t objectOf(const ir::Inst& access) {
  return uint64_t{access.object} * 2 + (has(access.op, ir::kResource) ? 1 : 0);
}

/// Whether the resource's contents may change during a dispatch.
inline bool isWritten(const ResourceInfo& resource) { return resource.writable || resource.coherent; }

/// Whether the dispatcher pads the resource to its declared size. It copies to do so, which a write would not reach.
inline bool isPaddedConstants(const ResourceInfo& resource) {
  return resource.kind == ResourceKind::ConstantBuffer && resource.arraySize == 0 && !resource.writable;
}

inline bool fencesOtherGroups(const ir::Inst& inst) {
  return inst.op == ir::Op::Barrier && inst.barrier.resources && inst.barrier.memory == ir::Scope::Device;
}

/// Whether it matters to the instruction which threads make up a wave.
inline bool seesWave(const ir::Inst& inst) {
  if (inst.op != ir::Op::Barrier) return has(inst.op, ir::kWave);
  return inst.barrier.execution == ir::Scope::Wave || inst.barrier.memory == ir::Scope::Wave;
}

/// Whether the instruction may be how this thread learns that another has written something, or tells another so.
inline bool ordersMemory(const ir::Kernel& kernel, const ir::Inst& inst) {
  const bool isCoherentAccess =
      has(inst.op, ir::kResource) && !has(inst.op, ir::kPure) && kernel.resource(inst).coherent;
  return isCoherentAccess || has(inst.op, ir::kAtomic) ||
         isOneOf(inst.op, {ir::Op::Barrier, ir::Op::Poll, ir::Op::Call});
}

/// Whether a Break in the construct leaves for one around it.
inline bool escapes(const ir::Inst& construct) {
  std::vector<const ir::Inst*> inside;
  return contains(construct, [&](const ir::Inst& inst) {
    if (has(inst.op, ir::kConstruct)) inside.push_back(&inst);
    return inst.op == ir::Op::Break && std::find(inside.rbegin(), inside.rend(), inst.target) == inside.rend();
  });
}

/// By value id.
inline std::vector<uint32_t> countUses(const ir::Kernel& kernel) {
  std::vector<uint32_t> uses(kernel.valueCount());
  ir::walk(kernel.body(), [&](const ir::Inst& inst) {
    for (const ir::Value* operand : inst.operands) ++uses[operand->id];
  });
  return uses;
}

}  // namespace wavelane::cpu
