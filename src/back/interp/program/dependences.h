// A kernel's dependence graph: which values, variables and instructions can influence which others.
//
// There is a node for each value, for each component of each variable, and for whether each instruction runs. A
// variable's node ignores the order of its stores, and its elements unless it is a small private array. So an edge
// means "may depend on", and the lack of a path means "cannot".
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ir/ir.h"

namespace wavelane::interp {

class Dependences {
 public:
  using Node = uint32_t;
  /// A flag for each node.
  using Nodes = std::vector<bool>;

  /// A search follows an edge only if it is given all of the edge's kinds.
  enum Kind : uint8_t {
    kCopy = 1 << 0,         ///< The bits pass unchanged.
    kOperand = 1 << 1,      ///< They are computed with, or they choose an element.
    kControl = 1 << 2,      ///< A branch decides, within one turn of a loop.
    kLoopControl = 1 << 3,  ///< A branch decides whether a loop starts, or takes another turn.
    kGroupShared = 1 << 4,  ///< Through groupshared memory, so perhaps to another thread.

    kData = kCopy | kOperand,
    kWithinThread = kData | kControl | kLoopControl,
    kAny = kWithinThread | kGroupShared,
  };

  explicit Dependences(const ir::Kernel& kernel);

  static Node of(const ir::Value* value) { return value->id; }
  /// Whether the instruction runs. For an If, which of its arms does.
  Node runs(const ir::Inst& inst) const { return firstInst_ + 2 * inst.id; }
  /// The conditions under which threads leave a loop.
  const std::vector<Node>& loopExits() const { return loopExits_; }
  bool isInLoop(const ir::Inst& inst) const { return inLoop_[inst.id]; }

  /// The seeds and all that they depend on. The search does not go past `stops`.
  Nodes sourcesOf(std::vector<Node> seeds, unsigned kinds, std::span<const Node> stops = {}) const;
  /// The seeds and all that depends on them.
  Nodes dependentsOf(std::vector<Node> seeds, unsigned kinds) const;
  /// The instructions that made the bits which `value` may be a copy of. It looks only a short way back, so it is
  /// quick enough to ask of every store.
  std::vector<const ir::Inst*> originsOf(const ir::Value* value) const;
  /// The instructions that compute with `value` or a copy of it. Null stands for a use that gives no value.
  std::vector<const ir::Inst*> usersOf(const ir::Value* value) const;

 private:
  static constexpr uint32_t kNoEdge = ~0U;

  /// One end of an edge, in the list of the node at its other end.
  struct Edge {
    Node neighbour;
    uint32_t next;
    uint8_t kinds;
  };
  struct Adjacency {
    std::vector<uint32_t> first;  ///< By node.
    std::vector<Edge> edges;
  };
  class Builder;

  static Nodes search(const Adjacency& adjacency, std::vector<Node> pending, unsigned kinds, Nodes reached);

  Node firstInst_ = 0;
  Adjacency sources_;
  Adjacency dependents_;
  std::vector<Node> loopExits_;
  std::vector<bool> inLoop_;
  std::vector<const ir::Inst*> definitions_;  ///< By value.
};

/// Whether any of the instruction's results is among the nodes.
bool hasResultIn(const Dependences::Nodes& nodes, const ir::Inst& inst);

}  // namespace wavelane::interp
