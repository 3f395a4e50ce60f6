#include "back/workers/workers.h"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include <atomic>
#include <optional>

#include "support/room.h"

namespace wavelane {
namespace {

/// Restates what TBB promises, in atomics that ThreadSanitizer can see: each run follows the constructor and precedes
/// the destructor. Runs are not ordered among themselves, so their races still show.
class ForkJoin {
 public:
  explicit ForkJoin(const std::function<void(unsigned)>& work) : work_(work) {
    forked_.store(true, std::memory_order_release);
  }
  ~ForkJoin() { static_cast<void>(ended_.load(std::memory_order_acquire)); }

  void run(unsigned worker) {
    static_cast<void>(forked_.load(std::memory_order_acquire));
    work_(worker);
    ended_.fetch_add(1, std::memory_order_release);
  }

 private:
  const std::function<void(unsigned)>& work_;
  std::atomic<bool> forked_;
  std::atomic<unsigned> ended_;
};

/// Under a limit on address space, fewer threads run. Each takes a stack, and a heap that malloc aligns to 64 MiB.
unsigned threadsThatFit(unsigned threads) {
  constexpr size_t kBytesPerThread = size_t{136} << 20;
  while (threads > 1 && !hasRoomFor((threads - 1) * kBytesPerThread)) threads /= 2;
  return threads;
}

}  // namespace

struct Workers::Arena {
  explicit Arena(unsigned threads) : arena(static_cast<int>(threads)) {
    if (threads > static_cast<unsigned>(tbb::info::default_concurrency()))
      moreThanCores.emplace(tbb::global_control::max_allowed_parallelism, threads);
  }

  std::optional<tbb::global_control> moreThanCores;
  tbb::task_arena arena;
};

Workers::Workers(unsigned threads) : count_(threads != 0 ? threads : tbb::info::default_concurrency()) {}
Workers::~Workers() = default;

void Workers::share(unsigned calls, const std::function<void(unsigned)>& work) {
  if (!arena_) arena_ = std::make_unique<Arena>(threadsThatFit(count_));
  arena_->arena.execute([&] {
    tbb::task_group group;
    ForkJoin tasks(work);
    for (unsigned call = 1; call < calls; ++call) group.run([&tasks, call] { tasks.run(call); });
    group.run_and_wait([&] { work(0); });
  });
}

}  // namespace wavelane
