// Groupshared variables, and constant ones, which are the same but for their checks.
#include <cstring>

#include "back/interp/machine/machine.h"
#include "back/interp/races/detector.h"
#include "back/interp/steps/steps.h"

namespace wavelane::interp {
namespace {

constexpr size_t kMaxDeferredReads = 256;

/// One instruction's access to a variable.
class VariableAccess {
 public:
  VariableAccess(Strand& strand, const Site& site)
      : strand_(strand),
        group_(strand.group),
        site_(site),
        variable_(group_.variables[site.inst->object]),
        count_(variable_.pitch - 1),
        index_(strand[site.operands[0].low]),
        firstWord_(size_t{site.inst->immediate} * group_.program.variables[site.inst->object].planesPerComponent *
                   variable_.pitch),
        clock_(group_.order.timeline(Memory::GroupShared).clock()) {
    strand.useAddress(site, 1);
    if (!variable_.shadow.empty()) group_.order.timeline(Memory::GroupShared).noteAccess();
  }

  [[gnu::always_inline]] void load() {
    if (index_.uniform()) return loadOne();
    std::array<uint32_t, kMaxThreads> own;
    const bool deferred = site_.access.checked && !group_.run.judging && variable_.lastWrite < clock_.synced;
    uint32_t* elements = deferred ? defer() : own.data();
    const bool anyOutside = clampIndices(elements);
    for (size_t word = 0; word < site_.words.size(); ++word) {
      Register& out = strand_[site_.words[word]];
      gather(out.overwrite(), &variable_.words[at(word, 0)], elements);
      if (variable_.taintedWords == 0) continue;
      gather(out.lanes + strand_.width, &variable_.taints[at(word, 0)], elements);
      out.taint = kMixedTaint;
      if (!strand_.isTainted(out)) out.taint = 0;
    }
    if (anyOutside) taintOutside();
    if (!deferred) check(strand_.lanes());
  }

  [[gnu::always_inline]] void store() {
    beginWrite();
    const Lanes lanes = strand_.lanes();
    if (!claim(lanes)) {
      for (const uint16_t& lane : lanes) {
        check({&lane, 1});
        write({&lane, 1});
      }
      return;
    }
    const uint32_t span = lanes.back() - lanes.front();
    const bool consecutive = span + 1 == lanes.size() && index_[lanes.back()] - index_[lanes.front()] == span &&
                             index_[lanes.back()] < count_;
    if (consecutive) {
      writeRun(lanes);
    } else {
      write(lanes);
    }
  }

  void atomic() {
    if (site_.access.writes) beginWrite();
    const Slot out = site_.results[0];
    strand_.overwrite(out);
    const bool wide = site_.words.size() == 2;
    const bool tainted = variable_.taintedWords != 0 || strand_[site_.operands[1].low].taint != 0;
    const bool isFlag = group_.order.isFlag(site_.access);
    if (!isFlag) check(strand_.lanes());
    for (uint32_t lane : strand_.lanes()) {
      const uint32_t element = index_[lane];
      if (element >= count_) {
        strand_.write(out, lane, 0);
        strand_.report(Problem::WildWrite, site_, lane);
        continue;
      }
      uint32_t* word = &variable_.words[at(0, element)];
      if (isFlag) checkFlag(word, lane);
      const uint64_t old = word[0] | (wide ? uint64_t{word[variable_.pitch]} << 32 : 0);
      const uint64_t value =
          site_.meaning(old, strand_.read(site_.operands[1], lane), strand_.read(site_.operands.back(), lane));
      word[0] = static_cast<uint32_t>(value);
      if (wide) word[variable_.pitch] = static_cast<uint32_t>(value >> 32);
      strand_.write(out, lane, old);
      if (tainted) combineTaints(lane, element);
    }
  }

 private:
  size_t at(size_t word, uint32_t element) const { return firstWord_ + word * variable_.pitch + element; }

