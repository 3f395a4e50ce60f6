#pragma once

#include "ir/ir.h"

namespace wavelane::passes {

/// Where a buffer access's offset is a choice between an address and kPastAnyBuffer, gives the access the address, and
/// applies the condition to its effect instead. The CPU can then see that neighbouring threads' addresses are in a row.
bool predicateAccesses(ir::Kernel& kernel);

}  // namespace wavelane::passes
