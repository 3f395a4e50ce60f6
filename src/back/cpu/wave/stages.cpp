#include "back/cpu/wave/stages.h"

#include <map>
#include <utility>

#include "back/cpu/wave/queries.h"
#include "back/cpu/wave/steps.h"
#include "ir/builder.h"

namespace wavelane::cpu {
namespace {

using namespace ir;
using analysis::Uniformity;
using Rule = Uniformity::Rule;

constexpr uint32_t kMaxRecomputeCost = 40;

/// What may have changed since a stage began.
class Changes {
 public:
  explicit Changes(const Kernel& kernel) : kernel_(kernel) {}

  void note(const Inst& inst) {
    // Other threads' writes become visible, wherever in the stage they stand.
    everything_ |= ordersMemory(kernel_, inst);
    if (!has(inst.op, kWrites)) return;
    // Two writable resources may be the same memory.
    resources_ |= has(inst.op, kResource);
    if (has(inst.op, kVariable)) variables_.insert(inst.object);
  }

  void clear() {
    everything_ = resources_ = false;
    variables_.clear();
  }

  bool mayAffect(const Inst& load) const {
    if (has(load.op, kResource)) return isWritten(kernel_.resource(load)) && (everything_ || resources_);
    return !isIn(kernel_, load, Space::Constant) && (everything_ || variables_.contains(load.object));
  }

