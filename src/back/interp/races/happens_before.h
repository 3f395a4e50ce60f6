// The happens-before order as one running group sees it: its own barriers (timeline.h), and the flags that it has read
// (hand_offs.h), for each of the two memories. A flag in either memory can hand over data in either.
#pragma once

#include <array>

#include "back/interp/program/program.h"
#include "back/interp/races/hand_offs.h"
#include "back/interp/races/timeline.h"

namespace wavelane::interp {

/// A word that an atomic, or a coherent load or store, uses to hand over other data.
struct Flag {
  const void* address;
  Memory memory;
};

class HappensBefore {
 public:
  /// Only the group whose turn it is may use `betweenGroups`. An access to a flag in a resource has waited for that.
  HappensBefore(const Program& program, HandOffs& betweenGroups);

  /// The times are those of the resources' Clock.
  void startGroup(uint64_t valid, uint64_t start, uint64_t end);
  Timeline& timeline(Memory memory) { return orderIn(memory).timeline; }

  /// The halves of a barrier's fence, where it has them.
  void release(const ir::Barrier& barrier, const Mask& active);
  void acquire(const ir::Barrier& barrier);
  void meetInWaves(const Mask& active, Meeting meeting = Meeting::Wave);
  void meetInGroup(const Mask& arrived);

  /// Whether the access needs readFlag or writeFlag now.
  bool isFlag(const Access& access) const;
  void readFlag(Flag flag, const Access& access);
  void writeFlag(Flag flag, const Access& access, uint32_t thread);
  bool hasReadResourceFlag() const { return readResourceFlag_; }

  /// Whether a meeting orders an earlier access by this group before the next one of `thread`. `overwritesAwaited`
  /// says that the first was awaited, and that the next one writes.
  bool isOrderedByMeeting(Memory memory, Epoch earlier, uint32_t thread, bool overwritesAwaited);
  /// Whether a flag that this group has read orders earlier accesses before its next ones.
  bool isOrderedByFlag(Memory memory, const HandOffs::Accesses& earlier);

 private:
  struct MemoryOrder {
    MemoryOrder(const Program& program, Memory kind) : memory(kind), timeline(program.threads, program.waveSize) {}

    Memory memory;
    Timeline timeline;
    HandOffs withinGroup;
  };

  MemoryOrder& orderIn(Memory memory) { return orders_[static_cast<size_t>(memory)]; }
  bool reachesOtherGroups(Flag flag, const Access& access) const;

  const Program& program_;
  HandOffs& betweenGroups_;
  std::array<MemoryOrder, 2> orders_;
  bool readResourceFlag_ = false;
};

}  // namespace wavelane::interp
