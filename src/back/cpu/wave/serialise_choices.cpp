#include <utility>

#include "back/cpu/wave/queries.h"
#include "back/cpu/wave/rewrites.h"
#include "ir/builder.h"
#include "passes/rewrite.h"

namespace wavelane::cpu {
namespace {

using namespace ir;
using analysis::Uniformity;

// One loop serves all the taps of a sample, but not accesses so far apart that it would repeat much else.
constexpr size_t kLongestGap = 96;

/// The operands that choose an access's descriptor and its mip.
std::array<Value*, 2> choicesOf(const Inst& inst) {
  if (!has(inst.op, kResource)) return {};
  return {inst.arrayIndex(), hasOperand(inst.op, Role::Mip) ? inst.mip() : nullptr};
}

class Serialiser {
 public:
  Serialiser(Kernel& kernel, const Uniformity& uniformity)
      : kernel_(kernel), uniformity_(uniformity), uses_(countUses(kernel)) {}

  bool run() {
    rewrite(kernel_.body());
    return changed_;
  }

 private:
  /// How many instructions it adds to a loop; past kLongestGap if it cannot go into one.
  static size_t costInLoop(const Inst& inst) {
    size_t size = 0;
    const bool unfit = contains(inst, [&](const Inst& nested) {
      return ++size > kLongestGap || nested.op == Op::Loop || nested.op == Op::Function || has(nested.op, kConvergent);
    });
    return unfit || escapes(inst) ? kLongestGap + 1 : size;
  }

  /// One that is known before the instruction starts.
  Value* varyingChoice(const Inst& inst) const {
    Value* found = nullptr;
    if (costInLoop(inst) > kLongestGap) return found;
    contains(inst, [&](const Inst& nested) {
      for (Value* choice : choicesOf(nested)) {
        if (found != nullptr || choice == nullptr || !uniformity_.varies(choice)) continue;
        if (!contains(inst, [&](const Inst& other) { return &other == choice->def; })) found = choice;
      }
      return found != nullptr;
    });
    return found;
  }

  void rewrite(Region& region) {
    const Region old = std::exchange(region, {});
    Builder b(kernel_, region);
    for (size_t first = 0, end = 1; first < old.size(); first = end++) {
      Value* choice = varyingChoice(*old[first]);
      if (choice == nullptr) {
        renamed_.apply(*old[first]);
        for (Region& nested : old[first]->regions) rewrite(nested);
        b.append(old[first]);
        continue;
      }
      const auto chooses = [&](const Inst& inst) { return std::ranges::count(choicesOf(inst), choice) != 0; };
      for (size_t i = end, gap = 0; i + 1 < old.size() && (gap += costInLoop(*old[i])) <= kLongestGap; ++i) {
        if (!contains(*old[i], chooses)) continue;
        end = i + 1;
        gap = 0;
      }
      serialise(b, Region(&old[first], &old[end]), choice);
    }
  }

  /// Other varying choices among the instructions are left for the next round.
  void serialise(Builder& b, const Region& insts, Value* choice) {
    changed_ = true;
    ir::walk(insts, [&](Inst& inst) {
      for (const Value* operand : inst.operands) --uses_[operand->id];
      renamed_.apply(inst);
    });
    Values usedLater;
    for (const Inst* inst : insts) {
      std::ranges::copy_if(inst->results, std::back_inserter(usedLater),
                           [&](const Value* result) { return uses_[result->id] != 0; });
    }
    choice = renamed_(choice);
    b.location = insts.front()->location;
    const Inst* loop = b.loop({}, [&](Inst* self) {
      Value* served = b(Op::WaveFirst, choice);
      b.when(b(Op::IEq, choice, served), [&] {
        ir::walk(insts, [&](Inst& inst) { std::ranges::replace(inst.operands, choice, served); });
        for (Inst* inst : insts) b.append(inst);
        b.exit(self, usedLater);
      });
      return Values{};
    });
    renamed_.set(usedLater, loop->results);
  }

  Kernel& kernel_;
  const Uniformity& uniformity_;
  std::vector<uint32_t> uses_;
  passes::Substitution renamed_;
  bool changed_ = false;
};

}  // namespace

bool serialiseDescriptorChoices(Kernel& kernel, const Uniformity& uniformity) {
  return Serialiser(kernel, uniformity).run();
}

}  // namespace wavelane::cpu
