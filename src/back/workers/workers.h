#pragma once

#include <functional>
#include <memory>

namespace wavelane {

/// A pool of threads, which start when they are first needed. Whoever shares out work is one of them.
class Workers {
 public:
  /// 0 means one for each core that the process may use.
  explicit Workers(unsigned threads);
  ~Workers();

  unsigned count() const { return count_; }

  /// Calls `work` once with each number below `calls`, 0 on this thread, and returns when all have ended. The calls
  /// may run together or one after another. Only one thread at a time may share.
  void share(unsigned calls, const std::function<void(unsigned)>& work);

 private:
  struct Arena;

  const unsigned count_;
  std::unique_ptr<Arena> arena_;
};

}  // namespace wavelane
