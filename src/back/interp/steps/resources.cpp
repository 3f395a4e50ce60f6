// Buffers and textures.
#include <atomic>
#include <cstring>
#include <mutex>
#include <utility>

#include "back/interp/machine/machine.h"
#include "back/interp/races/detector.h"
#include "back/interp/races/relaxed.h"
#include "back/interp/steps/steps.h"
#include "back/interp/steps/views.h"
#include "support/check.h"

namespace wavelane::interp {
namespace {

using ir::Op;

constexpr host::Descriptor kUnbound{};
/// Of four 64-bit scalars.
constexpr size_t kMaxWords = 8;

const host::Descriptor& descriptorOf(const Strand& strand, const Site& site, uint32_t view) {
  const host::Binding& binding = strand.group.run.dispatch.bindings[site.inst->object];
  return view < binding.count ? binding.descriptors[view] : kUnbound;
}

/// Writing it only once keeps its cache line shared among the workers.
void markTouched(ShadowView& view) {
  const std::atomic_ref touched(view.touched);
  if (!touched.load(std::memory_order_relaxed)) touched.store(true, std::memory_order_relaxed);
}

/// From memory that no thread writes.
template <class Unit>
[[gnu::always_inline]] inline void gather(uint32_t* out, const std::byte* data, const uint32_t* offsets) {
  const auto read = [&](size_t offset) {
    Unit unit;
    std::memcpy(&unit, data + offset, sizeof(Unit));
    return unit;
  };
  const uint32_t start = offsets[0];
  if (lanesOtherThan(offsets, start, sizeof(Unit)) == 0) {
    FOR_CHUNK (i) out[i] = read(start + size_t{i} * sizeof(Unit));
  } else {
    for (uint32_t i = 0; i < kChunk; ++i) out[i] = read(offsets[i]);
  }
}

/// One instruction's access to one view. A register's word takes one `Unit` of memory.
template <class Places, class Unit>
class ViewAccess {
 public:
  ViewAccess(Strand& strand, const Site& site, uint32_t view)
      : strand_(strand),
        group_(strand.group),
        site_(site),
        descriptor_(descriptorOf(strand, site, view)),
        places_(strand, site, descriptor_),
        words_(static_cast<uint32_t>(site.words.size())),
        bytes_(words_ * sizeof(Unit)) {
    if (&descriptor_ == &kUnbound || !site.resource->writable) return;
    shadow_ = &group_.run.shadow.view(site.inst->object, view);
    if (group_.run.shadow.anyOverlap()) markTouched(*shadow_);
    group_.order.timeline(Memory::Resources).noteAccess();
  }

  /// For all the active lanes. Returns false, with nothing done, if any of them strays.
  [[gnu::always_inline]] bool loadAll() {
    std::array<uint32_t, kMaxThreads> offsets;
    if (!locateAll(places_, strand_.active, offsets.data())) return false;
    std::array<uint32_t*, kMaxWords> out;
    for (uint32_t word = 0; word < words_; ++word) out[word] = strand_[site_.words[word]].lanes;
    if (shadow_ != nullptr) {
      for (uint32_t word = 0; word < words_; ++word) {
        std::byte* data = wordAt(0, word);
        for (uint32_t lane : strand_.lanes()) out[word][lane] = loadRelaxed<Unit>(data + offsets[lane]);
      }
      check(claim(strand_.lanes(), offsets.data()));
      return true;
    }
    for (uint32_t first = strand_.active.begin, end = strand_.active.end; first < end; first += kChunk) {
      for (uint32_t word = 0; word < words_; ++word) gather<Unit>(out[word] + first, wordAt(0, word), &offsets[first]);
    }
    return true;
  }

  /// Each lane stands for `weight` threads.
  void load(Lanes lanes, uint32_t weight) {
    for (uint32_t lane : lanes) {
      const Place place = places_(lane);
      for (uint32_t word = 0; word < words_; ++word) {
        strand_[site_.words[word]].lanes[lane] =
            word * sizeof(Unit) < place.bytes ? loadRelaxed<Unit>(wordAt(place.offset, word)) : 0;
      }
      if (place.bytes != bytes_ || place.undefined) [[unlikely]]
        stray(lane, place, weight);
    }
    reportOutside();
  }

