// One walk forward that rebuilds each region. The arithmetic is in algebra.cpp; this is the control flow.
#include <utility>

#include "passes/optimizer/algebra.h"
#include "passes/passes.h"
#include "passes/rewrite.h"

namespace wavelane::passes {
namespace {

using namespace ir;

class Simplifier {
 public:
  explicit Simplifier(Kernel& kernel)
      : kernel_(kernel), algebra_(kernel), breaks_(kernel.instCount()), times_(kernel.instCount()) {}

  bool run() {
    region(*kernel_.root, kernel_.body());
    return changed_;
  }

 private:
  static bool terminated(const Region& out) { return !out.empty() && has(out.back()->op, kTerminator); }

  void region(Inst& owner, Region& insts) {
    const size_t outerFacts = facts_.size();
    if (owner.op == Op::If) assume(owner.condition(), &insts == owner.regions.data());
    const Region original = std::exchange(insts, {});
    insts.reserve(original.size());
    for (Inst* inst : original) {
      const size_t first = insts.size();
      instruction(*inst, owner, insts);
      changed_ |= insts.size() != first + 1 || insts.back() != inst;
      stamp(insts, first);
      if (terminated(insts)) break;
    }
    changed_ |= insts.size() != original.size();
    for (; facts_.size() > outerFacts; facts_.pop_back()) substitution_.set(facts_.back(), nullptr);
  }

  /// Holds until the end of the current region.
  void assume(Value* condition, bool truth) {
    substitution_.set(condition, kernel_.constant(Type::Bool, truth ? 1 : 0));
    facts_.push_back(condition);
  }

  void stamp(const Region& out, size_t first) {
    if (times_.size() < kernel_.instCount()) times_.resize(2 * kernel_.instCount());
    for (const Inst* inst : std::span(out).subspan(first)) {
      if (times_[inst->id] == 0) times_[inst->id] = ++time_;
    }
  }

  void instruction(Inst& inst, Inst& owner, Region& out) {
    substitution_.apply(inst);
    if (has(inst.op, kConstruct)) return construct(inst, owner, out);
    if (has(inst.op, kPure) && inst.results.size() == 1) {
      Value* value = algebra_.append(inst, out);
      if (value != inst.result()) substitution_.set(inst.result(), value);
      return;
    }
    if (inst.op == Op::Load && foldLoad(inst)) return;
    if (inst.op == Op::Break) breaks_[inst.target->id].push_back(&inst);
    out.push_back(&inst);
  }

  bool foldLoad(const Inst& load) {
    const Variable& variable = kernel_.variables[load.object];
    if (variable.space != Space::Constant || !load.element()->isConstant()) return false;
    size_t index = load.element()->bits * variable.components + load.component();
    for (const Value* result : load.results) {
      const uint64_t bits = index < variable.contents.size() ? variable.contents[index] : 0;
      substitution_.set(result, kernel_.constant(result->type, bits));
      ++index;
    }
    return true;
  }

  void construct(Inst& inst, Inst& owner, Region& out) {
    times_[inst.id] = ++time_;
    if (inst.op == Op::If) simplifyCondition(inst);
    if (inst.op == Op::Loop) dropFixedParameters(inst);
    for (Region& nested : inst.regions) region(inst, nested);
    if (inst.op == Op::Function) return out.push_back(&inst);
    dropFixedResults(inst);
    const Region& exits = breaks_[inst.id];
    // The region that threads must run to its end in order to go on; or any, if none go on.
    const auto onward = std::find_if(inst.regions.rbegin(), inst.regions.rend(), [&](const Region& nested) {
      return exits.empty() || (exits.size() == 1 && nested.back() == exits[0]);
    });
    if (inst.op == Op::Loop || onward == inst.regions.rend()) {
      out.push_back(&inst);
      if (exits.empty()) instruction(*newUnreachable(kernel_, owner), owner, out);
      return;
    }
    splice(inst, *onward, out);
  }

  /// Moves a region's instructions out of their construct. An If stays, as a guard before them.
  void splice(Inst& inst, Region& onward, Region& out) {
    Region moved = std::exchange(onward, {newBreak(kernel_, inst)});
    if (breaks(moved.back(), inst)) {
      substitution_.set(inst.results, moved.back()->operands);
      moved.pop_back();
    }
    inst.results.clear();
    if (inst.op == Op::If) {
      out.push_back(&inst);
      assume(inst.condition(), &onward == inst.regions.data());
    }
    out.insert(out.end(), moved.begin(), moved.end());
  }

  void simplifyCondition(Inst& branch) {
    if (Value* inverse = operandOf(branch.condition(), Op::Not)) {
      branch.setOperand(Role::Condition, substitution_(inverse));
      std::swap(branch.regions[0], branch.regions[1]);
      changed_ = true;
    }
    if (const Value* condition = branch.condition(); condition->isConstant()) {
      branch.regions.erase(branch.regions.begin() + (condition->is(0) ? 0 : 1));
      becomeBlock(branch);
    }
  }

  void becomeBlock(Inst& inst) {
    inst.op = Op::Block;
    inst.hint = Hint::None;
    inst.immediate = 0;
    inst.operands.clear();
    changed_ = true;
  }

  void dropFixedParameters(Inst& loop) {
    Inst& last = *loop.regions[0].back();
    const bool repeats = last.op == Op::Continue;
    std::vector<bool> varies;
    for (size_t i = 0; i < loop.parameters.size(); ++i) {
      varies.push_back(repeats && last.operands[i] != loop.parameters[i] &&
                       substitution_(last.operands[i]) != loop.operands[i]);
      if (!varies.back()) substitution_.set(loop.parameters[i], loop.operands[i]);
      changed_ |= !varies.back();
    }
    keepOnly(loop.parameters, varies);
    if (!repeats) return becomeBlock(loop);
    keepOnly(loop.operands, varies);
    keepOnly(last.operands, varies);
  }

  void dropFixedResults(Inst& inst) {
    const Region& exits = breaks_[inst.id];
    std::vector<bool> varies(inst.results.size());
    for (size_t i = 0; i < varies.size() && !exits.empty(); ++i) {
      Value* value = exits[0]->operands[i];
      const bool outside = value->isConstant() || times_[value->def->id] < times_[inst.id];
      varies[i] = !outside || std::ranges::any_of(exits, [&](const Inst* exit) { return exit->operands[i] != value; });
      if (!varies[i]) substitution_.set(inst.results[i], value);
      changed_ |= !varies[i];
    }
    keepOnly(inst.results, varies);
    for (Inst* exit : exits) keepOnly(exit->operands, varies);
  }

  Kernel& kernel_;
  Algebra algebra_;
  Substitution substitution_;
  Values facts_;
  std::vector<Region> breaks_;   ///< Of each construct: the reachable ones seen so far.
  std::vector<uint32_t> times_;  ///< Program order.
  uint32_t time_ = 0;
  bool changed_ = false;
};

}  // namespace

bool simplify(Kernel& kernel) { return Simplifier(kernel).run(); }

}  // namespace wavelane::passes
