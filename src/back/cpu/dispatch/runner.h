#pragma once

#include <chrono>

#include "back/cpu/dispatch/description.h"
#include "back/workers/workers.h"

namespace wavelane::cpu {

/// Runs the dispatches of one variant, one at a time, and keeps its workers' memory between them.
class Runner {
 public:
  virtual ~Runner() = default;
  virtual void run(const host::Dispatch& dispatch, Workers& workers) = 0;
};

/// Decides whether a dispatch is worth waking the other workers for. The last dispatch is only a guide, as constants
/// can change the cost: so one that seems quick starts alone, and is shared if it takes long after all.
class Pace {
 public:
  using Clock = std::chrono::steady_clock;

  /// Gives whether the dispatch should start on this thread alone.
  bool start(uint64_t packs) {
    packs_ = static_cast<double>(packs);
    start_ = Clock::now();
    return secondsPerPack_ * packs_ < kSecondsWorthSharing;
  }
  bool isOverdue() const { return seconds() >= kSecondsWorthSharing; }
  void finish(bool wasShared) { secondsPerPack_ = seconds() * (wasShared ? 2 : 1) / packs_; }

 private:
  static constexpr double kSecondsWorthSharing = 30e-6;

  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

  Clock::time_point start_;
  double packs_ = 1;
  double secondsPerPack_ = kSecondsWorthSharing;
};

/// Groups `first` up to `end` of a row, all counted from the dispatch's first group.
inline Run runOf(const host::Dispatch& dispatch, uint32_t row, uint32_t first, uint32_t end) {
  const auto [x, y, z] = dispatch.firstGroup;
  return {.first = {x + first, y + row % dispatch.groups[1], z + row / dispatch.groups[1]},
          .end = x + end,
          .groups = dispatch.groups};
}

/// UBSan would look for a type signature ahead of the generated function, which has none.
__attribute__((no_sanitize("function"))) inline void call(const Code& code, const host::Dispatch& dispatch,
                                                          const Run& run, std::byte* scratch, std::byte* groupShared) {
  code.function(dispatch.bindings, &run, scratch, groupShared, dispatch.cancel);
}

inline bool isCancelled(const host::Dispatch& dispatch) { return dispatch.cancel->load(std::memory_order_relaxed); }

}  // namespace wavelane::cpu
