#pragma once

#include <array>
#include <functional>

#include "back/cpu/dispatch/layout.h"
#include "ir/builder.h"

namespace wavelane::cpu {

/// Emits `for (i = first; i < end; ++i)`. It is marked as bounded, so it need not look for a cancellation.
void countedLoop(ir::Builder& builder, ir::Value* first, ir::Value* end, const std::function<void(ir::Value*)>& body);
/// Emits a loop over the packs of the run, and gives the body each one's first group id in x.
void forEachPack(ir::Builder& builder, const Layout& layout, const std::function<void(ir::Value*)>& body);

/// The ids of the threads in one step, from the step's number and the lane's. The two stay in separate terms wherever
/// the layout allows, so that what depends only on the step is uniform.
class StepIds {
 public:
  /// With rows of several steps, `step` may be split into the row and the step within it.
  StepIds(ir::Builder& builder, const Layout& layout, ir::Value* firstGroup, ir::Value* step, ir::Value* row = nullptr);

  /// What replaces an instruction that gives a thread's id; null for any other instruction.
  ir::Value* replacement(const ir::Inst& inst) const;
  /// Whether the lane holds a thread.
  ir::Value* occupied() const { return occupied_; }

 private:
  std::array<ir::Value*, 3> local_{};
  ir::Value* index_;
  ir::Value* group_;
  ir::Value* occupied_;
};

inline bool isThreadId(const ir::Inst& inst) {
  return inst.op == ir::Op::LocalId || inst.op == ir::Op::LocalIndex ||
         (inst.op == ir::Op::GroupId && inst.axis() == 0);
}

}  // namespace wavelane::cpu
