// WebGPU's compilers give every loop a 64-bit count of turns, in two words, so that a driver may not take it for an
// endless one and assume that it never runs. Nothing here assumes that, and the test hides the loop's real length:
//
//   if (high == 0 && low == 0) break;
//   high -= low == 0 ? 1 : 0;
//   low -= 1;
//
// A count that starts at 2^63 or more would take centuries to reach 0, so this takes the test as false.
#include <set>
#include <unordered_map>

#include "passes/passes.h"
#include "passes/rewrite.h"

namespace wavelane::passes {
namespace {

using namespace ir;

/// What the condition compares with 0, if that is what it does.
const Value* comparedWithZero(const Value* condition) {
  return isFrom(condition, Op::IEq) && condition->def->b()->is(0) ? condition->def->a() : nullptr;
}

class Counts {
 public:
  explicit Counts(const Kernel& kernel) {
    walk(kernel.body(), [&](const Inst& inst) {
      const Values* receivers = nullptr;
      if (inst.op == Op::Loop) receivers = &inst.parameters;
      if (inst.op == Op::Continue) receivers = &inst.target->parameters;
      if (inst.op == Op::Break) receivers = &inst.target->results;
      for (size_t i = 0; receivers != nullptr && i < receivers->size(); ++i)
        copies_[(*receivers)[i]].push_back({&inst, inst.operands[i]});
    });
  }

  /// Whether the two words are a huge constant, less one for each time that they were counted down.
  bool isHuge(const Value* high, const Value* low) const {
    constexpr size_t kMostPairs = 256;
    std::set<Words> seen;
    std::vector<Words> pending = {{high, low}};
    while (!pending.empty()) {
      const Words words = pending.back();
      pending.pop_back();
      if (seen.insert(words).second && (seen.size() > kMostPairs || !findSources(words, pending))) return false;
    }
    return true;
  }

 private:
  using Words = std::pair<const Value*, const Value*>;
  struct Copy {
    const Inst* by;
    const Value* from;
  };

  /// Adds the counts that this one comes from, and gives whether it is a count at all.
  bool findSources(const Words& words, std::vector<Words>& sources) const {
    const auto [high, low] = words;
    if (high->type != Type::I32 || low->type != Type::I32) return false;
    if (high->isConstant()) return high->bits >= 1U << 31;
    if (isFrom(high, Op::ISub) && isFrom(low, Op::IAdd)) {
      const Value* borrow = high->def->b();
      sources.emplace_back(high->def->a(), low->def->a());
      return low->def->b()->is(UINT32_MAX) && isFrom(borrow, Op::Select) && borrow->def->ifTrue()->is(1) &&
             borrow->def->ifFalse()->is(0) && comparedWithZero(borrow->def->condition()) == low->def->a();
    }
    const auto highs = copies_.find(high);
    const auto lows = copies_.find(low);
    if (highs == copies_.end() || lows == copies_.end() || highs->second[0].by != lows->second[0].by) return false;
    for (size_t i = 0; i < highs->second.size(); ++i) sources.emplace_back(highs->second[i].from, lows->second[i].from);
    return true;
  }

  /// For each parameter of a loop and result of a construct, in program order.
  std::unordered_map<const Value*, std::vector<Copy>> copies_;
};

}  // namespace

bool dropLoopBounds(Kernel& kernel) {
  std::vector<const Inst*> tests;
  walk(kernel.body(), [&](const Inst& inst) {
    if (inst.op == Op::And && comparedWithZero(inst.a()) != nullptr && comparedWithZero(inst.b()) != nullptr)
      tests.push_back(&inst);
  });
  if (tests.empty()) return false;
  const Counts counts(kernel);
  std::set<const Inst*> dropped;
  for (const Inst* test : tests) {
    const Value* first = comparedWithZero(test->a());
    const Value* second = comparedWithZero(test->b());
    if (counts.isHuge(first, second) || counts.isHuge(second, first)) dropped.insert(test);
  }
  return expandEach(
      kernel, [&](const Inst& inst) { return dropped.contains(&inst); },
      [](Builder& b, const Inst&) { return Values{b.boolean(false)}; });
}

}  // namespace wavelane::passes
