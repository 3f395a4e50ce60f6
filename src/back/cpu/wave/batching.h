// An atomic that cores fight over costs as much as a hundred plain instructions. Where no thread can tell the
// difference, each worker works on memory of its own instead, and settles with the real resource in batches.
#pragma once

#include <vector>

#include "ir/ir.h"

namespace wavelane::cpu {

struct Batch {
  enum class Kind : uint8_t {
    /// Only atomics of one kind touch the resource, and their results are unused: a worker fills a private copy.
    Reduce,
    /// Whole elements are appended and never read: a worker collects them, then moves the counter once.
    Append,
    /// Every thread moves the counter exactly once: a worker reserves the range for its whole run.
    Reserve,
  };

  Kind kind = Kind::Reduce;
  uint32_t resource = 0;
  ir::Combine combine = ir::Combine::Add;
  int32_t perThread = 0;  ///< The most that one thread moves the counter.
};

std::vector<Batch> findBatches(const ir::Kernel& kernel);

}  // namespace wavelane::cpu
