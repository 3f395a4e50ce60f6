// The inliner, for all front ends and back ends.
#pragma once

#include <functional>

#include "ir/ir.h"

namespace wavelane::passes {

/// Whether a back end can take this instruction inside a function that stays one.
using Callable = std::function<bool(const ir::Inst&)>;

/// Replaces calls with copies of their functions, and notes each call in Kernel::callSites. A large function that is
/// called from many places stays, if `callable` accepts all its instructions; with no `callable`, none stays.
///
/// Throws InputError, before it copies anything, if the kernel would grow past the limit.
bool inlineCalls(ir::Kernel& kernel, const Callable& callable = {});

/// What every back end wants inlined: all but the large functions that have no barrier.
bool inlineSmallCalls(ir::Kernel& kernel);

bool removeUncalledFunctions(ir::Kernel& kernel);

}  // namespace wavelane::passes
