// Operations across all the lanes of a step.
#pragma once

#include "back/cpu/emit/lanes.h"

namespace wavelane::cpu {

/// The scalar that combines the active lanes. `masks` has one for each register.
Val reduceLanes(Lanes& lanes, ir::Combine combine, ir::Type type, const Terms& values, const Vals& masks);
/// For each lane, what combines the active lanes before it.
Vals prefixLanes(Lanes& lanes, ir::Combine combine, ir::Type type, const Terms& values, const Vals& masks);

/// The results of an instruction whose operation has kWave.
llvm::SmallVector<Terms, 4> emitWave(Lanes& lanes, const ir::Inst& inst, llvm::ArrayRef<Terms> operands,
                                     const Vals& masks);

}  // namespace wavelane::cpu
