#pragma once

#include <deque>

#include "back/cpu/dispatch/runner.h"
#include "back/cpu/dispatch/stand_ins.h"

namespace wavelane::cpu {

/// Runs a kernel that never waits. It deals runs of packs to the workers in ascending order, and each runs to its end.
class PackRunner : public Runner {
 public:
  PackRunner(const KernelDescription& kernel, const Variant& variant, Code code);

  void run(const host::Dispatch& dispatch, Workers& workers) override;

 private:
  struct Worker {
    AlignedMemory scratch;
    AlignedMemory groupShared;
    StandIns standIns;
    bool usesStandIns = false;
  };

  /// Gives the dispatch as this worker sees it.
  host::Dispatch begin(Worker& worker, host::Dispatch dispatch, bool usesStandIns) const;
  /// Runs packs `first` up to `end`, counted row by row.
  void runPacks(Worker& worker, const host::Dispatch& dispatch, uint64_t first, uint64_t end) const;
  /// Runs packs on this thread, to the end or until they are worth sharing, and gives how many.
  uint64_t runAlone(const host::Dispatch& dispatch, uint64_t packs, bool toTheEnd);
  void runShared(const host::Dispatch& dispatch, uint64_t first, uint64_t packs, Workers& pool);

  const KernelDescription& kernel_;
  const Variant variant_;
  const Code code_;
  const uint32_t mostPacksInRun_;
  std::deque<Worker> workers_{1};
  Pace pace_;
};

}  // namespace wavelane::cpu
