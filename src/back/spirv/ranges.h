// What is known of 32-bit integers, so that most bounds checks can be left out and wide accesses proved aligned.
#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "ir/ir.h"

namespace wavelane::spirv {

/// Unsigned and inclusive.
struct Range {
  uint32_t low = 0;
  uint32_t high = UINT32_MAX;
};

/// Looks only a few instructions back from each value, and at the nearest conditions that lead to its use.
class Ranges {
 public:
  explicit Ranges(const ir::Kernel& kernel);

  /// Of a value where one of the kernel's original instructions runs.
  Range at(const ir::Inst& inst, const ir::Value* value) const;

 private:
  struct Fact {
    const ir::Inst* comparison;
    bool holds;
    const Fact* earlier;
  };

  void collect(const ir::Region& region, const Fact* facts);
  const Fact* assume(const ir::Value* condition, bool holds, const Fact* facts, int depth = 3);
  Range of(const ir::Value* value, const Fact* facts, int depth) const;
  Range defined(const ir::Value* value, const Fact* facts, int depth) const;
  Range ofParameter(const ir::Value* parameter, int depth) const;
  Range narrowed(Range range, const ir::Value* value, const Fact& fact, int depth) const;

  const ir::Kernel& kernel_;
  std::deque<Fact> facts_;
  std::vector<const Fact*> factsAt_;
  std::vector<const ir::Inst*> continues_;  ///< By loop, whose region a pass may be rebuilding.
};

/// A power of two, up to 16, that the value is a multiple of.
uint32_t knownAlignment(const ir::Value* value, int depth = 6);

}  // namespace wavelane::spirv
