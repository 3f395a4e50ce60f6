// All that the compiler tells the dispatcher about a kernel. It is plain data, with nothing of the IR or of LLVM.
#pragma once

#include <atomic>
#include <cstdint>
#include <vector>

#include "back/cpu/dispatch/layout.h"
#include "back/host.h"

namespace wavelane::cpu {

struct ResourceDescription {
  /// The bytes in each unit of a descriptor's `size`; 0 where its mips give its extent.
  uint32_t unitBytes = 0;
  /// The code reads this many bytes of a constant buffer without checking its size.
  uint32_t uncheckedBytes = 0;
  bool writable = false;
};

/// An atomic that cores fight over costs as much as a hundred plain instructions. Where no thread can tell the
/// difference, each worker works on a stand-in of its own, and settles with the real resource in batches.
struct Batch {
  enum class Kind : uint8_t {
    /// Only atomics of one kind touch the resource, and their results are unused: a worker fills a private copy.
    Reduce,
    /// Whole elements are appended and never read: a worker collects them, then moves the counter once.
    Append,
    /// Every thread moves the counter exactly once: a worker reserves the range for its whole run.
    Reserve,
  };
  enum class Reduction : uint8_t { Add, Min, Max, UMin, UMax, And, Or, Xor };

  Kind kind = Kind::Reduce;
  Reduction reduction = Reduction::Add;
  uint32_t resource = 0;
  int32_t perThread = 0;  ///< The most that one thread moves the counter.
};

struct KernelDescription {
  uint32_t threadsPerGroup = 1;
  /// The compiler may have cut each of the shader's groups into this many along x.
  uint32_t groupsPerDeclaredGroup = 1;
  /// Its code runs one wave at a time, and suspends at barriers and in loops that may wait for another wave.
  bool resumable = false;
  Layouts layouts;
  std::vector<ResourceDescription> resources;
  std::vector<Batch> batches;
};

/// Which of a kernel's compilations a dispatch needs.
struct Variant {
  Layout layout;
  bool batched = false;

  bool operator==(const Variant&) const = default;
};

/// The groups from `first` up to `end` in x. Unless it is the row's end, `end` starts a pack, as `first` does.
/// Resumable code runs only one wave of the first group.
struct Run {
  Size3 first;
  uint32_t end;
  Size3 groups;
  uint32_t wave;
};

/// `scratch` holds what is private to threads, and `groupShared` a pack's groupshared variables. Both start a cache
/// line, and were zeroed before the first call that got them.
using KernelFunction = void(const host::Binding* bindings, const Run* run, std::byte* scratch, std::byte* groupShared,
                            const std::atomic<bool>* cancel);

/// Starts the scratch memory of resumable code, of which each wave has its own.
struct WaveState {
  static constexpr uint32_t kStart = 0;
  static constexpr uint32_t kFinished = 1;
  static constexpr uint32_t kFirstSuspension = 2;

  uint32_t resumeAt;  ///< One of the first two, or kFirstSuspension plus an index in CodeDescription::suspensions.
  uint32_t changes;   ///< The code adds 1 for each turn of a polling loop that differed from the turn before.
};

/// A place at which resumable code returns before its end.
struct Suspension {
  enum class Kind : uint8_t { Barrier, PollsGroupShared, PollsResource };

  Kind kind = Kind::Barrier;
  uint32_t location = 0;  ///< In the shader's source, as its compiler numbers them.
};

struct CodeDescription {
  size_t scratchBytes = 0;
  size_t groupSharedBytes = 0;
  bool flushesDenormals = true;  ///< The processor must.
  std::vector<Suspension> suspensions;
};

/// One variant, ready to be called.
struct Code : CodeDescription {
  KernelFunction* function = nullptr;
};

}  // namespace wavelane::cpu
