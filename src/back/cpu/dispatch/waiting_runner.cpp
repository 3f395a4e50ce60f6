// Schedules groups that may wait for each other.
//
// Groups start in ascending order. One that polls in vain for a short while is parked: its worker lets go of it, and
// any worker may resume it. A worker with nothing to run sleeps without holding a group, so a chain of groups moves at
// the pace of the threads that do have a core, however many others there are.
//
// Parked groups come before new ones, which keeps few groups resident. But they may be waiting for a group that has not
// started, as in a barrier across the whole dispatch. So when all are stuck, or none has finished for a while, as many
// again are admitted. When no more can be, and all stay stuck, the wait is endless.
#include "back/cpu/dispatch/waiting_runner.h"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <optional>
#include <span>
#include <utility>

#include "back/cpu/dispatch/float_mode.h"

namespace wavelane::cpu {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using Group = std::unique_ptr<ResidentGroup>;
using Turn = ResidentGroup::Turn;

/// More than the largest GPUs keep resident.
constexpr size_t kMostParkedGroups = 8192;
constexpr size_t kMostParkedBytes = size_t{512} << 20;

/// The rounds for which a group polls in vain before it is parked: some tens of microseconds, unless others are due.
constexpr unsigned kPatience = 512;
constexpr unsigned kPatienceInQueue = 2;

constexpr Clock::duration kShortestNap = 50us;
constexpr Clock::duration kLongestNap = 2ms;
constexpr Clock::duration kTimeBetweenAdmissions = 50ms;

/// How long all groups must stay stuck. The caller may end a wait on its own memory, but not one on ours.
constexpr Clock::duration kGrace = 200ms;
constexpr Clock::duration kGraceForCaller = 10s;
/// Time also passes while the process is stopped, so the groups must have had chances too.
constexpr unsigned kLeastVainNaps = 16;

bool writesBorrowedMemory(const KernelDescription& kernel, const host::Binding* bindings) {
  for (size_t i = 0; i < kernel.resources.size(); ++i) {
    const std::span views(bindings[i].descriptors, bindings[i].count);
    if (kernel.resources[i].writable && std::ranges::any_of(views, &host::Descriptor::borrowed)) return true;
  }
  return false;
}

/// The state of one dispatch, which its workers share.
class Scheduler {
 public:
  Scheduler(const KernelDescription& kernel, const Code& code, unsigned waves, const host::Dispatch& dispatch)
      : kernel_(kernel),
        code_(code),
        waves_(waves),
        dispatch_(dispatch),
        groups_(uint64_t{dispatch.groups[0]} * dispatch.groups[1] * dispatch.groups[2]),
        mostParked_(std::clamp<size_t>(kMostParkedBytes / ResidentGroup::bytesFor(code, waves), 1, kMostParkedGroups)) {
  }

  uint64_t groups() const { return groups_; }
  /// These two are for when no worker is at work.
  bool hasWork() const { return !mustStop() && (hasUnstartedGroups() || !parked_.empty()); }
  const std::optional<EndlessWait>& endlessWait() const { return endlessWait_; }

  /// Runs groups until none is left for this worker, or until `leavesEarly` says so after a turn.
  void work(Group& spare, const std::function<bool()>& leavesEarly) {
    const FloatMode mode(code_.flushesDenormals);
    Worker worker(*this, spare);
    while (take(worker)) {
      const bool othersAreDue = parkedCount_.load(std::memory_order_relaxed) != 0;
      const Turn turn = worker.group->takeTurn(dispatch_, othersAreDue ? kPatienceInQueue : kPatience);
      if (turn == Turn::Finished) {
        worker.finishedOne = true;
        worker.nap = std::max(kShortestNap, worker.nap / 2);
        spare = std::move(worker.group);
      } else {
        park(worker, turn);
      }
      if (leavesEarly()) return;
    }
  }

 private:
  struct Worker {
    Worker(Scheduler& scheduler, Group& spare) : scheduler(scheduler), spare(spare) { ++scheduler.busy_; }
    Worker(const Worker&) = delete;
    ~Worker() { scheduler.leave(*this); }

    Scheduler& scheduler;
    Group& spare;
    Group group;
    uint64_t epoch = 0;        ///< When its group's turn began.
    bool finishedOne = false;  ///< Since it last held the lock.
    Clock::duration nap = kShortestNap;
    int exceptionsAtStart = std::uncaught_exceptions();
  };

  struct Parked {
    Group group;
    uint64_t epoch;  ///< When its last turn began. It has nothing new to see while that is the current one.
  };

  bool mustStop() const { return isCancelled(dispatch_) || stopped_.load(std::memory_order_relaxed); }
  bool hasUnstartedGroups() const { return next_.load(std::memory_order_relaxed) < groups_; }

  bool startGroup(Worker& worker) {
    const uint64_t index = next_.fetch_add(1, std::memory_order_relaxed);
    if (index >= groups_) return false;
    if (!worker.spare) worker.spare = std::make_unique<ResidentGroup>(code_, waves_);
    worker.group = std::move(worker.spare);
    worker.group->start(dispatch_, index);
    return true;
  }

