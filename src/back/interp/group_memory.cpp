// Groupshared variables, and constant ones, which are the same but for their checks.
#include <cstring>

#include "back/interp/machine.h"
#include "back/interp/steps.h"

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
                   variable_.pitch) {
    strand.useAddress(site, 1);
  }

  [[gnu::always_inline]] void load() {
    if (index_.uniform()) return loadOne();
    std::array<uint32_t, kMaxThreads> own;
    const bool checked = !variable_.shadow.empty();
    const bool deferred = checked && variable_.lastWrite < group_.sharedClock.synced;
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
    if (checked && !deferred) check(strand_.lanes());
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
    consecutive ? writeRun(lanes) : write(lanes);
  }

  void atomic() {
    beginWrite();
    const Slot out = site_.results[0];
    strand_.overwrite(out);
    const bool wide = site_.words.size() == 2;
    const bool tainted = variable_.taintedWords != 0 || strand_[site_.operands[1].low].taint != 0;
    const Clock& clock = group_.sharedClock;
    const bool handsOff = clock.now > clock.synced || !group_.sharedHandOffs.empty();
    check(strand_.lanes());
    for (uint32_t lane : strand_.lanes()) {
      const uint32_t element = index_[lane];
      if (element >= count_) {
        strand_.write(out, lane, 0);
        strand_.report(Problem::WildWrite, site_, lane);
        continue;
      }
      uint32_t* word = &variable_.words[at(0, element)];
      const uint64_t old = word[0] | (wide ? uint64_t{word[variable_.pitch]} << 32 : 0);
      const uint64_t value =
          site_.meaning(old, strand_.read(site_.operands[1], lane), strand_.read(site_.operands.back(), lane));
      word[0] = static_cast<uint32_t>(value);
      if (wide) word[variable_.pitch] = static_cast<uint32_t>(value >> 32);
      strand_.write(out, lane, old);
      if (tainted) combineTaints(lane, element);
      if (handsOff && site_.access.acquires) group_.sharedHandOffs.acquire(word);
      if (handsOff && site_.access.releases) group_.sharedHandOffs.release(word, clock, lane);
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
    if (!variable_.shadow.empty()) strand_.checkReaders([&](Lanes lanes) { check(lanes); });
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

  /// The shadow words of element 0 that an access covers: from `first` to `end`, a pitch apart.
  std::pair<size_t, size_t> cellsOf(const Site& site) const {
    if (variable_.shadow.size() == variable_.pitch) return {0, 1};
    return {size_t{site.inst->immediate} * variable_.pitch,
            (site.inst->immediate + dataOf(*site.inst).size()) * variable_.pitch};
  }

  bool storesSameValue(uint32_t lane) const {
    for (size_t word = 0; word < site_.words.size(); ++word) {
      if (variable_.words[at(word, index_[lane])] != strand_[site_.words[word]][lane]) return false;
    }
    return site_.inst->op == ir::Op::Store;
  }

  /// Returns the lanes from the first conflict on.
  Lanes markUntilConflict(Lanes lanes, ShadowWord* shadow) const {
    const Clock clock = group_.sharedClock;
    const Access access = site_.access;
    const Register index = index_;
    const uint32_t count = count_;
    for (const uint16_t& lane : lanes) {
      if (index[lane] >= count) continue;
      ShadowWord word = shadow[index[lane]];
      if (word.add(ShadowWord::of(access, clock.now, lane), access, clock) != Conflict::None)
        return {&lane, std::to_address(lanes.end())};
      shadow[index[lane]] = word;
    }
    return {};
  }

  [[gnu::noinline]] void check(Lanes lanes) {
    const auto [first, end] = cellsOf(site_);
    const Clock clock = group_.sharedClock;
    const Access access = site_.access;
    const bool following = !group_.run.suspects.empty();
    for (uint32_t lane :
         following || end - first > variable_.pitch ? lanes : markUntilConflict(lanes, &variable_.shadow[first])) {
      const uint32_t element = index_[lane];
      if (element >= count_) continue;
      bool raced = false;
      for (size_t cell = first + element; cell < end + element; cell += variable_.pitch) {
        const ShadowWord earlier = variable_.shadow[cell];
        const Conflict conflict = variable_.shadow[cell].add(ShadowWord::of(access, clock.now, lane), access, clock);
        if (conflict != Conflict::None && !raced) [[unlikely]] {
          raced = group_.judge(strand_, site_, lane, {true, site_.inst->object, 0, cell}, conflict, earlier,
                               storesSameValue(lane));
        }
        if (following) [[unlikely]]
          group_.follow({true, site_.inst->object, 0, cell}, site_, lane, clock.now);
      }
    }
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
    if (!variable_.deferred.empty() && variable_.deferred.back().time < group_.sharedClock.synced)
      variable_.deferred.clear();
  }

  /// Returns where the read's elements go.
  uint32_t* defer() {
    dropOrderedReads();
    if (variable_.deferred.size() == kMaxDeferredReads) recordDeferredReads();
    const size_t first = variable_.deferred.size() * strand_.width;
    variable_.deferred.push_back({&site_, group_.sharedClock.now, strand_.active});
    if (variable_.deferredElements.size() <= first) variable_.deferredElements.resize(first + strand_.width);
    return &variable_.deferredElements[first];
  }

  [[gnu::noinline]] void recordDeferredReads() {
    const Clock clock = group_.sharedClock;
    const bool following = !group_.run.suspects.empty();
    const uint32_t* elements = variable_.deferredElements.data();
    for (const auto& [site, time, lanes] : variable_.deferred) {
      const auto [first, end] = cellsOf(*site);
      const Access access = site->access;
      for (uint32_t lane = lanes.begin; lane < lanes.end && time >= clock.synced; ++lane) {
        if (!lanes.has(lane)) continue;
        for (size_t cell = first + elements[lane]; cell < end + elements[lane]; cell += variable_.pitch) {
          variable_.shadow[cell].add(ShadowWord::of(access, time, lane), access, clock);
          if (following) [[unlikely]]
            group_.follow({true, site_.inst->object, 0, cell}, *site, lane, time);
        }
      }
      elements += strand_.width;
    }
    variable_.deferred.clear();
  }

  void beginWrite() {
    dropOrderedReads();
    if (!variable_.deferred.empty()) recordDeferredReads();
    variable_.lastWrite = group_.sharedClock.now;
  }

  Strand& strand_;
  Group& group_;
  const Site& site_;
  GroupVariable& variable_;
  const uint32_t count_;
  const Register index_;
  const size_t firstWord_;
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
  return op == ir::Op::Load ? vectorised<load>() : op == ir::Op::Store ? vectorised<store>() : atomic;
}

}  // namespace wavelane::interp
