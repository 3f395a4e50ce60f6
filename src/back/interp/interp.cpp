// A dispatch gives the results and the report of running its groups one after another, but uses all cores.
//
// Groups that do not race cannot tell the difference, as long as each ordered access waits for the earlier groups.
// When groups do race, their writes are undone and they run again on one thread. After any race, one more run follows
// the granules concerned, to name the earlier access.
#include "back/interp/interp.h"

#include <sched.h>

#include <future>
#include <mutex>

#include "back/interp/machine.h"
#include "back/interp/report.h"

namespace wavelane::interp {
namespace {

/// Claiming several groups at a time keeps cores out of each other's cache lines.
constexpr uint64_t kThreadsPerClaim = 1 << 15;
/// Groups that get to an ordered access sooner than this would only wait for each other.
constexpr std::chrono::microseconds kShortestParallelWork{50};

/// Keeps shadow memory between dispatches, for as long as any executable lives.
class ShadowPool {
 public:
  static std::shared_ptr<ShadowPool> shared() {
    static std::mutex mutex;
    static std::weak_ptr<ShadowPool> current;
    const std::lock_guard lock(mutex);
    std::shared_ptr<ShadowPool> pool = current.lock();
    if (!pool) current = pool = std::make_shared<ShadowPool>();
    return pool;
  }

  ShadowMemory exchange(ShadowMemory memory) {
    const std::lock_guard lock(mutex_);
    return std::exchange(spare_, std::move(memory));
  }

 private:
  std::mutex mutex_;
  ShadowMemory spare_;
};

unsigned usableCores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

uint64_t groupCount(const host::Dispatch& dispatch) {
  return uint64_t{dispatch.groups[0]} * dispatch.groups[1] * dispatch.groups[2];
}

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

void work(Group& group, uint64_t claim) try {
  Run& run = group.run;
  const uint64_t groups = groupCount(run.dispatch);
  while (!run.isOver()) {
    const uint64_t first = run.nextGroup.fetch_add(claim);
    if (first >= groups) return;
    for (uint64_t index = first; index < std::min(first + claim, groups) && (index == first || !run.isOver()); ++index)
      executeInTurn(group, index);
  }
} catch (...) {
  group.run.stopped = true;
  throw;
}

std::vector<std::future<Log>> startHelpers(Run& run, unsigned count, uint64_t claim) {
  std::vector<std::future<Log>> helpers;
  try {
    while (helpers.size() < count) {
      helpers.push_back(std::async(std::launch::async, [&run, claim] {
        Group group(run);
        work(group, claim);
        return std::move(group.log);
      }));
    }
  } catch (const std::system_error& error) {
    run.stopped = true;
    throw DeviceError(std::string("cannot start a thread for the checker: ") + error.what());
  }
  return helpers;
}

Log execute(Run& run, unsigned threads) {
  const uint64_t groups = groupCount(run.dispatch);
  run.shadow.startRun(groups);
  threads = static_cast<unsigned>(std::clamp<uint64_t>(groups, 1, threads));
  Group own(run);
  uint64_t claim = std::clamp<uint64_t>(groups / threads / 16, 1, kThreadsPerClaim / run.program.width);
  if (run.program.sharing.anyOrdered && threads > 1) {
    claim = 1;
    const auto start = std::chrono::steady_clock::now();
    executeInTurn(own, run.nextGroup++);
    if (own.firstTurn - start < kShortestParallelWork || run.isOver()) threads = 1;
  }
  run.parallel = threads > 1;
  std::vector<std::future<Log>> helpers = startHelpers(run, threads - 1, claim);
  work(own, claim);
  for (std::future<Log>& helper : helpers) {
    Log log = helper.get();
    own.log.merge(log);
  }
  return std::move(own.log);
}

Log executeUntilExplained(const Program& program, const host::Dispatch& dispatch, Shadow& shadow, unsigned threads) {
  // Overlapping views have no one state to go back to.
  const bool repeatable = !shadow.anyOverlap();
  Run first{program, dispatch, shadow};
  // These show what atomics find, even where the shader does not look.
  const bool observed = program.check.trace || !program.check.watch.empty();
  Log log = execute(first, repeatable && !observed ? threads : 1);
  const auto again = [&](std::map<Cell, History> suspects) {
    if (!repeatable || *dispatch.cancel) return;
    shadow.undo();
    Run run{program, dispatch, shadow, false, std::move(suspects)};
    log = execute(run, 1);
  };
  if (first.spoiled) again({});
  std::map<Cell, History> suspects;
  for (const auto& [key, incident] : log.incidents) {
    if (incident.conflict != Conflict::None) suspects[incident.cell];
  }
  if (!suspects.empty()) again(std::move(suspects));
  return log;
}

}  // namespace

struct Executable::State {
  Program program;
  unsigned threads;
  std::shared_ptr<ShadowPool> pool = ShadowPool::shared();
};

Executable::Executable(ir::Kernel kernel, const Options& options)
    : state_(new State{Program(std::move(kernel), options), options.threads != 0 ? options.threads : usableCores()}) {}

Executable::~Executable() = default;

Report Executable::run(const host::Dispatch& dispatch) const {
  if (groupCount(dispatch) == 0) return {};
  ShadowMemory memory = state_->pool->exchange({});
  Shadow shadow(state_->program, dispatch, memory);
  const Log log = executeUntilExplained(state_->program, dispatch, shadow, state_->threads);
  state_->pool->exchange(std::move(memory));
  return writeReport(state_->program, dispatch.groups, shadow, log);
}

}  // namespace wavelane::interp
