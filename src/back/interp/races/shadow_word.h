// The first stage of race detection: one word of shadow memory for each cell, after FastTrack (Flanagan and Freund,
// 2009). It screens every access, and must not miss a race; detector.h says what becomes of its false alarms.
//
// The word holds the epoch of the latest access, which is its time and its thread. For the accesses before that it
// holds a summary at each of three scopes: of those that the latest one's wave, its group, and other groups are not yet
// ordered after. A summary is two bits: whether any of the accesses was plain, and whether any wrote. A new access
// conflicts if both bits are set once its own are added. That is exact for two accesses, and errs towards a conflict
// for more.
#pragma once

#include <cstdint>

#include "back/interp/program/sharing.h"
#include "back/interp/races/timeline.h"

namespace wavelane::interp {

enum class Conflict : uint8_t { None, WithinGroup, BetweenGroups };

struct ShadowWord {
  static constexpr uint64_t kPlain = 1;
  static constexpr uint64_t kWrite = 2;
  static constexpr unsigned kGroupShift = 2;
  static constexpr unsigned kDeviceShift = 4;
  static constexpr uint64_t kWaveSummary = kPlain | kWrite;
  static constexpr uint64_t kGroupSummary = kWaveSummary << kGroupShift;
  static constexpr uint64_t kDeviceSummary = kWaveSummary << kDeviceShift;

  /// How far apart the threads of the summarised accesses are.
  static constexpr uint64_t kManyThreads = 1 << 6;
  static constexpr uint64_t kManyWaves = 1 << 7;
  static constexpr uint64_t kManyGroups = 1 << 8;
  /// Some access was Access::checked, so the epoch and the summaries mean something.
  static constexpr uint64_t kChecked = 1 << 9;
  /// Some access in the group's summary was not Access::awaited.
  static constexpr uint64_t kNotAwaited = 1 << 10;
  /// A conflicting read came later, which the word had no room for.
  static constexpr uint64_t kReadSince = 1 << 11;
  /// For undoing a run: the cell was written, and its first contents were saved because they were not zero.
  static constexpr uint64_t kChanged = 1 << 12;
  static constexpr uint64_t kSaved = 1 << 13;

  static constexpr unsigned kThreadShift = 14;
  static constexpr unsigned kTimeShift = 24;
  static constexpr unsigned kTimeBits = 64 - kTimeShift;
  static constexpr uint64_t kFlags = (uint64_t{1} << kThreadShift) - 1;

  uint64_t bits;

  /// The word for one access, but for its thread.
  static ShadowWord of(const Access& access, uint64_t time) {
    const auto summary = [&](ir::Scope scope) {
      return (access.atomicScope < scope ? kPlain : 0) | (access.writes ? kWrite : 0);
    };
    uint64_t bits = time << kTimeShift | (access.writes ? kChanged : 0);
    if (!access.checked) return {bits};
    bits |= summary(ir::Scope::Wave) | summary(ir::Scope::Group) << kGroupShift |
            summary(ir::Scope::Device) << kDeviceShift;
    return {bits | kChecked | (access.awaited ? 0 : kNotAwaited)};
  }
  ShadowWord by(uint32_t thread) const { return {bits | uint64_t{thread} << kThreadShift}; }

  uint64_t time() const { return bits >> kTimeShift; }
  uint32_t thread() const { return (bits >> kThreadShift) % kMaxThreads; }
  bool has(uint64_t flags) const { return (bits & flags) != 0; }
  bool isChanged(const Clock& clock) const { return time() >= clock.valid && has(kChanged); }

  /// Adds `mine`, the word of `access`.
  [[gnu::always_inline]] Conflict add(ShadowWord mine, const Access& access, const Clock& clock) {
    if (time() < clock.valid) {
      bits = mine.bits;
      return Conflict::None;
    }
    const bool sameEpoch = (bits ^ mine.bits) <= kFlags;
    if (sameEpoch && !has(kManyThreads | kManyGroups | kReadSince)) {
      bits |= mine.bits;
      return Conflict::None;
    }
    mine.bits |= bits & (kChanged | kSaved);
    if (!mine.has(kChecked)) {
      bits |= mine.bits & kChanged;
      return Conflict::None;
    }
    const bool onlyOwnGroup = time() >= clock.start && time() < clock.end && !has(kManyGroups);
    if (!has(kChecked) || (onlyOwnGroup && time() < clock.synced && !has(kReadSince))) {
      supersede(mine, kDeviceSummary);
      return Conflict::None;
    }
    return onlyOwnGroup ? addWithinGroup(mine, access, clock) : addBetweenGroups(mine, access, clock);
  }

