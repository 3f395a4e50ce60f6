// Vulkan cannot stop work that has been submitted, so a timeout can stop it between dispatches only if little is
// queued. While a Timeout lives, the pacer waits for the GPU whenever about 20 ms of work has gathered. It times each
// dispatch by itself the first time, and counts on that until some work takes far longer than it expected.
#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/backend/cancellation.h"

namespace wavelane::gpu {

class Stream;

class Pacer {
 public:
  /// What one launch took. Its owner keeps it from one dispatch to the next.
  struct Cost {
    uint64_t epoch = 0;
    uint64_t groups = 0;
    double seconds = 0;
  };

  Pacer(Stream& stream, const runtime::Cancellation& cancellation) : stream_(stream), cancellation_(cancellation) {}

  /// `record` records a dispatch of so many groups; 0 if the host cannot know.
  template <class Record>
  void dispatch(Cost& cost, uint64_t groups, const Record& record) {
    const bool timesIt = isPacing() && mustTime(cost, groups);
    record();
    if (timesIt) cost = {epoch_, groups, settle()};
  }
  /// Call it before recording a copy or a clear.
  void transfer(size_t bytes);

 private:
  bool isPacing();
  /// Makes room for the dispatch, and gives whether it is alone in the queue, to be timed.
  bool mustTime(const Cost& cost, uint64_t groups);
  void makeRoom(double seconds);
  void catchUp();
  /// Waits for all work, and gives the seconds that that took.
  double settle();

  Stream& stream_;
  const runtime::Cancellation& cancellation_;
  /// A cost from an earlier epoch is not trusted.
  uint64_t epoch_ = 1;
  double queuedSeconds_ = 0;
  bool queuedUnpaced_ = false;
};

}  // namespace wavelane::gpu
