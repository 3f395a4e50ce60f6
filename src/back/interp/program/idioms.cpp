#include "back/interp/program/idioms.h"

#include <algorithm>
#include <map>

#include "back/interp/program/accesses.h"

namespace wavelane::interp {
namespace {

using ir::Inst;
using ir::Op;
using Node = Dependences::Node;

constexpr uint32_t kNever = UINT32_MAX;

/// The positions of the meetings that wait for a value.
struct Awaiting {
  /// The first that waits for it in some threads, and the first that does so whichever arm each Select picks.
  uint32_t first = kNever;
  uint32_t firstSure = kNever;
  /// By this one, all its uses are over.
  uint32_t last = 0;

  static Awaiting at(uint32_t position) { return {position, position, position}; }
  /// From here on, each thread either has the value or will never need it.
  uint32_t settled() const { return std::min(firstSure, std::max(first, last)); }

  void add(const Awaiting& use) {
    first = std::min(first, use.first);
    firstSure = std::min(firstSure, use.firstSure);
    last = std::max(last, std::min(use.firstSure, use.last));
  }
};

/// A thread cannot branch on a value, store it or pass it to a wave operation until its load has finished. If it then
/// meets another thread, at a wave operation or a barrier, no later write by that thread can change what it loaded.
/// That holds on any GPU without a fence, and shaders that work in place rely on it.
///
/// One walk backwards carries the position of the first such meeting from each use to the load that feeds it.
class AwaitedLoads {
 public:
  AwaitedLoads(const ir::Kernel& kernel, Sharing& sharing)
      : kernel_(kernel), sharing_(sharing), values_(kernel.valueCount()) {
    for (const ir::Variable& variable : kernel.variables) components_.emplace_back(variable.components);
    ir::walk(kernel.body(), [&](const Inst& inst) { sharing.accesses[inst.id].position = ++count_; });
  }

  void walkBackwards(const ir::Region& region) {
    for (auto next = region.rbegin(); next != region.rend(); ++next) {
      const Inst& inst = **next;
      if (inst.op == Op::Loop) noteWritesOfNextTurn(inst);
      // A branch is awaited by the first meeting in either arm, or after them.
      for (auto nested = inst.regions.rbegin(); nested != inst.regions.rend(); ++nested) walkBackwards(*nested);
      visit(inst);
    }
  }

 private:
  using Object = std::pair<bool, uint32_t>;
  static Object objectOf(const Inst& inst) { return {has(inst.op, ir::kVariable), inst.object}; }

  /// For a load in a loop, every write in the loop comes again after the loop's last instruction.
  void noteWritesOfNextTurn(const Inst& loop) {
    const uint32_t end = sharing_.accesses[loop.regions[0].back()->id].position;
    ir::walk(loop.regions[0], [&](const Inst& inst) {
      if (sharing_.accesses[inst.id].writes) nextWrites_[objectOf(inst)] = end;
    });
  }

  void await(const ir::Value* value, const Awaiting& use) { values_[value->id].add(use); }

  void awaitEach(const ir::Values& sources, const ir::Values& targets) {
    for (size_t i = 0; i < targets.size(); ++i) await(sources[i], values_[targets[i]->id]);
  }

  void visit(const Inst& inst) {
    Access& access = sharing_.accesses[inst.id];
    const bool waits = inst.op == Op::Barrier && inst.barrier.execution != ir::Scope::Thread;
    if (waits || (has(inst.op, ir::kWave) && has(inst.op, ir::kConvergent))) nextMeeting_ = access.position;
    if (inst.op == Op::Break) return awaitEach(inst.operands, inst.target->results);
    if (inst.op == Op::Loop) return awaitEach(inst.operands, inst.parameters);
    if (has(inst.op, ir::kVariable) && kernel_.variables[inst.object].space == ir::Space::Private)
      return visitPrivate(inst);

    if (inst.op == Op::Select && inst.ifTrue() != inst.ifFalse()) return visitSelect(inst);

    Awaiting results;
    for (const ir::Value* result : inst.results) results.add(values_[result->id]);
    access.awaitedAt = results.settled();
    if (inst.op == Op::Continue) results = Awaiting::at(kNever);
    const bool needsOperands = inst.op == Op::If || has(inst.op, ir::kWrites | ir::kConvergent);
    for (const ir::Value* operand : inst.operands) await(operand, needsOperands ? Awaiting::at(nextMeeting_) : results);
    if (addressOperands(inst.op) == 0) return;
    uint32_t& nextWrite = nextWrites_.try_emplace(objectOf(inst), kNever).first->second;
    access.awaited = access.awaitedAt < nextWrite;
    if (access.writes) nextWrite = access.position;
  }

  /// A thread need not wait for the arm that it does not pick.
  void visitSelect(const Inst& select) {
    Awaiting use = values_[select.result()->id];
    await(select.condition(), use);
    use.last = std::min(use.last, use.firstSure);
    use.firstSure = kNever;
    await(select.ifTrue(), use);
    await(select.ifFalse(), use);
  }

  void visitPrivate(const Inst& inst) {
    if (inst.op == Op::Declare) return;
    Awaiting* component = &components_[inst.object][inst.component()];
    for (const ir::Value* value : dataOf(inst)) {
      if (inst.op == Op::Store) {
        await(value, *component);
      } else {
        component->add(values_[value->id]);
        await(inst.element(), values_[value->id]);
      }
      ++component;
    }
  }

  const ir::Kernel& kernel_;
  Sharing& sharing_;
  uint32_t count_ = 0;
  uint32_t nextMeeting_ = kNever;
  /// For each value, and each component of each private variable.
  std::vector<Awaiting> values_;
  std::vector<std::vector<Awaiting>> components_;
  std::map<Object, uint32_t> nextWrites_;
};

}  // namespace

void findAwaitedLoads(const ir::Kernel& kernel, Sharing& sharing) {
  AwaitedLoads(kernel, sharing).walkBackwards(kernel.body());
}

void findTicketHolders(const Dependences& graph, ObjectAccesses accesses, Sharing& sharing) {
  std::vector<Node> tickets;
  for (const Inst* inst : accesses) {
    if (has(inst->op, ir::kAtomic)) tickets.push_back(Dependences::of(inst->result()));
  }
  if (tickets.empty() || tickets.size() == accesses.size()) return;
  const Dependences::Nodes decided = graph.dependentsOf(std::move(tickets), Dependences::kAny);
  for (const Inst* inst : accesses) sharing.accesses[inst->id].followsTicket = decided[graph.runs(*inst)];
}

void findWriteBacks(const Dependences& graph, ObjectAccesses accesses, Sharing& sharing) {
  if (std::ranges::none_of(accesses, [](const Inst* inst) { return isPlainLoad(*inst); })) return;
  for (const Inst* store : accesses) {
    if (!store->results.empty()) continue;
    const auto isSameObject = [&](const Inst& load) {
      return addressOperands(load.op) != 0 && isPlainLoad(load) && load.object == store->object &&
             has(load.op, ir::kVariable) == has(store->op, ir::kVariable);
    };
    const auto values = dataOf(*store);
    for (size_t i = 0; i < values.size(); ++i) {
      for (const Inst* origin : graph.originsOf(values[i])) {
        if (!isSameObject(*origin)) continue;
        sharing.accesses[origin->id].mayBeWrittenBack = true;
        sharing.accesses[store->id].copiedBytes |= bytesOfValue(*store, i);
        sharing.copiedFrom[store->id].push_back(origin);
      }
    }
  }
}

}  // namespace wavelane::interp