  void loadOne() {
    const uint32_t element = std::min(index_[0], count_);
    for (size_t word = 0; word < site_.words.size(); ++word) {
      Register& out = strand_[site_.words[word]];
      out.fill(variable_.words[at(word, element)]);
      if (variable_.taintedWords != 0) out.taint = variable_.taints[at(word, element)];
      if (element == count_) out.taint = taintAt(site_.origin, index_[0]);
    }
    if (!needsCheck()) return;
    strand_.checkReaders([&](uint32_t lane, uint32_t threads) { checkLane(lane, threads); });
  }

  [[gnu::always_inline]] bool clampIndices(uint32_t* elements) const {
    const uint32_t count = count_;
    uint32_t outside = 0;
    for (uint32_t first = strand_.active.begin, end = strand_.active.end; first < end; first += kChunk) {
      const uint32_t* index = index_.lanes + first;
      uint32_t* clamped = elements + first;
      FOR_CHUNK (i) clamped[i] = std::min(uint32_t{index[i]}, uint32_t{count});
      outside |= strand_.active.chunk(first) & ~lanesOtherThan(clamped, count);
    }
    return outside != 0;
  }

  [[gnu::always_inline]] void gather(uint32_t* out, const uint32_t* words, const uint32_t* elements) const {
    for (uint32_t first = strand_.active.begin, end = strand_.active.end; first < end; first += kChunk) {
      const uint32_t* chunk = elements + first;
      const uint32_t start = chunk[0];
      if (lanesOtherThan(chunk, start, 1) == 0) {
        std::memcpy(out + first, words + start, kChunk * sizeof(uint32_t));
      } else if (lanesOtherThan(chunk, start) == 0) {
        std::fill_n(out + first, kChunk, uint32_t{words[start]});
      } else {
        for (uint32_t i = 0; i < kChunk; ++i) out[first + i] = words[chunk[i]];
      }
    }
  }

  [[gnu::noinline]] void taintOutside() {
    for (uint32_t lane : strand_.lanes()) {
      if (index_[lane] < count_) continue;
      for (RegisterId word : site_.words) strand_.setTaint(strand_[word], lane, taintAt(site_.origin, index_[lane]));
    }
  }

  [[gnu::always_inline]] void writeRun(Lanes lanes) {
    for (size_t word = 0; word < site_.words.size(); ++word) {
      const Register& value = strand_[site_.words[word]];
      const size_t first = at(word, index_[lanes[0]]);
      if (value.uniform()) {
        std::fill_n(&variable_.words[first], lanes.size(), value[0]);
      } else {
        std::copy_n(value.from(lanes[0]), lanes.size(), &variable_.words[first]);
      }
      if (value.taint != 0) {
        for (size_t i = 0; i < lanes.size(); ++i) setTaint(first + i, strand_.taintOf(value, lanes[i]));
      } else if (variable_.taintedWords != 0) {
        const std::span taints(&variable_.taints[first], lanes.size());
        variable_.taintedWords -= taints.size() - std::ranges::count(taints, 0U);
        std::ranges::fill(taints, 0);
      }
    }
  }

  void write(Lanes lanes) {
    const uint32_t count = count_;
    const Register index = index_;
    for (size_t word = 0; word < site_.words.size(); ++word) {
      const Register value = strand_[site_.words[word]];
      uint32_t* words = &variable_.words[at(word, 0)];
      for (uint32_t lane : lanes) {
        if (index[lane] < count) [[likely]] {
          words[index[lane]] = value[lane];
        } else if (word == 0) {
          strand_.report(Problem::WildWrite, site_, lane);
        }
      }
      if (variable_.taintedWords == 0 && value.taint == 0) continue;
      for (uint32_t lane : lanes) {
        if (index[lane] < count) setTaint(at(word, index[lane]), strand_.taintOf(value, lane));
      }
    }
  }

  void setTaint(size_t word, Taint taint) {
    variable_.taintedWords += static_cast<size_t>(taint != 0) - static_cast<size_t>(variable_.taints[word] != 0);
    variable_.taints[word] = taint;
  }