  /// Stores the first of the active lanes, as far as none strays or conflicts. Returns the rest.
  [[gnu::always_inline]] Lanes storeMost() {
    const Lanes lanes = strand_.lanes();
    std::array<uint32_t, kMaxThreads> offsets;
    if (!locateAll(places_, strand_.active, offsets.data())) return lanes;
    const Lanes rest = claim(lanes, offsets.data());
    for (uint32_t word = 0; word < words_; ++word) {
      const Register value = strand_[site_.words[word]];
      std::byte* data = wordAt(0, word);
      for (uint32_t lane : lanes.first(lanes.size() - rest.size()))
        storeRelaxed(data + offsets[lane], static_cast<Unit>(value[lane]));
    }
    return rest;
  }

  [[gnu::noinline]] void store(Lanes lanes) {
    for (uint32_t lane : lanes) {
      const Place place = places_(lane);
      if (place.bytes != bytes_ || place.undefined) [[unlikely]]
        stray(lane, place, 1);
      check(lane, place);
      for (uint32_t word = 0; word < place.bytes / sizeof(Unit); ++word)
        storeRelaxed(wordAt(place.offset, word), static_cast<Unit>(strand_[site_.words[word]][lane]));
    }
    reportOutside();
  }

  /// A value whose write is dropped reaches nothing.
  void useValues(Lanes lanes) {
    for (const Slot operand : std::span(site_.operands).subspan(site_.addressOperands)) {
      const Register& value = strand_[operand.low];
      for (uint32_t lane : strand_.isTainted(value) ? lanes : Lanes()) {
        const Taint taint = strand_.taintOf(value, lane);
        if (taint != 0 && places_(lane).bytes != 0) strand_.report(Problem::TaintedValue, site_, lane, 1, taint);
      }
    }
  }

  void atomic(Lanes lanes) {
    useValues(lanes);
    std::array<uint32_t, kMaxThreads> offsets;
    check(locateAll(places_, strand_.active, offsets.data()) ? claim(lanes, offsets.data()) : lanes);
    const std::lock_guard lock(group_.run.atomics);
    for (uint32_t lane : lanes) {
      const Place place = places_(lane);
      if (place.bytes != bytes_ || place.undefined) [[unlikely]]
        stray(lane, place, 1);
      strand_.write(site_.results[0], lane, place.bytes == bytes_ ? update(lane, place.offset) : 0);
    }
    reportOutside();
  }

  [[gnu::noinline]] void check(Lanes lanes) {
    if (shadow_ == nullptr) return;
    for (uint32_t lane : lanes) check(lane, places_(lane));
  }

  /// For active lanes that all read one address.
  void checkReaders() {
    if (shadow_ == nullptr) return;
    strand_.checkReaders([&](uint32_t lane, uint32_t threads) { check(lane, places_(lane), threads); });
  }

 private:
  std::byte* wordAt(uint32_t offset, uint32_t word) const { return descriptor_.data + offset + word * sizeof(Unit); }

  /// One lane's atomic. Gives the old value.
  uint64_t update(uint32_t lane, uint32_t offset) const {
    const bool wide = words_ == 2;
    const uint64_t old =
        loadRelaxed<Unit>(wordAt(offset, 0)) | (wide ? uint64_t{loadRelaxed<Unit>(wordAt(offset, 1))} << 32 : 0);
    const uint64_t value = site_.meaning(old, strand_.read(site_.operands[site_.addressOperands], lane),
                                         strand_.read(site_.operands.back(), lane));
    // Storing it again could undo a write by the host, which a shader may be polling for.
    if (value == old) return old;
    storeRelaxed(wordAt(offset, 0), static_cast<Unit>(value));
    if (wide) storeRelaxed(wordAt(offset, 1), static_cast<Unit>(value >> 32));
    return old;
  }

