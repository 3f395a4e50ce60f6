#pragma once

#include "ir/ir.h"

namespace wavelane::ir {

/// Checks the rules of ir.h and ops.def. A breach is our own fault: the Error shows it in the printed kernel.
void validate(const Kernel& kernel);

}  // namespace wavelane::ir
