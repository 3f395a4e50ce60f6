// Buffers and textures.
#include <cstring>
#include <thread>

#include "back/interp/machine.h"
#include "back/interp/steps.h"
#include "support/check.h"

namespace wavelane::interp {
namespace {

using ir::Op;

constexpr host::Descriptor kUnbound{};
/// Of four 64-bit scalars.
constexpr size_t kMaxWords = 8;

/// Where a lane's access lies in its view.
struct Place {
  uint32_t offset;
  uint32_t bytes;  ///< That are in range.
  bool undefined;  ///< Direct3D does not say what happens.
};

const host::Descriptor& descriptorOf(const Strand& strand, const Site& site, uint32_t view) {
  const host::Binding& binding = strand.group.run.dispatch.bindings[site.inst->object];
  return view < binding.count ? binding.descriptors[view] : kUnbound;
}

class BufferPlaces {
 public:
  BufferPlaces(Strand& strand, const Site& site, const host::Descriptor& descriptor)
      : element_(strand[site.operands[1].low]),
        offset_(strand[site.operands[2].low]),
        bytes_(accessBytes(*site.inst)),
        scalar_(byteSize(dataOf(*site.inst)[0]->type)),
        misaligned_(std::min(scalar_, 4U) - 1) {
    const ResourceInfo& resource = strand.group.program.kernel.resource(*site.inst);
    structured_ = resource.kind == ResourceKind::StructuredBuffer;
    count_ = structured_ ? descriptor.size : 1;
    stride_ = structured_ ? resource.element.size : descriptor.size;
  }

  Place operator()(uint32_t lane) const {
    const uint32_t element = element_[lane];
    const uint32_t offset = offset_[lane] & ~misaligned_;
    const bool aligned = offset == offset_[lane];
    if (element >= count_) [[unlikely]]
      return {0, 0, false};
    if (uint64_t{offset} + bytes_ <= stride_) [[likely]]
      return {element * stride_ + offset, bytes_, !aligned};
    if (offset >= stride_) return {0, 0, structured_};
    return {element * stride_ + offset, (stride_ - offset) / scalar_ * scalar_, structured_ || !aligned};
  }

  Size3 size(uint32_t /*lane*/) const { return {structured_ ? count_ : stride_}; }

 private:
  Register element_, offset_;
  uint32_t bytes_, scalar_, misaligned_;
  bool structured_;
  uint32_t count_, stride_;
};

class TexelPlaces {
 public:
  TexelPlaces(Strand& strand, const Site& site, const host::Descriptor& descriptor)
      : mips_(descriptor.mips),
        x_(strand[site.operands[1].low]),
        y_(strand[site.operands[2].low]),
        z_(strand[site.operands[3].low]),
        mip_(strand[site.inst->op == Op::TexelLoad ? site.operands[4].low : site.operands[0].high]),
        bytes_(accessBytes(*site.inst)) {}

  Place operator()(uint32_t lane) const {
    const host::Mip& mip = mipOf(lane);
    const uint32_t x = x_[lane], y = y_[lane], z = z_[lane];
    if (x >= mip.width || y >= mip.height || z >= mip.depth) [[unlikely]]
      return {0, 0, false};
    return {mip.offset + z * mip.slicePitch + y * mip.rowPitch + x * bytes_, bytes_, false};
  }

  Size3 size(uint32_t lane) const { return {mipOf(lane).width, mipOf(lane).height, mipOf(lane).depth}; }

 private:
  const host::Mip& mipOf(uint32_t lane) const { return mips_[std::min(mip_[lane], host::kMaxMips)]; }

