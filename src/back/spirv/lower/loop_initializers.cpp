// A private array with a long initialiser is a long run of stores, which some drivers compile as slowly as a table:
// see lower_tables.cpp. Here the run becomes a loop that copies from a table.
//
// A run is some stores to constant places in one array, in one region, with nothing else between them that touches
// the array. It must set each scalar of some consecutive elements exactly once, so their order does not matter. The
// loop stands in place of the first. The stores of values that are not constants stay, and overwrite what it copied.
#include <algorithm>
#include <iterator>
#include <map>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "back/spirv/lower/lowering.h"
#include "ir/expr.h"

namespace wavelane::spirv {
namespace {

using ir::Op;
using Run = std::vector<ir::Inst*>;

bool storesConstants(const ir::Inst* store) { return std::ranges::all_of(store->operands, &ir::Value::isConstant); }

class Finder {
 public:
  explicit Finder(ir::Kernel& kernel) : kernel_(kernel) { visit(kernel.body()); }

  /// Of the elements from `first` on.
  struct Copy {
    uint32_t table = 0;
    uint32_t first = 0;
  };
  std::unordered_map<const ir::Inst*, Copy> copies;  ///< By the first store of each run.
  std::unordered_set<const ir::Inst*> replaced;

 private:
  void visit(const ir::Region& region) {
    std::map<uint32_t, Run> runs;
    const auto endAll = [&] {
      for (const auto& [variable, run] : std::exchange(runs, {})) consider(run);
    };
    for (ir::Inst* inst : region) {
      if (has(inst->op, ir::kConstruct) || inst->op == Op::Call) endAll();
      for (const ir::Region& nested : inst->regions) visit(nested);
      if (!has(inst->op, ir::kVariable)) continue;
      const ir::Variable& variable = kernel_.variables[inst->object];
      const bool joins = inst->op == Op::Store && variable.space == ir::Space::Private &&
                         inst->element()->isConstant() && inst->element()->bits < variable.count();
      if (joins) {
        runs[inst->object].push_back(inst);
      } else {
        consider(std::exchange(runs[inst->object], {}));
      }
    }
    endAll();
  }

  void consider(const Run& run) {
    size_t scalars = 0;
    size_t constants = 0;
    for (const ir::Inst* store : run) {
      scalars += store->data().size();
      if (storesConstants(store)) constants += store->data().size();
    }
    if (constants <= kMaxSmallTableScalars) return;

    ir::Variable table = kernel_.variables[run[0]->object];
    const auto elementOf = [](const ir::Inst* store) { return static_cast<uint32_t>(store->element()->bits); };
    const uint32_t first = elementOf(std::ranges::min(run, {}, elementOf));
    const uint32_t count = elementOf(std::ranges::max(run, {}, elementOf)) - first + 1;
    if (scalars != size_t{count} * table.components) return;

    table.space = ir::Space::Constant;
    table.dimensions = {count};
    table.contents.resize(scalars);
    std::vector<bool> isSet(scalars);
    for (const ir::Inst* store : run) {
      size_t place = size_t{elementOf(store) - first} * table.components + store->component();
      for (const ir::Value* value : store->data()) {
        if (isSet[place]) return;
        isSet[place] = true;
        if (value->isConstant()) table.contents[place] = value->bits;
        ++place;
      }
    }
    copies[run[0]] = {ir::Builder(kernel_).addVariable(std::move(table)), first};
    std::ranges::copy_if(run, std::inserter(replaced, replaced.end()), storesConstants);
  }

  ir::Kernel& kernel_;
};

void copyTable(ir::Builder& b, uint32_t array, const Finder::Copy& copy) {
  const ir::Variable& table = b.kernel().variables[copy.table];
  ir::Inst* loop = b.loop({b.u32(0)}, [&](ir::Inst* self) {
    const ir::Expr element(b, self->parameters[0]);
    b.exitIf((element >= table.count()).value(), self);
    b.store(array, (element + copy.first).value(), b.load(copy.table, element.value(), 0, table.components));
    return ir::Values{(element + 1).value()};
  });
  loop->hint = ir::Hint::DontUnroll;
}

/// Gives whether the region stores to an array that is too long for any GPU's registers.
bool dropUnrollHints(const ir::Kernel& kernel, const ir::Region& region) {
  constexpr uint32_t kMaxScalarsInRegisters = 256;
  bool stores = false;
  for (ir::Inst* inst : region) {
    if (inst->op == Op::Store) {
      const ir::Variable& array = kernel.variables[inst->object];
      stores |= array.space == ir::Space::Private && array.count() * array.components > kMaxScalarsInRegisters;
    }
    for (const ir::Region& nested : inst->regions) {
      if (!dropUnrollHints(kernel, nested)) continue;
      stores = true;
      if (inst->hint == ir::Hint::Unroll) inst->hint = ir::Hint::None;
    }
  }
  return stores;
}

}  // namespace

void keepLongFillsRolled(ir::Kernel& kernel) { dropUnrollHints(kernel, kernel.body()); }

void loopOverInitializers(ir::Kernel& kernel) {
  const Finder found(kernel);
  if (found.copies.empty()) return;
  passes::rebuild(kernel, [&](passes::Substitution&, ir::Builder& b, ir::Inst& inst) {
    if (const auto copy = found.copies.find(&inst); copy != found.copies.end()) copyTable(b, inst.object, copy->second);
    if (!found.replaced.contains(&inst)) b.append(&inst);
  });
}

}  // namespace wavelane::spirv
