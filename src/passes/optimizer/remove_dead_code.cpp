// Mark and sweep. A loop always stays, as it may be waiting for something; so does what decides when it ends.
#include "passes/inline_calls.h"
#include "passes/passes.h"
#include "passes/rewrite.h"

namespace wavelane::passes {
namespace {

using namespace ir;

class Sweeper {
 public:
  explicit Sweeper(Kernel& kernel)
      : kernel_(kernel),
        facts_(kernel.instCount()),
        liveValues_(kernel.valueCount()),
        positions_(kernel.valueCount()),
        variables_(kernel.variables.size()) {}

  bool run() {
    survey(*kernel_.root);
    while (!pending_.empty()) {
      const Inst* inst = pending_.back();
      pending_.pop_back();
      markNeedsOf(*inst);
      while (!pendingValues_.empty()) {
        const Value* value = pendingValues_.back();
        pendingValues_.pop_back();
        markSourcesOf(*value);
      }
    }
    compactVariables();
    sweep(*kernel_.root);
    return changed_;
  }

 private:
  struct Facts {
    const Inst* parent = nullptr;
    Region breaks;
    bool live = false;
  };
  struct VariableFacts {
    std::vector<const Inst*> writes;
    bool read = false;
    uint32_t newIndex = 0;
  };

  void survey(const Inst& owner) {
    for (const Values* defined : {&owner.results, &owner.parameters}) {
      for (uint32_t i = 0; i < defined->size(); ++i) positions_[(*defined)[i]->id] = i;
    }
    for (const Region& region : owner.regions) {
      for (Inst* inst : region) {
        facts_[inst->id].parent = &owner;
        if (inst->op == Op::Break) facts_[inst->target->id].breaks.push_back(inst);
        if (has(inst->op, kVariable) && has(inst->op, kWrites)) {
          variables_[inst->object].writes.push_back(inst);
        } else if (has(inst->op, kWrites) || inst->op == Op::Loop ||
                   (inst->op == Op::Break && inst->target != &owner)) {
          mark(inst);
        }
        survey(*inst);
      }
    }
  }

  void mark(const Inst* inst) {
    if (inst != nullptr && !std::exchange(facts_[inst->id].live, true)) pending_.push_back(inst);
  }
  void mark(const Value* value) {
    if (value->isConstant() || liveValues_[value->id]) return;
    liveValues_[value->id] = true;
    pendingValues_.push_back(value);
  }

  void markNeedsOf(const Inst& inst) {
    mark(facts_[inst.id].parent);
    if (inst.op == Op::Call) mark(inst.target);
    // A function keeps its signature, and so does a call.
    if (inst.op == Op::Function || inst.op == Op::Call) {
      for (const Value* result : inst.results) mark(result);
    }
    if (inst.op == Op::Loop || inst.op == Op::Break) return;
    for (const Value* operand : inst.operands) mark(operand);
    if (has(inst.op, kVariable) && has(inst.op, kReads) && !std::exchange(variables_[inst.object].read, true)) {
      for (const Inst* write : variables_[inst.object].writes) mark(write);
    }
  }

  void markSourcesOf(const Value& value) {
    const Inst& def = *value.def;
    mark(&def);
    if (!has(def.op, kConstruct)) return;
    const uint32_t i = positions_[value.id];
    if (i < def.parameters.size() && def.parameters[i] == &value) {
      if (def.op == Op::Function) return;
      mark(def.operands[i]);
      if (const Inst* last = def.regions[0].back(); last->op == Op::Continue) mark(last->operands[i]);
    } else {
      for (const Inst* exit : facts_[def.id].breaks) mark(exit->operands[i]);
    }
  }

  void compactVariables() {
    std::vector<Variable> kept;
    for (size_t i = 0; i < variables_.size(); ++i) {
      variables_[i].newIndex = static_cast<uint32_t>(kept.size());
      if (variables_[i].read) kept.push_back(std::move(kernel_.variables[i]));
    }
    changed_ |= kept.size() != variables_.size();
    kernel_.variables = std::move(kept);
  }

  std::vector<bool> liveAmong(const Values& values) {
    std::vector<bool> live;
    for (const Value* value : values) live.push_back(liveValues_[value->id]);
    changed_ |= std::ranges::find(live, false) != live.end();
    return live;
  }

  void sweep(Inst& owner) {
    const std::vector<bool> results = liveAmong(owner.results);
    keepOnly(owner.results, results);
    for (Inst* exit : facts_[owner.id].breaks) keepOnly(exit->operands, results);
    if (owner.op == Op::Loop) {
      const std::vector<bool> parameters = liveAmong(owner.parameters);
      keepOnly(owner.parameters, parameters);
      keepOnly(owner.operands, parameters);
      if (Inst* last = owner.regions[0].back(); last->op == Op::Continue) keepOnly(last->operands, parameters);
    }
    const auto dead = [&](const Inst* inst) { return !facts_[inst->id].live && !has(inst->op, kTerminator); };
    for (Region& region : owner.regions) {
      changed_ |= std::erase_if(region, dead) != 0;
      for (Inst* inst : region) {
        if (has(inst->op, kConstruct)) sweep(*inst);
        if (has(inst->op, kVariable)) inst->object = variables_[inst->object].newIndex;
        if (inst->op == Op::Load || inst->op == Op::BufferLoad) trim(*inst);
      }
    }
  }

  /// Drops the unused components at either end.
  void trim(Inst& load) {
    Values& results = load.results;
    const size_t before = results.size();
    const auto live = [&](const Value* value) -> bool { return liveValues_[value->id]; };
    while (!live(results.back())) results.pop_back();
    const auto skipped = static_cast<uint32_t>(std::ranges::find_if(results, live) - results.begin());
    if (skipped != 0 && advance(load, skipped)) results.erase(results.begin(), results.begin() + skipped);
    changed_ |= results.size() != before;
  }

  bool advance(Inst& load, uint32_t components) {
    if (load.op == Op::Load) {
      load.set(Immediate::Component, load.component() + components);
      return true;
    }
    const Value* offset = load.offset();
    const uint64_t advanced = offset->bits + uint64_t{components} * byteSize(load.result()->type);
    if (!offset->isConstant() || advanced > UINT32_MAX) return false;
    load.setOperand(Role::Offset, kernel_.constant(Type::I32, advanced));
    return true;
  }

  Kernel& kernel_;
  std::vector<Facts> facts_;
  std::vector<bool> liveValues_;
  std::vector<uint32_t> positions_;  ///< Of a value among its instruction's results or parameters.
  std::vector<VariableFacts> variables_;
  std::vector<const Inst*> pending_;
  std::vector<const Value*> pendingValues_;
  bool changed_ = false;
};

}  // namespace

bool removeDeadCode(Kernel& kernel) {
  const bool removedFunctions = removeUncalledFunctions(kernel);
  return Sweeper(kernel).run() || removedFunctions;
}

}  // namespace wavelane::passes
