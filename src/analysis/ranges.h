// Interval analysis, with which the back ends leave out bounds checks and saturation.
#pragma once

#include <array>
#include <functional>
#include <vector>

#include "analysis/range.h"
#include "ir/ir.h"

namespace wavelane::analysis {

struct RangeOptions {
  /// Whether a branch on this condition tells anything about the values in its arms.
  std::function<bool(const ir::Value*)> trusts = [](const ir::Value*) { return true; };
  DispatchLimits limits;
};

class Ranges {
 public:
  explicit Ranges(const ir::Kernel& kernel, RangeOptions options = {});

  /// Where the value is defined.
  Range of(const ir::Value* value) const;
  /// Of one of the first three operands, where the instruction stands.
  const Range& ofOperand(const ir::Inst& inst, size_t operand) const { return operands_[inst.id][operand]; }
  const Range& ofOperand(const ir::Inst& inst, ir::Role role) const {
    return ofOperand(inst, positionOf(inst.op, role));
  }

 private:
  using Undo = std::vector<std::pair<const ir::Value*, Range>>;

  /// A loop's parameter is first taken never to fall below its start, and never to rise above it.
  struct Guess {
    Range range;
    bool mayFall = false;
    bool mayRise = false;
  };

  Range compute(const ir::Inst& inst) const;
  bool surelyHolds(const ir::Value* condition) const;
  void visit(const ir::Region& region, Undo undo);
  void visitLoop(const ir::Inst& loop);
  void checkGuesses(const ir::Inst& backEdge);
  void assume(const ir::Value* condition, bool holds, Undo& undo);

  const ir::Kernel& kernel_;
  RangeOptions options_;
  std::vector<Range> values_;
  std::vector<std::array<Range, 3>> operands_;
  std::vector<Guess> guesses_;
  bool guessedWrong_ = false;
};

/// A power of two, up to 16, that the value is a multiple of.
uint32_t knownAlignment(const ir::Value* value, int depth = 6);

}  // namespace wavelane::analysis
