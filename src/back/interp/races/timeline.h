// The happens-before order that fences, barriers and wave operations make among the threads of one group.
//
// A group has one logical clock for each memory, and stamps every access with it. A release fence advances the clock
// and notes the time. A *meeting* is a point where threads wait for each other: a barrier, or a wave operation. It
// orders the accesses that were released before it, for the threads that meet; after a fence that only releases, an
// acquire fence must follow. A meeting also orders the loads that were awaited there (see program/idioms.cpp) before
// those threads' later writes.
//
// So that a barrier costs the same in a group of any size, one thread's fence counts for all the threads at the next
// meeting. That can hide a race, but never invents one.
#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <vector>

#include "back/interp/machine/lanes.h"
#include "ir/barrier.h"

namespace wavelane::interp {

/// When an access was made, and by which thread of its group.
struct Epoch {
  uint64_t time = 0;
  uint32_t thread = 0;
};

/// Which active lanes meet each other: all those of a wave, or only those of each quad.
enum class Meeting : uint8_t { Wave, Quad };
inline constexpr uint32_t kQuadLanes = 4;

/// The latest meetings in each wave of a group.
class WaveMeetings {
 public:
  /// Accesses before `met` came before the meeting. Those before `released` had been fenced, and those before `synced`
  /// have been acquired as well.
  struct Times {
    uint64_t met = 0;
    uint64_t released = 0;
    uint64_t synced = 0;
  };

  WaveMeetings(uint32_t threads, uint32_t waveSize);

  void add(const Mask& active, Meeting meeting, const Times& times);
  /// Makes what was released count as synced.
  void acquire();

  /// Whether a meeting orders an access before the next one of `thread`, which is in the same wave.
  /// `overwritesAwaited` says that the first was awaited, and that the next one writes.
  bool orders(Epoch earlier, uint32_t thread, bool overwritesAwaited) const;
  /// The same, for the accesses of all the wave's threads up to that time, and the next ones of them all.
  bool ordersWholeWave(Epoch earlier, bool overwritesAwaited) const;
  /// The time before which meetings have ordered accesses by this thread's wave before its own.
  uint64_t syncedFor(uint32_t thread) const;

 private:
  using WaveLanes = std::bitset<128>;
  struct PartialMeeting {
    Times times;
    WaveLanes lanes;
  };
  struct Wave {
    Times whole;
    std::vector<PartialMeeting> partial;
  };

  void addPartial(Wave& wave, const WaveLanes& lanes, const Times& times);

  uint32_t threads_;
  uint32_t waveSize_;
  Times everyWave_;
  std::vector<Wave> waves_;
};

/// What the loop over an access's lanes needs of a Timeline, as plain numbers.
struct Clock {
  /// Shadow words from before this are left over from other runs, and count as empty.
  uint64_t valid = 0;
  /// The range of times that belongs to this group.
  uint64_t start = 0;
  uint64_t end = 0;
  uint64_t now = 0;
  /// The group's accesses before this happen before all its later ones.
  uint64_t synced = 0;
  /// When the whole group last met, and when any lanes of a wave did.
  uint64_t met = 0;
  uint64_t waveMet = 0;
  uint32_t waveSize = 0;
  const WaveMeetings* meetings = nullptr;
};

/// What a thread's store to a flag publishes: all its group's accesses before `group`, its wave's before `wave`, and
/// its own before `own`.
struct Published {
  uint64_t group = 0;
  uint64_t wave = 0;
  uint64_t own = 0;
};

/// One group's order in one memory.
class Timeline {
 public:
  Timeline(uint32_t threads, uint32_t waveSize);
  Timeline(const Timeline&) = delete;

  /// Starts a group, whose times must be later than those of the groups before.
  void start(uint64_t valid, uint64_t start, uint64_t end);
  const Clock& clock() const { return clock_; }
  /// Call before stamping accesses with the clock. Without any, time stands still.
  void noteAccess() { accessed_ = true; }

  void release(const ir::Barrier& fence, const Mask& active);
  void acquire(ir::Scope scope);
  void meetInWaves(const Mask& active, Meeting meeting = Meeting::Wave);
  void meetInGroup(const Mask& arrived);
  /// For a memory that no other group sees: what is ordered need not be remembered.
  void forgetSynced() { clock_.valid = clock_.synced; }

  /// Whether any thread has fenced accesses for its group, which no barrier has yet ordered.
  bool hasUnsyncedRelease() const { return releasesAt(ir::Scope::Group).latest > clock_.synced; }
  Published publishedBy(uint32_t thread, ir::Scope scope) const;

 private:
  /// The times of the latest release fences of one scope, or a wider one.
  struct Releases {
    uint64_t latest = 0;
    /// Of the fences that go both ways. Shaders put those before a barrier, and do not repeat them after it.
    uint64_t latestTwoWay = 0;
    uint64_t byEveryThread = 0;
    std::vector<uint64_t> byThread;  ///< Of the fences that only some threads ran.
  };

  const Releases& releasesAt(ir::Scope scope) const { return releases_[static_cast<size_t>(scope)]; }
  void advance();

  uint32_t threads_;
  bool accessed_ = false;
  Clock clock_;
  std::array<Releases, static_cast<size_t>(ir::Scope::Device) + 1> releases_;
  /// What the group's latest meeting will have ordered, once it is acquired.
  uint64_t offered_ = 0;
  bool anyOfferedInWaves_ = false;
  WaveMeetings meetings_;
};

}  // namespace wavelane::interp
