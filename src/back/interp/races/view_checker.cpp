#include "back/interp/races/view_checker.h"

#include <atomic>

#include "back/interp/races/detector.h"

namespace wavelane::interp {
namespace {

/// Writing it only once keeps its cache line shared among the workers.
void markTouched(ShadowView& view) {
  const std::atomic_ref touched(view.touched);
  if (!touched.load(std::memory_order_relaxed)) touched.store(true, std::memory_order_relaxed);
}

/// A write that races with nothing still needs its first contents saved.
bool needsShadowWord(const Access& access) { return access.checked || access.writes; }

}  // namespace

ViewChecker::ViewChecker(Strand& strand, const Site& site, uint32_t view)
    : strand_(strand), group_(strand.group), site_(site) {
  if (!site.resource->writable || view >= group_.run.dispatch.bindings[site.inst->object].count) return;
  view_ = &group_.run.shadow.view(site.inst->object, view);
  if (view_->isWindow || group_.run.shadow.anyOverlap()) markTouched(*view_);
  group_.order.timeline(Memory::Resources).noteAccess();
}

Marker ViewChecker::marker() const {
  const Clock& clock = group_.order.timeline(Memory::Resources).clock();
  return {*view_, site_.access, ShadowWord::of(site_.access, clock.now), clock, group_.run.parallel};
}

Lanes ViewChecker::checkMost(Lanes lanes, const uint32_t* offsets) const {
  if (isIdle()) return {};
  if (isFlag()) return lanes;
  if (group_.run.judging) return site_.access.checked && group_.run.suspects.anyInResources() ? lanes : Lanes();
  if (!needsShadowWord(site_.access)) return {};
  return lanes.subspan(marker().markUntilConflict(lanes, offsets, site_.bytes));
}

void ViewChecker::check(uint32_t lane, uint32_t offset, uint32_t bytes, ByteMask changed, uint32_t threads) const {
  if (isIdle() || bytes == 0) return;
  const Access& access = site_.access;
  if (access.acquires) group_.order.readFlag(flagAt(offset), access);
  const unsigned shift = view_->granuleShift;
  const Cells cells{Cell::ofGranule(view_->firstWord + (offset >> shift)), 1, bytes >> shift, 1U << shift};
  if (!group_.run.judging) {
    if (needsShadowWord(access)) screen(lane, cells, changed);
  } else if (access.checked) {
    judge(strand_, site_, lane, cells, changed, threads);
  }
}

void ViewChecker::release(uint32_t lane, uint32_t offset) const {
  if (site_.access.releases && isFlag()) group_.order.writeFlag(flagAt(offset), site_.access, lane);
}

void ViewChecker::screen(uint32_t lane, const Cells& cells, ByteMask changed) const {
  const Marker words = marker();
  bool leftOut = false;
  for (uint32_t i = 0; i < cells.count; ++i) {
    if (cells.partOf(site_.access.usedBytes, i) == 0) continue;
    const auto [conflict, earlier] = words.mark(cells[i].bits - view_->firstWord, lane);
    if (conflict == Conflict::None || isHandedOver(group_, site_, conflict, earlier)) continue;
    if (conflict == Conflict::BetweenGroups) group_.run.spoil();
    leftOut |= !group_.run.suspects.addGranule(cells[i], site_, cells.partOf(changed, i) != 0);
  }
  if (!leftOut) return;
  // Which granules are left out would depend on the workers' timing.
  group_.run.spoil();
  group_.run.suspects.countLeftOut(site_);
}

}  // namespace wavelane::interp