  void combineTaints(uint32_t lane, uint32_t element) {
    const Taint old = variable_.taints[at(0, element)];
    const Taint operand = strand_.taintOf(strand_[site_.operands[1].low], lane);
    strand_.setTaint(strand_[site_.results[0].low], lane, old);
    const Taint taint = old != 0 && site_.inst->combine != ir::Combine::Exchange ? old : operand;
    for (size_t word = 0; word < site_.words.size(); ++word) setTaint(at(word, element), taint);
  }

  // Races

  /// The cells of one element that an access covers: the whole element, or each component.
  Cells cellsOf(const Site& site, uint32_t element) const {
    const uint32_t variable = site.inst->object;
    if (variable_.shadow.size() == variable_.pitch) return {Cell::ofVariable(variable, element), 0, 1, site.bytes};
    return {Cell::ofVariable(variable, site.inst->immediate * variable_.pitch + element), variable_.pitch,
            site.bytes / site.scalarBytes, site.scalarBytes};
  }

  /// What a store is about to change. Anything else gives every byte.
  ByteMask changedBytes(uint32_t lane) const {
    if (site_.inst->op != ir::Op::Store) return ~ByteMask{0};
    const size_t wordBytes = site_.bytes / site_.words.size();
    ByteMask changed = 0;
    for (size_t word = 0; word < site_.words.size(); ++word) {
      if (variable_.words[at(word, index_[lane])] != strand_[site_.words[word]][lane])
        changed |= byteMask(word * wordBytes, wordBytes);
    }
    return changed;
  }

  bool needsCheck() const {
    return site_.access.checked && (!group_.run.judging || !group_.run.suspects.flagsOf(site_.inst->object).empty());
  }

  /// Screens accesses to one cell each in a tight loop. Returns the lanes from the first conflict on.
  Lanes screenUntilConflict(Lanes lanes, ShadowWord* shadow) const {
    const Clock clock = clock_;
    const Access access = site_.access;
    const ShadowWord mine = ShadowWord::of(access, clock.now);
    const Register index = index_;
    const uint32_t count = count_;
    for (const uint16_t& lane : lanes) {
      if (index[lane] >= count) continue;
      ShadowWord word = shadow[index[lane]];
      if (word.add(mine.by(lane), access, clock) != Conflict::None) return {&lane, std::to_address(lanes.end())};
      shadow[index[lane]] = word;
    }
    return {};
  }

  [[gnu::noinline]] void check(Lanes lanes) {
    if (!needsCheck()) return;
    const Cells cells = cellsOf(site_, 0);
    if (group_.run.judging) return judgeSuspects(lanes, cells);
    if (cells.count == 1) lanes = screenUntilConflict(lanes, &variable_.shadow[cells[0].index()]);
    for (uint32_t lane : lanes) checkLane(lane, 1);
  }

  /// `cells` are those of element 0.
  void judgeSuspects(Lanes lanes, const Cells& cells) {
    const std::span<const uint8_t> suspect = group_.run.suspects.flagsOf(site_.inst->object);
    for (uint32_t lane : lanes) {
      for (uint32_t i = 0; i < cells.count; ++i) {
        const size_t cell = size_t{cells[i].index()} + index_[lane];
        if (cell >= suspect.size() || suspect[cell] == 0) continue;
        checkLane(lane, 1);
        break;
      }
    }
  }

  /// Comes before a store's write. The lane stands for `threads` threads.
  void checkLane(uint32_t lane, uint32_t threads) {
    if (index_[lane] >= count_) return;
    const Cells cells = cellsOf(site_, index_[lane]);
    if (group_.run.judging) return judge(strand_, site_, lane, cells, changedBytes(lane), threads);
    const ShadowWord mine = ShadowWord::of(site_.access, clock_.now).by(lane);
    for (uint32_t i = 0; i < cells.count; ++i) {
      if (cells.partOf(site_.access.usedBytes, i) == 0) continue;
      ShadowWord& word = variable_.shadow[cells[i].index()];
      const ShadowWord earlier = word;
      const Conflict conflict = word.add(mine, site_.access, clock_);
      if (conflict != Conflict::None && !isHandedOver(group_, site_, conflict, earlier)) [[unlikely]]
        group_.run.suspects.addVariableCell(cells[i]);
    }
  }

