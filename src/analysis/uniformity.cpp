#include "analysis/uniformity.h"

#include <algorithm>

namespace wavelane::analysis {

using namespace ir;

Uniformity::Uniformity(const Kernel& kernel, const std::function<Rule(const Inst&)>& ruleOf)
    : varying_(kernel.valueCount()), divergent_(kernel.instCount()), leaky_(kernel.instCount()) {
  do {
    changed_ = false;
    visit(*kernel.root, ruleOf);
  } while (changed_);
}

bool Uniformity::anyVaries(std::span<Value* const> values) const {
  return std::ranges::any_of(values, [&](const Value* value) { return varies(value); });
}

void Uniformity::set(std::vector<bool>& flags, uint32_t id) {
  changed_ |= !flags[id];
  flags[id] = true;
}

void Uniformity::propagate(const Values& from, const Values& to) {
  for (size_t i = 0; i < to.size(); ++i) {
    if (varies(from[i])) set(varying_, to[i]->id);
  }
}

void Uniformity::visitBreak(const Inst& exit) {
  const auto target = std::find(enclosing_.rbegin(), enclosing_.rend(), exit.target);
  if (std::any_of(enclosing_.rbegin(), target, [&](const Inst* crossed) { return diverges(crossed); })) {
    set(divergent_, exit.id);
    set(divergent_, exit.target->id);
    std::for_each(enclosing_.rbegin(), target, [&](const Inst* crossed) { leaky_[crossed->id] = true; });
  }
  propagate(exit.operands, exit.target->results);
}

void Uniformity::visit(const Inst& inst, const std::function<Rule(const Inst&)>& ruleOf) {
  if (inst.op == Op::Break) return visitBreak(inst);
  if (inst.op == Op::Continue) return propagate(inst.operands, inst.target->parameters);
  if (inst.op == Op::Call) {
    propagate(inst.operands, inst.target->parameters);
    propagate(inst.target->results, inst.results);
    return;
  }

  const Rule rule = ruleOf(inst);
  bool varying = rule == Rule::Varying;
  if (inst.op == Op::Loop) {
    propagate(inst.operands, inst.parameters);
  } else if (rule == Rule::Operands) {
    varying = anyVaries(inst.operands);
  }
  if (has(inst.op, kConstruct)) {
    if (varying) set(divergent_, inst.id);
    enclosing_.push_back(&inst);
    for (const Region& region : inst.regions) {
      for (const Inst* nested : region) visit(*nested, ruleOf);
    }
    enclosing_.pop_back();
    varying = diverges(&inst);
  }
  if (varying) {
    for (const Value* result : inst.results) set(varying_, result->id);
  }
}

}  // namespace wavelane::analysis
