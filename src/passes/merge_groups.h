// A GPU starts groups at a fixed rate, whatever their size: on an H100, one in about 0.6 ns. A short kernel with
// 8x8 groups is done sooner than that, so several of its groups run as one. That is safe for a kernel
// with no groupshared memory, barriers or waves, in which a thread can tell its group only by its ids.
#pragma once

#include <compare>

#include "ir/ir.h"

namespace wavelane::passes {

/// So many neighbouring groups along one axis.
struct Merge {
  uint32_t axis = 0;
  uint32_t groups = 1;

  auto operator<=>(const Merge&) const = default;
};

/// How many groups of an optimised kernel may be merged: 1 unless it is short and its threads are independent.
uint32_t mergeLimit(const ir::Kernel& kernel);
/// One that divides the dispatch, if that is large enough to fill the GPU afterwards.
Merge chooseMerge(const Size3& groups, uint32_t limit);
/// Every thread keeps its ids.
void mergeGroups(ir::Kernel& kernel, Merge merge);

}  // namespace wavelane::passes