  void checkFlag(const uint32_t* word, uint32_t lane) {
    const Flag flag{word, Memory::GroupShared};
    if (site_.access.acquires) group_.order.readFlag(flag, site_.access);
    if (needsCheck()) checkLane(lane, 1);
    if (site_.access.releases) group_.order.writeFlag(flag, site_.access, lane);
  }

  /// Checks a store at once if no two of its lanes meet, so that none needs to see what another wrote.
  [[gnu::always_inline]] bool claim(Lanes lanes) {
    const Register index = index_;
    bool ascending = true;
    for (size_t i = 1; i < lanes.size(); ++i) ascending &= index[lanes[i - 1]] < index[lanes[i]];
    if (ascending) check(lanes);
    return ascending;
  }

  void dropOrderedReads() {
    if (!variable_.deferred.empty() && variable_.deferred.back().time < clock_.synced) variable_.deferred.clear();
  }

  /// Returns where the read's elements go.
  uint32_t* defer() {
    dropOrderedReads();
    if (variable_.deferred.size() == kMaxDeferredReads) recordDeferredReads();
    const size_t first = variable_.deferred.size() * strand_.width;
    variable_.deferred.push_back({&site_, clock_.now, strand_.active});
    if (variable_.deferredElements.size() <= first) variable_.deferredElements.resize(first + strand_.width);
    return &variable_.deferredElements[first];
  }

  /// Nothing was written between the last barrier and the read, so it conflicts with nothing.
  void record(const GroupVariable::DeferredRead& read, const uint32_t* elements) {
    const Clock clock = clock_;
    const Access access = read.site->access;
    const Cells cells = cellsOf(*read.site, 0);
    const ShadowWord mine = ShadowWord::of(access, read.time);
    for (uint32_t i = 0; i < cells.count; ++i) {
      if (cells.partOf(access.usedBytes, i) == 0) continue;
      ShadowWord* shadow = &variable_.shadow[cells[i].index()];
      for (uint32_t lane = read.lanes.begin; lane < read.lanes.end; ++lane) {
        if (!read.lanes.has(lane)) continue;
        ShadowWord& word = shadow[elements[lane]];
        // A later read that was not deferred may be there already, and the word must keep the later time.
        const ShadowWord added = word.time() > read.time ? ShadowWord::of(access, word.time()) : mine;
        word.add(added.by(lane), access, clock);
      }
    }
  }

  [[gnu::noinline]] void recordDeferredReads() {
    const uint32_t* elements = variable_.deferredElements.data();
    for (const GroupVariable::DeferredRead& read : variable_.deferred) {
      if (read.time >= clock_.synced) record(read, elements);
      elements += strand_.width;
    }
    variable_.deferred.clear();
  }

  void beginWrite() {
    dropOrderedReads();
    if (!variable_.deferred.empty()) recordDeferredReads();
    variable_.lastWrite = clock_.now;
  }

  Strand& strand_;
  Group& group_;
  const Site& site_;
  GroupVariable& variable_;
  const uint32_t count_;
  const Register index_;
  const size_t firstWord_;
  const Clock& clock_;
};

const Step* load(Strand& strand, const Step* step) {
  VariableAccess(strand, *step->site).load();
  return step + 1;
}

const Step* store(Strand& strand, const Step* step) {
  VariableAccess(strand, *step->site).store();
  return step + 1;
}

const Step* atomic(Strand& strand, const Step* step) {
  VariableAccess(strand, *step->site).atomic();
  return step + 1;
}

}  // namespace

Handler groupMemoryHandler(ir::Op op) {
  if (op == ir::Op::Atomic) return atomic;
  return op == ir::Op::Load ? vectorised<load>() : vectorised<store>();
}

}  // namespace wavelane::interp
