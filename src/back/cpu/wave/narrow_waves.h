#pragma once

#include "ir/ir.h"

namespace wavelane::cpu {

/// Lets several waves that are narrower than a register run side by side in it, and gives the lanes of them all, which
/// the kernel then sees as one wave. Each wave operation is rewritten to stay within its own run of lanes.
///
/// To run waves in lockstep is one of the orders that a GPU might choose, unless one waits for another. So the kernel
/// must not wait. One with a prefix or a matrix product is left as it is.
unsigned packNarrowWaves(ir::Kernel& kernel, unsigned waveSize, unsigned registerLanes);

}  // namespace wavelane::cpu
