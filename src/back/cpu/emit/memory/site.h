// Where the lanes of one register access memory, and the ways of getting there.
#pragma once

#include <functional>

#include "back/cpu/emit/lanes.h"

namespace wavelane::cpu {

struct Axis {
  Term index;
  Val limit;   ///< An i32 below 2^31; null where the index is known to be safe, in idle lanes too.
  Val stride;  ///< In bytes.
  /// The scalars run on along this axis, whose stride is constant, and each must end within the limit.
  bool runsOn = false;
  bool inBytes = false;  ///< The index is a byte offset.
};

/// A lane is in range when each index is below its limit. It then accesses `count` consecutive integers of `bytes`
/// each, at base + the sum of index * stride.
struct Site {
  Val base = nullptr;
  llvm::SmallVector<Axis, 3> axes;
  unsigned bytes = 4;
  unsigned count = 1;
  uint32_t gaps = 0;    ///< A bit for each scalar that a store leaves alone.
  bool owned = false;   ///< No other core touches this memory, so a store may rewrite what its idle lanes find.
  bool padded = false;  ///< A load may read a register's worth past what is in range.
  /// Stages access it in bursts, or down a column, so the hardware does not foresee that the next pack goes on to the
  /// right.
  bool prefetched = false;
  bool coherent = false;  ///< Another core may change it at any time, so no access is dropped or merged.

  bool isUniform() const {
    return std::ranges::all_of(axes, [](const Axis& axis) { return axis.index.isUniform(); });
  }
};

/// How an access came out, best first.
enum class Route : uint8_t {
  Scalar,
  Dense,
  Guessed,  ///< Dense if a test at run time finds the lanes close together.
  Scattered,
};

/// A Site with its uniform axes added to the base.
class Address {
 public:
  Address(Lanes& lanes, const Site& site);

  Lanes& l;
  const Site& site;
  llvm::SmallVector<Axis, 2> varying;
  Val base;

  llvm::Type* scalarType() const { return l.getIntNTy(site.bytes * 8); }
  /// Whether a lane's scalars can be in range and out of it at once.
  bool mayStraddle() const;
  /// Of the uniform axes, for the access's first `scalars` scalars.
  Val uniformInRange(unsigned scalars) const;
  /// The mask of the lanes whose first `scalars` scalars are in range.
  Val inRange(unsigned scalars) const;
  /// Each lane's distance from the base in bytes, and its pointer.
  Val offsets() const;
  Val pointers(unsigned scalar) const;
  Val advance(Val pointer, int64_t bytes) const { return l.CreateConstGEP1_64(l.getInt8Ty(), pointer, bytes); }
  /// By the part of the index that all lanes share.
  static Val advance(Lanes& l, Val pointer, const Axis& axis);

  /// For one varying axis whose pattern is known: where lane i's first scalar is, in scalars from `start`.
  struct Run {
    Pattern positions;
    Val start;
    /// Whether every lane is in range, and also the `beyond` scalars after the last that is accessed.
    std::function<Val(unsigned beyond)> inRange;

    unsigned span(unsigned count) const { return static_cast<unsigned>(std::ranges::max(positions)) + count; }
    unsigned vectors(unsigned count) const { return divideUp(span(count), positions.size()); }
    /// The distance between lanes, if it is even; else 0.
    unsigned step() const;
  };
  std::optional<Run> knownRun() const;

  /// Given the `bytes` at `start` that this register accesses.
  void prefetchForNextPack(Val start, unsigned bytes) const;
  /// Where the lanes cross rows, as in a rotated picture, the hardware does not foresee the rows that the next row of
  /// threads will read. This guesses that they lie just below the first lane's.
  void prefetchBelow() const;

  /// Guesses that the lanes lie side by side along the first varying axis, and agree on the others.
  struct Guess {
    Val holds;
    Site site;
  };
  std::optional<Guess> guessRun(Val mask) const;
  /// Of the varying axes after the first: fixes them at lane 0's index in `fixed`, and gives the lanes that agree.
  Val agreeWithFirstLane(Site& fixed) const;
  Val firstLane(const Axis& axis) const;
  /// The first varying axis's stride in bytes, or 0 if that is unknown.
  unsigned fixedStride() const;

 private:
  void prefetch(Val pointer) const;
  Val limitFor(const Axis& axis, unsigned scalars) const;
};

/// Gives zeros for what is out of range, and anything in idle lanes.
Route emitLoad(Lanes& lanes, const Site& site, Val mask, Val zeros, Vals& results);
/// These two are right for any indices, and make little code.
Vals emitGather(Lanes& lanes, const Site& site, Val mask, Val zeros);
void emitScatter(Lanes& lanes, const Site& site, Val mask, llvm::ArrayRef<Term> values);
/// Where the active lanes' elements follow one another along the first axis, from lane 0's index on.
Route emitAppend(Lanes& lanes, const Site& site, Val mask, llvm::ArrayRef<Term> values);
Route emitStore(Lanes& lanes, const Site& site, Val mask, llvm::ArrayRef<Term> values);

}  // namespace wavelane::cpu
