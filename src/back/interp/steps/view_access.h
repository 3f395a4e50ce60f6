// One instruction's access to one view of a buffer or a texture.
//
// It has a fast path, for lanes that are all aligned and in range. The general path takes one lane at a time, and
// reports those that *stray*: they are out of range or misaligned.
#pragma once

#include <cstring>
#include <mutex>

#include "back/interp/machine/machine.h"
#include "back/interp/memory/footprint_recorder.h"
#include "back/interp/memory/unwritten.h"
#include "back/interp/races/relaxed.h"
#include "back/interp/races/view_checker.h"
#include "back/interp/steps/views.h"
#include "wavelane/data.h"

namespace wavelane::interp {

inline constexpr host::Descriptor kUnbound{};
/// Of four 64-bit scalars.
inline constexpr size_t kMaxWords = 8;

using Offsets = std::array<uint32_t, kMaxThreads>;

inline const host::Descriptor& descriptorOf(const Strand& strand, const Site& site, uint32_t view) {
  const host::Binding& binding = strand.group.run.dispatch.bindings[site.inst->object];
  return view < binding.count ? binding.descriptors[view] : kUnbound;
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
template <class Addressing, class Unit>
class ViewAccess {
 public:
  ViewAccess(Strand& strand, const Site& site, uint32_t view)
      : strand_(strand),
        group_(strand.group),
        site_(site),
        descriptor_(descriptorOf(strand, site, view)),
        addressing_(strand, site, descriptor_),
        words_(static_cast<uint32_t>(site.words.size())),
        bytes_(words_ * sizeof(Unit)),
        checker_(strand, site, view),
        recorder_(strand, site, descriptor_.data) {}

  /// For all the active lanes. Returns false, with nothing done, if any of them strays.
  [[gnu::always_inline]] bool loadAll(Offsets& offsets) {
    if (!locateAll(addressing_, strand_.active, offsets.data())) return false;
    std::array<uint32_t*, kMaxWords> out;
    for (uint32_t word = 0; word < words_; ++word) out[word] = strand_[site_.words[word]].lanes;
    if (!checker_.isIdle()) {
      for (uint32_t word = 0; word < words_; ++word) {
        std::byte* data = wordAt(0, word);
        for (uint32_t lane : strand_.lanes()) out[word][lane] = loadRelaxed<Unit>(data + offsets[lane]);
      }
      check(checker_.checkMost(strand_.lanes(), offsets.data()));
    } else {
      for (uint32_t first = strand_.active.begin, end = strand_.active.end; first < end; first += kChunk) {
        for (uint32_t word = 0; word < words_; ++word)
          gather<Unit>(out[word] + first, wordAt(0, word), &offsets[first]);
      }
    }
    recorder_.addAll(offsets.data());
    if (site_.unwritten != 0 && loadedAnyMark(offsets.data())) [[unlikely]] {
      for (uint32_t lane : strand_.lanes()) taintUnwritten(lane, {offsets[lane], bytes_});
    }
    return true;
  }

  /// Each lane stands for `weight` threads.
  void load(Lanes lanes, uint32_t weight) {
    for (uint32_t lane : lanes) {
      const ByteRange range = addressing_.rangeOf(lane);
      for (uint32_t word = 0; word < words_; ++word) {
        strand_[site_.words[word]].lanes[lane] =
            word * sizeof(Unit) < range.bytes ? loadRelaxed<Unit>(wordAt(range.offset, word)) : 0;
      }
      if (range.bytes != bytes_ || range.undefined) [[unlikely]]
        stray(lane, range, weight);
      recorder_.add(lane, range.offset, range.bytes, weight);
      if (site_.unwritten != 0) taintUnwritten(lane, range);
    }
    reportOutside();
  }

  /// Stores the first of the active lanes, as far as none strays or conflicts. Returns the rest.
  [[gnu::always_inline]] Lanes storeMost() {
    const Lanes lanes = strand_.lanes();
    Offsets offsets;
    if (!locateAll(addressing_, strand_.active, offsets.data())) return lanes;
    const Lanes rest = checker_.checkMost(lanes, offsets.data());
    for (uint32_t word = 0; word < words_; ++word) {
      const Register value = strand_[site_.words[word]];
      std::byte* data = wordAt(0, word);
      for (uint32_t lane : lanes.first(lanes.size() - rest.size()))
        storeRelaxed(data + offsets[lane], static_cast<Unit>(value[lane]));
    }
    if (rest.empty()) {
      recorder_.addAll(offsets.data());
    } else {
      for (uint32_t lane : lanes.first(lanes.size() - rest.size())) recorder_.add(lane, offsets[lane], bytes_);
    }
    return rest;
  }

  [[gnu::noinline]] void store(Lanes lanes) {
    for (uint32_t lane : lanes) {
      const ByteRange range = addressing_.rangeOf(lane);
      if (range.bytes != bytes_ || range.undefined) [[unlikely]]
        stray(lane, range, 1);
      if (range.bytes == 0) continue;
      recorder_.add(lane, range.offset, range.bytes);
      checker_.check(lane, range.offset, range.bytes, changedBytes(lane, range));
      for (uint32_t word = 0; word < range.bytes / sizeof(Unit); ++word)
        storeRelaxed(wordAt(range.offset, word), static_cast<Unit>(strand_[site_.words[word]][lane]));
      checker_.release(lane, range.offset);
    }
    reportOutside();
  }

  /// A value whose write is dropped reaches nothing.
  void useValues(Lanes lanes) {
    for (const Slot operand : std::span(site_.operands).subspan(site_.addressOperands)) {
      const Register& value = strand_[operand.low];
      if (!strand_.isTainted(value)) continue;
      for (uint32_t lane : lanes) {
        const Taint taint = strand_.taintOf(value, lane);
        if (taint == 0 || addressing_.rangeOf(lane).bytes == 0) continue;
        const bool copies = site_.access.isPlainWrite() && isMark<Unit>(value[lane]) &&
                            group_.program.originOf(taint).cause == Origin::Cause::Unwritten;
        strand_.report(copies ? Problem::CopiedUnwritten : Problem::TaintedValue, site_, lane, 1, taint);
      }
    }
  }

  void atomic(Lanes lanes) {
    useValues(lanes);
    // A lane that reads a flag must see what the lanes before it released.
    const bool isFlag = checker_.isFlag();
    if (!isFlag) {
      Offsets offsets;
      const bool located = locateAll(addressing_, strand_.active, offsets.data());
      check(located ? checker_.checkMost(lanes, offsets.data()) : lanes);
    }
    const std::lock_guard lock(group_.run.atomics);
    for (uint32_t lane : lanes) {
      const ByteRange range = addressing_.rangeOf(lane);
      if (range.bytes != bytes_ || range.undefined) [[unlikely]]
        stray(lane, range, 1);
      strand_.write(site_.results[0], lane, 0);
      if (range.bytes != bytes_) continue;
      recorder_.add(lane, range.offset, range.bytes);
      if (site_.unwritten != 0 && isUnwritten(wordAt(range.offset, 0))) [[unlikely]]
        updateUnwritten(lane);
      if (isFlag) checker_.check(lane, range.offset, range.bytes);
      const bool changed = update(lane, range.offset);
      if (isFlag && site_.access.releasesIf(changed)) checker_.release(lane, range.offset);
    }
    reportOutside();
  }

  /// For a load or an atomic.
  [[gnu::noinline]] void check(Lanes lanes) {
    if (checker_.isIdle()) return;
    for (uint32_t lane : lanes) {
      const ByteRange range = addressing_.rangeOf(lane);
      checker_.check(lane, range.offset, range.bytes);
    }
  }

  /// For active lanes that all read one address.
  void checkReaders() {
    if (checker_.isIdle()) return;
    const ByteRange range = addressing_.rangeOf(strand_.active.first());
    strand_.checkReaders(
        [&](uint32_t lane, uint32_t threads) { checker_.check(lane, range.offset, range.bytes, kEveryByte, threads); });
  }

 private:
  std::byte* wordAt(uint32_t offset, uint32_t word) const { return descriptor_.data + offset + word * sizeof(Unit); }

  /// Whether an active lane has loaded what memory holds that was never written.
  [[gnu::always_inline]] bool loadedAnyMark(const uint32_t* offsets) const {
    uint32_t marked = 0;
    for (uint32_t word = 0; word < words_; ++word) {
      const auto start = static_cast<uint32_t>(reinterpret_cast<uintptr_t>(wordAt(0, word)));
      const uint32_t* values = strand_[site_.words[word]].lanes;
      for (uint32_t first = strand_.active.begin, end = strand_.active.end; first < end; first += kChunk) {
        std::array<uint32_t, kChunk> differences;
        FOR_CHUNK (i) differences[i] = values[size_t{first} + i] ^ markAt<Unit>(start + offsets[size_t{first} + i]);
        marked |= ~lanesOtherThan(differences.data(), 0) & strand_.active.chunk(first);
      }
    }
    return marked != 0;
  }

  void taintUnwritten(uint32_t lane, ByteRange range) {
    for (uint32_t word = 0; word < range.bytes / sizeof(Unit); ++word) {
      Register& value = strand_[site_.words[word]];
      if (isMark<Unit>(value[lane]) && isUnwritten(wordAt(range.offset, word)))
        strand_.setTaint(value, lane, site_.unwritten);
    }
  }

  /// An exchange sets the word, and an `and` starts to set a part of it. Any other atomic builds on what was there.
  [[gnu::noinline]] void updateUnwritten(uint32_t lane) {
    const ir::Combine combine = site_.inst->combine;
    if (site_.access.writes && combine != ir::Combine::Exchange && combine != ir::Combine::And) {
      strand_.report(Problem::UpdatedUnwritten, site_, lane);
    } else {
      strand_.setTaint(strand_[site_.results[0].low], lane, site_.unwritten);
    }
  }

  /// One lane's atomic. Returns whether it changed the value.
  bool update(uint32_t lane, uint32_t offset) const {
    const bool wide = words_ == 2;
    const uint64_t old =
        loadRelaxed<Unit>(wordAt(offset, 0)) | (wide ? uint64_t{loadRelaxed<Unit>(wordAt(offset, 1))} << 32 : 0);
    const uint64_t value = site_.meaning(old, strand_.read(site_.operand(ir::Role::Data), lane),
                                         strand_.read(site_.operands.back(), lane));
    strand_.write(site_.results[0], lane, old);
    // Storing it again could undo a write by the host, which a shader may be polling for.
    if (value == old) return false;
    storeRelaxed(wordAt(offset, 0), static_cast<Unit>(value));
    if (wide) storeRelaxed(wordAt(offset, 1), static_cast<Unit>(value >> 32));
    return true;
  }

  /// What a store is about to change.
  ByteMask changedBytes(uint32_t lane, ByteRange range) const {
    ByteMask changed = 0;
    for (uint32_t word = 0; word < range.bytes / sizeof(Unit); ++word) {
      if (loadRelaxed<Unit>(wordAt(range.offset, word)) != static_cast<Unit>(strand_[site_.words[word]][lane]))
        changed |= byteMask(word * sizeof(Unit), sizeof(Unit));
    }
    return changed;
  }

  [[gnu::noinline]] void stray(uint32_t lane, ByteRange range, uint32_t weight) {
    if (site_.inst->hint == ir::Hint::Tap) return;
    if (!range.undefined) {
      if (outside_ == 0) firstOutside_ = lane;
      outside_ += weight;
      if (!givesUndefinedOutside()) return;
      for (const Slot result : site_.results) strand_.setTaint(strand_[result.low], lane, site_.origin);
    } else if (has(site_.inst->op, ir::kWrites)) {
      strand_.report(Problem::WildWrite, site_, lane);
    } else {
      for (RegisterId word : site_.words)
        strand_.setTaint(strand_[word], lane,
                         taintAt(site_.origin, strand_[site_.operand(ir::Role::Offset).low][lane]));
    }
  }

  bool givesUndefinedOutside() const {
    const std::optional<VulkanRules>& rules = group_.program.check.vulkanRules;
    const bool isImage = isTexture(site_.resource->kind) && descriptor_.data != nullptr;
    return has(site_.inst->op, ir::kAtomic) || (rules && isImage && !rules->robustImages);
  }

  void reportOutside() {
    if (outside_ == 0) return;
    if (Incident* incident = strand_.report(Problem::Outside, site_, firstOutside_, outside_))
      incident->size = addressing_.size(firstOutside_);
  }

  Strand& strand_;
  Group& group_;
  const Site& site_;
  const host::Descriptor& descriptor_;
  const Addressing addressing_;
  const uint32_t words_;
  const uint32_t bytes_;
  const ViewChecker checker_;
  FootprintRecorder recorder_;
  uint32_t outside_ = 0;
  uint32_t firstOutside_ = 0;
};

}  // namespace wavelane::interp
