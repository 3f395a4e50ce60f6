#include "runtime/turns.h"

#include <algorithm>
#include <chrono>

#include "process/thread.h"

namespace wavelane::runtime {
namespace {

const std::thread::id kNobody;
/// A signal handler cannot notify a waiter, so each looks for a cancellation this often.
constexpr std::chrono::milliseconds kPoll{5};

}  // namespace

bool Turns::tryTake(std::thread::id thread) {
  if (const std::thread::id first = overdue_; first != kNobody && first != thread) return false;
  std::thread::id expected = kNobody;
  return holder_.compare_exchange_strong(expected, thread);
}

bool Turns::tryLock() {
  const std::thread::id self = std::this_thread::get_id();
  if (process::hasNeverHadThreads()) {
    holder_.store(self, std::memory_order_relaxed);
    std::atomic_signal_fence(std::memory_order_seq_cst);
  } else if (holder_.load(std::memory_order_relaxed) != self && !tryTake(self)) {
    return false;
  }
  ++depth_;
  updateFlag();
  return true;
}

void Turns::unlock() {
  if (--depth_ != 0) return;
  if (process::hasNeverHadThreads()) return holder_.store(kNobody, std::memory_order_relaxed);
  holder_ = kNobody;
  if (waiters_ == 0) return;
  const std::lock_guard lock(waitMutex_);
  freed_.notify_all();
}

void Turns::waitForTurn() {
  const std::thread::id self = std::this_thread::get_id();
  const auto replaceOverdue = [&](std::thread::id from, std::thread::id to) {
    overdue_.compare_exchange_strong(from, to);
  };
  bool taken = false;
  ++waiters_;
  while (!taken && !hasCancelledScope()) {
    std::unique_lock lock(waitMutex_);
    taken = freed_.wait_for(lock, kPoll, [&] { return tryTake(self); });
    if (!taken) replaceOverdue(kNobody, self);
  }
  replaceOverdue(self, kNobody);
  --waiters_;
  if (!taken) throw Cancelled("the call was cancelled while it waited for the device");
  depth_ = 1;
  updateFlag();
}

// A cancel() that saw the last holder counted its scope first, so this waits for it. One that comes later sees us.
void Turns::updateFlag() {
  if (cancelledScopes_ == 0 && !cancellation_.raised) return;
  while (cancelling_ != 0) std::this_thread::yield();
  cancellation_.raised = false;
  if (cancellation_.requested || hasCancelledScope()) cancellation_.raised = true;
}

bool Turns::hasCancelledScope() {
  if (cancelledScopes_ == 0) return false;
  const std::lock_guard lock(scopesMutex_);
  return std::ranges::any_of(
      scopes_, [](const Scope* scope) { return scope->cancelled && scope->thread == std::this_thread::get_id(); });
}

void Turns::add(Scope& scope) {
  const std::lock_guard lock(scopesMutex_);
  scopes_.push_back(&scope);
}

void Turns::remove(Scope& scope) {
  while (cancelling_ != 0) std::this_thread::yield();
  const std::lock_guard lock(scopesMutex_);
  const bool listed = std::erase(scopes_, &scope) != 0;
  if (listed && scope.cancelled) --cancelledScopes_;
}

void Turns::cancel(Scope& scope) noexcept {
  ++cancelling_;
  // The count rises before the scope shows as cancelled, so whoever sees the one sees the other.
  ++cancelledScopes_;
  if (scope.cancelled.exchange(true)) --cancelledScopes_;
  if (holder_ == scope.thread) cancellation_.raised = true;
  --cancelling_;
}

void Turns::throwIfCancelled() {
  const bool requested = cancellation_.requested && cancellation_.requested.exchange(false);
  if (requested || hasCancelledScope()) throw Cancelled("the work was cancelled");
}

bool Turns::forgetOtherThreads() {
  const std::thread::id self = std::this_thread::get_id();
  process::abandon(waitMutex_);
  process::abandon(freed_);
  waiters_ = 0;
  overdue_ = kNobody;
  cancelling_ = 0;
  std::erase_if(scopes_, [&](const Scope* scope) { return scope->thread != self; });
  cancelledScopes_ = std::ranges::count_if(scopes_, [](const Scope* scope) { return scope->cancelled.load(); });
  if (holder_ == kNobody || holder_ == self) return false;
  holder_ = kNobody;
  depth_ = 0;
  return true;
}

}  // namespace wavelane::runtime
