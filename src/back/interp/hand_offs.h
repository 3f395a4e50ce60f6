// The order that fences and flags add to that of barriers: a graph of releases, followed for one group at a time.
// What one thread acquires, its whole group knows.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <queue>
#include <unordered_map>
#include <vector>

#include "back/interp/races.h"

namespace wavelane::interp {

class HandOffs {
 public:
  bool empty() const { return nodes_.empty(); }
  void startGroup();
  /// Flags within one aligned 32-bit word count as one.
  void release(const void* flag, const Clock& clock, uint32_t thread);
  void acquire(const void* flag);
  /// Whether the group has acquired a release that published this access.
  bool covers(ShadowWord access, uint64_t groupStart);

 private:
  /// Stands for all that a node publishes, or without kWhole for what its parents do. The node's number plus one is in
  /// the other bits, so a later node has a greater link.
  using Link = uint32_t;
  static constexpr Link kNone = 0;
  static constexpr Link kWhole = 1;
  static constexpr size_t kFlagsInPage = 256;

  /// A group's accesses before `synced`, and one thread's before `fenced`, both counted from the group's start.
  struct Release {
    uint64_t groupStart = 0;
    uint32_t synced = 0;
    uint32_t fenced = 0;
    uint16_t thread = 0;

    bool operator==(const Release&) const = default;
  };
  /// A release that passes on what its parents published. One that fences nothing is only their meeting.
  struct Node : Release {
    std::array<Link, 2> parents;
  };
  struct Published {
    uint32_t synced = 0;
    std::vector<uint32_t> fenced;  ///< By thread.
  };

  Node& nodeOf(Link link) { return nodes_[link / 2 - 1]; }
  Link add(const Node& node);
  /// Whether the node passes on all that the group knows.
  bool includesKnown(Link whole);
  void explore(Link link);

  std::deque<Node> nodes_;
  std::vector<uint32_t> exploredBy_;  ///< For each node, the last group to follow its parents.
  /// Each flag's latest release, in pages by its address.
  std::unordered_map<uintptr_t, std::array<Link, kFlagsInPage>> latest_;
  uint32_t group_ = 1;
  Link known_ = kNone;
  /// What is known is worked out from the newest node back, only as far as a question needs.
  std::priority_queue<Link> unexplored_;
  std::unordered_map<uint64_t, Published> published_;  ///< By the group's start.
};

}  // namespace wavelane::interp
