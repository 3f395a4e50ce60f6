// Dispatch: picks the code that suits the group counts, and deals runs of groups to the workers in ascending order.
// As a worker finishes each group before it starts a later one, a group that waits on an earlier one always ends.
#include <chrono>
#include <cstring>
#include <deque>
#include <mutex>
#include <set>
#include <utility>

#include "back/cpu/cpu.h"
#include "back/cpu/machine_code.h"
#include "back/cpu/prepared.h"
#include "back/cpu/worker_memory.h"

namespace wavelane::cpu {
namespace {

using Clock = std::chrono::steady_clock;

// Below this, waking the other workers costs more than they save.
constexpr double kSecondsWorthSharing = 30e-6;
// A run is short enough to notice a cancellation, and for what it appends to stay in the cache.
constexpr size_t kMostThreadsInRun = size_t{1} << 16;
constexpr size_t kMostStagedBytes = size_t{64} << 10;
constexpr size_t kAlwaysCopiedBytes = size_t{64} << 10;
constexpr size_t kMostCopiedBytes = size_t{4} << 20;

double secondsSince(Clock::time_point start) { return std::chrono::duration<double>(Clock::now() - start).count(); }

std::set<uint32_t> constantBuffersReadBy(const ir::Kernel& kernel) {
  std::set<uint32_t> read;
  ir::walk(kernel.body(), [&](const ir::Inst& inst) {
    if (inst.op != ir::Op::BufferLoad) return;
    const ResourceInfo& resource = kernel.resource(inst);
    if (resource.kind == ResourceKind::ConstantBuffer && resource.arraySize == 0) read.insert(inst.object);
  });
  return read;
}

struct Worker {
  Lines scratch;
  StandIns standIns;
};

/// The code for one layout and one choice of batches.
struct Variant {
  Variant(const WaveForm& form, const Target& target, const Options& options, bool batched)
      : layout(form.layout),
        batched(batched),
        flushesInCode(form.flushesInCode),
        code(form, target, options.cacheFolder) {}

  Layout layout;
  bool batched;
  bool flushesInCode;
  MachineCode code;
  std::deque<Worker> workers{1};
  double secondsPerPack = kSecondsWorthSharing;
};

/// Hands out the packs of a dispatch, in chunks that shrink towards the end so that the workers finish together.
class Queue {
 public:
  Queue(uint64_t first, uint64_t packs, unsigned workers, bool oneAtATime)
      : packs_(packs), shares_(oneAtATime ? packs : uint64_t{3} * workers), next_(first) {}

