#pragma once

#include "back/cpu/emit/lanes.h"

namespace wavelane::cpu {

/// The results of a WaveMultiply.
llvm::SmallVector<Terms, 4> emitMatrixProduct(Lanes& lanes, const ir::Inst& inst, llvm::ArrayRef<Terms> operands);

}  // namespace wavelane::cpu
