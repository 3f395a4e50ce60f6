// The interpreter's state. A Run is one execution of a dispatch; each of its workers has a Group, which it reuses.
//
// A Strand is a set of whole waves that run in lockstep, with one program counter. A group is normally one strand, so
// each step works on up to 1024 lanes. It splits only where waves wait for each other: see waits.h.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <memory>
#include <span>
#include <vector>

#include "back/host.h"
#include "back/interp/machine/spin_lock.h"
#include "back/interp/program/program.h"
#include "back/interp/races/happens_before.h"
#include "back/interp/races/shadow.h"
#include "back/interp/races/suspects.h"
#include "back/interp/report/log.h"

namespace wavelane::interp {

struct Group;

using Lanes = std::span<const uint16_t>;

inline uint64_t groupCount(const host::Dispatch& dispatch) {
  return uint64_t{dispatch.groups[0]} * dispatch.groups[1] * dispatch.groups[2];
}

struct Run {
  const Program& program;
  const host::Dispatch& dispatch;
  Shadow& shadow;
  Suspects& suspects;
  /// Whether the run judges the suspects that an earlier one found. If not, it screens every access for them.
  bool judging = false;
  /// Until when a loop may go on polling memory that the host may write.
  std::chrono::steady_clock::time_point hostDeadline;
  const Surroundings* surroundings = nullptr;
  bool parallel = false;

  HandOffs handOffs;
  /// Apart from the fields that every step reads.
  alignas(64) std::atomic<uint64_t> nextGroup = 0;
  /// In a kernel with ordered accesses, groups end in order, and this many have.
  std::atomic<uint64_t> ended = 0;
  /// How many workers have started, and not retired.
  std::atomic<unsigned> workers = 0;
  SpinLock atomics;
  alignas(64) std::atomic<bool> stopped = false;
  /// What a parallel run found depends on its timing, so it must be repeated on one thread.
  std::atomic<bool> spoiled = false;

  bool isOver() const {
    return stopped.load(std::memory_order_relaxed) || dispatch.cancel->load(std::memory_order_relaxed);
  }
  void spoil() {
    if (!parallel) return;
    spoiled = true;
    stopped = true;
  }
};

struct Strand {
  enum class State : uint8_t { Ready, AtBarrier, Ended };

  explicit Strand(Group& owner);
  /// Takes these lanes, which are whole waves, from `other`.
  Strand(Strand& other, const Mask& lanes);
  /// Takes all the lanes of a strand that has stopped at the same step.
  void absorb(Strand& other);

  Register& operator[](RegisterId id) { return registers[id]; }

  /// The active lanes, in ascending order.
  Lanes lanes();
  /// Calls `visit` with the active lanes of each wave that has any.
  template <class Visitor>
  void forEachWave(Visitor visit);
  void activate(const Mask& mask) {
    active = mask;
    listed = 0;
  }

  /// Calls `body` with only some of the active lanes, for a step that takes them in parts.
  template <class Body>
  [[gnu::always_inline]] void withOnly(const Mask& part, Body body) {
    const Mask all = active;
    setAside += all.count - part.count;
    activate(part);
    body();
    setAside -= all.count - active.count;
    activate(all);
  }
  /// Whether the whole group runs this step together.
  bool isWholeGroup() const;

  uint64_t read(Slot slot, uint32_t lane) { return (*this)[slot.low][lane] | uint64_t{(*this)[slot.high][lane]} << 32; }
  /// For a result that `overwrite` has prepared.
  void write(Slot slot, uint32_t lane, uint64_t value) {
    (*this)[slot.low].lanes[lane] = static_cast<uint32_t>(value);
    (*this)[slot.high].lanes[lane] = static_cast<uint32_t>(value >> 32);
  }
  void overwrite(Slot slot) {
    (*this)[slot.low].overwrite();
    (*this)[slot.high].overwrite();
  }

  Taint taintOf(const Register& value, uint32_t lane) const {
    return value.taint == kMixedTaint ? value.lanes[width + lane] : value.taint;
  }
  /// The register's taints, one for each lane, for changing some.
  Taint* taintsOf(Register& value) const;
  void setTaint(Register& value, uint32_t lane, Taint taint) const {
    if (taint != value.taint) taintsOf(value)[lane] = taint;
  }
  /// In any active lane.
  bool isTainted(const Register& value) const {
    return value.taint != 0 && (value.taint != kMixedTaint || scanTaints(value));
  }
  /// Reports the active lanes whose value must not be used.
  void use(RegisterId id, Problem problem, const Site& site) {
    if (isTainted((*this)[id])) [[unlikely]]
      reportTaints((*this)[id], problem, site);
  }
  void useAddress(const Site& site, size_t operands) {
    for (size_t i = 0; i < operands; ++i) use(site.operands[i].low, Problem::TaintedAddress, site);
  }

  /// For active lanes that all read one address. Calls `check(lane, count)` for a few, which stand for the others.
  template <class Check>
  void checkReaders(Check check);

