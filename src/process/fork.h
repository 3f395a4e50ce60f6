// A forked child has all of its parent's memory, but only the thread that forked. Whatever another thread had locked
// stays locked there, and whatever it was changing stays half changed. We have two remedies. Work that soon ends, such
// as compiling, delays the fork. Work that may never end, such as a dispatch, is cleared away in the child.
#pragma once

#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <new>

namespace wavelane::process {

/// A fork on another thread waits until none of these lives, and new ones wait for the fork. They may nest.
/// The thread that has one must not wait for a device, or for anything else that may be waiting to make one.
class DelayFork {
 public:
  DelayFork() { enter(); }
  ~DelayFork() { leave(); }
  DelayFork(const DelayFork&) = delete;
  DelayFork& operator=(const DelayFork&) = delete;

  static void enter();
  static void leave();
};

/// A mutex that no other thread holds during a fork.
class ForkSafeMutex {
 public:
  void lock() {
    DelayFork::enter();
    mutex_.lock();
  }
  void unlock() {
    mutex_.unlock();
    DelayFork::leave();
  }

 private:
  std::mutex mutex_;
};

/// While it lives, each forked child calls `repair` before fork returns, when it still has one thread.
///
/// Make it the last member of the object that it repairs, and keep that object on the heap: the child reuses the
/// stacks of the threads that it lacks.
class AfterFork {
 public:
  explicit AfterFork(std::function<void()> repair);
  ~AfterFork();
  AfterFork(const AfterFork&) = delete;
  AfterFork& operator=(const AfterFork&) = delete;

 private:
  std::list<std::function<void()>>::iterator entry_;
};

/// Makes an object anew without destroying it, for one that a thread of the parent process may have been using.
template <class T>
void abandon(T& object) {
  new (std::addressof(object)) T();
}

}  // namespace wavelane::process
