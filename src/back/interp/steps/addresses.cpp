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
    if (const std::optional<Found> found = find(lane)) return *found;
    if (!isPastOwnArray(lane)) report(lane, threads, addressOf(lane));
    return {kNoWindow, 0};
  }

  /// Gives every active lane its offset in a window that `find` gave. Returns whether all are good addresses in it.
  [[gnu::always_inline]] bool locateNear(uint32_t window, uint32_t* offsets) const {
    const host::Descriptor& descriptor = windows_.descriptors[window];
    const uint64_t start = descriptor.address;
    const uint32_t starts = std::min(descriptor.size - site_.bytes + 1, 1U << host::kWindowShift);
    const uint32_t misaligned = misaligned_;
    const Slot address = site_.operand(ir::Role::Element);
    const auto badLanes = [&](uint32_t first) {
      const uint32_t* lows = strand_[address.low].from(first);
      const uint32_t* highs = strand_[address.high].from(first);
      const uint32_t* added = strand_[site_.operand(ir::Role::Offset).low].from(first);
      uint32_t* chunk = offsets + first;
      std::array<uint32_t, kChunk> bad;
      FOR_CHUNK (i) {
        const uint64_t offset = (lows[i] | uint64_t{highs[i]} << 32) + added[i] - start;
        chunk[i] = static_cast<uint32_t>(offset);
        bad[i] = offset >= starts || added[i] >= ir::kPastAnyBuffer ? 1 : chunk[i] & misaligned;
      }
      return lanesOtherThan(bad.data(), 0);
    };
    return strand_.active.select(badLanes).count == 0;
  }

  /// Nothing if the address is bad.
  std::optional<Found> find(uint32_t lane) const {
    if (isPastOwnArray(lane)) return std::nullopt;
    const uint64_t address = addressOf(lane);
    const uint32_t window = host::windowOf(address);
    const auto offset = static_cast<uint32_t>(address - host::startOfWindow(address));
    const bool isGood = startsAt(window, address - offset) &&
                        offset + site_.bytes <= windows_.descriptors[window].size && (offset & misaligned_) == 0;
    return isGood ? std::optional(Found{window, offset}) : std::nullopt;
  }

 private:
  uint32_t addedOffset(uint32_t lane) const { return strand_[site_.operand(ir::Role::Offset).low][lane]; }
  /// An index has left its own array, which has a finding of its own.
  bool isPastOwnArray(uint32_t lane) const { return addedOffset(lane) >= ir::kPastAnyBuffer; }
  uint64_t addressOf(uint32_t lane) const {
    return strand_.read(site_.operand(ir::Role::Element), lane) + addedOffset(lane);
  }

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
  uint32_t* offset = offsets.overwrite();
  if (const auto found = locator.find(first); found && locator.locateNear(found->window, offset)) {
    windows.fill(found->window);
    return step + 1;
  }
  uint32_t* window = windows.overwrite();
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

}  // namespace

Handler locatorHandler() { return vectorised<locateAddresses>(); }

}  // namespace wavelane::interp