 private:
  const Kernel& kernel_;
  bool everything_ = false;
  bool resources_ = false;
  std::unordered_set<uint32_t> variables_;
};

// A uniform load runs for the pack, ahead of its stage, so it cannot follow a change in that stage.
void findLoadsAfterChanges(const Kernel& kernel, const Region& region, std::vector<bool>& found) {
  Changes changes(kernel);
  for (Inst* inst : region) {
    if (isGroupSync(*inst)) {
      changes.clear();
      continue;
    }
    if (has(inst->op, kReads) && changes.mayAffect(*inst)) found[inst->id] = true;
    const bool endsStage = contains(*inst, isGroupSync);
    if (endsStage || escapes(*inst)) {
      for (const Region& nested : inst->regions) findLoadsAfterChanges(kernel, nested, found);
    }
    if (endsStage) {
      changes.clear();
    } else {
      walk(*inst, [&](const Inst& nested) { changes.note(nested); });
    }
  }
}

Uniformity groupUniformity(const Kernel& kernel, const Layout& layout) {
  std::vector<bool> varying(kernel.instCount());
  findLoadsAfterChanges(kernel, kernel.body(), varying);
  const bool packed = layout.groups > 1;
  ir::walk(kernel.body(), [&](const Inst& inst) {
    if (has(inst.op, kConstruct)) {
      varying[inst.id] = !contains(inst, isGroupSync) && !(inst.op == Op::If && escapes(inst));
    } else if (has(inst.op, kPerThread | kAtomic | kConvergent) || isIn(kernel, inst, Space::Private) ||
               (has(inst.op, kResource) && has(inst.op, kReads) && kernel.resource(inst).coherent) ||
               (packed && (isThreadId(inst) || isIn(kernel, inst, Space::GroupShared)))) {
      varying[inst.id] = true;
    }
  });
  return {kernel, [&](const Inst& inst) { return varying[inst.id] ? Rule::Varying : Rule::Operands; }};
}

// If(c){A}{B} becomes Block{ Block{ if (!c) break; A } B }.
void turnIntoBlocks(Kernel& kernel, Inst& branch) {
  const std::vector<Region> arms = std::exchange(branch.regions, std::vector<Region>(1));
  Value* condition = branch.condition();
  branch.op = Op::Block;
  branch.hint = Hint::None;
  branch.operands.clear();
  Builder b(kernel, branch.regions[0]);
  b.location = branch.location;
  b.block([&](Inst* taken) {
    b.exitIf(b(Op::Not, condition), taken);
    for (Inst* inst : arms[0]) b.append(inst);
    return Values{};
  });
  for (Inst* inst : arms[1]) b.append(inst);
}

}  // namespace

Uniformity Stages::analyse(Kernel& kernel, const Layout& layout) {
  for (;;) {
    Uniformity uniformity = groupUniformity(kernel, layout);
    std::vector<Inst*> divergent;
    ir::walk(kernel.body(), [&](Inst& inst) {
      if (inst.op == Op::If && uniformity.varies(inst.condition()) && contains(inst, isGroupSync)) {
        divergent.push_back(&inst);
      }
    });
    if (divergent.empty()) return uniformity;
    for (Inst* branch : divergent) turnIntoBlocks(kernel, *branch);
  }
}

Stages::Stages(Kernel& kernel, const Layout& layout)
    : kernel_(kernel),
      uniformity_(analyse(kernel, layout)),
      recomputeCost_(kernel.valueCount()),
      variableStage_(kernel.variables.size()) {
  planConstruct(*kernel.root);
  shareSlots();
  std::unordered_set<const Inst*> parkedFor;
  findGuards(kernel.body(), parkedFor);
}

bool Stages::runsForPack(const Inst& inst) const {
  if (has(inst.op, kConstruct)) return packConstructs_.contains(&inst);
  return !inst.results.empty() && !uniformity_.varies(inst.result());
}

uint32_t Stages::slotOf(const Value* value) const {
  const auto found = slots_.find(value);
  return found != slots_.end() ? found->second : kNoSlot;
}

void Stages::define(const Value* value, bool kept) {
  if (uniformity_.varies(value)) lives_[value] = {position_, position_, kept ? 0 : stage_, loops_.size(), kept};
}

void Stages::use(const Value* value) {
  const auto found = lives_.find(value);
  if (found == lives_.end()) return;
  Life& life = found->second;
  life.last = position_;
  life.kept |= life.stage != stage_;
  if (life.loopDepth < loops_.size()) loops_[life.loopDepth].usedInside.push_back(value);
}

void Stages::noteCopies(const Values& from, const Values& to) {
  for (size_t i = 0; i < to.size(); ++i) copies_.emplace_back(from[i], to[i]);
}

void Stages::planItem(Inst& item) {
  walk(item, [&](const Inst& inst) {
    for (const Value* operand : inst.operands) use(operand);
    if (inst.op == Op::Break && packConstructs_.contains(inst.target)) noteCopies(inst.operands, inst.target->results);
    if (!isIn(kernel_, inst, Space::Private)) return;
    uint32_t& stage = variableStage_[inst.object];
    const bool startsAfresh = loops_.empty() || inst.op == Op::Declare;
    stage = stage == stage_ || (stage == 0 && startsAfresh) ? stage_ : kSeveral;
  });
  if (item.op == Op::Continue) noteCopies(item.operands, item.target->parameters);

  if (has(item.op, kPure) && item.results.size() == 1 && uniformity_.varies(item.result())) {
    // Integers keep their shape across the lanes when they are recomputed, which a slot would lose.
    uint32_t cost = isFloat(item.result()->type) || item.op == Op::UDiv || item.op == Op::URem ? 13 : 1;
    for (const Value* operand : item.operands) {
      if (uniformity_.varies(operand)) cost += isRecomputed(operand) ? recomputeCost_[operand->id] : kMaxRecomputeCost;
    }
    if (cost <= kMaxRecomputeCost) {
      recomputeCost_[item.result()->id] = cost;
      return;
    }
  }
  for (const Value* result : item.results) define(result, false);
}

void Stages::planConstruct(const Inst& construct) {
  packConstructs_.insert(&construct);
  if (construct.op == Op::Loop) {
    for (const Value* operand : construct.operands) use(operand);
    noteCopies(construct.operands, construct.parameters);
    loops_.emplace_back();
    for (const Value* parameter : construct.parameters) define(parameter, true);
  }
  for (const Region& region : construct.regions) {
    ++stage_;
    planRegion(region);
  }
  ++stage_;
  ++position_;
  if (construct.op == Op::Loop) {
    for (const Value* value : loops_.back().usedInside) lives_[value].last = position_;
    loops_.pop_back();
  }
  for (const Value* result : construct.results) define(result, true);
}

void Stages::planRegion(const Region& region) {
  for (Inst* inst : region) {
    ++position_;
    if (isGroupSync(*inst)) {
      ++stage_;
    } else if (contains(*inst, isGroupSync) || (inst->op == Op::If && !uniformity_.diverges(inst))) {
      planConstruct(*inst);
    } else {
      planItem(*inst);
    }
  }
}

void Stages::shareSlots() {
  struct Slot {
    std::vector<const Value*> values;
    std::map<uint32_t, uint32_t> busy;
  };
  std::vector<Slot> slots(kernel_.valueCount());
  for (const auto& [value, life] : lives_) {
    if (!life.kept) continue;
    slots_[value] = value->id;
    slots[value->id] = {{value}, {{life.first, std::max(life.last, life.first + 1)}}};
  }
  const auto overlaps = [](const Slot& slot, const std::pair<const uint32_t, uint32_t>& life) {
    const auto after = slot.busy.lower_bound(life.second);
    return after != slot.busy.begin() && std::prev(after)->second > life.first;
  };
  for (const auto& [from, to] : copies_) {
    uint32_t small = slotOf(from);
    uint32_t large = slotOf(to);
    if (small == kNoSlot || large == kNoSlot || small == large) continue;
    if (slots[small].values.size() > slots[large].values.size()) std::swap(small, large);
    if (std::ranges::any_of(slots[small].busy, [&](const auto& life) { return overlaps(slots[large], life); }))
      continue;
    slots[large].busy.merge(slots[small].busy);
    for (const Value* value : slots[small].values) {
      slots_[value] = large;
      slots[large].values.push_back(value);
    }
  }
}

void Stages::findGuards(const Region& region, std::unordered_set<const Inst*>& parkedFor) {
  const auto noteParking = [&](Inst& inst) {
    std::unordered_set<const Inst*> inside;
    walk(inst, [&](const Inst& nested) {
      if (&nested != &inst && has(nested.op, kConstruct)) inside.insert(&nested);
      const bool parks = nested.op == Op::Break && uniformity_.parts(&nested);
      if (parks && packConstructs_.contains(nested.target) && !inside.contains(nested.target)) {
        parkedFor.insert(nested.target);
      }
    });
  };
  // A thread that is parked in a stage skips the rest of it at once; only later stages need to ask.
  bool parkedBeforeStage = !parkedFor.empty();
  for (Inst* inst : region) {
    if (parkedBeforeStage) guarded_.insert(inst);
    if (packConstructs_.contains(inst)) {
      if (inst->op == Op::Loop) noteParking(*inst);
      for (const Region& nested : inst->regions) findGuards(nested, parkedFor);
      parkedFor.erase(inst);
    } else {
      noteParking(*inst);
    }
    if (packConstructs_.contains(inst) || isGroupSync(*inst)) parkedBeforeStage = !parkedFor.empty();
  }
}

}  // namespace wavelane::cpu
