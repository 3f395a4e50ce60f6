#pragma once

#include <span>
#include <vector>

#include "back/cpu/dispatch/aligned_memory.h"
#include "back/cpu/dispatch/description.h"

namespace wavelane::cpu {

/// Whether the kernel's batches would save more than they cost, and no other binding can see their resources.
bool canBatch(const KernelDescription& kernel, const host::Binding* bindings, uint64_t threadsPerWorker);

/// Whether a batch reduces into memory that another device may be updating too. Batched code takes no lock, so even a
/// lone worker then needs its stand-ins.
bool reducesIntoBorrowedMemory(const KernelDescription& kernel, const host::Binding* bindings);

/// One worker's stand-ins for the resources of some Batches, during one dispatch.
class StandIns {
 public:
  /// No run will have more than `mostThreads`. Gives the bindings that the kernel should see.
  const host::Binding* begin(const KernelDescription& kernel, const host::Binding* real, size_t mostThreads);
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
    AlignedMemory memory;
    alignas(host::kCacheLine) uint32_t counter = 0;
  };

  std::vector<host::Binding> bindings_;
  std::vector<StandIn> standIns_;
};

}  // namespace wavelane::cpu
