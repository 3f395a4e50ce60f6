// Follows the threads of group (0, 0, 0), which every dispatch has, through the branches that depend only on their ids.
// A branch on anything else keeps all its threads in both arms. So a thread that is missing at a barrier is missing
// whatever the data, and no warning is false.
#include "back/interp/barrier_warnings.h"

#include <fmt/core.h>

#include <bitset>
#include <set>
#include <unordered_map>

#include "back/interp/machine/lanes.h"
#include "back/interp/program/sole_stores.h"
#include "back/interp/report/allowances.h"
#include "back/interp/steps/steps.h"
#include "ir/evaluate.h"
#include "support/diagnostics.h"

namespace wavelane::interp {
namespace {

using ir::Inst;
using ir::Op;
using Threads = std::bitset<kMaxThreads>;
/// A value in each thread, or nothing if it depends on data.
using Known = std::vector<uint64_t>;

constexpr unsigned kMaxDepth = 32;

class Follower {
 public:
  explicit Follower(const ir::Kernel& kernel) : kernel_(kernel), threads_(kernel.threadsPerGroup()), stores_(kernel) {
    ir::walk(kernel.body(), [&](const Inst& inst) { barriersLeft_ += isGroupSync(inst) ? 1 : 0; });
  }

  std::vector<Diagnostic> run() {
    follow(kernel_.body(), ~Threads() >> (kMaxThreads - threads_));
    return std::move(warnings_);
  }

 private:
  /// `present` holds every thread that may get here.
  void follow(const ir::Region& region, Threads present) {
    for (const Inst* inst : region) {
      if (barriersLeft_ == 0) return;
      if (isGroupSync(*inst)) passBarrier(*inst, present);
      if (inst->op == Op::Break) leaving_[inst->target] |= present;
      for (size_t arm = 0; arm < inst->regions.size(); ++arm) {
        follow(inst->regions[arm], inst->op == Op::If ? taking(*inst, arm == 0, present) : present);
      }
      if (!inst->regions.empty()) present = leaving_[inst];
    }
  }

  Threads taking(const Inst& branch, bool outcome, Threads present) {
    const Known& condition = valueOf(branch.operands[0], 0);
    for (size_t thread = 0; thread < condition.size(); ++thread) {
      if ((condition[thread] != 0) != outcome) present.reset(thread);
    }
    return present;
  }

  void passBarrier(const Inst& barrier, const Threads& present) {
    --barriersLeft_;
    if (present.none() || present.count() == threads_ || !warned_.insert(barrier.location).second) return;
    if (isAllowed(*kernel_.sources, barrier.location, FindingKind::DivergentBarrier)) return;
    warnings_.push_back(
        describe(*kernel_.sources, Severity::Warning, barrier.location,
                 fmt::format("{} of a group's {} threads never reach this barrier, which is undefined on a GPU",
                             threads_ - present.count(), threads_)));
  }

  const Known& valueOf(const ir::Value* value, unsigned depth) {
    const auto [entry, added] = known_.try_emplace(value);
    Known& known = entry->second;
    if (added && depth < kMaxDepth)
      known = value->isConstant() ? Known(threads_, value->bits) : compute(value, depth + 1);
    return known;
  }

  Known compute(const ir::Value* value, unsigned depth) {
    const Inst& inst = *value->def;
    if (const ir::Value* stored = stores_.storedValue(value)) return valueOf(stored, depth);
    if (inst.op == Op::GroupId) return Known(threads_, 0);
    if (inst.op == Op::LocalId || inst.op == Op::LocalIndex) return ids(inst);
    if (!isArithmetic(inst.op)) return {};
    std::array<const Known*, 3> in{};
    for (size_t i = 0; i < in.size(); ++i) {
      in[i] = &valueOf(inst.operands[std::min(i, inst.operands.size() - 1)], depth);
      if (in[i]->empty()) return {};
    }
    const ScalarMeaning meaning = scalarMeaning(inst.op, value->type, inst.operands.back()->type);
    Known result(threads_);
    for (size_t thread = 0; thread < threads_; ++thread)
      result[thread] = meaning((*in[0])[thread], (*in[1])[thread], (*in[2])[thread]);
    return result;
  }

  Known ids(const Inst& inst) const {
    Known result(threads_);
    for (uint32_t thread = 0; thread < threads_; ++thread) {
      result[thread] =
          inst.op == Op::LocalIndex ? thread : debug::splitIndex(thread, kernel_.entry.groupSize)[inst.immediate];
    }
    return result;
  }

  const ir::Kernel& kernel_;
  const uint32_t threads_;
  const SoleStores stores_;
  size_t barriersLeft_ = 0;
  std::unordered_map<const ir::Value*, Known> known_;
  std::unordered_map<const Inst*, Threads> leaving_;
  std::set<Location> warned_;
  std::vector<Diagnostic> warnings_;
};

}  // namespace

std::vector<Diagnostic> warnOfDivergentBarriers(const ir::Kernel& kernel) { return Follower(kernel).run(); }

}  // namespace wavelane::interp
