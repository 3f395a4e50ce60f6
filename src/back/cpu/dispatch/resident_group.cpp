#include "back/cpu/dispatch/resident_group.h"

#include <utility>

#include "back/cpu/dispatch/runner.h"

namespace wavelane::cpu {
namespace {

/// A group that keeps busy in polling loops may only be counting its tries. It lets the others have a turn after this
/// many times the rounds for which it would poll in vain.
constexpr unsigned kBusyPatience = 8;

size_t wholeLines(size_t bytes) { return roundUp(bytes, host::kCacheLine); }

/// Tells the core that this thread is spinning.
void relax() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

}  // namespace

ResidentGroup::ResidentGroup(const Code& code, unsigned waves) : code_(code), waves_(waves) {
  memory_.reserve(bytesFor(code, waves));
}

size_t ResidentGroup::bytesFor(const Code& code, unsigned waves) {
  return wholeLines(code.groupSharedBytes) + waves * wholeLines(code.scratchBytes);
}

std::byte* ResidentGroup::scratchOf(unsigned wave) const { return memory_.data() + bytesFor(code_, wave); }

const Suspension& ResidentGroup::suspensionOf(const WaveState& state) const {
  return code_.suspensions[state.resumeAt - WaveState::kFirstSuspension];
}

bool ResidentGroup::isPolling(const WaveState& state) const {
  return state.resumeAt >= WaveState::kFirstSuspension && suspensionOf(state).kind != Suspension::Kind::Barrier;
}

void ResidentGroup::start(const host::Dispatch& dispatch, uint64_t index) {
  const auto x = static_cast<uint32_t>(index % dispatch.groups[0]);
  const auto row = static_cast<uint32_t>(index / dispatch.groups[0]);
  run_ = runOf(dispatch, row, x, x + 1);
  someWavePolls_ = false;
  for (unsigned wave = 0; wave < waves_; ++wave) stateOf(wave).resumeAt = WaveState::kStart;
}

// A barrier opens when no wave is polling, as every wave is then at a barrier or has finished.
ResidentGroup::Round ResidentGroup::runRound(const host::Dispatch& dispatch) {
  const bool barrierIsOpen = !someWavePolls_;
  someWavePolls_ = false;
  Round round;
  for (run_.wave = 0; run_.wave < waves_; ++run_.wave) {
    WaveState& state = stateOf(run_.wave);
    if (state.resumeAt != WaveState::kFinished && (barrierIsOpen || isPolling(state))) {
      state.changes = 0;
      call(code_, dispatch, run_, scratchOf(run_.wave), memory_.data());
      round.changed |= state.changes != 0 || state.resumeAt == WaveState::kFinished;
    }
    round.finished &= state.resumeAt == WaveState::kFinished;
    someWavePolls_ |= isPolling(state);
  }
  return round;
}

ResidentGroup::Turn ResidentGroup::takeTurn(const host::Dispatch& dispatch, unsigned patience) {
  Turn turn = Turn::Stuck;
  unsigned pollingRounds = 0;
  unsigned vainRounds = 0;
  while (vainRounds < patience && pollingRounds < kBusyPatience * patience && !isCancelled(dispatch)) {
    const Round round = runRound(dispatch);
    if (round.finished) return Turn::Finished;
    if (someWavePolls_) ++pollingRounds;
    if (round.changed) {
      turn = Turn::Progressed;
      vainRounds = 0;
    } else if (someWavePolls_) {
      ++vainRounds;
      relax();
    }
  }
  return turn;
}

}  // namespace wavelane::cpu
