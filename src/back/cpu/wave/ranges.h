#pragma once

#include <limits>
#include <vector>

#include "back/cpu/wave/uniformity.h"

namespace wavelane::cpu {

/// Bounds on an i32 as a signed number, or on an f32.
struct Range {
  double low = -std::numeric_limits<double>::infinity();
  double high = std::numeric_limits<double>::infinity();
  bool mayBeNan = true;

  bool within(double least, double most) const { return !mayBeNan && low >= least && high <= most; }
};

/// Interval analysis of the wave form, which spares bounds checks and saturation. The bounds hold in idle lanes too,
/// since those compute along with the rest; that is why only uniform conditions narrow them.
class Ranges {
 public:
  Ranges(const ir::Kernel& kernel, const Uniformity& uniformity, unsigned lanes);

  /// Of one of the first three operands, where the instruction stands.
  const Range& ofOperand(const ir::Inst& inst, size_t operand) const { return operands_[inst.id][operand]; }

 private:
  using Undo = std::vector<std::pair<const ir::Value*, Range>>;

  Range of(const ir::Value* value) const;
  Range compute(const ir::Inst& inst) const;
  Range computeInteger(const ir::Inst& inst, const Range& a, const Range& b) const;
  void visit(const ir::Region& region, Undo undo);
  void visitLoop(const ir::Inst& loop);
  void assume(const ir::Value* condition, bool holds, Undo& undo);

  const Uniformity& uniformity_;
  unsigned lanes_;
  bool splitGroups_;  ///< splitOddGroups may have multiplied the number of groups.
  std::vector<Range> values_;
  std::vector<std::array<Range, 3>> operands_;
  std::vector<bool> mayFall_;
  bool guessedWrong_ = false;
};

}  // namespace wavelane::cpu
