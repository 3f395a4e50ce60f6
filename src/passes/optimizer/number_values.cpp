// Value numbering, scoped by region. A load of memory that can change also carries the time of the latest thing
// that may have changed it. Entering a loop counts as such a thing, so a polling loop reads afresh each time round.
#include <unordered_set>

#include "passes/passes.h"
#include "passes/rewrite.h"

namespace wavelane::passes {
namespace {

using namespace ir;

struct Key {
  Inst* inst;
  uint32_t epoch;

  /// A commutative operation's operands, in one order.
  const Value* operand(size_t i) const {
    const Values& operands = inst->operands;
    return has(inst->op, kCommutative) && operands[0]->id > operands[1]->id ? operands[1 - i] : operands[i];
  }
  auto attributes() const {
    return std::tuple(inst->op, inst->object, inst->sampler, inst->immediate, inst->result()->type,
                      inst->operands.size(), inst->results.size(), epoch);
  }

  bool operator==(const Key& other) const {
    if (attributes() != other.attributes()) return false;
    for (size_t i = 0; i < inst->operands.size(); ++i) {
      if (operand(i) != other.operand(i)) return false;
    }
    return true;
  }
};

struct KeyHash {
  size_t operator()(const Key& key) const {
    size_t hash = 0;
    const auto mix = [&](auto... parts) { ((hash = (hash ^ static_cast<size_t>(parts)) * 0x9e3779b97f4a7c15), ...); };
    std::apply(mix, key.attributes());
    for (size_t i = 0; i < key.inst->operands.size(); ++i) mix(key.operand(i)->id);
    return hash;
  }
};

class Numberer {
 public:
  explicit Numberer(Kernel& kernel) : kernel_(kernel), variableWritten_(kernel.variables.size()) {}

  bool run() {
    region(kernel_.body());
    return changed_;
  }

 private:
  void region(Region& insts) {
    const size_t outer = scope_.size();
    changed_ |= std::erase_if(insts, [&](Inst* inst) { return isRedundant(*inst); }) != 0;
    for (; scope_.size() > outer; scope_.pop_back()) available_.erase(scope_.back());
  }

  bool isRedundant(Inst& inst) {
    substitution_.apply(inst);
    noteWrites(inst);
    for (Region& nested : inst.regions) region(nested);
    const bool movable = isMovable(kernel_, inst);
    if (!movable && !isPlainLoad(inst)) return false;
    const auto [found, added] = available_.insert({&inst, movable ? 0 : epochOf(inst)});
    if (added) {
      scope_.push_back(*found);
    } else {
      found->inst->precise |= inst.precise;
      substitution_.set(inst.results, found->inst->results);
    }
    return !added;
  }

  bool isPlainLoad(const Inst& inst) const {
    return has(inst.op, kReads) && !has(inst.op, kWrites) && (inst.op == Op::Load || !kernel_.resource(inst).coherent);
  }

  uint32_t epochOf(const Inst& load) const {
    return std::max(allWritten_, load.op == Op::Load ? variableWritten_[load.object] : resourcesWritten_);
  }

  void noteWrites(const Inst& inst) {
    // A coherent load may be the flag that says that other memory is ready.
    const bool acquires = has(inst.op, kResource) && kernel_.resource(inst).coherent;
    if (inst.op == Op::Loop || acquires || has(inst.op, kAtomic | kConvergent)) {
      allWritten_ = ++time_;
    } else if (has(inst.op, kWrites)) {
      (has(inst.op, kVariable) ? variableWritten_[inst.object] : resourcesWritten_) = ++time_;
    }
  }

  Kernel& kernel_;
  Substitution substitution_;
  std::unordered_set<Key, KeyHash> available_;
  std::vector<Key> scope_;
  std::vector<uint32_t> variableWritten_;
  uint32_t resourcesWritten_ = 0;  ///< One for all: two may be views of one buffer.
  uint32_t allWritten_ = 0;
  uint32_t time_ = 0;
  bool changed_ = false;
};

}  // namespace

bool numberValues(Kernel& kernel) { return Numberer(kernel).run(); }

}  // namespace wavelane::passes
