// Follows the threads of group (0, 0, 0), which every dispatch has, through the branches that depend only on their ids.
// A branch on anything else keeps all its threads in both arms. So a thread that is missing at a barrier is missing
// whatever the data, and no warning is false.
#include "analysis/divergent_barriers.h"

#include <set>
#include <unordered_map>
#include <utility>

#include "analysis/thread_values.h"

namespace wavelane::analysis {
namespace {

using ir::Inst;
using ir::Op;

class Follower {
 public:
  explicit Follower(const ir::Kernel& kernel) : kernel_(kernel), values_(kernel, ThreadValues::Where::FirstGroup) {
    ir::walk(kernel.body(), [&](const Inst& inst) { barriersLeft_ += isGroupSync(inst) ? 1 : 0; });
  }

  std::vector<DivergentBarrier> run() {
    follow(kernel_.body(), allThreads(kernel_));
    return std::move(found_);
  }

 private:
  /// `present` holds every thread that may get here.
  void follow(const ir::Region& region, Threads present) {
    for (const Inst* inst : region) {
      if (barriersLeft_ == 0) return;
      if (inst->op == Op::Function) continue;
      if (isGroupSync(*inst)) passBarrier(*inst, present);
      if (inst->op == Op::Break) leaving_[inst->target] |= present;
      for (size_t arm = 0; arm < inst->regions.size(); ++arm) {
        const Threads elsewhere = inst->op == Op::If ? values_.where(inst->condition(), arm != 0) : Threads();
        follow(inst->regions[arm], present & ~elsewhere);
      }
      if (!inst->regions.empty()) present = leaving_[inst];
    }
  }

  void passBarrier(const Inst& barrier, const Threads& present) {
    --barriersLeft_;
    const size_t missing = kernel_.threadsPerGroup() - present.count();
    if (present.any() && missing != 0 && seen_.insert(barrier.location).second)
      found_.push_back({barrier.location, missing});
  }

  const ir::Kernel& kernel_;
  ThreadValues values_;
  size_t barriersLeft_ = 0;
  std::unordered_map<const Inst*, Threads> leaving_;
  std::set<Location> seen_;
  std::vector<DivergentBarrier> found_;
};

}  // namespace

std::vector<DivergentBarrier> findDivergentBarriers(const ir::Kernel& kernel) { return Follower(kernel).run(); }

}  // namespace wavelane::analysis