  /// Gives the worker a group, unless none is left that other workers do not hold.
  bool take(Worker& worker) {
    if (mustStop()) return false;
    if (parkedCount_.load(std::memory_order_relaxed) == 0) return startGroup(worker);
    std::unique_lock lock(mutex_);
    reportFinished(worker);
    while (!mustStop()) {
      worker.epoch = epoch_;
      if (parked_.empty()) return startGroup(worker);
      const bool allAreStuck = busy_ == 1 && parked_.front().epoch == epoch_;
      if (allAreStuck || Clock::now() - lastFinish_ > kTimeBetweenAdmissions) admitMore();
      if (admissions_ != 0) {
        --admissions_;
        if (startGroup(worker)) return true;
      } else if (parked_.front().epoch != epoch_) {
        resumeParked(worker);
        return true;
      } else if (allAreStuck && vainNaps_ >= kLeastVainNaps && Clock::now() - lastProgress_ > grace()) {
        giveUp();
      } else {
        sleep(worker, lock);
      }
    }
    return false;
  }

  void park(Worker& worker, Turn turn) {
    const std::scoped_lock lock(mutex_);
    reportFinished(worker);
    if (turn == Turn::Progressed) reportProgress();
    parked_.push_back({std::move(worker.group), worker.epoch});
    parkedCount_.store(parked_.size(), std::memory_order_relaxed);
  }

  void leave(Worker& worker) {
    const std::scoped_lock lock(mutex_);
    reportFinished(worker);
    // A group that could not start for want of memory may be the one that the others wait for.
    if (std::uncaught_exceptions() > worker.exceptionsAtStart) stopped_ = true;
    --busy_;
    wake_.notify_all();
  }

  // The rest need the lock.

  void reportProgress() {
    ++epoch_;
    vainNaps_ = 0;
    lastProgress_ = Clock::now();
  }

  void reportFinished(Worker& worker) {
    if (!std::exchange(worker.finishedOne, false)) return;
    reportProgress();
    lastFinish_ = lastProgress_;
  }

  void resumeParked(Worker& worker) {
    worker.group = std::move(parked_.front().group);
    parked_.pop_front();
    parkedCount_.store(parked_.size(), std::memory_order_relaxed);
  }

  void admitMore() {
    if (admissions_ != 0 || !hasUnstartedGroups() || parked_.size() >= mostParked_) return;
    admissions_ = std::min(parked_.size(), mostParked_ - parked_.size());
    lastFinish_ = Clock::now();
  }

  /// A group that is still running, or the caller, may write at any time: so the parked groups poll again afterwards.
  void sleep(Worker& worker, std::unique_lock<std::mutex>& lock) {
    --busy_;
    wake_.wait_for(lock, worker.nap);
    ++busy_;
    ++vainNaps_;
    worker.nap = std::min(kLongestNap, 2 * worker.nap);
    ++epoch_;
  }

  Clock::duration grace() const {
    bool pollsResource = false;
    parked_.front().group->forEachPoll(
        [&](const Suspension& place) { pollsResource |= place.kind == Suspension::Kind::PollsResource; });
    return pollsResource && writesBorrowedMemory(kernel_, dispatch_.bindings) ? kGraceForCaller : kGrace;
  }

  void giveUp() {
    const auto order = [](const Parked& parked) {
      const Size3& id = parked.group->id();
      return Size3{id[2], id[1], id[0]};
    };
    const ResidentGroup& first = *std::ranges::min_element(parked_, {}, order)->group;
    first.forEachPoll([&](const Suspension& place) {
      if (!endlessWait_) endlessWait_ = {place, first.id(), parked_.size(), groups_ - std::min(groups_, next_.load())};
    });
    stopped_ = true;
  }

  const KernelDescription& kernel_;
  const Code& code_;
  const unsigned waves_;
  const host::Dispatch& dispatch_;
  const uint64_t groups_;
  const size_t mostParked_;

  std::atomic<size_t> parkedCount_ = 0;
  std::atomic<bool> stopped_ = false;
  alignas(host::kCacheLine) std::atomic<uint64_t> next_ = 0;

  alignas(host::kCacheLine) std::mutex mutex_;
  std::condition_variable wake_;
  std::deque<Parked> parked_;
  std::atomic<unsigned> busy_ = 0;  ///< The workers that are neither asleep nor gone.
  size_t admissions_ = 0;           ///< How many new groups may start ahead of the parked ones.
  uint64_t epoch_ = 1;              ///< Grows whenever a parked group might see something new.
  unsigned vainNaps_ = 0;           ///< Since the last progress.
  Clock::time_point lastProgress_ = Clock::now();
  Clock::time_point lastFinish_ = lastProgress_;
  std::optional<EndlessWait> endlessWait_;
};

}  // namespace

WaitingRunner::WaitingRunner(const KernelDescription& kernel, const Variant& variant, Code code)
    : kernel_(kernel), waves_(variant.layout.steps()), code_(std::move(code)) {}

void WaitingRunner::run(const host::Dispatch& dispatch, Workers& workers) {
  Scheduler scheduler(kernel_, code_, waves_, dispatch);
  const auto count = static_cast<unsigned>(std::min<uint64_t>(workers.count(), scheduler.groups()));
  if (spares_.size() < count) spares_.resize(count);
  const bool startsAlone = pace_.start(scheduler.groups());
  if (startsAlone || count == 1) scheduler.work(spares_[0], [&] { return count > 1 && pace_.isOverdue(); });
  const bool shares = scheduler.hasWork();
  if (shares) workers.share(count, [&](unsigned index) { scheduler.work(spares_[index], [] { return false; }); });
  pace_.finish(shares);
  if (scheduler.endlessWait()) throw EndlessWait(*scheduler.endlessWait());
}

}  // namespace wavelane::cpu
