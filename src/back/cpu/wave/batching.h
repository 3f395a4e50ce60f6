// Finds the resources whose atomics can be batched; see Batch in dispatch/description.h.
//
// A batch delays a worker's effects, or takes its tickets early. That is safe while no thread can learn what threads of
// other groups have done. So a kernel has no batches if it waits, or has a fence for other groups: either may promise
// someone that an atomic has happened. And a counter is not batched if the kernel reads anything that another group
// writes, by a coherent load or an atomic, since the order of the tickets could then be held against that.
//
// The dispatcher checks the rest: that no other binding shares the memory or the counter.
#pragma once

#include <vector>

#include "back/cpu/dispatch/description.h"
#include "ir/ir.h"

namespace wavelane::cpu {

/// For a kernel that does not wait.
std::vector<Batch> findBatches(const ir::Kernel& kernel);

}  // namespace wavelane::cpu
