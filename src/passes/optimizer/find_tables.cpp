// A private array that one region fills with constants, and that is only read later in that region, is the same
// for every thread. It becomes a Constant variable.
#include "passes/passes.h"
#include "passes/rewrite.h"

namespace wavelane::passes {
namespace {

using namespace ir;

struct Candidate {
  const Region* home = nullptr;
  std::vector<const Inst*> stores;
  bool read = false;
  bool refused = false;
};

void survey(const Region& region, std::vector<Candidate>& candidates, std::vector<const Region*>& open) {
  open.push_back(&region);
  for (const Inst* inst : region) {
    for (const Region& nested : inst->regions) survey(nested, candidates, open);
    if (!has(inst->op, kVariable) || inst->op == Op::Declare) continue;
    Candidate& candidate = candidates[inst->object];
    if (inst->op == Op::Load) {
      candidate.read = true;
      candidate.refused |= std::ranges::find(open, candidate.home) == open.end();
      continue;
    }
    const Region* earlier = std::exchange(candidate.home, &region);
    candidate.refused |= inst->op == Op::Atomic || candidate.read || (earlier != nullptr && earlier != &region) ||
                         !std::ranges::all_of(inst->operands, &Value::isConstant);
    candidate.stores.push_back(inst);
  }
  open.pop_back();
}

void becomeTable(Variable& variable, const std::vector<const Inst*>& stores) {
  variable.space = Space::Constant;
  variable.contents.resize(size_t{variable.count()} * variable.components);
  for (const Inst* store : stores) {
    if (store->element()->bits >= variable.count()) continue;
    size_t index = store->element()->bits * variable.components + store->component();
    for (const Value* value : store->data()) variable.contents[index++] = value->bits;
  }
}

void dropWrites(const Kernel& kernel, Region& region) {
  std::erase_if(region, [&](const Inst* inst) {
    return has(inst->op, kVariable) && has(inst->op, kWrites) &&
           kernel.variables[inst->object].space == Space::Constant;
  });
  for (Inst* inst : region) {
    for (Region& nested : inst->regions) dropWrites(kernel, nested);
  }
}

}  // namespace

bool findTables(Kernel& kernel) {
  std::vector<Candidate> candidates(kernel.variables.size());
  std::vector<const Region*> open;
  survey(kernel.body(), candidates, open);
  bool changed = false;
  for (size_t i = 0; i < candidates.size(); ++i) {
    if (kernel.variables[i].space != Space::Private || !candidates[i].read || candidates[i].refused) continue;
    becomeTable(kernel.variables[i], candidates[i].stores);
    changed = true;
  }
  if (changed) dropWrites(kernel, kernel.body());
  return changed;
}

}  // namespace wavelane::passes
