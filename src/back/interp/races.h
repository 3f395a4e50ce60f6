// Race detection with one word for each granule of memory, after FastTrack (Flanagan and Freund, 2009).
//
// While no race has happened, the accesses since the last barrier are all by one thread, or all of one kind; and the
// accesses of a dispatch are all by one group, or all of one kind. So a word holds one thread, one time, and flags.
// It does not say where the earlier access was: a second run finds that out, by following the granules that raced.
#pragma once

#include <algorithm>
#include <cstdint>

#include "back/interp/sharing.h"

namespace wavelane::interp {

/// A group's time in groupshared or in device memory. Each fence advances it, and groups have separate ranges.
struct Clock {
  uint64_t valid = 0;  ///< Earlier words are left over from other runs, and count as empty.
  uint64_t start = 0;
  uint64_t end = 0;
  uint64_t now = 0;
  uint64_t synced = 0;  ///< The group's accesses before this were fenced, and then waited for.

  void fence() {
    // A group that runs out of time is no longer checked against itself.
    if (now + 1 < end) {
      ++now;
    } else {
      synced = end;
    }
  }
  void sync() { synced = std::max(synced, now); }
};

enum class Conflict : uint8_t { None, WithinGroup, BetweenGroups };

struct ShadowWord {
  static constexpr unsigned kTimeBits = 44;
  static constexpr unsigned kTimeShift = 64 - kTimeBits;
  static constexpr unsigned kThreadShift = 10;
  static constexpr unsigned kEverShift = 3;
  static constexpr uint64_t kKinds = kRead | kWrite | kAtomic;
  static constexpr uint64_t kEver = kKinds << kEverShift;
  static constexpr uint64_t kManyThreads = 1 << 6;
  static constexpr uint64_t kManyGroups = 1 << 7;
  static constexpr uint64_t kChanged = 1 << 8;
  static constexpr uint64_t kSaved = 1 << 9;  ///< A changed granule's first contents were not zero.

  uint64_t bits;

  static ShadowWord of(const Access& access, uint64_t time, uint32_t thread) {
    return {time << kTimeShift | uint64_t{thread} << kThreadShift | (access.writes ? kChanged : 0) |
            uint64_t{access.kind} << kEverShift | access.kind};
  }

  uint64_t time() const { return bits >> kTimeShift; }
  uint32_t thread() const { return bits >> kThreadShift & 1023; }
  bool has(uint64_t flags) const { return (bits & flags) != 0; }
  bool isChanged(const Clock& clock) const { return time() >= clock.valid && has(kChanged); }
  /// The kinds of access that a conflict is with.
  uint64_t kinds(Conflict conflict) const {
    return (conflict == Conflict::BetweenGroups ? bits >> kEverShift : bits) & kKinds;
  }

  /// Adds `mine`, which is `of(access, ...)`. After a conflict, a write replaces what came before.
  Conflict add(ShadowWord mine, const Access& access, const Clock& clock) {
    if (time() < clock.valid) {
      bits = mine.bits;
      return Conflict::None;
    }
    mine.bits |= bits & (kChanged | kSaved);
    if (access.kind == 0) {
      bits |= mine.bits & kChanged;
    } else if (!has(kEver) || (!has(kManyGroups) && time() >= clock.start && time() < clock.synced)) {
      bits = mine.bits | (bits & kEver);
    } else {
      return addUnordered(mine, access, clock);
    }
    return Conflict::None;
  }

 private:
  Conflict addUnordered(ShadowWord mine, const Access& access, const Clock& clock) {
    constexpr uint64_t kFlags = (1 << kThreadShift) - 1;
    const bool ownTime = time() >= clock.start && time() < clock.end;
    if (ownTime && !has(kManyGroups)) {
      const bool others = has(kManyThreads) || thread() != mine.thread();
      if (!others || !has(access.conflicts)) {
        bits = mine.bits | (bits & kFlags) | (others ? kManyThreads : 0);
        return Conflict::None;
      }
      if (access.writes) bits = mine.bits | (bits & kEver);
      return Conflict::WithinGroup;
    }
    const uint64_t earlier = kinds(Conflict::BetweenGroups);
    if ((earlier & access.conflicts) == 0) {
      bits = (access.acquires && access.writes ? mine.bits : bits) | ((bits | mine.bits) & kFlags) | kManyGroups;
      return Conflict::None;
    }
    if (access.writes) bits = mine.bits;
    // The group that drew the last ticket may reset the counter. Had it not been the last, the next one conflicts.
    const bool resetsTickets = earlier == kAtomic && ownTime && access.kind == kWrite && access.ordered;
    return resetsTickets ? Conflict::None : Conflict::BetweenGroups;
  }
};

}  // namespace wavelane::interp
