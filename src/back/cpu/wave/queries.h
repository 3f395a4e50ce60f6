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
