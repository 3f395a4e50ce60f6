#include "back/cpu/worker_memory.h"

#include <algorithm>
#include <cstring>

#include "ir/evaluate.h"
#include "wavelane/error.h"

namespace wavelane::cpu {
namespace {

using ir::Combine;

using host::kCacheLine;

template <class Word, class Operation>
void combineInto(std::byte* into, const std::byte* from, size_t bytes, Operation operation) {
  auto* out = reinterpret_cast<Word*>(into);
  std::transform(out, out + bytes / sizeof(Word), reinterpret_cast<const Word*>(from), out, operation);
}

void combineInto(std::byte* into, const std::byte* from, size_t bytes, Combine combine) {
  switch (combine) {
    case Combine::Add: return combineInto<uint32_t>(into, from, bytes, std::plus<>());
    case Combine::Min: return combineInto<int32_t>(into, from, bytes, std::ranges::min);
    case Combine::Max: return combineInto<int32_t>(into, from, bytes, std::ranges::max);
    case Combine::UMin: return combineInto<uint32_t>(into, from, bytes, std::ranges::min);
    case Combine::UMax: return combineInto<uint32_t>(into, from, bytes, std::ranges::max);
    case Combine::And: return combineInto<uint32_t>(into, from, bytes, std::bit_and<>());
    case Combine::Or: return combineInto<uint32_t>(into, from, bytes, std::bit_or<>());
    default: return combineInto<uint32_t>(into, from, bytes, std::bit_xor<>());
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

void Lines::reserve(size_t bytes) {
  if (bytes <= size_ && memory_) return;
  size_t space = bytes + 2 * kCacheLine;
  size_ = 0;
  memory_.reset(static_cast<std::byte*>(std::calloc(space, 1)));
  void* start = memory_.get();
  if (start == nullptr) throw DeviceError("the cpu device is out of memory");
  start_ = static_cast<std::byte*>(std::align(kCacheLine, bytes, start, space));
  size_ = bytes;
}

size_t batchedBytes(const ResourceInfo& resource, const host::Descriptor& descriptor) {
  if (resource.kind >= ResourceKind::TypedBuffer)
    return size_t{descriptor.mips[0].slicePitch} * descriptor.mips[0].depth;
  return size_t{descriptor.size} * (resource.kind == ResourceKind::StructuredBuffer ? resource.element.size : 1);
}

const host::Binding* StandIns::begin(const EntryPointInfo& entry, std::span<const Batch> batches,
                                     const host::Binding* real, size_t mostThreads) {
  standIns_.resize(batches.size());
  if (batches.empty()) return real;
  bindings_.assign(real, real + entry.resources.size());
  for (size_t i = 0; i < batches.size(); ++i) {
    StandIn& s = standIns_[i];
    s.batch = batches[i];
    s.real = real[s.batch.resource].descriptors;
    s.own = *s.real;
    s.own.counter = &s.counter;
    bindings_[s.batch.resource].descriptors = &s.own;
    const ResourceInfo& resource = entry.resources[s.batch.resource];
    if (s.batch.kind == Batch::Kind::Reserve) continue;
    if (s.batch.kind == Batch::Kind::Reduce) {
      s.bytes = batchedBytes(resource, *s.real);
      s.memory.reserve(s.bytes);
      std::fill_n(reinterpret_cast<uint32_t*>(s.memory.data()), s.bytes / sizeof(uint32_t),
                  identityBits(s.batch.combine, ir::Type::I32));
      s.own.mips[0].offset = 0;
    } else {
      s.bytes = resource.element.size;
      s.own.size = static_cast<uint32_t>(mostThreads * s.batch.perThread);
      s.memory.reserve(s.own.size * s.bytes);
    }
    s.own.data = s.memory.data();
  }
  return bindings_.data();
}

void StandIns::beforeRun(size_t threads) {
  for (StandIn& s : standIns_)
    s.counter = s.batch.kind == Batch::Kind::Reserve ? moveCounter(*s.real, threads * s.batch.perThread) : 0;
}

void StandIns::afterRun() {
  for (const StandIn& s : standIns_) {
    if (s.batch.kind == Batch::Kind::Append && s.counter != 0) append(*s.real, s.memory.data(), s.counter, s.bytes);
  }
}

void StandIns::end() {
  for (const StandIn& s : standIns_) {
    if (s.batch.kind == Batch::Kind::Reduce)
      combineInto(s.real->data + s.real->mips[0].offset, s.memory.data(), s.bytes, s.batch.combine);
  }
}

}  // namespace wavelane::cpu
