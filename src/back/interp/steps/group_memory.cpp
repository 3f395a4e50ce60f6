// Groupshared variables, and constant ones, which are the same but for their checks.
#include <cstring>

#include "back/interp/machine/machine.h"
#include "back/interp/races/variable_checker.h"
#include "back/interp/steps/steps.h"

namespace wavelane::interp {
namespace {

/// One instruction's access to a variable.
class VariableAccess {
 public:
  [[gnu::always_inline]] VariableAccess(Strand& strand, const Site& site)
      : strand_(strand),
        group_(strand.group),
        site_(site),
        variable_(group_.variables[site.inst->object]),
        count_(variable_.count()),
        index_(strand[site.operand(ir::Role::Element).low]),
        firstWord_(variable_.firstWordOf(*site.inst)),
        checker_(strand, site) {
    strand.useAddress(site, 1);
  }

  [[gnu::always_inline]] void load() {
    if (index_.uniform()) return loadOne();
    std::array<uint32_t, kMaxThreads> scratch;
    uint32_t* deferred = checker_.deferRead();
    uint32_t* elements = deferred != nullptr ? deferred : scratch.data();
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
    if (deferred == nullptr) checker_.check(strand_.lanes());
  }

  [[gnu::always_inline]] void store() {
    checker_.beginWrite();
    const Lanes lanes = strand_.lanes();
    if (!indicesAscend(lanes)) {
      // Two lanes may meet, and the second's check must see what the first wrote.
      for (size_t i = 0; i < lanes.size(); ++i) {
        checker_.check(lanes.subspan(i, 1));
        write(lanes.subspan(i, 1));
      }
      return;
    }
    checker_.check(lanes);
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
    const Access& access = site_.access;
    if (access.writes) checker_.beginWrite();
    strand_.overwrite(site_.results[0]);
    const bool tainted = variable_.taintedWords != 0 || strand_[site_.operand(ir::Role::Data).low].taint != 0;
    // A lane that reads a flag must see what the lanes before it released.
    const bool isFlag = group_.order.isFlag(access);
    const Lanes lanes = strand_.lanes();
    if (!isFlag) checker_.check(lanes);
    for (size_t i = 0; i < lanes.size(); ++i) {
      const uint32_t lane = lanes[i];
      const uint32_t element = index_[lane];
      if (element >= count_) {
        strand_.write(site_.results[0], lane, 0);
        strand_.report(Problem::WildWrite, site_, lane);
        continue;
      }
      const Flag flag{&variable_.words[at(0, element)], Memory::GroupShared};
      if (isFlag && access.acquires) group_.order.readFlag(flag, access);
      if (isFlag) checker_.check(lanes.subspan(i, 1));
      const bool changed = update(lane, element);
      if (isFlag && access.releasesIf(changed)) group_.order.writeFlag(flag, access, lane);
      if (tainted) combineTaints(lane, element);
    }
  }

 private:
  size_t at(size_t word, uint32_t element) const { return firstWord_ + word * variable_.pitch + element; }

  [[gnu::always_inline]] bool indicesAscend(Lanes lanes) const {
    const Register index = index_;
    bool ascending = true;
    for (size_t i = 1; i < lanes.size(); ++i) ascending &= index[lanes[i - 1]] < index[lanes[i]];
    return ascending;
  }

  /// One lane's atomic. Returns whether it changed the value.
  bool update(uint32_t lane, uint32_t element) {
    const bool wide = site_.words.size() == 2;
    uint32_t* word = &variable_.words[at(0, element)];
    const uint64_t old = word[0] | (wide ? uint64_t{word[variable_.pitch]} << 32 : 0);
    const uint64_t value = site_.meaning(old, strand_.read(site_.operand(ir::Role::Data), lane),
                                         strand_.read(site_.operands.back(), lane));
    word[0] = static_cast<uint32_t>(value);
    if (wide) word[variable_.pitch] = static_cast<uint32_t>(value >> 32);
    strand_.write(site_.results[0], lane, old);
    return value != old;
  }

  void loadOne() {
    const uint32_t element = std::min(index_[0], count_);
    for (size_t word = 0; word < site_.words.size(); ++word) {
      Register& out = strand_[site_.words[word]];
      out.fill(variable_.words[at(word, element)]);
      if (variable_.taintedWords != 0) out.taint = variable_.taints[at(word, element)];
      if (element == count_) out.taint = taintAt(site_.origin, index_[0]);
    }
    checker_.checkReaders();
  }

  /// Sends each index that is out of range to the spare element. Returns whether an active lane had one.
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

  /// For consecutive lanes that write consecutive elements.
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
      Taint* taints = &variable_.taints[at(word, 0)];
      size_t tainted = variable_.taintedWords;
      for (uint32_t lane : lanes) {
        if (index[lane] >= count) continue;
        const Taint taint = strand_.taintOf(value, lane);
        tainted += size_t{taint != 0} - size_t{taints[index[lane]] != 0};
        taints[index[lane]] = taint;
      }
      variable_.taintedWords = tainted;
    }
  }

  void setTaint(size_t word, Taint taint) {
    if (variable_.taints[word] != 0) --variable_.taintedWords;
    if (taint != 0) ++variable_.taintedWords;
    variable_.taints[word] = taint;
  }

  void combineTaints(uint32_t lane, uint32_t element) {
    const Taint old = variable_.taints[at(0, element)];
    const Taint operand = strand_.taintOf(strand_[site_.operand(ir::Role::Data).low], lane);
    strand_.setTaint(strand_[site_.results[0].low], lane, old);
    const Taint taint = old != 0 && site_.inst->combine != ir::Combine::Exchange ? old : operand;
    for (size_t word = 0; word < site_.words.size(); ++word) setTaint(at(word, element), taint);
  }

  Strand& strand_;
  Group& group_;
  const Site& site_;
  GroupVariable& variable_;
  const uint32_t count_;
  const Register index_;
  const size_t firstWord_;
  VariableChecker checker_;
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
