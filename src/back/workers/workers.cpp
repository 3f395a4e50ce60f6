// The sharing thread publishes how many calls there are, and makes call 0. Every thread, itself included, then claims
// calls until none is left. So the work never waits for a helper that is asleep or has no core, and a helper that
// comes late finds nothing to do.
//
// The pool is our own because a forked child must be able to drop it and start another, which a scheduler that serves
// the whole process, such as TBB's or OpenMP's, does not allow.
#include "back/workers/workers.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>

#include "process/cores.h"
#include "process/fork.h"
#include "process/stack.h"
#include "process/thread.h"
#include "support/room.h"
#include "wavelane/error.h"

namespace wavelane {
namespace {

/// Where threads wait for a condition on atomics. They stay awake for a moment first, as dispatches come in bursts and
/// waking a thread takes longer than a small one does.
class WaitingRoom {
 public:
  template <class Condition>
  void waitUntil(const Condition& holds) {
    constexpr std::chrono::microseconds kAwake{300};
    if (holds()) return;
    const auto bedtime = std::chrono::steady_clock::now() + kAwake;
    while (std::chrono::steady_clock::now() < bedtime) {
      if (holds()) return;
      std::this_thread::yield();
    }
    std::unique_lock lock(mutex_);
    ++sleepers_;
    changed_.wait(lock, holds);
    --sleepers_;
  }

  /// Call it after making the condition true.
  void wake(unsigned threads) {
    if (sleepers_ == 0) return;
    // Whoever is between testing the condition and sleeping holds the mutex.
    mutex_.lock();
    mutex_.unlock();
    for (unsigned woken = 0; woken < threads; ++woken) changed_.notify_one();
  }

 private:
  std::atomic<unsigned> sleepers_ = 0;
  std::mutex mutex_;
  std::condition_variable changed_;
};

/// Under a limit on address space, fewer threads run. Each takes a stack, and a heap that malloc aligns to 64 MiB.
unsigned threadsThatFit(unsigned threads) {
  constexpr size_t kBytesPerThread = process::Stack::kBytes + (size_t{128} << 20);
  while (threads > 1 && !hasRoomFor((threads - 1) * kBytesPerThread)) threads /= 2;
  return threads;
}

}  // namespace

class Workers::Pool {
 public:
  explicit Pool(unsigned threads) : mostThreads_(threadsThatFit(threads)) {}

  ~Pool() {
    closing_ = true;
    idle_.wake(static_cast<unsigned>(helpers_.size()));
    helpers_.clear();
  }

  /// Whether its helpers stayed behind in a parent process.
  bool inherited() const { return inherited_; }

  unsigned startThreads(unsigned calls) {
    try {
      while (helpers_.size() + 1 < std::min(calls, mostThreads_)) helpers_.emplace_back("wavelane", [this] { help(); });
    } catch (const DeviceError&) {
      mostThreads_ = static_cast<unsigned>(helpers_.size()) + 1;
    }
    return std::min(calls, mostThreads_);
  }

  void share(unsigned calls, const std::function<void(unsigned)>& work) {
    work_ = &work;
    unfinished_ = calls;
    unclaimed_ = calls - 1;
    wakeHelpers(calls - 1);
    call(0);
    claimCalls();
    ending_.waitUntil([&] { return unfinished_ == 0; });
    if (!failure_) return;
    failed_ = false;
    std::rethrow_exception(std::exchange(failure_, nullptr));
  }

 private:
  void help() {
    while (!closing_) {
      idle_.waitUntil([&] { return unclaimed_ != 0 || closing_; });
      claimCalls();
    }
  }

  /// Each thread that claims a call wakes two more, so that no thread wakes them all.
  void wakeHelpers(unsigned unclaimed) {
    if (unclaimed != 0) idle_.wake(std::min(unclaimed, 2U));
  }

  /// The calls are claimed from the highest number down to 1.
  void claimCalls() {
    for (unsigned number = unclaimed_; number != 0; number = unclaimed_) {
      if (!unclaimed_.compare_exchange_strong(number, number - 1)) continue;
      wakeHelpers(number - 1);
      call(number);
    }
  }

  void call(unsigned number) {
    try {
      (*work_)(number);
    } catch (...) {
      if (!failed_.exchange(true)) failure_ = std::current_exception();
    }
    if (--unfinished_ == 0) ending_.wake(1);
  }

  unsigned mostThreads_;
  std::deque<process::Thread> helpers_;
  bool inherited_ = false;

  // A helper uses these only between claiming a call and finishing it, when share() cannot return.
  const std::function<void(unsigned)>* work_ = nullptr;
  std::atomic<bool> failed_ = false;
  std::exception_ptr failure_;

  std::atomic<unsigned> unclaimed_ = 0;
  std::atomic<unsigned> unfinished_ = 0;
  std::atomic<bool> closing_ = false;
  WaitingRoom idle_;
  WaitingRoom ending_;
  process::AfterFork afterFork_{[this] { inherited_ = true; }};
};

Workers::Workers(unsigned threads) : count_(threads != 0 ? threads : process::usableCores()) {}

Workers::~Workers() {
  if (pool_ && pool_->inherited()) process::abandon(pool_);
}

unsigned Workers::startThreads(unsigned calls) {
  if (pool_ && pool_->inherited()) process::abandon(pool_);
  if (!pool_) pool_ = std::make_unique<Pool>(count_);
  return pool_->startThreads(calls);
}

void Workers::share(unsigned calls, const std::function<void(unsigned)>& work) {
  if (calls <= 1) return work(0);
  startThreads(calls);
  pool_->share(calls, work);
}

}  // namespace wavelane
