// One walk in program order. A value that the walk has not reached, or does not understand, may be anything.
#include "back/interp/program/index_ranges.h"

#include <algorithm>
#include <optional>
#include <unordered_map>

#include "back/interp/program/sole_stores.h"

namespace wavelane::interp {
namespace {

using ir::Inst;
using ir::Op;
using ir::Value;

/// Numbers up to this are the same signed or unsigned, and so is the sum of two.
constexpr uint64_t kSmall = INT32_MAX / 2;

IndexRange rangeOfResult(Op op, IndexRange a, IndexRange b) {
  const auto unlessItWraps = [](IndexRange range) { return range.most <= UINT32_MAX ? range : IndexRange{}; };
  const IndexRange remainder = b.least != 0 ? IndexRange{0, b.most - 1} : IndexRange{};
  switch (op) {
    case Op::IAdd: return unlessItWraps({a.least + b.least, a.most + b.most});
    case Op::IMul: return unlessItWraps({a.least * b.least, a.most * b.most});
    case Op::ISub: return a.least >= b.most ? IndexRange{a.least - b.most, a.most - b.least} : IndexRange{};
    case Op::URem: return remainder;
    case Op::SRem: return a.most <= kSmall && b.most <= kSmall ? remainder : IndexRange{};
    case Op::And:
    case Op::UMin: return {0, std::min(a.most, b.most)};
    default: return {};
  }
}

bool isStoreTo(const Inst& inst, uint32_t variable) { return inst.op == Op::Store && inst.object == variable; }

class RangeFinder {
 public:
  explicit RangeFinder(const ir::Kernel& kernel) : kernel_(kernel), stores_(kernel), ranges_(kernel.valueCount()) {}

  std::vector<IndexRange> run() {
    visit(kernel_.body());
    return std::move(ranges_);
  }

 private:
  /// Where a loop is: `outer[at]`.
  struct LoopPlace {
    const ir::Region& outer;
    size_t at;

    const Inst& loop() const { return *outer[at]; }
  };

  void visit(const ir::Region& region, const LoopPlace* place = nullptr) {
    std::optional<uint32_t> counter;
    for (size_t at = 0; at < region.size(); ++at) {
      const Inst& inst = *region[at];
      bound(inst);
      const LoopPlace inner{region, at};
      for (const ir::Region& nested : inst.regions) visit(nested, inst.op == Op::Loop ? &inner : nullptr);
      if (place == nullptr || inst.regions.empty()) continue;
      // Only a loop's first construct is taken for its test.
      counter = startCounting(inst, *place);
      place = nullptr;
    }
    if (counter) counters_.erase(*counter);
  }

  void bound(const Inst& inst) {
    for (const Value* operand : inst.operands) {
      if (operand->isConstant() && operand->type == ir::Type::I32)
        ranges_[operand->id] = {operand->bits, operand->bits};
    }
    if (inst.op == Op::Store) counters_.erase(inst.object);
    for (const Value* result : inst.results) {
      if (result->type == ir::Type::I32) ranges_[result->id] = rangeOf(result);
    }
  }

  IndexRange rangeOf(const Value* result) const {
    const Inst& inst = *result->def;
    if (const Value* stored = stores_.storedValue(result)) return ranges_[stored->id];
    if (inst.op == Op::Load && counters_.contains(inst.object)) return counters_.at(inst.object);
    if (!hasOperand(inst.op, ir::Role::B)) return {};
    return rangeOfResult(inst.op, ranges_[inst.a()->id], ranges_[inst.b()->id]);
  }

  /// In `for (k = first; k < limit; k += step)`, k is bounded from the test until the step. Gives k's variable.
  std::optional<uint32_t> startCounting(const Inst& test, const LoopPlace& place) {
    if (test.op != Op::If) return std::nullopt;
    const Inst& exit = *test.regions[0].front();
    if (exit.op != Op::Break || exit.target != &place.loop() || !ir::isFrom(test.condition(), Op::Not))
      return std::nullopt;
    const Inst* comparison = test.condition()->def->a()->def;
    if (comparison == nullptr || !ir::isOneOf(comparison->op, {Op::SLt, Op::ULt, Op::SLe, Op::ULe}))
      return std::nullopt;
    const Inst* load = comparison->a()->def;
    const uint64_t limit = ranges_[comparison->b()->id].most;
    if (load == nullptr || load->op != Op::Load || limit == 0 || limit > kSmall) return std::nullopt;
    const ir::Variable& variable = kernel_.variables[load->object];
    if (variable.space != ir::Space::Private || variable.count() != 1 || variable.components != 1) return std::nullopt;
    const IndexRange first = rangeOnEntry(load->object, place);
    if (first.most > kSmall || !stepsUpOnce(*load, test, place.loop())) return std::nullopt;
    const bool reachesLimit = comparison->op == Op::SLe || comparison->op == Op::ULe;
    counters_[load->object] = {first.least, reachesLimit ? limit : limit - 1};
    return load->object;
  }

  IndexRange rangeOnEntry(uint32_t variable, const LoopPlace& place) const {
    for (size_t at = place.at; at-- > 0 && place.outer[at]->regions.empty();) {
      if (isStoreTo(*place.outer[at], variable)) return ranges_[place.outer[at]->data()[0]->id];
    }
    return {};
  }

  /// Whether each turn loads the variable for the test, and later makes its only store, which adds a small constant.
  static bool stepsUpOnce(const Inst& load, const Inst& test, const Inst& loop) {
    const ir::Region& body = loop.regions[0];
    std::vector<const Inst*> stores;
    ir::walk(body, [&](const Inst& inst) {
      if (isStoreTo(inst, load.object)) stores.push_back(&inst);
    });
    const auto tested = std::ranges::find(body, &test);
    if (stores.size() != 1 || std::find(body.begin(), tested, &load) == tested ||
        std::find(tested, body.end(), stores[0]) == body.end())
      return false;
    const Value* next = stores[0]->data()[0];
    if (!ir::isFrom(next, Op::IAdd)) return false;
    const Value* before = next->def->a();
    const Value* step = next->def->b();
    return ir::isFrom(before, Op::Load) && before->def->object == load.object &&
           std::ranges::count(body, before->def) == 1 && step->isConstant() && step->bits <= kSmall;
  }

  const ir::Kernel& kernel_;
  const SoleStores stores_;
  std::vector<IndexRange> ranges_;
  /// The variables that count the loops around this point of the walk.
  std::unordered_map<uint32_t, IndexRange> counters_;
};

}  // namespace

std::vector<IndexRange> findIndexRanges(const ir::Kernel& kernel) { return RangeFinder(kernel).run(); }

}  // namespace wavelane::interp
