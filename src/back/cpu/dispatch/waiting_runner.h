#pragma once

#include <memory>
#include <vector>

#include "back/cpu/dispatch/resident_group.h"
#include "back/cpu/dispatch/runner.h"

namespace wavelane::cpu {

/// Thrown when every group that can run is waiting, and none for something that can still happen.
struct EndlessWait {
  Suspension place;
  Size3 group;
  uint64_t waitingGroups;
  uint64_t unstartedGroups;  ///< For want of room.
};

/// Runs a kernel whose waves may wait for each other, in one group or across groups.
class WaitingRunner : public Runner {
 public:
  WaitingRunner(const KernelDescription& kernel, const Variant& variant, Code code);

  void run(const host::Dispatch& dispatch, Workers& workers) override;

 private:
  const KernelDescription& kernel_;
  const unsigned waves_;
  const Code code_;
  /// For each worker, the memory of the last group that it finished.
  std::vector<std::unique_ptr<ResidentGroup>> spares_{1};
  Pace pace_;
};

}  // namespace wavelane::cpu
