// In `for (i = thread; i < 1024; i += 256)` each thread starts elsewhere, but all go round four times. The test is
// rewritten to use the distance that the counter has gone, which is the same for all:
//
//   for (i = thread, gone = 0; gone < 1024 - 255; i += 256, gone += 256)
//
// The loop then needs no mask, and may be unrolled. That is safe if no multiple of the step lies between what takes the
// highest start to the limit and what takes the lowest there, since all threads then leave in the same turn. Nothing
// wraps around before they do.
#include <optional>

#include "analysis/ranges.h"
#include "passes/passes.h"
#include "passes/rewrite.h"
#include "support/rounding.h"

namespace wavelane::passes {
namespace {

using namespace ir;

constexpr uint64_t kMaxNumber = 1U << 29;

/// A loop goes on for as long as `tested` is below `limit`.
struct Bound {
  Inst* guard;
  bool leavesIfTrue;
  const Value* tested;
  uint64_t limit;
};

/// From the loop's first construct, if that is a guard which leaves it.
std::optional<Bound> boundOf(const Inst& loop) {
  const Region& body = loop.regions[0];
  const auto first = std::ranges::find_if(body, [](const Inst* inst) { return has(inst->op, kConstruct); });
  if (first == body.end() || (*first)->op != Op::If || (*first)->condition()->isConstant()) return {};
  Inst& guard = **first;
  const Inst& comparison = *guard.condition()->def;
  const bool leavesIfTrue = isOneOf(comparison.op, {Op::ULe, Op::SLe});
  if (!leavesIfTrue && !isOneOf(comparison.op, {Op::ULt, Op::SLt})) return {};
  if (!breaks(guard.regions[leavesIfTrue ? 0 : 1].front(), loop)) return {};
  const Value* tested = leavesIfTrue ? comparison.b() : comparison.a();
  const Value* limit = leavesIfTrue ? comparison.a() : comparison.b();
  if (tested->isConstant() || tested->type != Type::I32 || !limit->isConstant() || limit->bits > kMaxNumber) return {};
  return Bound{&guard, leavesIfTrue, tested, limit->bits};
}

class Sharer {
 public:
  explicit Sharer(Kernel& kernel) : kernel_(kernel) {}

  bool run() {
    std::vector<Inst*> loops;
    walk(kernel_.body(), [&](Inst& inst) {
      if (inst.op == Op::Loop && inst.regions[0].back()->op == Op::Continue) loops.push_back(&inst);
    });
    bool changed = false;
    for (Inst* loop : loops) changed |= tryShare(*loop);
    return changed;
  }

 private:
  /// Most kernels have no such loop, and need no ranges.
  analysis::Range rangeOf(const Value* value) {
    if (!ranges_) ranges_.emplace(kernel_);
    return ranges_->of(value);
  }

  bool tryShare(Inst& loop) {
    const std::optional<Bound> bound = boundOf(loop);
    if (!bound) return false;
    for (size_t i = 0; i < loop.parameters.size(); ++i) {
      const Value* next = loop.regions[0].back()->operands[i];
      if (!isFrom(next, Op::IAdd) || next->def->a() != loop.parameters[i] || !next->def->b()->isConstant()) continue;
      const uint64_t step = next->def->b()->bits;
      const std::optional<analysis::Range> start = startOf(loop, i, *bound);
      if (!start || !start->within(0, static_cast<double>(bound->limit) - 1) || step == 0 || step > kMaxNumber)
        continue;
      const uint64_t end = roundUp(bound->limit - static_cast<uint64_t>(start->high), step);
      if (end < bound->limit - static_cast<uint64_t>(start->low)) continue;
      countDistance(loop, *bound, static_cast<uint32_t>(step), static_cast<uint32_t>(end));
      return true;
    }
    return false;
  }

  /// Where the tested value starts, if it follows this counter and is not a constant at first.
  std::optional<analysis::Range> startOf(const Inst& loop, size_t index, const Bound& bound) {
    const Value* counter = loop.parameters[index];
    const Value* initial = loop.operands[index];
    if (bound.tested == counter && !initial->isConstant()) return rangeOf(initial);
    if (!isFrom(bound.tested, Op::IAdd) || !initial->is(0)) return {};
    const Inst& sum = *bound.tested->def;
    if (std::ranges::count(sum.operands, counter) != 1) return {};
    return rangeOf(sum.a() == counter ? sum.b() : sum.a());
  }

  void countDistance(Inst& loop, const Bound& bound, uint32_t step, uint32_t end) {
    Value* distance = loop.parameters.emplace_back(kernel_.newValue(Type::I32, &loop));
    loop.operands.push_back(kernel_.constant(Type::I32, 0));
    Region head;
    Builder b(kernel_, head);
    b.location = bound.guard->location;
    bound.guard->setOperand(Role::Condition,
                            bound.leavesIfTrue ? b(Op::ULe, b.u32(end), distance) : b(Op::ULt, distance, b.u32(end)));
    Region& body = loop.regions[0];
    body.back()->operands.push_back(b(Op::IAdd, distance, b.u32(step)));
    body.insert(body.begin(), head.begin(), head.end());
  }

  Kernel& kernel_;
  std::optional<analysis::Ranges> ranges_;
};

}  // namespace

bool shareTripCounts(Kernel& kernel) { return Sharer(kernel).run(); }

}  // namespace wavelane::passes
