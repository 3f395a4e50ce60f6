#include "back/interp/machine/waits.h"

#include <algorithm>
#include <span>

#include "support/rounding.h"

namespace wavelane::interp {
namespace {

/// For a loop that polls, in a group that is known to wait.
constexpr uint32_t kTurnsBeforeNextSplit = 16;
/// Waves that poll in lockstep may starve each other: the first may win a lock in every turn.
constexpr uint32_t kTurnsBeforeHalving = 4096;

uint32_t countWaves(const Strand& strand) { return divideUp(strand.members.count, strand.group.program.waveSize); }

/// The members whose waves have no active lane.
Mask idleWaves(const Strand& strand) {
  const uint32_t waveSize = strand.group.program.waveSize;
  Mask idle;
  for (uint32_t first = strand.members.first(); first < kMaxThreads; first = strand.members.next(first + waveSize)) {
    if (strand.active.next(first) < first + waveSize) continue;
    const uint32_t end = std::min(first + waveSize, strand.group.program.threads);
    for (uint32_t lane = first; lane < end; ++lane) idle.words[lane / 64] |= uint64_t{1} << lane % 64;
  }
  idle.recount(0, kMaxThreads);
  return idle;
}

Mask laterHalf(const Strand& strand) {
  uint32_t middle = strand.members.first();
  for (uint32_t wave = 0; wave < countWaves(strand) / 2; ++wave)
    middle = strand.members.next(middle + strand.group.program.waveSize);
  return Mask::where(strand.width, [&](uint32_t lane) { return lane >= middle && strand.members.has(lane); });
}

void splitOff(Strand& strand, const Mask& waves, const Step* next) {
  Group& group = strand.group;
  group.strands.push_back(std::make_unique<Strand>(strand, waves));
  group.strands.back()->next = next;
  group.hasSplit = true;
}

/// Of a loop and those around it, the one with the most turns. The others may only be work between two polls.
const Site& longestRunning(const Strand& strand, const Site& innermost) {
  const Site* longest = &innermost;
  for (const Site* site = innermost.loop->outer; site != nullptr; site = site->loop->outer) {
    if (strand.turns[site->loop->mask] > strand.turns[longest->loop->mask]) longest = site;
  }
  return *longest;
}

bool mayWaitForHost(const LoopInfo& loop, const host::Dispatch& dispatch) {
  return std::ranges::any_of(loop.polledResources, [&](uint32_t resource) {
    const host::Binding& binding = dispatch.bindings[resource];
    return std::ranges::any_of(std::span(binding.descriptors, binding.count), &host::Descriptor::borrowed);
  });
}

}  // namespace

const Step* shareTime(Strand& strand, const Step* repeat) {
  const Step* head = repeat + repeat->jump;
  const uint32_t turns = strand.turns[repeat->mask];
  const bool polls = repeat->site->loop->polled != nullptr;
  const bool oneWave = countWaves(strand) == 1;
  uint32_t interval = kTurnsBeforeSplit;
  if (polls) interval = oneWave ? 1 : kTurnsBeforeNextSplit;
  if (turns % interval != 0) return head;

  if (!oneWave) {
    if (const Mask idle = idleWaves(strand); idle.count != 0) {
      // With no active lane, they go on from the loop's end to wherever they are waiting.
      splitOff(strand, idle, repeat + 1);
    } else if (polls && turns % kTurnsBeforeHalving == 0) {
      splitOff(strand, laterHalf(strand), head);
    }
  }
  strand.next = head;
  return strand.group.strands.size() == 1 ? head : nullptr;
}

void passStepLimit(Strand& strand, const Site& loop) {
  Run& run = strand.group.run;
  const Site& endless = longestRunning(strand, loop);
  const bool waitsForHost = mayWaitForHost(*endless.loop, run.dispatch);
  if (waitsForHost && std::chrono::steady_clock::now() < run.hostDeadline) {
    strand.group.steps = 0;
    return;
  }
  if (Incident* incident = strand.report(Problem::Hang, endless, strand.active.first()))
    incident->waitedForHost = waitsForHost;
  run.spoil();
  run.stopped = true;
}

}  // namespace wavelane::interp
