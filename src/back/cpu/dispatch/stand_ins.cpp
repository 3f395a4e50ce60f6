#include "back/cpu/dispatch/stand_ins.h"

#include <algorithm>
#include <cstring>
#include <functional>

namespace wavelane::cpu {
namespace {

using Reduction = Batch::Reduction;

constexpr size_t kAlwaysCopiedBytes = size_t{64} << 10;
constexpr size_t kMostCopiedBytes = size_t{4} << 20;

/// The bytes that a writable view spans.
size_t extentOf(const ResourceDescription& resource, const host::Descriptor& view) {
  return resource.unitBytes == 0 ? host::texelSpan(view) : size_t{view.size} * resource.unitBytes;
}

bool isAliased(const KernelDescription& kernel, const host::Binding* bindings, uint32_t resource) {
  const host::Descriptor& own = *bindings[resource].descriptors;
  const std::byte* end = own.data + extentOf(kernel.resources[resource], own);
  for (uint32_t i = 0; i < kernel.resources.size(); ++i) {
    const ResourceDescription& other = kernel.resources[i];
    if (i == resource || !other.writable) continue;
    for (const host::Descriptor& view : std::span(bindings[i].descriptors, bindings[i].count)) {
      if (view.data < end && own.data < view.data + extentOf(other, view)) return true;
      if (view.counter != nullptr && view.counter == own.counter) return true;
    }
  }
  return false;
}

/// The word that leaves any other as it is.
uint32_t identityOf(Reduction reduction) {
  switch (reduction) {
    case Reduction::Min: return INT32_MAX;
    case Reduction::Max: return static_cast<uint32_t>(INT32_MIN);
    case Reduction::UMin:
    case Reduction::And: return UINT32_MAX;
    case Reduction::Add:
    case Reduction::UMax:
    case Reduction::Or:
    case Reduction::Xor: break;
  }
  return 0;
}

struct Merge {
  std::byte* into;
  const std::byte* from;
  size_t bytes;
  uint32_t identity;
  bool atomically;

