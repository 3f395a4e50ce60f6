#pragma once

#include <functional>
#include <memory>

namespace wavelane {

/// A pool of threads, which start when they are first needed, in a forked child too. Whoever shares out work is one of
/// them.
class Workers {
 public:
  /// 0 means process::usableCores().
  explicit Workers(unsigned threads);
  ~Workers();

  unsigned count() const { return count_; }

  /// Calls `work` once with each number below `calls`, 0 on this thread, and returns when all have ended. Then it
  /// throws what the first to fail threw. Only one thread at a time may share.
  ///
  /// Each thread that is free takes a call, so up to count() of them run together if they last long enough. But they
  /// run one after another where the system has no threads to give.
  void share(unsigned calls, const std::function<void(unsigned)>& work);
  /// Starts the threads for so many calls, and gives how many calls can then run together.
  unsigned startThreads(unsigned calls);

 private:
  class Pool;

  const unsigned count_;
  std::unique_ptr<Pool> pool_;
};

}  // namespace wavelane
