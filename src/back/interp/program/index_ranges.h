// Bounds on a kernel's 32-bit integers, which say what parts of a local vector or array an index can reach.
#pragma once

#include <cstdint>
#include <vector>

#include "ir/ir.h"

namespace wavelane::interp {

/// Unsigned, with both ends included.
struct IndexRange {
  uint64_t least = 0;
  uint64_t most = UINT32_MAX;

  bool holds(uint64_t value) const { return least <= value && value <= most; }
};

/// By value. It follows constants, simple arithmetic, variables that are written once, and loops that count upwards.
std::vector<IndexRange> findIndexRanges(const ir::Kernel& kernel);

}  // namespace wavelane::interp
