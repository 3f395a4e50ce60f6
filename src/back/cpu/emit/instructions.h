#pragma once

#include "back/cpu/emit/emit.h"
#include "back/cpu/emit/resources.h"
#include "back/cpu/emit/subroutines.h"
#include "back/cpu/emit/variables.h"

namespace wavelane::cpu {

/// Holds the Terms of the wave form's values, and emits every instruction that is not control flow.
class Instructions {
 public:
  Instructions(Lanes& lanes, llvm::Function& function, const WaveForm& form, Report& report);

  /// `masks` has the active lanes of each register.
  void emit(const ir::Inst& inst, const Vals& masks);

  const Terms& operator[](const ir::Value* value);
  void define(const ir::Value* value, Terms terms) { values_[value->id] = std::move(terms); }
  /// How many Terms stand for the value.
  unsigned partsOf(const ir::Value* value) const { return form_.uniformity.varies(value) ? l_.layout.parts() : 1; }

 private:
  llvm::SmallVector<Term, 8> operandsOf(const ir::Inst& inst, unsigned part);
  Variables::Access accessOf(const ir::Inst& inst, unsigned component, unsigned part, Val mask);
  bool hasVaryingOperand(const ir::Inst& inst) const;
  bool hasVaryingAddress(const ir::Inst& inst) const;
  Val launchValue(const ir::Inst& inst);
  void fence(const ir::Inst& inst);
  Route load(const ir::Inst& inst, const Vals& masks);
  Route store(const ir::Inst& inst, const Vals& masks);
  Route atomic(const ir::Inst& inst, const Vals& masks);

  Lanes& l_;
  llvm::Function& function_;
  const WaveForm& form_;
  Report& report_;
  const passes::Ranges ranges_;
  const std::vector<uint32_t> uses_;
  Val zeros_;
  Variables variables_;
  Resources resources_;
  Subroutines subroutines_;
  bool callsSubroutines_ = false;
  std::vector<Terms> values_;
  /// The masks under which each Increment gave out consecutive numbers.
  std::unordered_map<const ir::Value*, Vals> counted_;
};

}  // namespace wavelane::cpu