  template <class Word, class Operation>
  void by(Operation operation) const {
    auto* real = reinterpret_cast<Word*>(into);
    const auto* own = reinterpret_cast<const Word*>(from);
    const size_t count = bytes / sizeof(Word);
    if (!atomically) {
      // The host may be writing the words that no atomic touched. Choosing the address spares a branch.
      Word unused = 0;
      for (size_t i = 0; i < count; ++i) {
        Word* to = own[i] == static_cast<Word>(identity) ? &unused : &real[i];
        *to = operation(real[i], own[i]);
      }
      return;
    }
    for (size_t i = 0; i < count; ++i) {
      if (own[i] == static_cast<Word>(identity)) continue;
      const std::atomic_ref word(real[i]);
      Word old = word.load(std::memory_order_relaxed);
      while (!word.compare_exchange_weak(old, operation(old, own[i]), std::memory_order_relaxed)) {
      }
    }
  }
};

void reduceInto(const host::Descriptor& real, const std::byte* own, size_t bytes, Reduction reduction) {
  const Merge merge = {real.data, own, bytes, identityOf(reduction), real.borrowed};
  switch (reduction) {
    case Reduction::Add: return merge.by<uint32_t>(std::plus<>());
    case Reduction::Min: return merge.by<int32_t>(std::ranges::min);
    case Reduction::Max: return merge.by<int32_t>(std::ranges::max);
    case Reduction::UMin: return merge.by<uint32_t>(std::ranges::min);
    case Reduction::UMax: return merge.by<uint32_t>(std::ranges::max);
    case Reduction::And: return merge.by<uint32_t>(std::bit_and<>());
    case Reduction::Or: return merge.by<uint32_t>(std::bit_or<>());
    case Reduction::Xor: return merge.by<uint32_t>(std::bit_xor<>());
  }
}

uint32_t moveCounter(const host::Descriptor& descriptor, size_t by) {
  return std::atomic_ref(*descriptor.counter).fetch_add(static_cast<uint32_t>(by), std::memory_order_relaxed);
}

// The counter wraps and may start past the end, so the elements in range can be at either end of those appended.
void append(const host::Descriptor& to, const std::byte* elements, uint32_t count, size_t stride) {
  const uint32_t first = moveCounter(to, count);
  const auto copy = [&](uint32_t skipped) {
    const uint32_t at = first + skipped;
    if (skipped >= count || at >= to.size) return;
    std::memcpy(to.data + at * stride, elements + skipped * stride, std::min(count - skipped, to.size - at) * stride);
  };
  copy(0);
  if (first != 0) copy(-first);
}

}  // namespace

bool canBatch(const KernelDescription& kernel, const host::Binding* bindings, uint64_t threadsPerWorker) {
  const uint64_t mostBytes = std::clamp<uint64_t>(threadsPerWorker * 4, kAlwaysCopiedBytes, kMostCopiedBytes);
  const auto suits = [&](const Batch& batch) {
    const host::Binding& binding = bindings[batch.resource];
    if (binding.count == 0 || isAliased(kernel, bindings, batch.resource)) return false;
    if (batch.kind != Batch::Kind::Reduce) return binding.descriptors->counter != nullptr;
    return extentOf(kernel.resources[batch.resource], *binding.descriptors) <= mostBytes;
  };
  return !kernel.batches.empty() && std::ranges::all_of(kernel.batches, suits);
}

bool reducesIntoBorrowedMemory(const KernelDescription& kernel, const host::Binding* bindings) {
  return std::ranges::any_of(kernel.batches, [&](const Batch& batch) {
    return batch.kind == Batch::Kind::Reduce && bindings[batch.resource].descriptors->borrowed;
  });
}

const host::Binding* StandIns::begin(const KernelDescription& kernel, const host::Binding* real, size_t mostThreads) {
  standIns_.resize(kernel.batches.size());
  bindings_.assign(real, real + kernel.resources.size());
  for (size_t i = 0; i < standIns_.size(); ++i) {
    StandIn& s = standIns_[i];
    s.batch = kernel.batches[i];
    s.real = real[s.batch.resource].descriptors;
    s.own = *s.real;
    s.own.counter = &s.counter;
    bindings_[s.batch.resource].descriptors = &s.own;
    const ResourceDescription& resource = kernel.resources[s.batch.resource];
    if (s.batch.kind == Batch::Kind::Reserve) continue;
    if (s.batch.kind == Batch::Kind::Reduce) {
      s.bytes = extentOf(resource, *s.real);
      s.memory.reserve(s.bytes);
      std::fill_n(reinterpret_cast<uint32_t*>(s.memory.data()), s.bytes / sizeof(uint32_t),
                  identityOf(s.batch.reduction));
    } else {
      s.bytes = resource.unitBytes;
      s.own.size = static_cast<uint32_t>(mostThreads * s.batch.perThread);
      s.memory.reserve(s.own.size * s.bytes);
    }
    s.own.data = s.memory.data();
  }
  return bindings_.data();
}

void StandIns::beforeRun(size_t threads) {
  for (StandIn& s : standIns_) {
    s.counter = 0;
    if (s.batch.kind == Batch::Kind::Reserve) s.counter = moveCounter(*s.real, threads * s.batch.perThread);
  }
}

void StandIns::afterRun() {
  for (const StandIn& s : standIns_) {
    if (s.batch.kind == Batch::Kind::Append && s.counter != 0) append(*s.real, s.memory.data(), s.counter, s.bytes);
  }
}

void StandIns::end() {
  for (const StandIn& s : standIns_) {
    if (s.batch.kind == Batch::Kind::Reduce) reduceInto(*s.real, s.memory.data(), s.bytes, s.batch.reduction);
  }
}

}  // namespace wavelane::cpu
