#include "back/spirv/lower/lowering.h"

#include "support/diagnostic_kinds.h"

namespace wavelane::spirv {

void refuseAt(const ir::Kernel& kernel, const ir::Inst& inst, const std::string& message) {
  if (!kernel.sources) throw InputError(message);
  throw CompileError({describe(*kernel.sources, diag::NotInSpirv, inst.location, message)});
}

ir::Inst& repeat(ir::Builder& builder, const ir::Inst& inst) {
  ir::Inst* copy = ir::Cloner(builder.kernel()).clone(inst);
  builder.append(copy);
  return *copy;
}

ir::Values zerosFor(ir::Builder& builder, const ir::Inst& inst) {
  ir::Values zeros;
  for (const ir::Value* result : inst.results) zeros.push_back(builder.constant(result->type, 0));
  return zeros;
}

ir::Values onlyIf(ir::Builder& builder, ir::Value* condition, const std::function<ir::Values()>& body,
                  const std::function<ir::Values()>& otherwise) {
  if (condition->isConstant()) return condition->is(0) ? otherwise() : body();
  return builder.branch(condition, [&](ir::Inst*) { return body(); }, [&](ir::Inst*) { return otherwise(); })->results;
}

}  // namespace wavelane::spirv
