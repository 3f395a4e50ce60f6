// A bundle is loads, or stores, that lie at constant distances from each other and are made together, in chunks of
// memory (see emit/memory/chunks.h). It may have just one, whose lanes lie in clusters.
//
// Its loads all happen at the first, and its stores at the last. None passes control flow, anything that orders memory,
// or an access that may conflict with it. Any two writable resources may be the same memory.
#pragma once

#include <deque>
#include <unordered_map>
#include <vector>

#include "back/cpu/wave/clusters/lane_samples.h"
#include "back/cpu/wave/wave_form.h"

namespace wavelane::cpu {

struct Bundle {
  struct Member {
    const ir::Inst* inst;
    /// What to add to the first member's element and offset.
    int32_t elements = 0;
    int32_t bytes = 0;
  };

  std::vector<Member> members;     ///< In program order.
  std::vector<Clusters> clusters;  ///< For each register of a step.

  /// The member at which they are all made.
  const ir::Inst* anchor() const {
    return has(members.front().inst->op, ir::kWrites) ? members.back().inst : members.front().inst;
  }
};

class Bundles {
 public:
  /// It leaves out the accesses that are as quick on their own.
  explicit Bundles(const WaveForm& form);

  /// Null if the access is in none.
  const Bundle* of(const ir::Inst& access) const;

 private:
  std::deque<Bundle> bundles_;
  std::unordered_map<const ir::Inst*, const Bundle*> byMember_;
};

}  // namespace wavelane::cpu