 private:
  /// Makes `mine` the only access, but for the flags in `kept`.
  void supersede(ShadowWord mine, uint64_t kept) { bits = mine.bits | (bits & kept); }

  bool conflictsWith(ShadowWord mine, uint64_t summary) const {
    return ((bits | mine.bits) & summary) == summary || (has(kReadSince) && mine.has(kWrite));
  }

  /// A hand-off may yet turn out to order the two, so the word must stay fit to judge the next access.
  void recordConflict(ShadowWord mine, const Access& access, uint64_t kept) {
    if (access.isPlainWrite()) {
      supersede(mine, kept);
    } else {
      bits |= (mine.bits & kChanged) | kReadSince;
    }
  }

  [[gnu::always_inline]] Conflict addWithinGroup(ShadowWord mine, const Access& access, const Clock& clock) {
    const bool sameThread = !has(kManyThreads) && thread() == mine.thread();
    const bool sameWave = !has(kManyWaves) && (thread() ^ mine.thread()) < clock.waveSize;
    const bool overwritesAwaited = access.writes && !has(kNotAwaited | kReadSince);
    if (overwritesAwaited && time() < clock.met) {
      supersede(mine, kDeviceSummary);
      return Conflict::None;
    }
    if (sameWave && time() < clock.waveMet && !has(kReadSince) && isOrderedInWave(mine, access, clock)) {
      supersede(mine, kGroupSummary | kDeviceSummary | kNotAwaited);
      return Conflict::None;
    }
    const bool conflict =
        sameThread ? has(kReadSince) && access.writes : conflictsWith(mine, sameWave ? kWaveSummary : kGroupSummary);
    if (conflict) {
      recordConflict(mine, access, kDeviceSummary);
      return Conflict::WithinGroup;
    }
    supersede(mine, kFlags);
    bits |= (sameThread ? 0 : kManyThreads) | (sameWave ? 0 : kManyWaves);
    return Conflict::None;
  }

  /// The wave's summary may be dropped once the whole wave is ordered after it. It may also give way to a plain write
  /// that is, since whatever races with the old accesses then races with that write.
  [[gnu::always_inline]] bool isOrderedInWave(ShadowWord mine, const Access& access, const Clock& clock) const {
    const Epoch earlier{time(), thread()};
    const bool overwritesAwaited = access.writes && !has(kNotAwaited);
    if (access.isPlainWrite() && !has(kManyThreads))
      return clock.meetings->orders(earlier, mine.thread(), overwritesAwaited);
    return clock.meetings->ordersWholeWave(earlier, overwritesAwaited);
  }

  [[gnu::always_inline]] Conflict addBetweenGroups(ShadowWord mine, const Access& access, const Clock& clock) {
    if (!conflictsWith(mine, kDeviceSummary)) {
      // The epoch of a counter is that of its latest ticket.
      const bool drawsTicket = access.acquires && access.writes;
      bits = (drawsTicket ? mine.bits : bits) | ((bits | mine.bits) & kFlags) | kManyGroups;
      return Conflict::None;
    }
    // The group that drew the last ticket may reset the counter. Had it not been the last, the next one conflicts.
    const bool drewLatestTicket =
        (bits & kDeviceSummary) == kWrite << kDeviceShift && time() >= clock.start && time() < clock.end;
    const bool resetsTickets = drewLatestTicket && access.followsTicket && access.isPlainWrite() && !has(kReadSince);
    recordConflict(mine, access, 0);
    return resetsTickets ? Conflict::None : Conflict::BetweenGroups;
  }
};

}  // namespace wavelane::interp