  Marker marker() const {
    const Clock& clock = group_.order.timeline(Memory::Resources).clock();
    return {*shadow_, site_.access, ShadowWord::of(site_.access, clock.now), clock, group_.run.parallel};
  }

  /// Screens the lanes in one tight loop, as far as none needs more. Returns the rest, which need `check`.
  Lanes claim(Lanes lanes, const uint32_t* offsets) const {
    const Access& access = site_.access;
    if (group_.order.isFlag(access)) return lanes;
    if (group_.run.judging) return access.checked && group_.run.suspects.anyInResources() ? lanes : Lanes();
    if (!access.checked && !access.writes) return {};
    return lanes.subspan(marker().claim(lanes, offsets, bytes_));
  }

  /// Comes before a store's write. The lane stands for `threads` threads.
  [[gnu::noinline]] void check(uint32_t lane, Place place, uint32_t threads = 1) {
    if (place.bytes == 0) return;
    const Access& access = site_.access;
    const Flag flag{descriptor_.data + place.offset, Memory::Resources};
    if (access.acquires) group_.order.readFlag(flag, access);
    if (!group_.run.judging) {
      if (access.checked || access.writes) screen(lane, place);
    } else if (access.checked) {
      const unsigned shift = shadow_->granuleShift;
      const Cells cells{Cell::ofGranule(shadow_->firstWord + (place.offset >> shift)), 1, place.bytes >> shift,
                        1U << shift};
      judge(strand_, site_, lane, cells, changedBytes(lane, place), threads);
    }
    if (access.releases) group_.order.writeFlag(flag, access, lane);
  }

  void screen(uint32_t lane, Place place) {
    const Marker marker = this->marker();
    const unsigned shift = shadow_->granuleShift;
    bool counted = false;
    for (uint32_t byte = 0; byte < place.bytes; byte += 1U << shift) {
      const ByteMask bytes = byteMask(byte, 1U << shift);
      if ((site_.access.usedBytes & bytes) == 0) continue;
      const size_t granule = (place.offset + byte) >> shift;
      const auto [conflict, earlier] = marker.mark(granule, lane);
      if (conflict == Conflict::None || isHandedOver(group_, site_, conflict, earlier)) continue;
      if (conflict == Conflict::BetweenGroups) group_.run.spoil();
      const bool changes = (changedBytes(lane, place) & bytes) != 0;
      if (group_.run.suspects.addGranule(Cell::ofGranule(shadow_->firstWord + granule), site_, changes)) continue;
      // Which granules are left out would depend on the workers' timing.
      group_.run.spoil();
      if (!std::exchange(counted, true)) group_.run.suspects.countLeftOut(site_);
    }
  }

  /// What a store is about to change. Anything else gives every byte.
  [[gnu::noinline]] ByteMask changedBytes(uint32_t lane, Place place) const {
    if (!site_.results.empty()) return ~ByteMask{0};
    ByteMask changed = 0;
    for (uint32_t word = 0; word < place.bytes / sizeof(Unit); ++word) {
      if (loadRelaxed<Unit>(wordAt(place.offset, word)) != static_cast<Unit>(strand_[site_.words[word]][lane]))
        changed |= byteMask(word * sizeof(Unit), sizeof(Unit));
    }
    return changed;
  }

  [[gnu::noinline]] void stray(uint32_t lane, Place place, uint32_t weight) {
    if (site_.inst->hint == ir::Hint::Tap) return;
    if (!place.undefined) {
      if (outside_ == 0) firstOutside_ = lane;
      outside_ += weight;
      if (has(site_.inst->op, ir::kAtomic)) strand_.setTaint(strand_[site_.results[0].low], lane, site_.origin);
    } else if (has(site_.inst->op, ir::kWrites)) {
      strand_.report(Problem::WildWrite, site_, lane);
    } else {
      for (RegisterId word : site_.words)
        strand_.setTaint(strand_[word], lane, taintAt(site_.origin, strand_[site_.operands[2].low][lane]));
    }
  }

