#include "driver/inspection/barrier_checker.h"

#include <fmt/core.h>

#include <utility>

#include "support/diagnostics.h"

namespace wavelane::driver {
namespace {

using interp::Touch;

/// Without `numbered`, the words are the same each time that the two commands meet.
std::string describeEarlier(const PendingAccesses::Conflict& conflict, bool numbered) {
  const char* verb = conflict.wrote ? "wrote" : "read";
  const CommandName* earlier = conflict.earlier;
  if (earlier == nullptr) return fmt::format("an earlier command {}", verb);
  if (earlier->stage == Stage::Transfer) return fmt::format("{} {}", earlier->name, verb);
  return fmt::format("{} of '{}' {}{}", numbered ? fmt::format("dispatch {}", earlier->dispatch) : "a dispatch",
                     earlier->name, verb, earlier->stage == Stage::Indirect ? " as its group counts" : "");
}

}  // namespace

/// Submissions are not ordered by themselves. But a semaphore, or a wait by the host, may stand for all earlier work.
void BarrierChecker::startSubmission(uint64_t synchronisations, bool waitedForSemaphore) {
  const bool hostHasWaited = std::exchange(synchronisations_, synchronisations) != synchronisations;
  if (hostHasWaited || waitedForSemaphore) pending_.clear();
}

void BarrierChecker::barrier(const std::vector<Dependency>& dependencies) {
  for (const Dependency& dependency : dependencies) pending_.apply(dependency);
}

std::optional<Finding> BarrierChecker::findConflict(const CommandName& command,
                                                    const interp::Footprint& footprint) const {
  for (const Touch touch : {Touch::Read, Touch::Write}) {
    for (const interp::ByteSet* forbidden : pending_.forbidden(command.stage, touch)) {
      const std::optional<uintptr_t> byte = forbidden->firstAmong(footprint[touch]);
      if (!byte) continue;
      const PendingAccesses::Conflict conflict = pending_.explain(*byte, command.stage, touch);
      const bool isTransfer = command.stage == Stage::Transfer;
      const std::string action = isTransfer ? fmt::format("{} {}", command.name, writes(touch) ? "writes" : "reads")
                                            : "vkCmdDispatchIndirect reads its group counts from";
      const std::string message =
          fmt::format("missing barrier: {} bytes that {}", action, describeEarlier(conflict, false));
      Finding finding{describe(SourceMap(), Severity::Error, {}, message), FindingKind::MissingBarrier};
      if (const CommandName* earlier = conflict.earlier; earlier != nullptr && earlier->stage != Stage::Transfer) {
        finding.pipeline = earlier->name;
        finding.dispatch = earlier->dispatch;
        finding.text += fmt::format("note: that was its dispatch {}\n", earlier->dispatch);
      }
      finding.text += fmt::format("note: {}\n", conflict.fix);
      return finding;
    }
  }
  return std::nullopt;
}

std::optional<Finding> BarrierChecker::access(const CommandName& command, const std::vector<MemoryRange>& reads,
                                              const std::vector<MemoryRange>& writes) {
  interp::Footprint footprint;
  for (const MemoryRange& range : reads) footprint[Touch::Read].add(interp::Bytes::at(range.data(), range.size));
  for (const MemoryRange& range : writes) footprint[Touch::Write].add(interp::Bytes::at(range.data(), range.size));
  std::optional<Finding> finding = findConflict(command, footprint);
  pending_.add(command, std::move(footprint));
  return finding;
}

interp::Surroundings BarrierChecker::beforeDispatch() const {
  interp::Surroundings surroundings;
  for (const Touch touch : interp::kTouches) surroundings.forbidden[touch] = pending_.forbidden(Stage::Compute, touch);
  surroundings.explain = [this](uintptr_t byte, Touch touch) {
    const PendingAccesses::Conflict conflict = pending_.explain(byte, Stage::Compute, touch);
    return interp::Hazard{describeEarlier(conflict, true), conflict.fix};
  };
  return surroundings;
}

void BarrierChecker::afterDispatch(CommandName command, interp::Footprint footprint) {
  pending_.add(std::move(command), std::move(footprint));
}

}  // namespace wavelane::driver
