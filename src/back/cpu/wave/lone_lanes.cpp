#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "back/cpu/wave/queries.h"
#include "back/cpu/wave/rewrites.h"
#include "ir/builder.h"

namespace wavelane::cpu {
namespace {

using namespace ir;
using analysis::Uniformity;

/// Taking a value out of its lane costs about as much as this many vector instructions.
constexpr size_t kCostOfExtraction = 4;

class Scalariser {
 public:
  Scalariser(Kernel& kernel, const Uniformity& uniformity) : kernel_(kernel), uniformity_(uniformity) {}

  bool run() {
    search(kernel_.body());
    return changed_;
  }

 private:
  /// Whether no two lanes have the same value.
  bool isDistinct(const Value* value) const {
    if (isFrom(value, Op::WaveLane)) return true;
    if (!isFrom(value, Op::IAdd)) return false;
    const Inst& sum = *value->def;
    return uniformity_.varies(sum.a()) ? !uniformity_.varies(sum.b()) && isDistinct(sum.a()) : isDistinct(sum.b());
  }

  /// Whether at most one lane finds the condition to be `outcome`.
  bool singlesOut(const Value* condition, bool outcome) const {
    if (condition->isConstant()) return false;
    const Inst& test = *condition->def;
    if (test.op == (outcome ? Op::And : Op::Or))
      return singlesOutBy(test.a(), outcome) || singlesOutBy(test.b(), outcome);
    return singlesOutBy(condition, outcome);
  }

  bool singlesOutBy(const Value* comparison, bool outcome) const {
    if (!isFrom(comparison, outcome ? Op::IEq : Op::INe)) return false;
    const Value* x = comparison->def->a();
    const Value* y = comparison->def->b();
    return uniformity_.varies(x) ? !uniformity_.varies(y) && isDistinct(x) : isDistinct(y);
  }

  void search(Region& region) {
    for (Inst* inst : region) {
      for (size_t arm = 0; arm < inst->regions.size(); ++arm) {
        const bool isLone = inst->op == Op::If && singlesOut(inst->condition(), arm == 0);
        if (isLone && pays(inst->regions[arm])) {
          scalarise(inst->regions[arm]);
        } else {
          search(inst->regions[arm]);
        }
      }
    }
  }

  /// Its results vary whatever its operands are.
  bool isSource(const Inst& inst) const {
    return has(inst.op, kAtomic) || inst.op == Op::Call || (inst.op == Op::Load && isIn(kernel_, inst, Space::Private));
  }

  /// The varying values that come from outside, in the order of their first use.
  Values inputsOf(const Region& region) const {
    std::unordered_set<const Value*> seen;
    Values inputs;
    ir::walk(region, [&](const Inst& inst) {
      for (Value* operand : inst.operands) {
        if (uniformity_.varies(operand) && seen.insert(operand).second) inputs.push_back(operand);
      }
      seen.insert(inst.results.begin(), inst.results.end());
      seen.insert(inst.parameters.begin(), inst.parameters.end());
    });
    return inputs;
  }

  bool pays(const Region& region) const {
    size_t saved = 0;
    size_t extractions = inputsOf(region).size();
    bool loops = false;
    ir::walk(region, [&](const Inst& inst) {
      if (isSource(inst)) extractions += inst.results.size();
      if (!uniformity_.anyVaries(inst.operands)) return;
      saved += isArithmetic(inst.op) ? 1 : kCostOfExtraction;
      loops |= inst.op == Op::Continue || (inst.op == Op::If && uniformity_.leaks(&inst));
    });
    return loops || saved > 2 * kCostOfExtraction * extractions;
  }

  void scalarise(Region& region) {
    changed_ = true;
    scalars_.clear();
    rewrite(region, inputsOf(region));
  }

  void rewrite(Region& region, const Values& inputs = {}) {
    const Region original = std::exchange(region, {});
    Builder b(kernel_, region);
    b.location = original.front()->location;
    for (Value* input : inputs) scalars_[input] = b(Op::WaveFirst, input);
    for (Inst* inst : original) {
      for (Value*& operand : inst->operands) {
        if (const auto scalar = scalars_.find(operand); scalar != scalars_.end()) operand = scalar->second;
      }
      for (Region& nested : inst->regions) rewrite(nested);
      b.append(inst);
      if (!isSource(*inst)) continue;
      b.location = inst->location;
      // An atomic whose result is unused may be gathered with others, so it must stay unused.
      for (Value* result : inst->results) {
        if (uses_[result->id] != 0) scalars_[result] = b(Op::WaveFirst, result);
      }
    }
  }

  Kernel& kernel_;
  const Uniformity& uniformity_;
  const std::vector<uint32_t> uses_ = countUses(kernel_);
  std::unordered_map<const Value*, Value*> scalars_;
  bool changed_ = false;
};

}  // namespace

bool scalariseLoneLanes(Kernel& kernel, const Uniformity& uniformity) { return Scalariser(kernel, uniformity).run(); }

}  // namespace wavelane::cpu
