// What a worker notes while it runs groups, in ascending order. Merged logs do not depend on who ran which group.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "back/interp/program/program.h"

namespace wavelane::interp {

enum class Problem : uint8_t {
  Race,
  SameValue,  ///< A race between two writes of one value.
  WriteBack,  ///< Between a read, and a write that puts back what its thread had read.
  Guard,      ///< Between a load and one of its Access::toleratedWrites.
  Outside,    ///< Where Direct3D defines the result.
  WildWrite,
  InnerWrite,  ///< Past a vector, a matrix or an inner array.
  TaintedValue,
  TaintedAddress,
  TaintedBranch,
  CopiedUnwritten,   ///< A store of what was loaded from memory that was never written.
  UpdatedUnwritten,  ///< An atomic on such memory.
  MissingBarrier,
  DivergentBarrier,
  Counter,
  Hang,
  PastResourceArray,
  NonUniformIndex,
  BadAddress,
};

struct Actor {
  const Site* site = nullptr;
  uint64_t group = 0;
  uint32_t thread = 0;
};

/// An access's first operands. In device memory: 0, and the high and the low word of its address.
using Address = std::array<uint32_t, 5>;

inline uint64_t deviceAddressOf(const Address& address) { return uint64_t{address[1]} << 32 | address[2]; }

/// The buffer that a bad address was most likely meant for.
struct NearestBuffer {
  uint64_t address = 0;
  uint64_t bytes = 0;
  bool freed = false;
};

/// What a race's advice depends on.
struct RaceDetails {
  Actor other;
  /// The least scope that holds both threads.
  ir::Scope apart = ir::Scope::Wave;
  /// Some of the group were not running at one of the two accesses.
  bool diverged = false;
  /// The later thread's group had read a flag, or drawn a ticket.
  bool readFlag = false;
  /// That flag does order the two, but the resource is not coherent.
  bool handedOver = false;
};

/// The first time that a problem happened at one place, and how often.
struct Incident {
  Problem problem = Problem::Race;
  Actor actor;
  uint64_t order = 0;  ///< Within its group.
  uint64_t count = 0;
  Address address{};
  Taint taint = 0;
  /// Of the view or the array that was left. For a counter, the view's size and the counter. For a non-uniform index,
  /// another lane and its index.
  Size3 size{};
  std::optional<RaceDetails> race;
  std::optional<NearestBuffer> nearestBuffer;
  Hazard hazard;
  Mask arrived;
  bool waitedForHost = false;
};

/// The first so many entries of a dispatch, in the order of their groups.
template <class Entry, size_t limit>
struct Journal {
  std::multimap<uint64_t, Entry> entries;
  bool complete = true;

  /// Asked before each entry is made, so a refusal means that one is left out.
  bool hasRoom() {
    if (entries.size() >= limit) complete = false;
    return complete;
  }
  void add(uint64_t group, Entry entry) { entries.emplace_hint(entries.end(), group, std::move(entry)); }
  void merge(Journal& other) {
    entries.merge(other.entries);
    complete = complete && other.complete && entries.size() <= limit;
    while (entries.size() > limit) entries.erase(std::prev(entries.end()));
  }
};

struct Log {
  struct Key {
    Problem problem;
    Location place;
    uint32_t subject = 0;  ///< The object and whether it is written, or the origin of the taint.
    Location otherSide;

    auto operator<=>(const Key&) const = default;
  };

  static Key keyOf(Problem problem, const Site& site, Taint taint = 0) {
    const uint32_t object = site.inst->object * 2 + (site.inst->results.empty() ? 1 : 0);
    return {problem, site.inst->location, taint != 0 ? taint >> 16 : object};
  }

  std::map<Key, Incident> incidents;
  Journal<debug::Record, (1 << 18)> prints;
  Journal<debug::Record, (1 << 18)> assertions;
  Journal<std::string, 10000> watched;
  Journal<std::string, 10000> traced;
  /// Only where the dispatch has Surroundings.
  Footprint footprint;

  void merge(Log& other) {
    for (const auto& [key, incident] : other.incidents) {
      const auto [known, added] = incidents.try_emplace(key, incident);
      if (added) continue;
      const uint64_t count = known->second.count + incident.count;
      if (incident.actor.group < known->second.actor.group) known->second = incident;
      known->second.count = count;
    }
    prints.merge(other.prints);
    assertions.merge(other.assertions);
    watched.merge(other.watched);
    traced.merge(other.traced);
    for (const Touch touch : kTouches) footprint[touch].add(other.footprint[touch]);
  }
};

}  // namespace wavelane::interp
