#pragma once

#include "front/hlsl/tree/ast.h"
#include "ir/ir.h"

namespace wavelane::hlsl {

/// With `strict`, all of its arithmetic is precise. Throws Failure, Excess or CompileError.
ir::Kernel lowerEntryPoint(Program& program, const EntryPoint& entry, bool strict, Diagnostics& diagnostics);

}  // namespace wavelane::hlsl
