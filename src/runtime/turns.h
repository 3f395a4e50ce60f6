// Which thread has a device, and whether its work should stop.
//
// A device looks at one flag, Cancellation::raised, which stands for the thread that has the turn. Cancelling a scope
// raises it only if that scope's thread has the turn, and a thread that takes the turn works the flag out afresh. So a
// cancellation never reaches another thread's call. Only the thread with the turn lowers the flag, between calls to the
// device, so work that stopped early always ends in Cancelled.
#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

#include "process/fork.h"
#include "runtime/backend/cancellation.h"

namespace wavelane::runtime {

/// A recursive lock whose waits can be cancelled, and which starves no thread.
class Turns {
 public:
  explicit Turns(Cancellation& cancellation) : cancellation_(cancellation) {}

  /// Throws Cancelled if it has to wait, and a scope of this thread is cancelled.
  void lock() {
    if (!tryLock()) waitForTurn();
  }
  bool tryLock();
  void unlock();

  /// What a CancelScope holds.
  struct Scope {
    const std::thread::id thread = std::this_thread::get_id();
    std::atomic<bool> cancelled = false;
  };
  void add(Scope& scope);
  void remove(Scope& scope);
  /// Safe in a signal handler.
  void cancel(Scope& scope) noexcept;
  /// For a thread that need not have the turn. It takes a Device::cancel that no dispatch has.
  void throwIfCancelled();

  /// In a forked child. Gives whether a thread that is gone had the turn.
  bool forgetOtherThreads();

 private:
  bool tryTake(std::thread::id thread);
  void waitForTurn();
  bool hasCancelledScope();
  void updateFlag();

  Cancellation& cancellation_;
  std::atomic<std::thread::id> holder_;
  unsigned depth_ = 0;

  std::atomic<unsigned> waiters_ = 0;
  /// A thread that has waited for long. No other may take the turn before it.
  std::atomic<std::thread::id> overdue_;
  std::mutex waitMutex_;
  std::condition_variable freed_;

  process::ForkSafeMutex scopesMutex_;
  std::vector<Scope*> scopes_;
  std::atomic<unsigned> cancelledScopes_ = 0;
  /// Calls of cancel() that may yet raise the flag for a thread whose turn has ended.
  std::atomic<unsigned> cancelling_ = 0;
};

}  // namespace wavelane::runtime
