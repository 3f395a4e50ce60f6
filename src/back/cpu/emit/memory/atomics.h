#pragma once

#include "back/cpu/emit/memory/site.h"

namespace wavelane::cpu {

struct Atomic {
  ir::Combine combine;
  ir::Type type;
  /// The operand, then any comparand.
  llvm::ArrayRef<Terms> operands;
  bool resultUsed;
};

/// `sites` and `masks` have one for each register. Memory that is `owned` needs no lock.
Route emitAtomic(Lanes& lanes, const Atomic& atomic, llvm::ArrayRef<Site> sites, const Vals& masks, Val zeros,
                 Terms& old);

}  // namespace wavelane::cpu
