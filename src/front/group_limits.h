#pragma once

#include "ir/ir.h"
#include "support/diagnostics.h"

namespace wavelane::front {

/// Reports a group size that is past its language's limits. Only Direct3D has a lower one along z: a Vulkan shader may
/// lay a whole wave of 128 along any axis.
void checkGroupSize(const Size3& size, Location location, Diagnostics& diagnostics,
                    ir::MemoryModel rules = ir::MemoryModel::Direct3D);

/// Sets the entry point's `groupSharedBytes`, and reports the variable that takes it past its language's limit, or the
/// private memory of all the group's threads past ours.
void measureGroupMemory(ir::Kernel& kernel, Diagnostics& diagnostics);

}  // namespace wavelane::front
