// An If inside an arm writes its results only in lanes of that arm, so in all others they keep their presets. If one
// of those is the outer If's preset too, the inner result is already the blend that the outer If would make. That
// holds through a chain of inner Ifs, each preset with the result of the last. It fails if some lanes have left the arm
// by another Break of the outer If, as they have written results of their own.
#include "back/cpu/emit/presets.h"

#include <algorithm>

#include "passes/rewrite.h"

namespace wavelane::cpu {

using ir::Inst;
using ir::Op;

Presets::Presets(const WaveForm& form) {
  std::vector<const Inst*> branches;
  std::vector<uint32_t> breaks(form.kernel.instCount());
  ir::walk(form.kernel.body(), [&](const Inst& inst) {
    if (inst.op == Op::Break) ++breaks[inst.target->id];
    if (inst.op != Op::If || inst.results.empty() || !form.uniformity.varies(inst.condition())) return;
    const auto onlyYields = [&](const ir::Region& arm) { return passes::breaks(arm.front(), inst); };
    const auto arm = std::ranges::find_if(inst.regions, onlyYields);
    if (arm == inst.regions.end()) return;
    // A first arm that only leaves an outer construct stays first, which spares it a mask.
    if (arm != inst.regions.begin() && inst.regions[0].front()->op == Op::Break) return;
    presets_[&inst] = arm->front();
    branches.push_back(&inst);
  });
  for (const Inst* branch : branches) {
    const ir::Region& other = branch->regions[1 - firstArmOf(*branch)];
    if (breaks[branch->id] == 2 && passes::breaks(other.back(), *branch)) findPresetsHeld(*branch, other);
  }
}

void Presets::findPresetsHeld(const Inst& branch, const ir::Region& arm) {
  // What each value has in the lanes outside the arm.
  std::unordered_map<const ir::Value*, const ir::Value*> outside;
  const auto outsideOf = [&](const ir::Value* value) { return outside.contains(value) ? outside.at(value) : value; };
  for (const Inst* inner : arm) {
    if (!has(*inner)) continue;
    const Inst& preset = *presets_.at(inner);
    for (size_t i = 0; i < inner->results.size(); ++i) outside[inner->results[i]] = outsideOf(preset.operands[i]);
  }
  const Inst& exit = *arm.back();
  const Inst& preset = *presets_.at(&branch);
  std::vector<bool>& held = held_[&exit];
  for (size_t i = 0; i < exit.operands.size(); ++i) held.push_back(outsideOf(exit.operands[i]) == preset.operands[i]);
}

size_t Presets::firstArmOf(const Inst& branch) const {
  return has(branch) && presets_.at(&branch) == branch.regions[1].front() ? 1 : 0;
}

bool Presets::holdsPreset(const Inst& exit, size_t operand) const {
  const auto found = held_.find(&exit);
  return found != held_.end() && found->second[operand];
}

}  // namespace wavelane::cpu
