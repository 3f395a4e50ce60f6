#pragma once

#include "back/cpu/dispatch/aligned_memory.h"
#include "back/cpu/dispatch/description.h"

namespace wavelane::cpu {

/// A group of a resumable kernel that has started and not finished. All its state is here, so any worker may go on
/// with it.
class ResidentGroup {
 public:
  ResidentGroup(const Code& code, unsigned waves);

  static size_t bytesFor(const Code& code, unsigned waves);

  /// `index` counts the dispatch's groups row by row.
  void start(const host::Dispatch& dispatch, uint64_t index);

  enum class Turn : uint8_t {
    Finished,
    Progressed,  ///< Something changed, which another group may have been waiting for.
    Stuck,       ///< Its polling loops saw only what they had seen before.
  };
  /// Runs its waves in turn, until they finish, or have polled in vain `patience` times, or have had a fair share of
  /// the core.
  Turn takeTurn(const host::Dispatch& dispatch, unsigned patience);

  const Size3& id() const { return run_.first; }
  /// Calls `visit` with the place of each wave that is polling.
  template <class Visitor>
  void forEachPoll(Visitor&& visit) const {
    for (unsigned wave = 0; wave < waves_; ++wave) {
      if (isPolling(stateOf(wave))) visit(suspensionOf(stateOf(wave)));
    }
  }

 private:
  struct Round {
    bool finished = true;
    bool changed = false;
  };

  Round runRound(const host::Dispatch& dispatch);
  std::byte* scratchOf(unsigned wave) const;
  WaveState& stateOf(unsigned wave) const { return *reinterpret_cast<WaveState*>(scratchOf(wave)); }
  const Suspension& suspensionOf(const WaveState& state) const;
  bool isPolling(const WaveState& state) const;

  const Code& code_;
  const unsigned waves_;
  AlignedMemory memory_;  ///< The groupshared variables, then each wave's scratch memory.
  Run run_{};
  bool someWavePolls_ = false;
};

}  // namespace wavelane::cpu
