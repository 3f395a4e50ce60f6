// Makes `return`, `continue` and the like into plain Ifs, for which a SIMD back end needs no extra masks:
//
//   block ^b { if c { A; break ^b }; B }   becomes   block { if c { A } else { B } }
//
// and `simplify` then removes the Block. Two steps do it: what follows a guard moves into its empty arm, and a
// construct that ends a region takes over the Breaks of that region's owner.
//
// Optimised SPIR-V writes a loop's test the other way round, which would hide it from the unroller:
//
//   block ^b { if c { break ^b }; B; break ^outer }   becomes   block { if c {} else { B; break ^outer } }
#include <utility>

#include "passes/passes.h"
#include "passes/rewrite.h"

namespace wavelane::passes {
namespace {

using namespace ir;

/// Each guard adds a level, so a long run of them is left as it is.
constexpr uint32_t kMaxDepth = 48;

class ExitStructurer {
 public:
  explicit ExitStructurer(Kernel& kernel) : kernel_(kernel), facts_(kernel.instCount()) {}

  bool run() {
    survey(*kernel_.root, 0);
    region(*kernel_.root, kernel_.body(), 0);
    return changed_;
  }

 private:
  struct Facts {
    Region breaks;
    uint32_t depth = 0;
    bool escaped = false;  ///< A Break inside leaves more than this.
    bool synchronises = false;
    Inst* successor = nullptr;  ///< The construct inside that has taken over its Breaks.
  };

  /// Returns the least depth that a Break inside goes to.
  uint32_t survey(const Inst& owner, uint32_t depth) {
    Facts& facts = facts_[owner.id];
    facts.depth = depth;
    facts.synchronises = owner.op == Op::Barrier || (owner.op == Op::Call && facts_[owner.target->id].synchronises);
    uint32_t outermost = owner.op == Op::Break ? facts_[owner.target->id].depth : depth;
    for (const Region& nested : owner.regions) {
      for (Inst* inst : nested) {
        if (inst->op == Op::Break) facts_[inst->target->id].breaks.push_back(inst);
        outermost = std::min(outermost, survey(*inst, depth + 1));
        facts.synchronises |= facts_[inst->id].synchronises;
      }
    }
    facts.escaped = outermost < depth;
    return outermost;
  }

  bool leaves(Inst* inst, const Inst& owner) {
    if (inst->op != Op::Break) return false;
    while (Inst* successor = facts_[inst->target->id].successor) inst->target = successor;
    return inst->target == &owner;
  }

  /// The empty arm of an If whose other arm leaves `owner`.
  Region* emptyArmOfGuard(Inst& inst, const Inst& owner) {
    if (inst.op != Op::If || !inst.results.empty() || facts_[inst.id].breaks.size() != 1) return nullptr;
    for (size_t arm : {0, 1}) {
      if (breaks(inst.regions[arm].front(), inst) && leaves(inst.regions[1 - arm].back(), owner)) {
        return &inst.regions[arm];
      }
    }
    return nullptr;
  }

  /// A barrier stays where it is: threads that have returned do not hold it up, but those in another arm would.
  void nestBehindGuard(Inst& owner, Region& insts) {
    const auto synchronises = [&](const Inst* inst) { return inst != insts.back() && facts_[inst->id].synchronises; };
    for (auto at = std::find_if(insts.rbegin(), insts.rend(), synchronises).base(); at != insts.end(); ++at) {
      Region* arm = emptyArmOfGuard(**at, owner);
      if (arm == nullptr) continue;
      facts_[(*at)->id].breaks.clear();
      arm->assign(at + 1, insts.end());
      insts.erase(at + 1, insts.end());
      insts.push_back(newUnreachable(kernel_, owner));
      return;
    }
  }

  /// For a Block that ends by leaving an outer construct, and whose one Break is a guard's.
  void invertSoleGuard(Inst& block, Region& insts) {
    const Region& exits = facts_[block.id].breaks;
    if (block.op != Op::Block || exits.size() != 1 || facts_[block.id].synchronises) return;
    for (auto at = insts.begin(); at != insts.end(); ++at) {
      Region* arm = emptyArmOfGuard(**at, block);
      if (arm == nullptr) continue;
      Inst& guard = **at;
      Region& leaving = guard.regions[arm == guard.regions.data() ? 1 : 0];
      if (leaving.size() != 1) return;
      Inst* exit = std::exchange(leaving.front(), arm->front());
      arm->assign(at + 1, insts.end());
      insts.erase(at + 1, insts.end());
      insts.push_back(exit);
      changed_ = true;
      return;
    }
  }

  /// Gives `last` the results of the construct that `exit`, which follows it, leaves.
  void adoptResults(Inst& last, Inst& exit) {
    for (Inst* own : facts_[last.id].breaks) {
      passed_.set(last.results, own->operands);
      own->operands = exit.operands;
      passed_.apply(*own);
    }
    last.results.clear();
    for (const Value* value : exit.operands) last.results.push_back(kernel_.newValue(value->type, &last));
    exit.operands = last.results;
  }

  void region(Inst& owner, Region& insts, uint32_t depth) {
    const bool fallsOut = leaves(insts.back(), owner) && owner.op != Op::Loop;
    if (fallsOut && depth < kMaxDepth) nestBehindGuard(owner, insts);
    if (!fallsOut && depth < kMaxDepth) invertSoleGuard(owner, insts);
    for (size_t i = 0; i + 1 < insts.size(); ++i) {
      Inst& inst = *insts[i];
      const bool takesOver = fallsOut && i + 2 == insts.size() && facts_[inst.id].escaped;
      if (takesOver) {
        adoptResults(inst, *insts.back());
        facts_[owner.id].successor = &inst;
        changed_ = true;
      }
      for (Region& nested : inst.regions) region(inst, nested, depth + 1);
      facts_[owner.id].successor = nullptr;
    }
  }

  Kernel& kernel_;
  std::vector<Facts> facts_;
  Substitution passed_;
  bool changed_ = false;
};

}  // namespace

bool structureExits(Kernel& kernel) { return ExitStructurer(kernel).run(); }

}  // namespace wavelane::passes
