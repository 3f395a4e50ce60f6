// Finds missing barriers among the commands of one queue.
#pragma once

#include <optional>

#include "driver/inspection/pending_accesses.h"
#include "driver/observer.h"
#include "wavelane/finding.h"

namespace wavelane::driver {

class BarrierChecker {
 public:
  /// `synchronisations` counts the times that the host has seen any work end.
  void startSubmission(uint64_t synchronisations, bool waitedForSemaphore);
  void barrier(const std::vector<Dependency>& dependencies);

  /// For a transfer, or the counts of an indirect dispatch.
  std::optional<Finding> access(const CommandName& command, const std::vector<MemoryRange>& reads,
                                const std::vector<MemoryRange>& writes);

  /// The interpreter checks a dispatch's accesses itself, so that it can name their instructions.
  interp::Surroundings beforeDispatch() const;
  void afterDispatch(CommandName command, interp::Footprint footprint);

 private:
  std::optional<Finding> findConflict(const CommandName& command, const interp::Footprint& footprint) const;

  PendingAccesses pending_;
  uint64_t synchronisations_ = 0;
};

}  // namespace wavelane::driver
