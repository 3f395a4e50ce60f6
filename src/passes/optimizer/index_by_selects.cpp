// A varying index into a very short array, as into a vector, is cheaper as a Select for each element than as a trip
// through memory. The accesses that this leaves have constant indices, so the array can then be promoted.
#include "ir/builder.h"
#include "passes/passes.h"
#include "passes/rewrite.h"

namespace wavelane::passes {
namespace {

using namespace ir;

constexpr uint32_t kMaxElements = 4;

bool applies(const Kernel& kernel, const Inst& inst) {
  if ((inst.op != Op::Load && inst.op != Op::Store) || inst.element()->isConstant()) return false;
  const Variable& variable = kernel.variables[inst.object];
  return variable.space != Space::GroupShared && variable.count() <= kMaxElements;
}

/// Returns what a load gives.
Values expand(Builder& b, const Inst& access) {
  const bool stores = access.op == Op::Store;
  const auto count = static_cast<unsigned>(access.payload().size());
  const Variable& variable = b.kernel().variables[access.object];
  Values chosen(count, b.constant(variable.type(), 0));
  for (uint32_t element = 0; element < variable.count(); ++element) {
    Value* hit = b(Op::IEq, access.element(), b.u32(element));
    const Values held = b.load(access.object, b.u32(element), access.component(), count);
    for (unsigned i = 0; i < count; ++i) {
      chosen[i] = stores ? b(Op::Select, hit, access.data()[i], held[i]) : b(Op::Select, hit, held[i], chosen[i]);
    }
    if (stores) b.store(access.object, b.u32(element), chosen, access.component());
  }
  return chosen;
}

}  // namespace

bool indexBySelects(Kernel& kernel) {
  return expandEach(kernel, [&](const Inst& inst) { return applies(kernel, inst); }, expand);
}

}  // namespace wavelane::passes
