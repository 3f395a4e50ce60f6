// A dispatch gives the results and the report of running its groups one after another, but uses all cores.
//
// It may take up to three runs. The first is parallel. If its groups race, what it saw depends on timing, so its writes
// are undone and it is repeated on one thread. If any cell of memory is then suspected of a race, a last run judges
// them: see races/detector.h. Each worker has its own histories of the suspects, so that run is parallel only if no two
// groups share a suspect. That is so if the first run saw no conflict between groups, and they have no atomics or
// hand-offs by which to share a written cell without one.
#include "back/interp/interp.h"

#include <mutex>
#include <optional>

#include "back/interp/machine/dispatch.h"
#include "back/interp/machine/waits.h"
#include "back/interp/races/detector.h"
#include "back/interp/report/report.h"
#include "process/fork.h"

namespace wavelane::interp {
namespace {

/// Keeps shadow memory between dispatches, for as long as any executable lives.
class ShadowPool {
 public:
  static std::shared_ptr<ShadowPool> shared() {
    static process::ForkSafeMutex mutex;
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
  process::ForkSafeMutex mutex_;
  ShadowMemory spare_;
};

Log runUntilJudged(const Program& program, const host::Dispatch& dispatch, Shadow& shadow, Workers& workers,
                   const Surroundings* surroundings) {
  const auto hostDeadline = std::chrono::steady_clock::now() + kPatienceWithHost;
  std::optional<Suspects> suspects(std::in_place);
  const bool captures = surroundings != nullptr && surroundings->keepInputs;
  const auto runAgain = [&](bool judging, unsigned threads) {
    shadow.undo();
    if (judging && captures) surroundings->keepInputs();
    Run run{program, dispatch, shadow, *suspects, judging, hostDeadline, surroundings};
    return runGroups(run, workers, threads);
  };

  // These show what atomics find, even where the shader does not look.
  const bool observed = program.check.trace || !program.check.watch.empty();
  Run first{program, dispatch, shadow, *suspects, false, hostDeadline, surroundings};
  Log log = runGroups(first, workers, observed ? 1 : workers.count());
  // Which accesses depend on the groups' order was worked out for each resource alone. Plain accesses need no
  // such care, since groups that meet in one are seen to race.
  const bool mayCommunicate = program.sharing.anyOrdered || program.sharing.anyResourceAtomic;
  const bool aliased = first.parallel && mayCommunicate && shadow.anyOverlap() && !shadow.touchedOverlaps().empty();
  if ((first.spoiled || aliased) && !*dispatch.cancel) {
    suspects.emplace();
    log = runAgain(false, 1);
  }
  const bool wanted = captures && surroundings->wantsInputs(writeReport(program, dispatch, shadow, log));
  if ((suspects->count() != 0 || wanted) && !*dispatch.cancel) {
    const bool groupsAreApart = first.parallel && !first.spoiled && !mayCommunicate;
    log = runAgain(true, groupsAreApart ? workers.count() : 1);
    countLeftOut(*suspects, log);
  }
  return log;
}

}  // namespace

struct Executable::State {
  Program program;
  std::shared_ptr<ShadowPool> pool = ShadowPool::shared();
};

Executable::Executable(ir::Kernel kernel, const Options& options)
    : state_(new State{Program(std::move(kernel), options)}) {}

Executable::~Executable() = default;

Report Executable::run(const host::Dispatch& dispatch, Workers& workers, Surroundings* surroundings) const {
  if (groupCount(dispatch) == 0) return {};
  ShadowMemory memory = state_->pool->exchange({});
  Shadow shadow(state_->program, dispatch, memory);
  Log log = runUntilJudged(state_->program, dispatch, shadow, workers, surroundings);
  if (surroundings != nullptr) surroundings->footprint = std::move(log.footprint);
  state_->pool->exchange(std::move(memory));
  return writeReport(state_->program, dispatch, shadow, log);
}

}  // namespace wavelane::interp
