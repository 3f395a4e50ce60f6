// The happens-before order that flags add to that of barriers.
//
// A thread that stores to a flag *releases* what it has fenced, and a thread that reads the flag *acquires* that, with
// all that the first thread had acquired. Vector clocks would need an entry for each of millions of threads. Instead
// each release is a node of a graph, whose parents are the flag's previous release and what the releasing group knew.
// What a group knows is then a single node, and the graph is searched only when two accesses conflict.
//
// The graph is followed for one group at a time, and what one thread acquires, its whole group knows. That can hide a
// race, but never invents one.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <queue>
#include <unordered_map>
#include <vector>

#include "back/interp/races/timeline.h"

namespace wavelane::interp {

class HandOffs {
 public:
  /// Whose earlier accesses a question is about: one thread's, its wave's or its group's.
  struct Accesses {
    uint64_t groupStart = 0;
    Epoch latest;
    ir::Scope scope = ir::Scope::Thread;
  };

  bool empty() const { return nodes_.empty(); }
  void clear();
  /// Forgets what the last group knew. Groups must come in the order of their times.
  void startGroup();

  /// Flags within one aligned 32-bit word count as one.
  void release(const void* flag, const Clock& clock, uint32_t thread, const Published& published);
  /// Notes the flag's latest release, for the next acquire().
  void observe(const void* flag);
  void acquire();

  /// Whether the group has acquired a release that published these accesses.
  bool covers(const Accesses& accesses, uint32_t waveSize);
  /// The latest time that any acquired release published. Only for a graph of one group.
  uint64_t latestAcquired() const { return latestAcquired_; }

 private:
  /// Stands for all that a node publishes, or without kWhole for what its parents do. The node's number plus one is in
  /// the other bits, so a later node has a greater link.
  using Link = uint32_t;
  static constexpr Link kNone = 0;
  static constexpr Link kWhole = 1;
  static constexpr size_t kFlagsInPage = 256;

  /// A Published, with its times counted from the group's start. Packed, as there may be one for each thread.
  struct Release {
    uint64_t groupStart : 54 = 0;
    uint64_t thread : 10 = 0;
    uint32_t group = 0;
    uint32_t wave = 0;
    uint32_t own = 0;

    bool publishesNothing() const { return (group | wave | own) == 0; }
    bool operator==(const Release&) const = default;
  };
  /// A release that passes on what its parents published. One that publishes nothing only joins them.
  struct Node : Release {
    std::array<Link, 2> parents;
    uint32_t acquiredBy = 0;  ///< The last group to do so.
  };
  /// All that is known of one group's accesses.
  struct Knowledge {
    uint32_t group = 0;
    std::vector<uint32_t> byWave;
    std::vector<uint32_t> byThread;
  };

  Node& nodeOf(Link link) { return nodes_[link / 2 - 1]; }
  Link add(const Node& node);
  /// Whether the node passes on all that the group knows.
  bool includesKnown(Link whole);
  void explore(Link link, uint32_t waveSize);

  std::deque<Node> nodes_;
  std::vector<uint32_t> exploredBy_;  ///< For each node, the last group to follow its parents.
  /// Each flag's latest release, in pages by its address.
  std::unordered_map<uintptr_t, std::array<Link, kFlagsInPage>> latest_;
  uint32_t group_ = 1;
  std::vector<Link> observed_;
  Link known_ = kNone;
  uint64_t latestAcquired_ = 0;
  /// What is known is worked out from the newest node back, only as far as a question needs.
  std::priority_queue<Link> unexplored_;
  std::unordered_map<uint64_t, Knowledge> knowledge_;  ///< By the group's start.
};

}  // namespace wavelane::interp
