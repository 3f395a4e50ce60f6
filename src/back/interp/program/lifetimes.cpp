#include "back/interp/program/lifetimes.h"

#include <algorithm>

namespace wavelane::interp {

using ir::Inst;
using ir::Op;

Lifetimes::Lifetimes(const ir::Kernel& kernel)
    : kernel_(kernel), spans_(kernel.instCount()), lastUses_(kernel.valueCount()), variables_(kernel.variables.size()) {
  uint32_t next = 0;
  number(*kernel.root, nullptr, next);
  std::vector<const Inst*> loops;
  findUses(*kernel.root, loops);
}

void Lifetimes::number(const Inst& inst, const Inst* regionEnd, uint32_t& next) {
  Span& span = spans_[inst.id];
  span.first = next++;
  if (inst.op == Op::Break) ++spans_[inst.target->id].breaks;
  if (has(inst.op, ir::kVariable)) {
    Accesses& accesses = variables_[inst.object];
    if (accesses.first.inst == nullptr) accesses.first = {&inst, regionEnd};
    if (accesses.firstPastDeclare.inst == nullptr && inst.op != Op::Declare)
      accesses.firstPastDeclare = {&inst, regionEnd};
    accesses.last = span.first;
    if (has(inst.op, ir::kWrites)) accesses.writes.push_back(span.first);
  }
  if (has(inst.op, ir::kReads)) {
    span.readsShared = has(inst.op, ir::kVariable) ? kernel_.variables[inst.object].space == ir::Space::GroupShared
                                                   : kernel_.resource(inst).writable;
  }
  for (const ir::Region& region : inst.regions) {
    for (const Inst* nested : region) {
      number(*nested, region.back(), next);
      span.readsShared |= spans_[nested->id].readsShared;
    }
  }
  // A construct's end has a position of its own.
  span.last = span.first;
  if (!inst.regions.empty()) span.last = next++;
}

void Lifetimes::findUses(const Inst& inst, std::vector<const Inst*>& loops) {
  for (const ir::Value* operand : inst.operands) {
    if (operand->isConstant()) continue;
    // The outermost loop that is around the use, and not around the definition.
    const auto around =
        std::ranges::upper_bound(loops, position(*operand->def), {}, [&](const Inst* loop) { return position(*loop); });
    const uint32_t use = around != loops.end() ? spans_[(*around)->id].last : position(inst);
    lastUses_[operand->id] = std::max(lastUses_[operand->id], use);
  }
  for (const ir::Values* defined : {&inst.results, &inst.parameters}) {
    for (const ir::Value* value : *defined) lastUses_[value->id] = spans_[inst.id].last;
  }
  if (inst.op == Op::Loop) loops.push_back(&inst);
  for (const ir::Region& region : inst.regions) {
    for (const Inst* nested : region) findUses(*nested, loops);
  }
  if (inst.op == Op::Loop) loops.pop_back();
}

const Inst* Lifetimes::opening(uint32_t variable) const {
  const Accesses& accesses = variables_[variable];
  const auto precedesTheRest = [&](Placed access) {
    return access.inst != nullptr && accesses.last <= position(*access.regionEnd);
  };
  if (precedesTheRest(accesses.firstPastDeclare)) {
    const Inst& first = *accesses.firstPastDeclare.inst;
    const ir::Variable& declared = kernel_.variables[variable];
    const bool storesAll = first.op == Op::Store && declared.count() == 1 && first.element()->is(0) &&
                           first.operands.size() == declared.components + 1;
    if (storesAll) return &first;
  }
  return precedesTheRest(accesses.first) && accesses.first.inst->op == Op::Declare ? accesses.first.inst : nullptr;
}

bool Lifetimes::isStable(const Inst& load, const ir::Value& result) const {
  const std::vector<uint32_t>& writes = variables_[load.object].writes;
  const auto next = std::ranges::upper_bound(writes, position(load));
  return next == writes.end() || *next > lastUse(result);
}

}  // namespace wavelane::interp
