#include "back/cpu/dispatch/pack_runner.h"

#include <algorithm>
#include <mutex>
#include <utility>

#include "back/cpu/dispatch/float_mode.h"

namespace wavelane::cpu {
namespace {

/// A run is short enough to notice a cancellation, and for what it appends to stay in the cache.
uint32_t mostPacksInRun(const KernelDescription& kernel, const Variant& variant) {
  constexpr size_t kMostThreads = size_t{1} << 16;
  constexpr size_t kMostAppendedBytes = size_t{64} << 10;
  size_t threads = kMostThreads;
  for (const Batch& batch : kernel.batches) {
    if (batch.kind != Batch::Kind::Append || !variant.batched) continue;
    const size_t bytesPerThread = size_t{kernel.resources[batch.resource].unitBytes} * batch.perThread;
    threads = std::min(threads, kMostAppendedBytes / bytesPerThread);
  }
  return std::max<size_t>(1, threads / (size_t{kernel.threadsPerGroup} * variant.layout.groups));
}

/// Hands out the packs of a dispatch, in chunks that shrink towards the end so that the workers finish together.
class Queue {
 public:
  struct Chunk {
    uint64_t first;
    uint64_t end;

    bool empty() const { return first >= end; }
  };

  Queue(uint64_t first, uint64_t packs, unsigned workers)
      : packs_(packs), shares_(uint64_t{3} * workers), next_(first) {}

  Chunk take() {
    const uint64_t left = packs_ - std::min(packs_, next_.load(std::memory_order_relaxed));
    const uint64_t count = std::max<uint64_t>(1, left / shares_);
    const uint64_t first = next_.fetch_add(count, std::memory_order_relaxed);
    return {first, std::min(packs_, first + count)};
  }

 private:
  const uint64_t packs_;
  const uint64_t shares_;
  alignas(host::kCacheLine) std::atomic<uint64_t> next_;
};

}  // namespace

PackRunner::PackRunner(const KernelDescription& kernel, const Variant& variant, Code code)
    : kernel_(kernel), variant_(variant), code_(std::move(code)), mostPacksInRun_(mostPacksInRun(kernel, variant)) {}

host::Dispatch PackRunner::begin(Worker& worker, host::Dispatch dispatch, bool usesStandIns) const {
  worker.scratch.reserve(code_.scratchBytes);
  worker.groupShared.reserve(code_.groupSharedBytes);
  worker.usesStandIns = usesStandIns;
  if (usesStandIns) {
    const size_t mostThreads = size_t{mostPacksInRun_} * variant_.layout.groups * kernel_.threadsPerGroup;
    dispatch.bindings = worker.standIns.begin(kernel_, dispatch.bindings, mostThreads);
  }
  return dispatch;
}

void PackRunner::runPacks(Worker& worker, const host::Dispatch& dispatch, uint64_t first, uint64_t end) const {
  const uint32_t perPack = variant_.layout.groups;
  const uint32_t packsInRow = divideUp(dispatch.groups[0], perPack);
  while (first < end && !isCancelled(dispatch)) {
    const auto row = static_cast<uint32_t>(first / packsInRow);
    const auto pack = static_cast<uint32_t>(first % packsInRow);
    const auto count = static_cast<uint32_t>(std::min<uint64_t>({end - first, packsInRow - pack, mostPacksInRun_}));
    const Run run = runOf(dispatch, row, pack * perPack, std::min((pack + count) * perPack, dispatch.groups[0]));
    if (worker.usesStandIns) worker.standIns.beforeRun(size_t{run.end - run.first[0]} * kernel_.threadsPerGroup);
    call(code_, dispatch, run, worker.scratch.data(), worker.groupShared.data());
    if (worker.usesStandIns) worker.standIns.afterRun();
    first += count;
  }
}

uint64_t PackRunner::runAlone(const host::Dispatch& dispatch, uint64_t packs, bool toTheEnd) {
  const FloatMode mode(code_.flushesDenormals);
  Worker& worker = workers_[0];
  const host::Dispatch own =
      begin(worker, dispatch, variant_.batched && reducesIntoBorrowedMemory(kernel_, dispatch.bindings));
  uint64_t done = 0;
  do {
    const uint64_t end = toTheEnd ? packs : std::min(packs, 8 * done + 1);
    runPacks(worker, own, done, end);
    done = end;
  } while (done < packs && !pace_.isOverdue());
  if (worker.usesStandIns) worker.standIns.end();
  return done;
}

void PackRunner::runShared(const host::Dispatch& dispatch, uint64_t first, uint64_t packs, Workers& pool) {
  const auto count = static_cast<unsigned>(std::min<uint64_t>(pool.count(), packs - first));
  if (workers_.size() < count) workers_.resize(count);
  Queue queue(first, packs, count);
  std::mutex settling;
  pool.share(count, [&](unsigned index) {
    Queue::Chunk chunk = queue.take();
    if (chunk.empty()) return;
    const FloatMode mode(code_.flushesDenormals);
    Worker& worker = workers_[index];
    const host::Dispatch own = begin(worker, dispatch, variant_.batched);
    for (; !chunk.empty() && !isCancelled(dispatch); chunk = queue.take())
      runPacks(worker, own, chunk.first, chunk.end);
    if (!worker.usesStandIns) return;
    const std::scoped_lock lock(settling);
    worker.standIns.end();
  });
}

void PackRunner::run(const host::Dispatch& dispatch, Workers& workers) {
  const uint64_t rows = uint64_t{dispatch.groups[1]} * dispatch.groups[2];
  const uint64_t packs = rows * divideUp(dispatch.groups[0], variant_.layout.groups);
  if (packs == 1 || workers.count() == 1) {
    runAlone(dispatch, packs, true);
    return;
  }
  uint64_t done = 0;
  if (pace_.start(packs)) done = runAlone(dispatch, packs, false);
  if (done < packs) runShared(dispatch, done, packs, workers);
  pace_.finish(done < packs);
}

}  // namespace wavelane::cpu
