#include "back/interp/program/dependences.h"

#include <algorithm>
#include <unordered_set>

#include "back/interp/program/accesses.h"
#include "back/interp/program/index_ranges.h"

namespace wavelane::interp {
namespace {

using ir::Inst;
using ir::Op;

/// A value that is passed through a dozen inlined functions takes about this many.
constexpr size_t kMaxCopies = 64;
/// The most elements of an array, or alternatives of a choice, that are told apart.
constexpr uint32_t kMaxParts = 32;

/// How many of its elements have nodes of their own. 1 if they all share.
uint32_t partsOf(const ir::Variable& variable) {
  return variable.space == ir::Space::Private && variable.count() <= kMaxParts ? std::max(variable.count(), 1U) : 1;
}

/// The comparison, if the value is `index == constant ? a : b`.
const Inst* caseOf(const ir::Value* value) {
  if (!ir::isFrom(value, Op::Select) || !ir::isFrom(value->def->condition(), Op::IEq)) return nullptr;
  const Inst* test = value->def->condition()->def;
  return test->b()->isConstant() && test->b()->type == ir::Type::I32 ? test : nullptr;
}

}  // namespace

class Dependences::Builder {
 public:
  Builder(const ir::Kernel& kernel, Dependences& graph)
      : kernel_(kernel), graph_(graph), ranges_(findIndexRanges(kernel)), depths_(kernel.instCount()) {
    auto count = static_cast<Node>(kernel.valueCount());
    for (const ir::Variable& variable : kernel.variables) {
      firstComponents_.push_back(count);
      count += partsOf(variable) * variable.components;
    }
    graph.firstInst_ = count;
    count += 2 * static_cast<Node>(kernel.instCount());
    graph.sources_.first.assign(count, kNoEdge);
    graph.dependents_.first.assign(count, kNoEdge);
    graph.inLoop_.resize(kernel.instCount());
    graph.definitions_.resize(kernel.valueCount());
  }

  /// Returns the depth of the outermost construct that a Break in the region leaves.
  uint32_t addRegion(const ir::Region& region, const Inst& parent, const Inst* loop) {
    const uint32_t depth = depths_[parent.id];
    uint32_t outermost = depth;
    Node control = graph_.runs(parent);
    for (const Inst* inst : region) {
      depths_[inst->id] = depth + 1;
      graph_.inLoop_[inst->id] = loop != nullptr;
      addEdge(control, graph_.runs(*inst), inst->op == Op::Loop ? kLoopControl : kControl);
      addFlows(*inst);
      if (inst->op == Op::Break) {
        const uint32_t target = depths_[inst->target->id];
        if (loop != nullptr && target <= depths_[loop->id]) graph_.loopExits_.push_back(control);
        if (target < depth) addEdge(control, goesOn(parent), kControl);
        outermost = std::min(outermost, target);
      }
      uint32_t left = depth + 1;
      for (const ir::Region& nested : inst->regions) {
        left = std::min(left, addRegion(nested, *inst, inst->op == Op::Loop ? inst : loop));
      }
      if (left > depth) continue;
      // Some threads leave early, so the rest of this region runs only for the others.
      addEdge(control, goesOn(*inst), kControl);
      control = goesOn(*inst);
      if (left < depth) addEdge(control, goesOn(parent), kControl);
      outermost = std::min(outermost, left);
    }
    if (parent.op == Op::Loop) addEdge(control, graph_.runs(parent), kLoopControl);
    return outermost;
  }

 private:
  /// Whether a thread gets to the instruction after a construct.
  Node goesOn(const Inst& construct) const { return graph_.runs(construct) + 1; }

  void addEdge(Node from, Node to, unsigned kinds) {
    const auto add = [&](Adjacency& adjacency, Node node, Node neighbour) {
      adjacency.edges.push_back({neighbour, adjacency.first[node], static_cast<uint8_t>(kinds)});
      adjacency.first[node] = static_cast<uint32_t>(adjacency.edges.size() - 1);
    };
    add(graph_.sources_, to, from);
    add(graph_.dependents_, from, to);
  }

  void addValueEdge(const ir::Value* from, Node to, unsigned kinds) {
    if (!from->isConstant()) addEdge(of(from), to, kinds);
  }

  void addFlows(const Inst& inst) {
    for (const ir::Value* result : inst.results) graph_.definitions_[result->id] = &inst;
    switch (inst.op) {
      case Op::Block: break;
      case Op::If: addValueEdge(inst.condition(), graph_.runs(inst), kOperand); break;
      case Op::Loop: addMoves(inst, inst.parameters); break;
      case Op::Continue: addMoves(inst, inst.target->parameters); break;
      case Op::Break: addMoves(inst, inst.target->results); break;
      case Op::Load:
      case Op::Store:
      case Op::Atomic: addVariableFlows(inst); break;
      case Op::Select: addChoice(inst); break;
      default: addComputation(inst);
    }
  }

  void addMoves(const Inst& inst, const ir::Values& targets) {
    for (size_t i = 0; i < targets.size(); ++i) {
      addValueEdge(inst.operands[i], of(targets[i]), kCopy);
      addEdge(graph_.runs(inst), of(targets[i]), kControl);
    }
  }

  void addComputation(const Inst& inst) {
    for (size_t i = 0; i < inst.operands.size(); ++i) {
      const bool copies = inst.op == Op::Bitcast || (inst.op == Op::Select && i != 0);
      for (const ir::Value* result : inst.results)
        addValueEdge(inst.operands[i], of(result), copies ? kCopy : kOperand);
    }
  }

