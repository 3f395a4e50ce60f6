#pragma once

#include <vector>

#include "ir/ir.h"
#include "wavelane/error.h"

namespace wavelane::interp {

/// A warning for each barrier that some threads of the first group cannot reach, whatever the data, while others can.
std::vector<Diagnostic> warnOfDivergentBarriers(const ir::Kernel& kernel);

}  // namespace wavelane::interp
