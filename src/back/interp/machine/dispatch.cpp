// Shares a run's groups among threads.
//
// Groups that do not race cannot tell in which order they run, except through an access that is Access::ordered, such
// as a ticket or an append. Such an access waits until every earlier group has ended. That cannot deadlock: workers
// claim groups in order, so the earliest group that has not ended is always running, and waits for nothing.
#include "back/interp/machine/dispatch.h"

#include <algorithm>
#include <chrono>
#include <vector>

namespace wavelane::interp {
namespace {

using Stopwatch = std::chrono::steady_clock;

/// Claiming several groups at a time keeps cores out of each other's cache lines.
constexpr uint64_t kThreadsPerClaim = 1 << 15;
/// Groups that get to an ordered access sooner than this would only wait for each other.
constexpr std::chrono::microseconds kShortestParallelWork{50};
/// A worker that has waited for less than this knows too little to retire.
constexpr std::chrono::microseconds kLeastWaitToRetire{500};

/// Later groups wait for this one, so it ends in its turn even if it fails.
void executeInTurn(Group& group, uint64_t index) {
  const auto end = [](Group* ending) {
    if (!ending->program.sharing.anyOrdered) return;
    ending->takeTurn();
    ++ending->run.ended;
    ending->run.ended.notify_all();
  };
  const std::unique_ptr<Group, decltype(end)> guard(&group, end);
  group.execute(index);
}

/// Each turn that passes between threads may cost a time slice, where there are more threads than free cores. So a
/// worker that spends a third of its time waiting leaves the groups to the others. They retire one at a time, and the
/// last stays.
class Retirement {
 public:
  explicit Retirement(Group& group) : group_(group), workers_(++group.run.workers) {}

  bool isDue() {
    if (group_.waited < kLeastWaitToRetire) return false;
    const Stopwatch::time_point now = Stopwatch::now();
    const bool mostlyIdle = 3 * group_.waited > now - since_;
    if (mostlyIdle && workers_ > 1 && group_.run.workers.compare_exchange_strong(workers_, workers_ - 1)) return true;
    workers_ = group_.run.workers;
    since_ = now;
    group_.waited = {};
    return false;
  }

 private:
  Group& group_;
  /// How many there were when this measurement began.
  unsigned workers_;
  Stopwatch::time_point since_ = Stopwatch::now();
};

void work(Group& group, uint64_t claim) try {
  Run& run = group.run;
  const uint64_t groups = groupCount(run.dispatch);
  Retirement retirement(group);
  while (!run.isOver() && !retirement.isDue()) {
    const uint64_t first = run.nextGroup.fetch_add(claim);
    if (first >= groups) return;
    // Even in a run that is over, a later group may be waiting for the first.
    executeInTurn(group, first);
    for (uint64_t index = first + 1; index < std::min(first + claim, groups) && !run.isOver(); ++index)
      executeInTurn(group, index);
  }
} catch (...) {
  group.run.stopped = true;
  throw;
}

}  // namespace

Log runGroups(Run& run, Workers& workers, unsigned threads) {
  const uint64_t groups = groupCount(run.dispatch);
  run.shadow.startRun(groups);
  threads = static_cast<unsigned>(std::clamp<uint64_t>(groups, 1, threads));
  Group own(run);
  uint64_t claim = std::clamp<uint64_t>(groups / threads / 16, 1, kThreadsPerClaim / run.program.width);
  if (run.program.sharing.anyOrdered && threads > 1) {
    claim = 1;
    const Stopwatch::time_point start = Stopwatch::now();
    executeInTurn(own, run.nextGroup++);
    if (own.firstTurn - start < kShortestParallelWork || run.isOver()) threads = 1;
  }
  run.parallel = threads > 1;
  std::vector<Log> helpersLogs(threads - 1);
  workers.share(threads, [&](unsigned index) {
    if (index == 0) return work(own, claim);
    Group group(run);
    work(group, claim);
    helpersLogs[index - 1] = std::move(group.log);
  });
  for (Log& log : helpersLogs) own.log.merge(log);
  return std::move(own.log);
}

}  // namespace wavelane::interp
