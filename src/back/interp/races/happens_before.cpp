#include "back/interp/races/happens_before.h"

#include <algorithm>

namespace wavelane::interp {
namespace {

bool fences(const ir::Barrier& barrier, Memory memory) {
  return memory == Memory::GroupShared ? barrier.groupShared : barrier.resources;
}

}  // namespace

HappensBefore::HappensBefore(const Program& program, HandOffs& betweenGroups)
    : program_(program),
      betweenGroups_(betweenGroups),
      orders_{MemoryOrder(program, Memory::GroupShared), MemoryOrder(program, Memory::Resources)} {}

void HappensBefore::startGroup(uint64_t valid, uint64_t start, uint64_t end) {
  timeline(Memory::Resources).start(valid, start, end);
  const uint64_t next = timeline(Memory::GroupShared).clock().now + 1;
  timeline(Memory::GroupShared).start(next, next, UINT64_MAX);
  for (MemoryOrder& order : orders_) order.withinGroup.clear();
  readResourceFlag_ = false;
}

void HappensBefore::release(const ir::Barrier& barrier, const Mask& active) {
  for (MemoryOrder& order : orders_) {
    if (barrier.release && fences(barrier, order.memory)) order.timeline.release(barrier, active);
  }
}

void HappensBefore::acquire(const ir::Barrier& barrier) {
  if (!barrier.acquire) return;
  for (MemoryOrder& order : orders_) {
    if (!fences(barrier, order.memory)) continue;
    order.timeline.acquire(barrier.memory);
    if (barrier.memory >= ir::Scope::Group && !order.withinGroup.empty()) order.withinGroup.acquire();
  }
  if (barrier.resources && barrier.memory == ir::Scope::Device && readResourceFlag_) betweenGroups_.acquire();
}

void HappensBefore::meetInWaves(const Mask& active, Meeting meeting) {
  for (MemoryOrder& order : orders_) order.timeline.meetInWaves(active, meeting);
}

void HappensBefore::meetInGroup(const Mask& arrived) {
  for (MemoryOrder& order : orders_) {
    order.timeline.meetInGroup(arrived);
    // Then the barrier has ordered all that the flags could.
    if (!order.timeline.hasUnsyncedRelease()) order.withinGroup.clear();
  }
  timeline(Memory::GroupShared).forgetSynced();
}

bool HappensBefore::isFlag(const Access& access) const {
  if (!access.acquires && !access.releases) return false;
  if (access.ordered && program_.sharing.anyHandOff) return true;
  return std::ranges::any_of(orders_, [](const MemoryOrder& order) { return order.timeline.hasUnsyncedRelease(); });
}

bool HappensBefore::reachesOtherGroups(Flag flag, const Access& access) const {
  const bool narrowAtomic = access.atomicScope == ir::Scope::Wave || access.atomicScope == ir::Scope::Group;
  return flag.memory == Memory::Resources && program_.sharing.anyHandOff && !narrowAtomic;
}

void HappensBefore::readFlag(Flag flag, const Access& access) {
  const auto read = [&](HandOffs& handOffs) {
    if (handOffs.empty()) return;
    handOffs.observe(flag.address);
    if (!program_.sharing.needsAcquire) handOffs.acquire();
  };
  for (MemoryOrder& order : orders_) read(order.withinGroup);
  readResourceFlag_ |= flag.memory == Memory::Resources;
  if (reachesOtherGroups(flag, access)) read(betweenGroups_);
}

void HappensBefore::writeFlag(Flag flag, const Access& access, uint32_t thread) {
  for (MemoryOrder& order : orders_) {
    const Clock& clock = order.timeline.clock();
    Published toAll;
    if (order.memory == Memory::Resources && reachesOtherGroups(flag, access)) {
      toAll = order.timeline.publishedBy(thread, ir::Scope::Device);
      // What the thread learnt from its group's own flags goes along, taken as the whole group's work up to then.
      toAll.group = std::max(toAll.group, std::min(order.withinGroup.latestAcquired(), toAll.own));
      betweenGroups_.release(flag.address, clock, thread, toAll);
    }
    if (!order.timeline.hasUnsyncedRelease()) continue;
    const Published toGroup = order.timeline.publishedBy(thread, ir::Scope::Group);
    if (toGroup.own > toAll.own || toGroup.wave > toAll.wave)
      order.withinGroup.release(flag.address, clock, thread, toGroup);
  }
}

bool HappensBefore::isOrderedByMeeting(Memory memory, Epoch earlier, uint32_t thread, bool overwritesAwaited) {
  const Clock& clock = timeline(memory).clock();
  if (earlier.time < clock.synced || (overwritesAwaited && earlier.time < clock.met)) return true;
  const bool sameWave = (earlier.thread ^ thread) < program_.waveSize;
  return sameWave && clock.meetings->orders(earlier, thread, overwritesAwaited);
}

bool HappensBefore::isOrderedByFlag(Memory memory, const HandOffs::Accesses& earlier) {
  HandOffs& withinGroup = orderIn(memory).withinGroup;
  if (!withinGroup.empty() && withinGroup.covers(earlier, program_.waveSize)) return true;
  return memory == Memory::Resources && readResourceFlag_ && betweenGroups_.covers(earlier, program_.waveSize);
}

}  // namespace wavelane::interp
