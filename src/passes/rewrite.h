// What the passes share.
#pragma once

#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

#include "ir/builder.h"

namespace wavelane::passes {

/// Values keep no list of their uses. A pass notes replacements here and applies them as it walks forward.
class Substitution {
 public:
  /// A null `to` withdraws the replacement.
  void set(const ir::Value* from, ir::Value* to) {
    if (from->id >= replacements_.size()) replacements_.resize(2 * size_t{from->id} + 1);
    replacements_[from->id] = to;
  }
  void set(const ir::Values& from, const ir::Values& to) {
    for (size_t i = 0; i < from.size(); ++i) set(from[i], to[i]);
  }

  ir::Value* operator()(ir::Value* value) const {
    while (value->id < replacements_.size() && replacements_[value->id] != nullptr) value = replacements_[value->id];
    return value;
  }
  void apply(ir::Inst& inst) const {
    for (ir::Value*& operand : inst.operands) operand = (*this)(operand);
  }

 private:
  ir::Values replacements_;
};

/// Drops the values whose flag is not set.
inline void keepOnly(ir::Values& values, const std::vector<bool>& keep) {
  size_t kept = 0;
  for (size_t i = 0; i < values.size(); ++i) {
    if (keep[i]) values[kept++] = values[i];
  }
  values.resize(kept);
}

inline bool breaks(const ir::Inst* inst, const ir::Inst& construct) {
  return inst->op == ir::Op::Break && inst->target == &construct;
}

inline ir::Inst* newBreak(ir::Kernel& kernel, ir::Inst& construct, ir::Values operands = {}) {
  ir::Inst* inst = kernel.newInst(ir::Op::Break, construct.location);
  inst->target = &construct;
  inst->operands = std::move(operands);
  return inst;
}

/// A terminator for a place that no thread reaches.
inline ir::Inst* newUnreachable(ir::Kernel& kernel, ir::Inst& construct) {
  ir::Inst* inst = newBreak(kernel, construct);
  for (const ir::Value* result : construct.results) inst->operands.push_back(kernel.constant(result->type, 0));
  return inst;
}

/// Whether the instruction is pure, or loads from memory that cannot change during a dispatch.
bool isMovable(const ir::Kernel& kernel, const ir::Inst& inst);

/// Roughly, the machine instructions that it becomes, without those of its regions.
uint32_t weight(const ir::Kernel& kernel, const ir::Inst& inst);

/// In program order, `rewrite` appends what stands for each instruction, constructs too, and may rename its results.
void rebuild(ir::Kernel& kernel, const std::function<void(Substitution&, ir::Builder&, ir::Inst&)>& rewrite);

/// Replaces each instruction that `applies` picks with what `expand` builds, and its results with those returned.
bool expandEach(ir::Kernel& kernel, const std::function<bool(const ir::Inst&)>& applies,
                const std::function<ir::Values(ir::Builder&, const ir::Inst&)>& expand);

}  // namespace wavelane::passes
