#pragma once

#include "back/cpu/dispatch/layout.h"
#include "back/cpu/target.h"
#include "ir/ir.h"

namespace wavelane::cpu {

/// A step is exactly one wave wherever a shader could tell: if it has wave operations or wave barriers, or `waits`.
/// A `resumable` kernel runs one group at a time.
Layouts planLayouts(const ir::Kernel& kernel, const Target& target, unsigned waveSize, bool waits, bool resumable);

}  // namespace wavelane::cpu
