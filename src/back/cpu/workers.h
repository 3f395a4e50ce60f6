#pragma once

#include <functional>
#include <mutex>

#include "back/cpu/cpu.h"

namespace wavelane::cpu {

struct Workers::State {
  explicit State(unsigned threads);
  ~State();

  /// Calls `work` once with each number below `workers`, 0 on this thread, and returns when all have ended.
  /// A call may start only after the others have ended.
  void share(unsigned workers, const std::function<void(unsigned)>& work);

  const unsigned threads;
  std::mutex turn;

 private:
  struct Arena;
  std::unique_ptr<Arena> arena_;
};

}  // namespace wavelane::cpu
