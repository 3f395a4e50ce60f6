// An access to device memory takes two steps. This first one finds each lane's window and its offset there, and
// reports the addresses that are bad. The second is an ordinary access to an array of raw buffers.
#include "back/addresses.h"

#include "back/interp/machine/machine.h"
#include "back/interp/steps/steps.h"
#include "ir/buffer_range.h"

namespace wavelane::interp {
namespace {

constexpr uint32_t kNoWindow = ~0U;

class Locator {
 public:
  Locator(Strand& strand, const Site& site)
      : strand_(strand),
        site_(site),
        windows_(strand.group.run.dispatch.bindings[site.inst->object]),
        misaligned_(std::min(site.scalarBytes, 4U) - 1) {}

  struct Found {
    uint32_t window;
    uint32_t offset;
  };

  /// The lane stands for `threads` threads.
  Found locate(uint32_t lane, uint32_t threads) const {
    const uint32_t added = strand_[site_.operand(ir::Role::Offset).low][lane];
    // An index has left its own array, which has a finding of its own.
    if (added >= ir::kPastAnyBuffer) return {kNoWindow, 0};
    const uint64_t address = strand_.read(site_.operand(ir::Role::Element), lane) + added;
    const uint32_t window = host::windowOf(address);
    const auto offset = static_cast<uint32_t>(address - host::startOfWindow(address));
    if (startsAt(window, address - offset) && offset + site_.bytes <= windows_.descriptors[window].size &&
        (offset & misaligned_) == 0) [[likely]] {
      return {window, offset};
    }
    report(lane, threads, address);
    return {kNoWindow, 0};
  }

 private:
  bool startsAt(uint32_t window, uint64_t address) const {
    return window < windows_.count && windows_.descriptors[window].address == address;
  }

  [[gnu::noinline]] void report(uint32_t lane, uint32_t threads, uint64_t address) const {
    Incident* incident = strand_.report(Problem::BadAddress, site_, lane, threads);
    const uint32_t first = host::nearestAllocation(address);
    const uint64_t start = host::addressOfAllocation(first);
    if (incident == nullptr || !startsAt(first, start)) return;
    NearestBuffer nearest{.address = start, .freed = windows_.descriptors[first].data == nullptr};
    for (uint64_t i = 0; startsAt(first + i, start + (i << host::kWindowShift)); ++i)
      nearest.bytes = (i << host::kWindowShift) + windows_.descriptors[first + i].size;
    incident->nearestBuffer = nearest;
  }

  Strand& strand_;
  const Site& site_;
  const host::Binding windows_;
  const uint32_t misaligned_;
};

}  // namespace

const Step* locateAddresses(Strand& strand, const Step* step) {
  const Site& site = *step->site;
  const Slot address = site.operand(ir::Role::Element);
  strand.useAddress(site, site.addressOperands);
  const Locator locator(strand, site);
  Register& windows = strand[site.results[0].low];
  Register& offsets = strand[site.results[1].low];
  const uint32_t first = strand.active.first();
  if (strand[address.low].uniform() && strand[address.high].uniform() &&
      strand[site.operand(ir::Role::Offset).low].uniform()) {
    const Locator::Found found = locator.locate(first, strand.active.count);
    windows.fill(found.window);
    offsets.fill(found.offset);
    return step + 1;
  }
  uint32_t* window = windows.overwrite();
  uint32_t* offset = offsets.overwrite();
  bool shareWindow = true;
  for (const uint32_t lane : strand.lanes()) {
    const Locator::Found found = locator.locate(lane, 1);
    window[lane] = found.window;
    offset[lane] = found.offset;
    shareWindow &= found.window == window[first];
  }
  if (shareWindow) windows.fill(window[first]);
  return step + 1;
}

}  // namespace wavelane::interp
