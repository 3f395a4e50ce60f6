// How a kernel's threads share memory: what the race detector knows of each access before the kernel runs.
#pragma once

#include <cstdint>
#include <vector>

#include "ir/ir.h"

namespace wavelane::interp {

/// The two memories that threads share. Fences order them separately.
enum class Memory : uint8_t { GroupShared, Resources };

/// A bit for each byte of an access, or of a cell of memory.
using ByteMask = uint32_t;
inline constexpr ByteMask kEveryByte = ~ByteMask{0};

/// Classes of idempotent writes.
struct WriteClasses {
  /// A bit for each ir::Combine: those atomics, whatever their operands.
  uint32_t atomics = 0;
  /// The writes that do just what this one does, with data that all threads share.
  const ir::Inst* uniform = nullptr;

  bool operator==(const WriteClasses&) const = default;
  bool empty() const { return atomics == 0 && uniform == nullptr; }
  bool overlaps(const WriteClasses& other) const {
    return (atomics & other.atomics) != 0 || (uniform != nullptr && uniform == other.uniform);
  }
};

/// A load, store or atomic on memory that threads share.
struct Access {
  /// False for one that races with nothing: a load whose value has no effect, a poll of a flag, or an allowed race.
  bool checked = false;
  /// False also for an atomic that changes nothing.
  bool writes = false;
  /// The threads whose atomics it does not race with. Scope::Thread for a plain access.
  ir::Scope atomicScope = ir::Scope::Thread;
  /// What it reads to some effect, or writes.
  ByteMask usedBytes = 0;

  /// It waits until all earlier groups have ended, so that it sees the same memory on every run.
  bool ordered = false;
  /// The two ends of a hand-off: a release publishes what was fenced before it, to whoever acquires there later.
  bool acquires = false;
  bool releases = false;
  /// Its value can decide when a loop around it ends.
  bool polls = false;

  /// Its place in program order, and that of the first wave operation or barrier that cannot start until its value has
  /// arrived.
  uint32_t position = 0;
  uint32_t awaitedAt = UINT32_MAX;
  /// That comes before the next write to the same variable or resource.
  bool awaited = false;

  /// Whether it runs depends on what an atomic on the same variable or resource gave, as in "if this is the last
  /// ticket".
  bool followsTicket = false;
  /// Of a write that changes nothing the second time, whichever thread makes it: the classes that it is in.
  WriteClasses idempotence;
  /// Of a load that only decides whether such a write to its own element is needed: those that it may race with.
  WriteClasses toleratedWrites;
  /// Of a store: the bytes that may be a copy of what a load read from the same variable or resource.
  ByteMask copiedBytes = 0;
  /// Of a load that a store may copy in that way.
  bool mayBeWrittenBack = false;

  /// An attempt on a lock that fails publishes nothing, and there may be millions of them.
  bool releasesIf(bool changesMemory) const { return releases && (changesMemory || !polls); }
  bool isPlainWrite() const { return writes && atomicScope == ir::Scope::Thread; }
};

/// Whether two accesses race unless something orders them. `apart` is the least scope that holds both threads.
constexpr bool conflicts(const Access& a, const Access& b, ir::Scope apart) {
  return (a.writes || b.writes) && (a.atomicScope < apart || b.atomicScope < apart);
}

struct Sharing {
  explicit Sharing(const ir::Kernel& kernel);

  /// By instruction.
  std::vector<Access> accesses;
  /// By instruction: the loads that a store's `copiedBytes` may come from.
  std::vector<std::vector<const ir::Inst*>> copiedFrom;
  /// By instruction: whether the index that a Hint::ResourceIndex restates comes from a Hint::NonUniform.
  std::vector<bool> markedNonUniform;
  /// By resource: a power of two such that every access covers whole, aligned runs of that many bytes.
  std::vector<uint32_t> granules;
  /// By writable resource.
  std::vector<uint32_t> texelBytes;
  /// By variable: every access covers a whole element.
  std::vector<bool> wholeElements;
  bool anyOrdered = false;
  bool anyResourceAtomic = false;
  /// Some atomic or store may hand data to another group.
  bool anyHandOff = false;
  /// A thread that has read a flag learns nothing until it runs an acquire fence. That is asked only of a kernel that
  /// declares Vulkan's memory model or has a one-way fence, as the others' authors rely on coherent loads instead.
  bool needsAcquire = false;
};

}  // namespace wavelane::interp
