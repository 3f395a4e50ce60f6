#pragma once

#include <vector>

#include "ir/ir.h"

namespace wavelane::analysis {

struct DivergentBarrier {
  Location location;
  size_t missingThreads;
};

/// The barriers that some threads of the first group cannot reach, whatever the data, while others can. It sees through
/// no variable, and into no call.
std::vector<DivergentBarrier> findDivergentBarriers(const ir::Kernel& kernel);

}  // namespace wavelane::analysis