  Address addressOf(const Site& site, uint32_t lane);
  /// Counts a problem. Returns its incident the first time, for the caller to add to.
  Incident* report(Problem problem, const Site& site, uint32_t lane, uint64_t count = 1, Taint taint = 0);
  /// One that has not been counted.
  Incident newIncident(Problem problem, const Site& site, uint32_t lane);

  std::vector<Register> registers;
  /// Each member is active, or waits in one of `masks` for a construct to end.
  Mask members;
  Mask active;
  Group& group;
  const uint32_t width;
  uint32_t listed = 0;    ///< How many lanes lanes() has listed, or 0 once the active set has changed.
  uint32_t setAside = 0;  ///< How many lanes withOnly has taken out of the active set.
  std::vector<Mask> masks;
  std::vector<uint32_t> turns;  ///< Of the loop that each mask belongs to.
  const Step* next = nullptr;
  State state = State::Ready;

 private:
  struct alignas(64) Chunk {
    std::array<uint32_t, kChunk> words;
  };

  bool scanTaints(const Register& value) const;
  void reportTaints(const Register& value, Problem problem, const Site& site);

  std::unique_ptr<Chunk[]> storage_;
  std::array<uint16_t, kMaxThreads> list_;
};

/// What the race detector keeps for a groupshared variable: see variable_checker.h.
struct VariableShadow {
  struct DeferredRead {
    const Site* site;
    uint64_t time;
    Mask lanes;
  };

  std::vector<ShadowWord> words;
  uint64_t lastWrite = 0;
  std::vector<DeferredRead> deferred;
  std::vector<uint32_t> deferredElements;  ///< For each of those, an element for each lane.
};

/// A groupshared or constant variable. It is stored in planes, one for each 32-bit word of an element, so that lanes
/// with consecutive indices touch consecutive words. The element past the last stands for all that are out of range.
struct GroupVariable {
  uint32_t pitch = 0;  ///< From one plane to the next.
  uint32_t planesPerComponent = 1;
  std::vector<uint32_t> words;
  std::vector<Taint> taints;
  size_t taintedWords = 0;
  VariableShadow shadow;

  uint32_t count() const { return pitch - 1; }
  /// Where an access to element 0 starts.
  size_t firstWordOf(const ir::Inst& access) const { return size_t{access.component()} * planesPerComponent * pitch; }
};

/// A page of a worker's footprint that need not be looked up again: see memory/footprint_recorder.h.
struct RecentPage {
  uintptr_t number = UINTPTR_MAX;
  uint64_t* words = nullptr;
  const uint64_t* forbidden = nullptr;  ///< Null if none of its bytes is.
};

struct Group {
  explicit Group(Run& owner);

  void execute(uint64_t number);
  /// Waits until every earlier group has ended.
  void takeTurn();
  void passBarrier(Strand& strand, const Site& site, const Mask& arrived);

  Run& run;
  const Program& program;
  uint64_t index = 0;
  Size3 id{};
  uint64_t steps = 0;
  uint64_t incidents = 0;  ///< Numbers them in the order in which they first happen.
  bool abandoned = false;
  bool hasSplit = false;
  bool hasTurn = false;
  /// When the dispatch's first group asked for its turn, and how long this worker has waited for turns in all.
  std::chrono::steady_clock::time_point firstTurn{};
  std::chrono::steady_clock::duration waited{};
  HappensBefore order;
  OwnReads ownReads;
  std::vector<History> histories;  ///< Of each suspect, in a run that judges.
  std::vector<GroupVariable> variables;
  std::vector<uint32_t> groupShared;  ///< Which of them.
  Mask everyone;
  std::vector<std::unique_ptr<Strand>> strands;
  const char* tracedLine = nullptr;
  Log log;
  ByTouch<std::array<RecentPage, 32>> recentPages;
  /// All that the Surroundings forbid, in the pages that this worker has touched.
  ByTouch<ByteSet> forbidden;

 private:
  void reset();
  /// Gives each strand that is ready one turn. Returns whether any was.
  bool runStrands();
  /// Joins the strands that wait at one barrier, and drops those that have ended.
  void joinStrands();
  bool releaseBarrier();
};

inline bool Strand::isWholeGroup() const { return active.count + setAside == group.program.threads; }

template <class Visitor>
void Strand::forEachWave(Visitor visit) {
  const uint32_t lastLane = group.program.waveSize - 1;
  for (Lanes rest = lanes(); !rest.empty();) {
    const auto end = std::ranges::upper_bound(rest, rest[0] | lastLane);
    visit(Lanes(rest.begin(), end));
    rest = {end, rest.end()};
  }
}

/// The first and the last reader show how far apart they all are, which is all that a shadow word keeps. To name the
/// other side of a race it takes one more, in case one of these is the writer.
template <class Check>
void Strand::checkReaders(Check check) {
  const Lanes all = lanes();
  const size_t leading = std::min<size_t>(all.size() - 1, group.run.judging ? 2 : 1);
  for (const uint32_t lane : all.first(leading)) check(lane, 1);
  check(all.back(), static_cast<uint32_t>(all.size() - leading));
}

}  // namespace wavelane::interp
