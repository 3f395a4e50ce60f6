// The interpreter's state. A Run is one execution of a dispatch; each of its workers has a Group, which it reuses.
//
// A group runs in lockstep, as one Strand. Only when some waves spin while the others cannot go on does it split
// into several, which take turns.
#pragma once

#include <atomic>
#include <chrono>
#include <deque>
#include <map>
#include <memory>
#include <span>
#include <thread>
#include <vector>

#include "back/host.h"
#include "back/interp/hand_offs.h"
#include "back/interp/log.h"
#include "back/interp/program.h"
#include "back/interp/races.h"
#include "back/interp/shadow.h"

namespace wavelane::interp {

struct Group;

using Lanes = std::span<const uint16_t>;

/// Enough of a granule's past to name the other side of a race there.
class History {
 public:
  void add(const Actor& actor, uint64_t time);
  std::optional<Actor> opponent(const Actor& actor, Conflict conflict, const Clock& clock) const;

 private:
  struct Entry {
    Actor actor;
    uint64_t time = 0;
  };
  /// For each kind of access: the latest, the latest by another thread, and the latest by another group.
  std::array<std::array<Entry, 3>, 3> entries_;
};

/// For holds so short that a sleeping thread would wake too late.
class SpinLock {
 public:
  void lock() {
    while (held_.test_and_set(std::memory_order_acquire)) std::this_thread::yield();
  }
  void unlock() { held_.clear(std::memory_order_release); }

 private:
  std::atomic_flag held_;
};

struct Run {
  const Program& program;
  const host::Dispatch& dispatch;
  Shadow& shadow;
  bool parallel = false;
  /// The granules that raced in the run before.
  std::map<Cell, History> suspects;

  HandOffs handOffs;
  /// Apart from the fields that every step reads.
  alignas(64) std::atomic<uint64_t> nextGroup = 0;
  /// In a kernel with ordered accesses, groups end in order, and this many have.
  std::atomic<uint64_t> ended = 0;
  SpinLock atomics;
  alignas(64) std::atomic<bool> stopped = false;
  /// What a parallel run found depends on its timing, so it must be repeated on one thread.
  std::atomic<bool> spoiled = false;

  bool isOver() const {
    return stopped.load(std::memory_order_relaxed) || dispatch.cancel->load(std::memory_order_relaxed);
  }
  void spoil() {
    if (parallel) spoiled = stopped = true;
  }
};

struct Strand {
  enum class State : uint8_t { Ready, AtBarrier, Ended };

  explicit Strand(Group& owner);
  /// Takes these lanes, which are not active, from `other`.
  Strand(Strand& other, const Mask& lanes);

  Register& operator[](RegisterId id) { return registers[id]; }

  /// The active lanes, in ascending order.
  Lanes lanes();
  void activate(const Mask& mask) {
    active = mask;
    listed = 0;
  }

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

  /// For lanes that all read one address. Two readers leave the same trace as many, so the rest are only counted.
  template <class Check>
  void checkReaders(Check check);

  Address addressOf(const Site& site, uint32_t lane);
  /// Counts a problem. Returns its incident the first time, for the caller to add to.
  Incident* report(Problem problem, const Site& site, uint32_t lane, uint64_t count = 1, Taint taint = 0);

  std::vector<Register> registers;
  Mask active;
  Group& group;
  const uint32_t width;
  uint32_t listed = 0;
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

/// A groupshared or constant variable. Word `plane` of an element is at plane * pitch + element; the element past the
/// last stands for all that are out of range.
struct GroupVariable {
  /// Reads cannot race until a write follows, which a barrier usually prevents. So they are only listed.
  struct DeferredRead {
    const Site* site;
    uint64_t time;
    Mask lanes;
  };

  uint32_t pitch = 0;
  std::vector<uint32_t> words;
  std::vector<Taint> taints;
  size_t taintedWords = 0;
  std::vector<ShadowWord> shadow;
  uint64_t lastWrite = 0;
  std::vector<DeferredRead> deferred;
  std::vector<uint32_t> deferredElements;  ///< For each of those, an element for each lane.
};

struct Group {
  explicit Group(Run& owner);

  void execute(uint64_t number);
  /// Waits until every earlier group has ended.
  void takeTurn();
  /// Lets the other strands run. Returns what the handler should.
  const Step* yield(Strand& strand, const Step* repeat);
  void passBarrier(Strand& strand, const Site& site, const Mask& arrived);

  /// For a granule that an access has just been added to, when the run has suspects.
  void follow(const Cell& cell, const Site& site, uint32_t thread, uint64_t time);
  /// Reports a conflict with the `earlier` accesses, unless a hand-off orders them. Returns whether it did.
  bool judge(Strand& strand, const Site& site, uint32_t lane, const Cell& cell, Conflict conflict, ShadowWord earlier,
             bool sameValue);

  Run& run;
  const Program& program;
  uint64_t index = 0;
  Size3 id{};
  uint64_t steps = 0;
  uint64_t events = 0;  ///< Problems so far.
  bool abandoned = false;
  bool hasTurn = false;
  std::chrono::steady_clock::time_point firstTurn{};
  Clock sharedClock;
  Clock deviceClock;
  HandOffs sharedHandOffs;
  std::vector<GroupVariable> variables;
  std::vector<uint32_t> groupShared;  ///< Which of them.
  Mask everyone;
  std::deque<Strand> strands;
  const char* tracedLine = nullptr;
  Log log;

 private:
  void reset();
  bool releaseBarrier();
};

template <class Check>
void Strand::checkReaders(Check check) {
  const Lanes all = lanes();
  const uint64_t before = group.events;
  check(all.first(std::min<size_t>(all.size(), 2)));
  if (group.events != before && all.size() > 2) check(all.subspan(2));
}

}  // namespace wavelane::interp
