#include "back/cpu/wave/loop_slice.h"

#include <algorithm>
#include <utility>

#include "back/cpu/wave/queries.h"

namespace wavelane::cpu {

using namespace ir;

std::vector<const Inst*> accessesOf(const Inst& inst) {
  std::vector<const Inst*> accesses;
  std::unordered_set<const Inst*> reached;
  std::vector<const Inst*> pending;
  const auto note = [&](const Inst& one) {
    if (has(one.op, kVariable | kResource)) accesses.push_back(&one);
    if (one.op == Op::Call && reached.insert(one.target).second) pending.push_back(one.target);
  };
  note(inst);
  while (!pending.empty()) {
    for (const Inst* function : std::exchange(pending, {})) walk(function->regions[0], note);
  }
  return accesses;
}

LoopSlice::LoopSlice(const Inst& loop, Roots roots) {
  parents_[&loop] = nullptr;
  survey(loop, roots);
  add(&loop);
  while (!pendingInsts_.empty() || !pendingValues_.empty()) {
    for (const Inst* inst : std::exchange(pendingInsts_, {})) addNeedsOf(*inst);
    for (const Value* value : std::exchange(pendingValues_, {})) addSourcesOf(*value);
  }
}

void LoopSlice::survey(const Inst& owner, Roots roots) {
  for (const Region& region : owner.regions) {
    for (const Inst* inst : region) {
      parents_[inst] = &owner;
      if (inst->op == Op::Break) breaks_[inst->target].push_back(inst);
      bool writes = false;
      for (const Inst* access : accessesOf(*inst)) {
        if (!ir::has(access->op, kWrites)) continue;
        writes_[objectOf(*access)].push_back(inst);
        writes = true;
      }
      const bool leavesOuterConstruct = inst->op == Op::Break && !parents_.contains(inst->target);
      if (leavesOuterConstruct || (writes && roots == Roots::ExitsAndWrites)) add(inst);
      survey(*inst, roots);
    }
  }
}

void LoopSlice::add(const Inst* inst) {
  if (parents_.contains(inst) && insts_.insert(inst).second) pendingInsts_.push_back(inst);
}

void LoopSlice::add(const Value* value) {
  if (parents_.contains(value->def) && values_.insert(value).second) pendingValues_.push_back(value);
}

// Whether an instruction runs depends on the constructs around it, and on the Breaks that cut them short.
void LoopSlice::addNeedsOf(const Inst& inst) {
  add(parents_.at(&inst));
  for (const Inst* exit : breaks_[&inst]) add(exit);
  if (inst.op == Op::Loop || inst.op == Op::Break) return;
  for (const Value* operand : inst.operands) add(operand);
  for (const Inst* access : accessesOf(inst)) {
    if (!ir::has(access->op, kReads)) continue;
    for (const Inst* write : std::exchange(writes_[objectOf(*access)], {})) add(write);
  }
}

void LoopSlice::addSourcesOf(const Value& value) {
  const Inst& def = *value.def;
  add(&def);
  if (!ir::has(def.op, kConstruct)) return;
  const auto indexIn = [&](const Values& values) {
    return static_cast<size_t>(std::ranges::find(values, &value) - values.begin());
  };
  if (const size_t index = indexIn(def.parameters); index < def.parameters.size()) {
    add(def.operands[index]);
    if (const Inst* last = def.regions[0].back(); last->op == Op::Continue) add(last->operands[index]);
    return;
  }
  const size_t index = indexIn(def.results);
  for (const Inst* exit : breaks_[&def]) add(exit->operands[index]);
}

}  // namespace wavelane::cpu
