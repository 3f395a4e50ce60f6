// A GPU hands a shader whatever an earlier one, perhaps of another process, left in its private and groupshared
// memory. Clearing costs time, and for groupshared memory a barrier, so what the kernel surely fills is left alone.
#include "analysis/thread_values.h"
#include "analysis/uniformity.h"
#include "back/spirv/lower/lowering.h"
#include "ir/expr.h"

namespace wavelane::spirv {
namespace {

using analysis::Threads;
using analysis::ThreadValues;
using analysis::Uniformity;
using ir::Op;

Uniformity groupUniformity(const ir::Kernel& kernel) {
  return {kernel, [&](const ir::Inst& inst) {
            const bool follows = has(inst.op, ir::kConstruct) || passes::isMovable(kernel, inst);
            return follows && !has(inst.op, ir::kPerThread) ? Uniformity::Rule::Operands : Uniformity::Rule::Varying;
          }};
}

/// The scalars that are sure to have been written. What was noted after a mark can be forgotten.
class Written {
 public:
  explicit Written(const ir::Kernel& kernel) : kernel_(kernel), variables_(kernel.variables.size()) {}

  void note(const ir::Inst& store, uint64_t element) {
    const ir::Variable& variable = kernel_.variables[store.object];
    if (element >= variable.count()) return;
    State& state = variables_[store.object];
    state.scalars.resize(size_t{variable.count()} * variable.components);
    for (size_t i = 0; i < store.data().size(); ++i) {
      const size_t scalar = element * variable.components + store.component() + i;
      if (state.scalars[scalar]) continue;
      state.scalars[scalar] = true;
      ++state.count;
      state.lastMark = trail_.size();
      trail_.emplace_back(store.object, scalar);
    }
  }

  size_t mark() const { return trail_.size(); }

  void forgetSince(size_t mark) {
    for (; trail_.size() > mark; trail_.pop_back()) {
      State& state = variables_[trail_.back().first];
      state.scalars[trail_.back().second] = false;
      --state.count;
    }
  }

  bool isFullBy(uint32_t variable, size_t mark) const {
    const State& state = variables_[variable];
    return state.count != 0 && state.count == state.scalars.size() && state.lastMark < mark;
  }

 private:
  struct State {
    std::vector<bool> scalars;
    size_t count = 0;
    size_t lastMark = 0;
  };

  const ir::Kernel& kernel_;
  std::vector<State> variables_;
  std::vector<std::pair<uint32_t, size_t>> trail_;
};

/// Finds the variables that may be read before they are full.
class Survey {
 public:
  explicit Survey(const ir::Kernel& kernel)
      : needsZeros(kernel.variables.size()),
        kernel_(kernel),
        values_(kernel, ThreadValues::Where::EveryGroupOfAnyDevice),
        uniformity_(groupUniformity(kernel)),
        own_(kernel),
        shared_(kernel),
        depths_(kernel.instCount()),
        everyone_(analysis::allThreads(kernel)),
        present_(everyone_) {
    visit(kernel.body(), 0);
  }

  std::vector<bool> needsZeros;

 private:
  /// Gives the depth of the outermost construct that the region leaves.
  uint32_t visit(const ir::Region& region, uint32_t depth) {
    const size_t ownMark = own_.mark();
    uint32_t outermost = depth;
    for (const ir::Inst* inst : region) {
      if (has(inst->op, ir::kVariable)) access(*inst);
      if (isGroupSync(*inst) && inst->barrier.groupShared && present_ == everyone_) {
        published_ = shared_.mark();
      }
      if (inst->op == Op::Break) outermost = std::min(outermost, depths_[inst->target->id]);
      if (has(inst->op, ir::kConstruct)) outermost = std::min(outermost, visitConstruct(*inst, depth + 1));
    }
    own_.forgetSince(ownMark);
    return outermost;
  }