  void reportOutside() {
    if (outside_ == 0) return;
    if (Incident* incident = strand_.report(Problem::Outside, site_, firstOutside_, outside_))
      incident->size = places_.size(firstOutside_);
  }

  Strand& strand_;
  Group& group_;
  const Site& site_;
  const host::Descriptor& descriptor_;
  const Places places_;
  const uint32_t words_;
  const uint32_t bytes_;
  ShadowView* shadow_ = nullptr;
  uint32_t outside_ = 0;
  uint32_t firstOutside_ = 0;
};

/// Calls `visit(view, lanes)` for each run of active lanes that chose the same view.
template <class Visitor>
void forEachView(Strand& strand, const Site& site, Visitor visit) {
  const Register& index = strand[site.operands[0].low];
  for (Lanes rest = strand.lanes(); !rest.empty();) {
    const uint32_t view = index[rest[0]];
    size_t count = index.uniform() ? rest.size() : 1;
    while (count < rest.size() && index[rest[count]] == view) ++count;
    visit(view, rest.first(count));
    rest = rest.subspan(count);
  }
}

/// Returns whether every lane has the same address.
bool beginAccess(Strand& strand, const Site& site) {
  const uint32_t operands = site.addressOperands;
  strand.useAddress(site, operands);
  if (site.access.ordered) strand.group.takeTurn();
  return std::all_of(site.operands.begin(), site.operands.begin() + operands,
                     [&](Slot slot) { return strand[slot.low].uniform(); });
}

template <class Places, class Unit>
const Step* load(Strand& strand, const Step* step) {
  const Site& site = *step->site;
  const bool uniform = beginAccess(strand, site);
  for (RegisterId word : site.words) strand[word].overwrite();
  const Register& index = strand[step->in[0]];
  if (!uniform && index.uniform() && ViewAccess<Places, Unit>(strand, site, index[0]).loadAll()) return step + 1;
  forEachView(strand, site, [&](uint32_t view, Lanes lanes) {
    ViewAccess<Places, Unit> access(strand, site, view);
    if (!uniform) {
      access.load(lanes, 1);
      return access.check(lanes);
    }
    access.load(lanes.first(1), strand.active.count);
    access.checkReaders();
    for (RegisterId word : site.words) {
      const Taint taint = strand.taintOf(strand[word], lanes[0]);
      strand[word].fill(strand[word][lanes[0]]);
      strand[word].taint = taint;
    }
  });
  return step + 1;
}

template <class Places, class Unit>
const Step* store(Strand& strand, const Step* step) {
  const Site& site = *step->site;
  beginAccess(strand, site);
  if (const Register& index = strand[step->in[0]]; index.uniform()) {
    ViewAccess<Places, Unit> access(strand, site, index[0]);
    access.useValues(strand.lanes());
    access.store(access.storeMost());
    return step + 1;
  }
  forEachView(strand, site, [&](uint32_t view, Lanes lanes) {
    ViewAccess<Places, Unit> access(strand, site, view);
    access.useValues(lanes);
    access.store(lanes);
  });
  return step + 1;
}

/// Constants are read often, and nearly always at one plain address.
const Step* loadConstants(Strand& strand, const Step* step) {
  const Site& site = *step->site;
  const auto isPlain = [&](RegisterId id) { return strand[id].uniform() && strand[id].taint == 0; };
  const host::Descriptor& descriptor = descriptorOf(strand, site, strand[step->in[0]][0]);
  const uint64_t offset = strand[step->in[2]][0];
  if (!std::ranges::all_of(step->in, isPlain) || offset % 4 != 0 || offset + site.bytes > descriptor.size) {
    return load<BufferPlaces, uint32_t>(strand, step);
  }
  for (size_t word = 0; word < site.words.size(); ++word) {
    uint32_t value = 0;
    std::memcpy(&value, descriptor.data + offset + 4 * word, 4);
    strand[site.words[word]].fill(value);
  }
  return step + 1;
}

template <class Places, class Unit>
const Step* atomic(Strand& strand, const Step* step) {
  beginAccess(strand, *step->site);
  strand.overwrite(step->site->results[0]);
  forEachView(strand, *step->site,
              [&](uint32_t view, Lanes lanes) { ViewAccess<Places, Unit>(strand, *step->site, view).atomic(lanes); });
  return step + 1;
}

const Step* count(Strand& strand, const Step* step) {
  const Site& site = *step->site;
  strand.useAddress(site, 1);
  strand.group.takeTurn();
  uint32_t* out = strand[step->out].overwrite();
  HappensBefore& order = strand.group.order;
  order.timeline(Memory::Resources).noteAccess();
  const bool isFlag = order.isFlag(site.access);
  forEachView(strand, site, [&](uint32_t view, Lanes lanes) {
    const host::Descriptor& descriptor = descriptorOf(strand, site, view);
    for (uint32_t lane : lanes) {
      out[lane] = 0;
      if (descriptor.counter == nullptr) continue;
      const uint32_t before = *descriptor.counter;
      const uint32_t after = site.inst->op == Op::Increment ? before + 1 : before - 1;
      *descriptor.counter = after;
      out[lane] = site.inst->op == Op::Increment ? before : after;
      if (isFlag) {
        order.readFlag({descriptor.counter, Memory::Resources}, site.access);
        order.writeFlag({descriptor.counter, Memory::Resources}, site.access, lane);
      }
      if (out[lane] < descriptor.size) continue;
      if (Incident* incident = strand.report(Problem::Counter, site, lane)) incident->size = {descriptor.size, before};
    }
  });
  return step + 1;
}

const Step* size(Strand& strand, const Step* step) {
  const Site& site = *step->site;
  strand.useAddress(site, site.operands.size());
  const Register view = strand[site.operands[0].low];
  const Register level = strand[site.operands.back().low];
  const auto sizesAt = [&](uint32_t lane) -> std::array<uint32_t, 4> {
    const host::Descriptor& descriptor = descriptorOf(strand, site, view[lane]);
    if (site.inst->op == Op::BufferSize) return {descriptor.size};
    const host::Mip& mip = descriptor.mips[std::min(level[lane], host::kMaxMips)];
    return {mip.width, mip.height, mip.depth, descriptor.mipCount};
  };
  for (size_t i = 0; i < site.results.size(); ++i) {
    Register& out = strand[site.results[i].low];
    if (view.uniform() && level.uniform()) {
      out.fill(sizesAt(0)[i]);
      continue;
    }
    for (uint32_t* lanes = out.overwrite(); uint32_t lane : strand.lanes()) lanes[lane] = sizesAt(lane)[i];
  }
  return step + 1;
}

template <class Places, class Unit>
Handler accessHandler(Op op) {
  return has(op, ir::kAtomic)  ? atomic<Places, Unit>
         : has(op, ir::kReads) ? vectorised<load<Places, Unit>>()
                               : vectorised<store<Places, Unit>>();
}

}  // namespace

Handler resourceHandler(const Site& site) {
  const ir::Inst& inst = *site.inst;
  if (inst.op == Op::BufferLoad && site.resource->kind == ResourceKind::ConstantBuffer && site.scalarBytes >= 4)
    return vectorised<loadConstants>();
  switch (inst.op) {
    case Op::BufferLoad:
    case Op::BufferStore:
    case Op::BufferAtomic:
      return site.scalarBytes == 2 ? accessHandler<BufferPlaces, uint16_t>(inst.op)
                                   : accessHandler<BufferPlaces, uint32_t>(inst.op);
    case Op::TexelLoad:
    case Op::TexelStore:
    case Op::TextureAtomic:
      if (site.bytes == 1) return accessHandler<TexelPlaces, uint8_t>(inst.op);
      return site.bytes == 2 ? accessHandler<TexelPlaces, uint16_t>(inst.op)
                             : accessHandler<TexelPlaces, uint32_t>(inst.op);
    case Op::Increment:
    case Op::Decrement: return count;
    case Op::BufferSize:
    case Op::TextureSize: return size;
    default: internalError("the interpreter needs its textures lowered");
  }
}

}  // namespace wavelane::interp
