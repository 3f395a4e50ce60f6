#include "back/interp/program/sole_stores.h"

#include <algorithm>

#include "back/interp/program/accesses.h"

namespace wavelane::interp {

SoleStores::SoleStores(const ir::Kernel& kernel) : stores_(kernel.variables.size()) {
  std::vector<bool> stored(stores_.size());
  ir::walk(kernel.body(), [&](const ir::Inst& inst) {
    if (inst.op != ir::Op::Store) return;
    const ir::Variable& variable = kernel.variables[inst.object];
    const bool isSole = variable.space == ir::Space::Private && variable.count() == 1 && !stored[inst.object];
    stores_[inst.object] = isSole ? &inst : nullptr;
    stored[inst.object] = true;
  });
}

const ir::Value* SoleStores::storedValue(const ir::Value* loaded) const {
  const ir::Inst* store = ir::isFrom(loaded, ir::Op::Load) ? stores_[loaded->def->object] : nullptr;
  if (store == nullptr) return nullptr;
  const size_t index = componentOf(loaded) - store->component();
  return index < dataOf(*store).size() ? dataOf(*store)[index] : nullptr;
}

const ir::Value* SoleStores::originalOf(const ir::Value* value) const {
  // `x = x` is a cycle.
  constexpr int kMaxCopies = 16;
  for (int copy = 0; copy < kMaxCopies && storedValue(value) != nullptr; ++copy) value = storedValue(value);
  return value;
}

size_t componentOf(const ir::Value* result) {
  const ir::Inst& inst = *result->def;
  return inst.component() + (std::ranges::find(inst.results, result) - inst.results.begin());
}

}  // namespace wavelane::interp
