#include "back/interp/races/timeline.h"

#include <algorithm>
#include <utility>

#include "support/rounding.h"

namespace wavelane::interp {
namespace {

/// Past so many partial meetings in a wave, one is dropped when a later one has all its lanes. That loses only the
/// order which it passed on to meetings in between.
constexpr size_t kMaxChainedMeetings = 16;
/// Past so many, the oldest is dropped. Each quad of the widest wave has room for two.
constexpr size_t kMaxPartialMeetings = 64;

bool ordersTime(const WaveMeetings::Times& meeting, uint64_t time, bool overwritesAwaited) {
  return time < (overwritesAwaited ? meeting.met : meeting.synced);
}

/// A later meeting does not undo an earlier one, though it may not be acquired yet.
void update(WaveMeetings::Times& known, const WaveMeetings::Times& later) {
  known = {later.met, later.released, std::max(known.synced, later.synced)};
}

}  // namespace

WaveMeetings::WaveMeetings(uint32_t threads, uint32_t waveSize)
    : threads_(threads), waveSize_(waveSize), waves_(divideUp(threads, waveSize)) {}

void WaveMeetings::add(const Mask& active, Meeting meeting, const Times& times) {
  const uint32_t span = meeting == Meeting::Quad ? kQuadLanes : waveSize_;
  if (active.count == threads_ && span == waveSize_) return update(everyWave_, times);
  for (uint32_t lane = active.first(); lane < threads_;) {
    const uint32_t first = lane / waveSize_ * waveSize_;
    const uint32_t end = std::min(first + waveSize_, threads_);
    WaveLanes lanes;
    const uint32_t spanEnd = std::min(lane / span * span + span, end);
    for (; lane < spanEnd; lane = active.next(lane + 1)) lanes.set(lane - first);
    Wave& wave = waves_[first / waveSize_];
    if (lanes.count() == end - first) {
      update(wave.whole, times);
    } else {
      addPartial(wave, lanes, times);
    }
  }
}

void WaveMeetings::addPartial(Wave& wave, const WaveLanes& lanes, const Times& times) {
  PartialMeeting latest{times, lanes};
  const auto absorb = [&](const PartialMeeting& older) {
    const bool superseded = (older.lanes & ~lanes).none();
    if (superseded) latest.times.synced = std::max(latest.times.synced, older.times.synced);
    return superseded;
  };
  while (!wave.partial.empty() && absorb(wave.partial.back())) wave.partial.pop_back();
  if (wave.partial.size() >= kMaxChainedMeetings) std::erase_if(wave.partial, absorb);
  if (wave.partial.size() == kMaxPartialMeetings) wave.partial.erase(wave.partial.begin());
  wave.partial.push_back(latest);
}

void WaveMeetings::acquire() {
  everyWave_.synced = everyWave_.released;
  for (Wave& wave : waves_) {
    wave.whole.synced = wave.whole.released;
    for (PartialMeeting& meeting : wave.partial) meeting.times.synced = meeting.times.released;
  }
}

bool WaveMeetings::ordersWholeWave(Epoch earlier, bool overwritesAwaited) const {
  return ordersTime(everyWave_, earlier.time, overwritesAwaited) ||
         ordersTime(waves_[earlier.thread / waveSize_].whole, earlier.time, overwritesAwaited);
}

bool WaveMeetings::orders(Epoch earlier, uint32_t thread, bool overwritesAwaited) const {
  if (ordersWholeWave(earlier, overwritesAwaited)) return true;
  // The order is transitive: it spreads from the earlier thread to all whom it meets, and on to all whom they meet.
  WaveLanes informed;
  informed.set(earlier.thread % waveSize_);
  for (const PartialMeeting& meeting : waves_[thread / waveSize_].partial) {
    if (ordersTime(meeting.times, earlier.time, overwritesAwaited) && (meeting.lanes & informed).any())
      informed |= meeting.lanes;
  }
  return informed[thread % waveSize_];
}

uint64_t WaveMeetings::syncedFor(uint32_t thread) const {
  const Wave& wave = waves_[thread / waveSize_];
  uint64_t synced = std::max(everyWave_.synced, wave.whole.synced);
  for (const PartialMeeting& meeting : wave.partial) {
    if (meeting.lanes[thread % waveSize_]) synced = std::max(synced, meeting.times.synced);
  }
  return synced;
}

Timeline::Timeline(uint32_t threads, uint32_t waveSize) : threads_(threads), meetings_(threads, waveSize) {
  clock_.waveSize = waveSize;
  clock_.meetings = &meetings_;
}

/// The times that earlier groups left behind are all before `start`, so they order nothing and need no clearing.
void Timeline::start(uint64_t valid, uint64_t start, uint64_t end) {
  clock_.valid = valid;
  clock_.start = start;
  clock_.end = end;
  clock_.now = start;
  clock_.synced = start;
  accessed_ = false;
}

void Timeline::advance() {
  if (!std::exchange(accessed_, false)) return;
  if (clock_.now + 1 < clock_.end) {
    ++clock_.now;
  } else {
    // A group that runs out of time is no longer checked against itself.
    clock_.synced = clock_.end;
  }
}

void Timeline::release(const ir::Barrier& fence, const Mask& active) {
  advance();
  for (size_t level = static_cast<size_t>(ir::Scope::Wave); level <= static_cast<size_t>(fence.memory); ++level) {
    Releases& releases = releases_[level];
    releases.latest = clock_.now;
    if (fence.acquire) releases.latestTwoWay = clock_.now;
    if (active.count == threads_) {
      releases.byEveryThread = clock_.now;
      continue;
    }
    releases.byThread.resize(threads_);
    for (uint32_t lane = active.first(); lane < threads_; lane = active.next(lane + 1))
      releases.byThread[lane] = clock_.now;
  }
}

void Timeline::acquire(ir::Scope scope) {
  if (std::exchange(anyOfferedInWaves_, false)) meetings_.acquire();
  if (scope >= ir::Scope::Group) clock_.synced = std::max(clock_.synced, offered_);
}

void Timeline::meetInWaves(const Mask& active, Meeting meeting) {
  advance();
  // Then the group has done nothing since its last barrier.
  if (clock_.now <= clock_.synced) return;
  clock_.waveMet = clock_.now;
  const Releases& releases = releasesAt(ir::Scope::Wave);
  anyOfferedInWaves_ |= releases.latest > releases.latestTwoWay;
  meetings_.add(active, meeting, {.met = clock_.now, .released = releases.latest, .synced = releases.latestTwoWay});
}

void Timeline::meetInGroup(const Mask& arrived) {
  advance();
  const Releases& releases = releasesAt(ir::Scope::Group);
  // The waves meet too, which tells them more if there was a fence for waves alone.
  if (releasesAt(ir::Scope::Wave).latest > releases.latest) meetInWaves(arrived);
  clock_.met = clock_.now;
  clock_.synced = std::max(clock_.synced, releases.latestTwoWay);
  offered_ = releases.latest;
}

Published Timeline::publishedBy(uint32_t thread, ir::Scope scope) const {
  const Releases& releases = releasesAt(scope);
  const auto sinceStart = [&](uint64_t time) { return std::max(time, clock_.start); };
  const uint64_t own = std::max(releases.byEveryThread, releases.byThread.empty() ? 0 : releases.byThread[thread]);
  // Another thread's access needs both a meeting with this thread, and a fence that is wide enough.
  return {.group = sinceStart(std::min(clock_.synced, releases.latest)),
          .wave = sinceStart(std::min(meetings_.syncedFor(thread), releases.latest)),
          .own = sinceStart(own)};
}

}  // namespace wavelane::interp
