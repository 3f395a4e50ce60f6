// What a worker notes while it runs groups, in ascending order. Merged logs do not depend on who ran which group.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "back/interp/program.h"
#include "back/interp/races.h"

namespace wavelane::interp {

enum class Problem : uint8_t {
  Race,
  SameValue,
  Outside,  ///< Where Direct3D defines the result.
  WildWrite,
  InnerWrite,  ///< Past a vector, a matrix or an inner array.
  TaintedValue,
  TaintedAddress,
  TaintedBranch,
  DivergentBarrier,
  Counter,
  Hang,
};

struct Actor {
  const Site* site = nullptr;
  uint64_t group = 0;
  uint32_t thread = 0;
};

/// An access's first operands.
using Address = std::array<uint32_t, 5>;

/// A granule: whether it is of a variable, the variable or resource, the view, and its number.
using Cell = std::tuple<bool, uint32_t, uint32_t, size_t>;

/// The first time that a problem happened at one place, and how often.
struct Incident {
  Problem problem = Problem::Race;
  Actor actor;
  uint64_t order = 0;  ///< Within its group.
  uint64_t count = 0;
  Address address{};
  Taint taint = 0;
  Size3 size{};  ///< Of the view that was left. For a counter, the view's size and the counter.
  Cell cell;
  Conflict conflict = Conflict::None;
  std::optional<Actor> other;
  Mask arrived;
};

/// The first so many entries of a dispatch, in the order of their groups.
template <class Entry, size_t limit>
struct Journal {
  std::multimap<uint64_t, Entry> entries;
  bool complete = true;

  bool hasRoom() { return complete = complete && entries.size() < limit; }
  void add(uint64_t group, Entry entry) { entries.emplace_hint(entries.end(), group, std::move(entry)); }
  void merge(Journal& other) {
    entries.merge(other.entries);
    complete = complete && other.complete && entries.size() <= limit;
    while (entries.size() > limit) entries.erase(std::prev(entries.end()));
  }
};

struct Log {
  /// The problem, its place, and the object or the origin of the taint.
  using Key = std::tuple<Problem, Location, uint32_t>;

  std::map<Key, Incident> incidents;
  Journal<debug::Record, (1 << 18)> prints;
  Journal<debug::Record, (1 << 18)> assertions;
  Journal<std::string, 10000> watched;
  Journal<std::string, 10000> traced;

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
  }
};

}  // namespace wavelane::interp