  const host::Mip* mips_;
  Register x_, y_, z_, mip_;
  uint32_t bytes_;
};

/// Copies a granule or less, without a call.
void copyGranule(std::byte* to, const std::byte* from, unsigned shift) {
  switch (shift) {
    case 0: return void(std::memcpy(to, from, 1));
    case 1: return void(std::memcpy(to, from, 2));
    case 2: return void(std::memcpy(to, from, 4));
    case 3: return void(std::memcpy(to, from, 8));
    default: return void(std::memcpy(to, from, 16));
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
    if (&descriptor_ == &kUnbound || !group_.program.kernel.resource(*site.inst).writable) return;
    shadow_ = &group_.run.shadow.view(site.inst->object, view);
    if (!shadow_->overlaps.empty()) shadow_->touched = true;
  }

  /// Each lane stands for `weight` threads.
  void load(Lanes lanes, uint32_t weight) {
    std::array<uint32_t*, kMaxWords> out{};
    for (uint32_t word = 0; word < words_; ++word) out[word] = strand_[site_.words[word]].lanes;
    const Places places = places_;
    const std::byte* data = descriptor_.data;
    const uint32_t words = words_;
    for (uint32_t lane : lanes) {
      const Place place = places(lane);
      const uint32_t present = place.bytes / sizeof(Unit);
      for (uint32_t word = 0; word < present; ++word) {
        Unit unit;
        std::memcpy(&unit, data + place.offset + word * sizeof(Unit), sizeof(Unit));
        out[word][lane] = unit;
      }
      if (present != words || place.undefined) [[unlikely]] {
        for (uint32_t word = present; word < words; ++word) out[word][lane] = 0;
        stray(lane, place, weight);
      }
    }
    reportOutside();
  }

  void store(Lanes lanes) {
    std::array<Register, kMaxWords> in;
    for (uint32_t word = 0; word < words_; ++word) in[word] = strand_[site_.words[word]];
    const Places places = places_;
    std::byte* data = descriptor_.data;
    for (uint32_t lane : lanes) {
      const Place place = places(lane);
      if (place.bytes != bytes_ || place.undefined) [[unlikely]]
        stray(lane, place, 1);
      if (place.bytes == 0) continue;
      check(lane, place);
      for (uint32_t word = 0; word < place.bytes / sizeof(Unit); ++word) {
        const auto unit = static_cast<Unit>(in[word][lane]);
        std::memcpy(data + place.offset + word * sizeof(Unit), &unit, sizeof(Unit));
      }
    }
    reportOutside();
  }

  void atomic(Lanes lanes) {
    check(lanes);
    std::atomic_flag& lock = group_.run.atomicsLock;
    while (lock.test_and_set(std::memory_order_acquire)) std::this_thread::yield();
    const std::unique_ptr<std::atomic_flag, void (*)(std::atomic_flag*)> held(
        &lock, [](std::atomic_flag* flag) { flag->clear(std::memory_order_release); });
    for (uint32_t lane : lanes) {
      const Place place = places_(lane);
      uint64_t old = 0;
      if (place.bytes != bytes_ || place.undefined) [[unlikely]]
        stray(lane, place, 1);
      if (place.bytes == bytes_) {
        std::byte* at = descriptor_.data + place.offset;
        copyGranule(reinterpret_cast<std::byte*>(&old), at, std::countr_zero(bytes_));
        const uint64_t value = site_.meaning(old, strand_.read(site_.operands[addressOperands(site_.inst->op)], lane),
                                             strand_.read(site_.operands.back(), lane));
        copyGranule(at, reinterpret_cast<const std::byte*>(&value), std::countr_zero(bytes_));
      }
      strand_.write(site_.results[0], lane, old);
    }
    reportOutside();
  }

  void check(Lanes lanes) {
    if (shadow_ == nullptr) return;
    for (uint32_t lane : lanes) {
      if (const Place place = places_(lane); place.bytes != 0) check(lane, place);
    }
  }

 private:
  void check(uint32_t lane, Place place) {
    const Clock& clock = group_.deviceClock;
    const Access& access = site_.access;
    const unsigned shift = shadow_->granuleShift;
    const ShadowWord mine = ShadowWord::of(access, clock.now, lane);
    if (access.acquires && !group_.run.handOffs.empty()) group_.run.handOffs.acquire(descriptor_.data + place.offset);
    bool raced = false;
    for (size_t cell = place.offset >> shift; cell << shift < place.offset + place.bytes; ++cell) {
      const std::atomic_ref word(shadow_->words[cell]);
      ShadowWord earlier{word.load(std::memory_order_acquire)};
      Conflict conflict = Conflict::None;
      std::array<std::byte, 16> contents;
      bool saves = false;
      for (;;) {
        ShadowWord later = earlier;
        conflict = later.add(mine, access, clock);
        // Nobody has written the granule yet if the exchange succeeds, so these are its first contents.
        saves = access.writes && !earlier.isChanged(clock);
        if (saves) copyGranule(contents.data(), descriptor_.data + (cell << shift), shift);
        if (!group_.run.parallel) word.store(later.bits, std::memory_order_relaxed);
        if (!group_.run.parallel || later.bits == earlier.bits || word.compare_exchange_weak(earlier.bits, later.bits))
          break;
      }
      if (saves) copyGranule(shadow_->saved + (cell << shift), contents.data(), shift);
      if (conflict != Conflict::None && !raced) [[unlikely]]
        raced = group_.judge(strand_, site_, lane, cellAt(cell), conflict, earlier, storesSameValue(lane, place));
      if (!group_.run.suspects.empty()) [[unlikely]]
        group_.follow(cellAt(cell), site_, lane, clock.now);
    }
    if (access.releases && clock.now > clock.start)
      group_.run.handOffs.release(descriptor_.data + place.offset, clock, lane);
  }

  Cell cellAt(size_t cell) const { return {false, shadow_->resource, shadow_->index, cell}; }

  [[gnu::noinline]] bool storesSameValue(uint32_t lane, Place place) const {
    if (!site_.results.empty()) return false;
    for (uint32_t word = 0; word < place.bytes / sizeof(Unit); ++word) {
      const auto unit = static_cast<Unit>(strand_[site_.words[word]][lane]);
      if (std::memcmp(descriptor_.data + place.offset + word * sizeof(Unit), &unit, sizeof(Unit)) != 0) return false;
    }
    return true;
  }

  [[gnu::noinline]] void stray(uint32_t lane, Place place, uint32_t weight) {
    if (site_.inst->hint == ir::Hint::Tap) return;
    if (!place.undefined) {
      if (outside_ == 0) firstOutside_ = lane;
      outside_ += weight;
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
  const uint32_t operands = addressOperands(site.inst->op);
  strand.useAddress(site, operands);
  for (size_t i = operands; i < site.operands.size(); ++i)
    strand.use(site.operands[i].low, Problem::TaintedValue, site);
  if (site.access.ordered) strand.group.takeTurn();
  return std::all_of(site.operands.begin(), site.operands.begin() + operands,
                     [&](Slot slot) { return strand[slot.low].uniform(); });
}

template <class Places, class Unit>
const Step* load(Strand& strand, const Step* step) {
  const Site& site = *step->site;
  const bool uniform = beginAccess(strand, site);
  for (RegisterId word : site.words) strand[word].overwrite();
  forEachView(strand, site, [&](uint32_t view, Lanes lanes) {
    ViewAccess<Places, Unit> access(strand, site, view);
    if (!uniform) {
      access.load(lanes, 1);
      return access.check(lanes);
    }
    access.load(lanes.first(1), strand.active.count);
    strand.checkReaders([&](Lanes readers) { access.check(readers); });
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
  beginAccess(strand, *step->site);
  forEachView(strand, *step->site,
              [&](uint32_t view, Lanes lanes) { ViewAccess<Places, Unit>(strand, *step->site, view).store(lanes); });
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
  const bool up = site.inst->op == Op::Increment;
  forEachView(strand, site, [&](uint32_t view, Lanes lanes) {
    const host::Descriptor& descriptor = descriptorOf(strand, site, view);
    for (uint32_t lane : lanes) {
      out[lane] = descriptor.counter == nullptr ? 0 : up ? (*descriptor.counter)++ : --*descriptor.counter;
      if (out[lane] < descriptor.size || descriptor.counter == nullptr) continue;
      if (Incident* incident = strand.report(Problem::Counter, site, lane))
        incident->size = {descriptor.size, out[lane] + (up ? 0 : 1)};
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
  return has(op, ir::kAtomic) ? atomic<Places, Unit> : has(op, ir::kReads) ? load<Places, Unit> : store<Places, Unit>;
}

}  // namespace

Handler resourceHandler(const ir::Inst& inst) {
  switch (inst.op) {
    case Op::BufferLoad:
    case Op::BufferStore:
    case Op::BufferAtomic:
      return byteSize(dataOf(inst)[0]->type) == 2 ? accessHandler<BufferPlaces, uint16_t>(inst.op)
                                                  : accessHandler<BufferPlaces, uint32_t>(inst.op);
    case Op::TexelLoad:
    case Op::TexelStore:
    case Op::TextureAtomic:
      if (accessBytes(inst) == 1) return accessHandler<TexelPlaces, uint8_t>(inst.op);
      return accessBytes(inst) == 2 ? accessHandler<TexelPlaces, uint16_t>(inst.op)
                                    : accessHandler<TexelPlaces, uint32_t>(inst.op);
    case Op::Increment:
    case Op::Decrement: return count;
    case Op::BufferSize:
    case Op::TextureSize: return size;
    default: internalError("the interpreter needs its textures lowered");
  }
}

}  // namespace wavelane::interp
