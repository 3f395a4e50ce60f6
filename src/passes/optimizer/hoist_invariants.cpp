// Moves an instruction before the outermost loop in which its operands do not change. No instruction can fault, so
// it is safe even if the loop would not have run it; but only the cheapest leave an If.
//
// Nothing leaves a loop that holds a barrier: on a CPU, a value that lives across one is kept in memory.
#include "passes/passes.h"
#include "passes/rewrite.h"

namespace wavelane::passes {
namespace {

using namespace ir;

class Hoister {
 public:
  explicit Hoister(Kernel& kernel) : kernel_(kernel), levels_(kernel.valueCount()), synchronises_(kernel.instCount()) {}

  bool run() {
    findBarriers(*kernel_.root);
    region(kernel_.body(), {});
    return changed_;
  }

 private:
  /// The least levels to which an instruction may move. A level counts the loops around it.
  struct Floors {
    size_t cheap = 0;
    size_t costly = 0;
  };

  bool findBarriers(const Inst& owner) {
    bool found = owner.op == Op::Barrier;
    for (const Region& nested : owner.regions) {
      for (const Inst* inst : nested) found |= findBarriers(*inst);
    }
    return synchronises_[owner.id] = found;
  }

  void place(const Values& values, size_t level) {
    for (const Value* value : values) levels_[value->id] = level;
  }

  size_t levelFor(const Inst& inst, Floors floors) const {
    if (!isMovable(kernel_, inst)) return preheaders_.size();
    size_t level = weight(kernel_, inst) == 1 ? floors.cheap : floors.costly;
    for (const Value* operand : inst.operands) level = std::max(level, levels_[operand->id]);
    return level;
  }

  void region(Region& insts, Floors floors) {
    for (Inst* inst : std::exchange(insts, {})) {
      if (has(inst->op, kConstruct)) construct(*inst, insts, floors);
      const size_t level = levelFor(*inst, floors);
      changed_ |= level < preheaders_.size();
      (level < preheaders_.size() ? *preheaders_[level] : insts).push_back(inst);
      place(inst->results, level);
    }
  }

  void construct(Inst& inst, Region& before, Floors floors) {
    if (inst.op == Op::If) floors.costly = preheaders_.size();
    if (inst.op == Op::Loop) {
      preheaders_.push_back(&before);
      place(inst.parameters, preheaders_.size());
      if (synchronises_[inst.id]) floors = {preheaders_.size(), preheaders_.size()};
    }
    for (Region& nested : inst.regions) region(nested, floors);
    if (inst.op == Op::Loop) preheaders_.pop_back();
  }

  Kernel& kernel_;
  std::vector<size_t> levels_;
  std::vector<bool> synchronises_;
  std::vector<Region*> preheaders_;  ///< For each open loop, the region that it will be appended to.
  bool changed_ = false;
};

}  // namespace

bool hoistInvariants(Kernel& kernel) { return Hoister(kernel).run(); }

}  // namespace wavelane::passes
