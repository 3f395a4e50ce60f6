#include <set>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "back/cpu/wave/queries.h"
#include "back/cpu/wave/rewrites.h"
#include "back/cpu/wave/split_stages.h"
#include "passes/passes.h"

namespace wavelane::cpu {
namespace {

using namespace ir;

bool accessesSlot(const Kernel& kernel, const Inst& inst, Op op) {
  return inst.op == op && kernel.variables[inst.object].name.starts_with(kSlotPrefix);
}

bool isBranchOrBlock(const Inst& inst) { return inst.op == Op::If || inst.op == Op::Block; }

/// The values that are, on some path through the branches that give them, what a load took from a slot.
class LoadedValues {
 public:
  explicit LoadedValues(const Kernel& kernel) : slots_(kernel.valueCount()) {
    walk(kernel.body(), [&](const Inst& inst) {
      if (accessesSlot(kernel, inst, Op::Load)) slots_[inst.result()->id].insert(inst.object);
      if (inst.op != Op::Break || !isBranchOrBlock(*inst.target)) return;
      for (size_t i = 0; i < inst.operands.size(); ++i) {
        if (inst.operands[i]->isConstant()) continue;
        const std::set<uint32_t>& yielded = slots_[inst.operands[i]->id];
        slots_[inst.target->results[i]->id].insert(yielded.begin(), yielded.end());
      }
    });
  }

  bool mayBeFrom(const Value* value, uint32_t slot) const { return slots_[value->id].contains(slot); }

 private:
  std::vector<std::set<uint32_t>> slots_;
};

class StoreRaiser {
 public:
  explicit StoreRaiser(Kernel& kernel) : kernel_(kernel), uses_(countUses(kernel)), loaded_(kernel) {}

  /// By slot: the load that gave what it still holds.
  using Held = std::unordered_map<uint32_t, const Inst*>;

  void visit(Region& region, Held held) {
    for (size_t at = 0; at < region.size(); ++at) {
      Inst& inst = *region[at];
      if (isBranchOrBlock(inst) && !inst.results.empty()) raiseInto(inst, region, at + 1);
      for (Region& nested : inst.regions) visit(nested, isBranchOrBlock(inst) ? held : Held());
      if (accessesSlot(kernel_, inst, Op::Load)) held[inst.object] = &inst;
      if (accessesSlot(kernel_, inst, Op::Store) && storesBack(inst, held)) {
        region.erase(region.begin() + static_cast<ptrdiff_t>(at--));
        continue;
      }
      walk(inst, [&](const Inst& nested) {
        if (nested.op == Op::Store) held.erase(nested.object);
      });
    }
  }

 private:
  static bool storesBack(const Inst& store, const Held& held) {
    const auto load = held.find(store.object);
    return load != held.end() && load->second->result() == store.data()[0] &&
           load->second->element() == store.element();
  }

  /// Whether the store is the one use of a result, and its element is a step's number, which the construct sees too.
  bool isOnlyStored(const Inst& store, const Inst& construct) const {
    const Value* value = store.data()[0];
    const Value* element = store.element();
    const bool isStep = element->isConstant() ||
                        (isFrom(element, Op::Loop) && element->def->bounded() && element->def->results.empty());
    return value->def == &construct && uses_[value->id] == 1 && isStep;
  }

  /// Takes the stores of a construct's results that follow it with nothing in their way, and puts them before its
  /// Breaks. That pays only if some arm leaves the slot as it is: if not, one store would become several masked ones.
  void raiseInto(Inst& construct, Region& region, size_t next) {
    Region raised;
    Region passed;
    std::unordered_set<uint32_t> touched;
    const auto first = region.begin() + static_cast<ptrdiff_t>(next);
    auto end = first;
    for (; !has((*end)->op, kConstruct | kTerminator); ++end) {
      const Inst& inst = **end;
      const bool rises = accessesSlot(kernel_, inst, Op::Store) && isOnlyStored(inst, construct) &&
                         !touched.contains(inst.object) && loaded_.mayBeFrom(inst.data()[0], inst.object);
      if (has(inst.op, kVariable)) touched.insert(inst.object);
      (rises ? raised : passed).push_back(*end);
    }
    if (raised.empty()) return;
    region.erase(std::ranges::copy(passed, first).out, end);
    walk(construct, [&](Inst& owner) {
      for (Region& nested : owner.regions) {
        Inst& exit = *nested.back();
        if (exit.op != Op::Break || exit.target != &construct) continue;
        for (const Inst* store : raised) {
          Inst* copy = Cloner(kernel_).clone(*store);
          const auto index = std::ranges::find(construct.results, store->data()[0]) - construct.results.begin();
          copy->setOperand(Role::Data, exit.operands[index]);
          nested.insert(nested.end() - 1, copy);
        }
      }
    });
  }

  Kernel& kernel_;
  /// A raised store takes the place of a Break's operand, which is then dead, so these stay right.
  const std::vector<uint32_t> uses_;
  const LoadedValues loaded_;
};

/// `pending` holds the loads that have been moved into this region.
void sinkLoads(const Kernel& kernel, const std::vector<uint32_t>& uses, Region& region, const Region& pending) {
  std::unordered_map<const Value*, Inst*> waiting;
  std::unordered_map<uint32_t, Region> bySlot;
  const auto wait = [&](Inst* load) {
    waiting[load->result()] = load;
    bySlot[load->object].push_back(load);
  };
  const auto place = [&](const Value* value) {
    if (const auto entry = waiting.extract(value)) region.push_back(entry.mapped());
  };
  std::ranges::for_each(pending, wait);
  for (Inst* inst : std::exchange(region, {})) {
    if (accessesSlot(kernel, *inst, Op::Load) && !waiting.contains(inst->element())) {
      wait(inst);
      continue;
    }
    for (Region& nested : inst->regions) {
      Region inside;
      std::unordered_map<const Value*, uint32_t> counts;
      ir::walk(nested, [&](const Inst& user) {
        for (const Value* operand : user.operands) {
          if (!isBranchOrBlock(*inst) || !waiting.contains(operand) || ++counts[operand] != uses[operand->id]) continue;
          inside.push_back(waiting.extract(operand).mapped());
        }
      });
      sinkLoads(kernel, uses, nested, inside);
    }
    walk(*inst, [&](const Inst& user) {
      std::ranges::for_each(user.operands, place);
      if (user.op != Op::Store) return;
      for (const Inst* load : std::exchange(bySlot[user.object], {})) place(load->result());
    });
    region.push_back(inst);
  }
}

}  // namespace

void placeSlotAccesses(Kernel& kernel) {
  StoreRaiser(kernel).visit(kernel.body(), {});
  passes::removeDeadCode(kernel);
  sinkLoads(kernel, countUses(kernel), kernel.body(), {});
}

}  // namespace wavelane::cpu
