// In `x = old; if (varying) x = ...`, one arm of the If only passes values on. It is emitted first and sets the results
// in all lanes: those are the presets. The other arm blends its values over them, or costs nothing if it is skipped.
#pragma once

#include <unordered_map>
#include <vector>

#include "back/cpu/wave/wave_form.h"

namespace wavelane::cpu {

class Presets {
 public:
  explicit Presets(const WaveForm& form);

  bool has(const ir::Inst& construct) const { return presets_.contains(&construct); }
  size_t firstArmOf(const ir::Inst& branch) const;
  /// Whether that operand of a Break has its target's preset in the lanes of the other arm, and so needs no blend.
  bool holdsPreset(const ir::Inst& exit, size_t operand) const;

 private:
  void findPresetsHeld(const ir::Inst& branch, const ir::Region& arm);

  /// For each If, the Break that sets its presets.
  std::unordered_map<const ir::Inst*, const ir::Inst*> presets_;
  /// For the Break that ends the other arm, a flag for each operand.
  std::unordered_map<const ir::Inst*, std::vector<bool>> held_;
};

}  // namespace wavelane::cpu