  uint32_t visitConstruct(const ir::Inst& inst, uint32_t depth) {
    depths_[inst.id] = depth;
    const Threads entered = present_;
    const size_t sharedMark = shared_.mark();
    const size_t published = published_;
    uint32_t outermost = depth;
    for (size_t arm = 0; arm < inst.regions.size(); ++arm) {
      if (inst.op == Op::If) present_ = entered & values_.where(inst.condition(), arm == 0);
      if (inst.op == Op::Function) present_.reset();
      outermost = std::min(outermost, visit(inst.regions[arm], depth));
    }
    // What a loop or a block wrote rests on the group's not having left it early.
    if (inst.op != Op::If) {
      shared_.forgetSince(sharedMark);
      published_ = published;
    }
    present_ = entered.any() && (outermost == depth || leavesTogether(inst)) ? entered : Threads();
    return outermost;
  }

  /// Whether it is an exit from a loop, a block or the kernel, that either all threads take or none.
  bool leavesTogether(const ir::Inst& inst) const {
    if (inst.op != Op::If) return false;
    const ir::Inst* first = inst.regions[0].front();
    const ir::Inst* second = inst.regions[1].front();
    if (first->op != Op::Break || second->op != Op::Break) return false;
    if (first->target == &inst) std::swap(first, second);
    return second->target == &inst && first->target->op != Op::If && !uniformity_.varies(inst.condition());
  }

  void access(const ir::Inst& inst) {
    const ir::Space space = kernel_.variables[inst.object].space;
    if (inst.op == Op::Declare || space == ir::Space::Constant || needsZeros[inst.object]) return;
    const bool isShared = space == ir::Space::GroupShared;
    const ir::Value* index = inst.element();
    if (inst.op != Op::Store) {
      needsZeros[inst.object] =
          !(isShared ? shared_.isFullBy(inst.object, published_) : own_.isFullBy(inst.object, own_.mark()));
    } else if (!isShared) {
      if (index->isConstant()) own_.note(inst, index->bits);
    } else if (present_.any() && !shared_.isFullBy(inst.object, shared_.mark())) {
      const std::span<const uint64_t> elements = values_.of(index);
      for (size_t thread = 0; thread < elements.size(); ++thread) {
        if (present_[thread]) shared_.note(inst, elements[thread]);
      }
    }
  }

  const ir::Kernel& kernel_;
  ThreadValues values_;
  const Uniformity uniformity_;
  Written own_;
  Written shared_;
  size_t published_ = 0;  ///< The mark of `shared_` at the last barrier.
  std::vector<uint32_t> depths_;
  const Threads everyone_;
  Threads present_;  ///< Those that are sure to get here, if any does.
};

void clear(ir::Builder& b, uint32_t index, ir::Value* first, uint32_t step) {
  const ir::Variable& variable = b.kernel().variables[index];
  b.loop({first}, [&](ir::Inst* loop) {
    const ir::Expr element(b, loop->parameters[0]);
    b.exitIf((element >= variable.count()).value(), loop);
    b.store(index, element.value(), ir::Values(variable.components, b.constant(variable.type(), 0)));
    return ir::Values{(element + step).value()};
  });
}

}  // namespace

void zeroVariables(ir::Kernel& kernel) {
  if (kernel.variables.empty()) return;
  const std::vector<bool> needsZeros = Survey(kernel).needsZeros;
  ir::Region prologue;
  ir::Builder b(kernel, prologue);
  bool shares = false;
  for (uint32_t index = 0; index < needsZeros.size(); ++index) {
    if (!needsZeros[index]) continue;
    const bool isShared = kernel.variables[index].space == ir::Space::GroupShared;
    clear(b, index, isShared ? b.op(Op::LocalIndex, {}) : b.u32(0), isShared ? kernel.threadsPerGroup() : 1);
    shares |= isShared;
  }
  if (shares) b.barrier(ir::kGroupMemoryBarrier.withGroupSync());
  kernel.prepend(prologue);
}

}  // namespace wavelane::spirv
