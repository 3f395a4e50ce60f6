// How a kernel's threads share memory: what each access may race with, and which accesses depend on the groups' order.
#pragma once

#include <cstdint>
#include <vector>

#include "ir/ir.h"

namespace wavelane::interp {

enum AccessKind : uint8_t { kRead = 1, kWrite = 2, kAtomic = 4 };

struct Access {
  uint8_t kind = 0;       ///< One AccessKind, or none for an access that races with nothing.
  uint8_t conflicts = 0;  ///< The kinds that it races with.
  bool writes = false;
  /// Waits until all earlier groups have ended, so that it sees the same memory on every run.
  bool ordered = false;
  /// The two ends of a hand-off: a release publishes what was fenced before it, to whoever acquires there later.
  bool acquires = false;
  bool releases = false;
};

struct Sharing {
  explicit Sharing(const ir::Kernel& kernel);

  std::vector<Access> accesses;  ///< By instruction.
  /// By resource: a power of two such that every access covers whole, aligned runs of that many bytes.
  std::vector<uint32_t> granules;
  std::vector<uint32_t> texelBytes;  ///< By writable resource.
  /// By variable: every access covers a whole element.
  std::vector<bool> wholeElements;
  bool anyOrdered = false;
  bool anyHandOff = false;
};

}  // namespace wavelane::interp
