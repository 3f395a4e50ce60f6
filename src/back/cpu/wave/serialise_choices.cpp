#include <utility>

#include "back/cpu/wave/queries.h"
#include "back/cpu/wave/rewrites.h"
#include "ir/builder.h"

namespace wavelane::cpu {
namespace {

using namespace ir;

// One loop serves all the taps of a sample, but not accesses so far apart that it would repeat much else.
constexpr size_t kLongestGap = 96;

/// The operands that choose an access's descriptor and its mip.
std::array<Value*, 2> choicesOf(const Inst& inst) {
  if (!has(inst.op, kResource)) return {};
  return {inst.operands[0], inst.op == Op::TexelLoad     ? inst.operands[4]
                            : inst.op == Op::TextureSize ? inst.operands[1]
                                                         : nullptr};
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
  void rename(Inst& inst) {
    for (Value*& operand : inst.operands) {
      if (const auto found = renamed_.find(operand); found != renamed_.end()) operand = found->second;
    }
  }

  Value* varyingChoice(const Inst& inst) const {
    for (Value* choice : choicesOf(inst)) {
      if (choice != nullptr && uniformity_.varies(choice)) return choice;
    }
    return nullptr;
  }

  void rewrite(Region& region) {
    const Region old = std::exchange(region, {});
    Builder b(kernel_, region);
    for (size_t first = 0, end = 1; first < old.size(); first = end++) {
      Value* choice = varyingChoice(*old[first]);
      if (choice == nullptr) {
        rename(*old[first]);
        for (Region& nested : old[first]->regions) rewrite(nested);
        b.append(old[first]);
        continue;
      }
      for (size_t i = end; i < std::min(old.size(), end + kLongestGap) && !has(old[i]->op, kConstruct | kConvergent);
           ++i) {
        if (std::ranges::count(choicesOf(*old[i]), choice) != 0) end = i + 1;
      }
      serialise(b, std::span(old).subspan(first, end - first), choice);
    }
  }

  /// Other varying choices among the instructions are left for the next round.
  void serialise(Builder& b, std::span<Inst* const> insts, Value* choice) {
    changed_ = true;
    for (const Inst* inst : insts) {
      for (const Value* operand : inst->operands) --uses_[operand->id];
    }
    Values usedLater;
    for (Inst* inst : insts) {
      std::ranges::copy_if(inst->results, std::back_inserter(usedLater),
                           [&](const Value* result) { return uses_[result->id] != 0; });
      rename(*inst);
    }
    if (renamed_.contains(choice)) choice = renamed_[choice];
    b.location = insts.front()->location;
    const Inst* loop = b.loop({}, [&](Inst* self) {
      Value* served = b(Op::WaveFirst, choice);
      b.when(b(Op::IEq, choice, served), [&] {
        for (Inst* inst : insts) {
          std::ranges::replace(inst->operands, choice, served);
          b.append(inst);
        }
        b.exit(self, usedLater);
      });
      return Values{};
    });
    for (size_t i = 0; i < usedLater.size(); ++i) renamed_[usedLater[i]] = loop->results[i];
  }

  Kernel& kernel_;
  const Uniformity& uniformity_;
  std::vector<uint32_t> uses_;
  std::unordered_map<const Value*, Value*> renamed_;
  bool changed_ = false;
};

}  // namespace

bool serialiseDescriptorChoices(Kernel& kernel, const Uniformity& uniformity) {
  return Serialiser(kernel, uniformity).run();
}

}  // namespace wavelane::cpu
