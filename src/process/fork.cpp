// One reader-writer lock does it all: each DelayFork reads, and a fork writes.
#include "process/fork.h"

#include <pthread.h>

#include <utility>

namespace wavelane::process {
namespace {

/// Preferring the writer keeps threads that compile all the time from delaying a fork for ever.
constexpr pthread_rwlock_t kUnlocked = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
pthread_rwlock_t gate = kUnlocked;
/// How many DelayForks this thread has. Only the outermost takes the lock.
thread_local unsigned depth = 0;

ForkSafeMutex repairsMutex;

/// Never destroyed, as a device may outlive any static.
std::list<std::function<void()>>& repairs() {
  static auto* const all = new std::list<std::function<void()>>;
  return *all;
}

/// A driver may fork inside a call of ours, and must not wait for its own thread.
void beforeFork() {
  if (depth != 0) pthread_rwlock_unlock(&gate);
  pthread_rwlock_wrlock(&gate);
}

void inParent() {
  pthread_rwlock_unlock(&gate);
  if (depth != 0) pthread_rwlock_rdlock(&gate);
}

void inChild() {
  gate = kUnlocked;
  if (depth != 0) pthread_rwlock_rdlock(&gate);
  for (const std::function<void()>& repair : repairs()) repair();
}

[[maybe_unused]] const int kRegistered = pthread_atfork(beforeFork, inParent, inChild);

}  // namespace

void DelayFork::enter() {
  if (depth++ == 0) pthread_rwlock_rdlock(&gate);
}

void DelayFork::leave() {
  if (--depth == 0) pthread_rwlock_unlock(&gate);
}

AfterFork::AfterFork(std::function<void()> repair) {
  const std::lock_guard lock(repairsMutex);
  entry_ = repairs().insert(repairs().end(), std::move(repair));
}

AfterFork::~AfterFork() {
  const std::lock_guard lock(repairsMutex);
  repairs().erase(entry_);
}

}  // namespace wavelane::process