  /// `v[i]` is a chain of Selects, one for each value of i. Only the components that i can reach flow into it.
  void addChoice(const Inst& select) {
    const ir::Value* rest = select.result();
    if (caseOf(rest) == nullptr) return addComputation(select);
    const Node result = of(rest);
    const ir::Value* index = caseOf(rest)->a();
    const IndexRange range = ranges_[index->id];
    std::vector<uint64_t> covered;
    for (uint32_t part = 0; part < kMaxParts; ++part) {
      const Inst* test = caseOf(rest);
      if (test == nullptr || test->a() != index) break;
      addValueEdge(test->result(), result, kOperand);
      const uint64_t number = test->b()->bits;
      if (range.holds(number) && std::ranges::count(covered, number) == 0) {
        covered.push_back(number);
        addValueEdge(rest->def->ifTrue(), result, kCopy);
      }
      rest = rest->def->ifFalse();
    }
    if (covered.size() <= range.most - range.least) addValueEdge(rest, result, kCopy);
  }

  void addVariableFlows(const Inst& inst) {
    const ir::Variable& variable = kernel_.variables[inst.object];
    const uint32_t parts = partsOf(variable);
    const IndexRange reached = parts == 1 ? IndexRange{0, 0} : ranges_[inst.element()->id];
    for (uint32_t part = 0; part < parts; ++part) {
      if (reached.holds(part)) addElementFlows(inst, firstComponents_[inst.object] + part * variable.components);
    }
    addComputation(inst);
  }

  void addElementFlows(const Inst& inst, Node element) {
    const unsigned memory = kernel_.variables[inst.object].space == ir::Space::GroupShared ? kGroupShared : 0;
    Node component = element + inst.component();
    for (const ir::Value* value : dataOf(inst)) {
      if (inst.op != Op::Store) addEdge(component, of(value), kCopy | memory);
      if (inst.op == Op::Store) addValueEdge(value, component, kCopy | memory);
      if (inst.op == Op::Atomic) addValueEdge(inst.data().front(), component, kOperand | memory);
      if (inst.op != Op::Load) {
        addValueEdge(inst.element(), component, kOperand | memory);
        addEdge(graph_.runs(inst), component, kControl | memory);
      }
      ++component;
    }
  }

  const ir::Kernel& kernel_;
  Dependences& graph_;
  const std::vector<IndexRange> ranges_;
  std::vector<uint32_t> depths_;
  std::vector<Node> firstComponents_;  ///< By variable.
};

Dependences::Dependences(const ir::Kernel& kernel) {
  Builder(kernel, *this).addRegion(kernel.body(), *kernel.root, nullptr);
}

Dependences::Nodes Dependences::search(const Adjacency& adjacency, std::vector<Node> pending, unsigned kinds,
                                       Nodes reached) {
  while (!pending.empty()) {
    const Node node = pending.back();
    pending.pop_back();
    if (reached[node]) continue;
    reached[node] = true;
    for (uint32_t edge = adjacency.first[node]; edge != kNoEdge; edge = adjacency.edges[edge].next) {
      if ((adjacency.edges[edge].kinds & ~kinds) == 0) pending.push_back(adjacency.edges[edge].neighbour);
    }
  }
  return reached;
}

Dependences::Nodes Dependences::sourcesOf(std::vector<Node> seeds, unsigned kinds, std::span<const Node> stops) const {
  Nodes reached(sources_.first.size());
  for (const Node stop : stops) reached[stop] = true;
  return search(sources_, std::move(seeds), kinds, std::move(reached));
}

Dependences::Nodes Dependences::dependentsOf(std::vector<Node> seeds, unsigned kinds) const {
  return search(dependents_, std::move(seeds), kinds, Nodes(dependents_.first.size()));
}

std::vector<const Inst*> Dependences::originsOf(const ir::Value* value) const {
  std::vector<const Inst*> origins;
  std::vector<Node> copies = {of(value)};
  size_t budget = 4 * kMaxCopies;
  for (size_t i = 0; i < copies.size() && i < kMaxCopies; ++i) {
    const Node node = copies[i];
    if (node < definitions_.size() && definitions_[node] != nullptr) origins.push_back(definitions_[node]);
    for (uint32_t edge = sources_.first[node]; edge != kNoEdge && budget != 0; edge = sources_.edges[edge].next) {
      --budget;
      const Edge& source = sources_.edges[edge];
      if (source.kinds == kCopy && std::ranges::count(copies, source.neighbour) == 0)
        copies.push_back(source.neighbour);
    }
  }
  return origins;
}

std::vector<const Inst*> Dependences::usersOf(const ir::Value* value) const {
  std::vector<const Inst*> users;
  std::vector<Node> copies = {of(value)};
  std::unordered_set<Node> seen = {of(value)};
  for (size_t i = 0; i < copies.size(); ++i) {
    for (uint32_t edge = dependents_.first[copies[i]]; edge != kNoEdge; edge = dependents_.edges[edge].next) {
      const Edge& use = dependents_.edges[edge];
      if (use.kinds != kCopy) {
        users.push_back(use.neighbour < definitions_.size() ? definitions_[use.neighbour] : nullptr);
      } else if (seen.insert(use.neighbour).second) {
        copies.push_back(use.neighbour);
      }
    }
  }
  return users;
}

bool hasResultIn(const Dependences::Nodes& nodes, const Inst& inst) {
  return std::ranges::any_of(inst.results, [&](const ir::Value* result) { return nodes[Dependences::of(result)]; });
}

}  // namespace wavelane::interp
