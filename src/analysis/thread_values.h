#pragma once

#include <bitset>
#include <span>
#include <unordered_map>
#include <vector>

#include "ir/ir.h"

namespace wavelane::analysis {

/// A set of a group's threads, by LocalIndex.
using Threads = std::bitset<1024>;

Threads allThreads(const ir::Kernel& kernel);

/// Computes, for each thread of a group, the values that follow from its place there. Indices and conditions are short
/// formulas, so it gives up on long ones, and after a fixed amount of work.
class ThreadValues {
 public:
  enum class Where : uint8_t {
    EveryGroupOfAnyDevice,  ///< So no group id is known, nor a float, which a GPU may round in its own way.
    FirstGroup,
  };

  ThreadValues(const ir::Kernel& kernel, Where where) : kernel_(kernel), where_(where) {}

  /// One for each thread, or none.
  std::span<const uint64_t> of(const ir::Value* value) { return find(value, 0); }
  /// The threads in which the condition is known to have this value.
  Threads where(const ir::Value* condition, bool holds);

 private:
  std::span<const uint64_t> find(const ir::Value* value, unsigned depth);
  std::vector<uint64_t> compute(const ir::Value& value, unsigned depth);

  const ir::Kernel& kernel_;
  const Where where_;
  std::unordered_map<const ir::Value*, std::vector<uint64_t>> known_;
  size_t computed_ = 0;
};

}  // namespace wavelane::analysis
