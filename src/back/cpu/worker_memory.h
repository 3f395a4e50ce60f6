#pragma once

#include <cstdlib>
#include <memory>
#include <span>
#include <vector>

#include "back/cpu/wave/batching.h"
#include "back/host.h"

namespace wavelane::cpu {

/// Zeroed bytes that start on a cache line, and share none with other memory.
class Lines {
 public:
  std::byte* data() const { return start_; }
  /// Keeps the contents unless it grows.
  void reserve(size_t bytes);

 private:
  std::unique_ptr<std::byte, decltype(&std::free)> memory_{nullptr, &std::free};
  std::byte* start_ = nullptr;
  size_t size_ = 0;
};

/// The bytes that a writable view spans.
size_t batchedBytes(const ResourceInfo& resource, const host::Descriptor& descriptor);

/// One worker's stand-ins for the resources of some Batches, during one dispatch.
class StandIns {
 public:
  /// No run will have more than `mostThreads`. Gives the bindings that the kernel should see.
  const host::Binding* begin(const EntryPointInfo& entry, std::span<const Batch> batches, const host::Binding* real,
                             size_t mostThreads);
  void beforeRun(size_t threads);
  void afterRun();
  /// One worker at a time.
  void end();

 private:
  struct StandIn {
    Batch batch;
    const host::Descriptor* real = nullptr;
    host::Descriptor own;
    size_t bytes = 0;  ///< Of the whole copy for a reduction; else of an element.
    Lines memory;
    alignas(host::kCacheLine) uint32_t counter = 0;
  };

  std::vector<host::Binding> bindings_;
  std::vector<StandIn> standIns_;
};

}  // namespace wavelane::cpu
