#pragma once

#include <functional>
#include <span>
#include <vector>

#include "ir/ir.h"

namespace wavelane::analysis {

/// Which values may differ among threads that run together, and where those threads may part. The set of threads is
/// the caller's choice: a group when barriers are split, the lanes of a step when code is emitted.
class Uniformity {
 public:
  enum class Rule : uint8_t {
    Operands,  ///< The results vary if an operand does.
    Varying,   ///< For a construct: it diverges.
    Uniform,
  };

  Uniformity(const ir::Kernel& kernel, const std::function<Rule(const ir::Inst&)>& ruleOf);

  bool varies(const ir::Value* value) const { return !value->isConstant() && varying_[value->id]; }
  bool anyVaries(std::span<ir::Value* const> values) const;
  /// Threads may reach the construct's end at different times, so its results vary.
  bool diverges(const ir::Inst* construct) const { return divergent_[construct->id]; }
  /// The Break passes through a construct that diverges, so other threads may stay behind.
  bool parts(const ir::Inst* exit) const { return divergent_[exit->id]; }
  /// Some threads may leave the construct for an outer one while others go on to its end.
  bool leaks(const ir::Inst* construct) const { return leaky_[construct->id]; }

 private:
  void visit(const ir::Inst& inst, const std::function<Rule(const ir::Inst&)>& ruleOf);
  void visitBreak(const ir::Inst& exit);
  void propagate(const ir::Values& from, const ir::Values& to);
  void set(std::vector<bool>& flags, uint32_t id);

  std::vector<bool> varying_;
  std::vector<bool> divergent_;
  std::vector<bool> leaky_;
  std::vector<const ir::Inst*> enclosing_;
  bool changed_ = false;
};

}  // namespace wavelane::analysis