  std::pair<uint64_t, uint64_t> take() {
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

struct Executable::State : Prepared {
  State(ir::Kernel source, const Options& options) : Prepared(std::move(source), options), options(options) {}

  host::Dispatch regrouped(host::Dispatch dispatch) const {
    dispatch.groups[0] *= declaredWidth / kernel.entry.groupSize[0];
    return dispatch;
  }

  Variant& variantFor(const host::Dispatch& dispatch, unsigned workers) {
    const Layout layout = layouts.choose(dispatch.groups[0]);
    const uint64_t groups = uint64_t{dispatch.groups[0]} * dispatch.groups[1] * dispatch.groups[2];
    const bool batched = canBatch(dispatch, groups * kernel.threadsPerGroup() / workers);
    for (Variant& variant : variants) {
      if (variant.layout == layout && variant.batched == batched) return variant;
    }
    return variants.emplace_back(waveForm(layout, batched), target, options, batched);
  }

  /// Whether the stand-ins would cost less than they save, and nothing else can see the resources meanwhile.
  bool canBatch(const host::Dispatch& dispatch, uint64_t threadsPerWorker) const {
    return !batches.empty() && std::ranges::all_of(batches, [&](const Batch& batch) {
      const host::Binding& binding = dispatch.bindings[batch.resource];
      if (binding.count == 0) return false;
      const size_t bytes = batchedBytes(kernel.entry.resources[batch.resource], *binding.descriptors);
      if (batch.kind != Batch::Kind::Reduce
              ? binding.descriptors->counter == nullptr
              : bytes > std::clamp<uint64_t>(threadsPerWorker * 4, kAlwaysCopiedBytes, kMostCopiedBytes)) {
        return false;
      }
      return !isAliased(dispatch, batch.resource, bytes);
    });
  }

  bool isAliased(const host::Dispatch& dispatch, uint32_t resource, size_t bytes) const {
    const host::Descriptor& own = *dispatch.bindings[resource].descriptors;
    for (uint32_t i = 0; i < kernel.entry.resources.size(); ++i) {
      const ResourceInfo& other = kernel.entry.resources[i];
      if (i == resource || !other.writable) continue;
      for (const host::Descriptor& view : std::span(dispatch.bindings[i].descriptors, dispatch.bindings[i].count)) {
        if (view.data < own.data + bytes && own.data < view.data + batchedBytes(other, view)) return true;
      }
    }
    return false;
  }

  /// Generated code reads the declared part of a constant buffer without checks.
  const host::Binding* withWholeConstants(const host::Binding* bindings) {
    const std::vector<ResourceInfo>& resources = kernel.entry.resources;
    paddedBindings.clear();
    for (const uint32_t i : constantBuffers) {
      const ResourceInfo& resource = resources[i];
      const uint32_t size = bindings[i].count != 0 ? bindings[i].descriptors->size : 0;
      if (size >= resource.element.size) continue;
      if (paddedBindings.empty()) paddedBindings.assign(bindings, bindings + resources.size());
      paddedConstants.resize(resources.size());
      auto& [descriptor, bytes] = paddedConstants[i];
      bytes.assign(resource.element.size, std::byte{0});
      if (size != 0) std::memcpy(bytes.data(), bindings[i].descriptors->data, size / 2 * 2);
      descriptor = {.data = bytes.data(), .size = resource.element.size};
      paddedBindings[i] = {&descriptor, 1};
    }
    return paddedBindings.empty() ? bindings : paddedBindings.data();
  }

  uint32_t mostPacksInRun(const Variant& variant) const {
    size_t threads = kMostThreadsInRun;
    for (const Batch& batch : batches) {
      if (batch.kind != Batch::Kind::Append || !variant.batched) continue;
      threads = std::min(
          threads, kMostStagedBytes / (size_t{kernel.entry.resources[batch.resource].element.size} * batch.perThread));
    }
    return std::max<size_t>(1, threads / (size_t{kernel.threadsPerGroup()} * variant.layout.groups));
  }

  /// Runs packs `first` up to `end`, counted row by row.
  /// UBSan would look for a type signature ahead of the generated function, which has none.
  __attribute__((no_sanitize("function"))) void runPacks(const Variant& variant, Worker& worker,
                                                         const host::Dispatch& dispatch, uint64_t first, uint64_t end,
                                                         bool standsIn) const {
    const uint32_t perPack = variant.layout.groups;
    const uint32_t packsInRow = divideUp(dispatch.groups[0], perPack);
    const uint32_t most = mostPacksInRun(variant);
    while (first < end && !dispatch.cancel->load(std::memory_order_relaxed)) {
      const auto row = static_cast<uint32_t>(first / packsInRow);
      const auto pack = static_cast<uint32_t>(first % packsInRow);
      const auto count = static_cast<uint32_t>(std::min<uint64_t>({end - first, packsInRow - pack, most}));
      const Run run = {{pack * perPack, row % dispatch.groups[1], row / dispatch.groups[1]},
                       std::min((pack + count) * perPack, dispatch.groups[0]),
                       dispatch.groups};
      if (standsIn) worker.standIns.beforeRun(size_t{run.end - run.first[0]} * kernel.threadsPerGroup());
      variant.code.function(dispatch.bindings, &run, worker.scratch.data(), dispatch.cancel);
      if (standsIn) worker.standIns.afterRun();
      first += count;
    }
  }

  void runShared(Variant& variant, const host::Dispatch& dispatch, uint64_t first, uint64_t packs, Workers& pool) {
    const auto count = static_cast<unsigned>(std::min<uint64_t>(pool.count(), packs - first));
    if (variant.workers.size() < count) variant.workers.resize(count);
    Queue queue(first, packs, count, waits);
    std::mutex settling;
    const std::span<const Batch> standingIn = variant.batched ? batches : std::span<const Batch>();
    pool.share(count, [&](unsigned index) {
      auto chunk = queue.take();
      if (chunk.first >= chunk.second) return;
      const FloatMode mode(!variant.flushesInCode);
      Worker& worker = variant.workers[index];
      worker.scratch.reserve(variant.code.scratchBytes);
      host::Dispatch own = dispatch;
      const size_t mostThreads = size_t{mostPacksInRun(variant)} * variant.layout.groups * kernel.threadsPerGroup();
      own.bindings = worker.standIns.begin(kernel.entry, standingIn, dispatch.bindings, mostThreads);
      for (; chunk.first < chunk.second && !dispatch.cancel->load(std::memory_order_relaxed); chunk = queue.take()) {
        runPacks(variant, worker, own, chunk.first, chunk.second, true);
      }
      const std::scoped_lock lock(settling);
      worker.standIns.end();
    });
  }

  /// Runs packs on this thread until `packs` are done or that has taken long enough to share, and gives how many.
  uint64_t runAlone(Variant& variant, const host::Dispatch& dispatch, uint64_t packs, bool toTheEnd,
                    Clock::time_point start) const {
    const FloatMode mode(!variant.flushesInCode);
    Worker& worker = variant.workers[0];
    worker.scratch.reserve(variant.code.scratchBytes);
    uint64_t done = 0;
    do {
      const uint64_t end = toTheEnd ? packs : std::min(packs, 8 * done + 1);
      runPacks(variant, worker, dispatch, std::exchange(done, end), end, false);
    } while (done < packs && secondsSince(start) < kSecondsWorthSharing);
    return done;
  }

  void run(host::Dispatch dispatch, Workers& pool) {
    const uint64_t rows = uint64_t{dispatch.groups[1]} * dispatch.groups[2];
    if (rows * dispatch.groups[0] == 0) return;
    const std::scoped_lock lock(turn);
    dispatch.bindings = withWholeConstants(dispatch.bindings);
    Variant& variant = variantFor(dispatch, pool.count());
    const uint64_t packs = rows * divideUp(dispatch.groups[0], variant.layout.groups);

    if (packs == 1 || pool.count() == 1) {
      runAlone(variant, dispatch, packs, true, {});
      return;
    }
    // The last dispatch is only a guide, as constants can change the cost.
    const Clock::time_point start = Clock::now();
    const bool wasQuick = variant.secondsPerPack * static_cast<double>(packs) < kSecondsWorthSharing;
    const uint64_t done = wasQuick ? runAlone(variant, dispatch, packs, false, start) : 0;
    if (done < packs) runShared(variant, dispatch, done, packs, pool);
    variant.secondsPerPack = secondsSince(start) * (done < packs ? 2 : 1) / static_cast<double>(packs);
  }

  const Options options;
  const std::set<uint32_t> constantBuffers = constantBuffersReadBy(kernel);
  std::mutex turn;
  std::deque<Variant> variants;
  std::vector<host::Binding> paddedBindings;
  std::vector<std::pair<host::Descriptor, std::vector<std::byte>>> paddedConstants;
};

Executable::Executable(ir::Kernel kernel, const Options& options)
    : state_(std::make_unique<State>(std::move(kernel), options)) {}
Executable::~Executable() = default;

void Executable::prepare(const host::Dispatch& dispatch, const Workers& workers) const {
  const std::scoped_lock lock(state_->turn);
  state_->variantFor(state_->regrouped(dispatch), workers.count());
}

void Executable::run(const host::Dispatch& dispatch, Workers& workers) const {
  state_->run(state_->regrouped(dispatch), workers);
}

}  // namespace wavelane::cpu
