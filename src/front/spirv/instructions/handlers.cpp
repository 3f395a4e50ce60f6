#include "front/spirv/instructions/handlers.h"

#include <utility>

#include "support/check.h"

namespace wavelane::spirv_reader {

const Handlers& Handlers::all() {
  // Never destroyed, since a thread may still be compiling while the process exits.
  static const Handlers* const kAll = [] {
    auto* handlers = new Handlers;
    for (const auto add :
         {addDeclarations, addIntegerInstructions, addDotProducts, addFloatInstructions, addCompositeInstructions,
          addMemoryInstructions, addAtomicsAndBarriers, addImageInstructions, addSubgroupInstructions,
          addCooperativeMatrixInstructions, addCooperativeMemoryInstructions, addGlslInstructions}) {
      add(*handlers);
    }
    handlers->statement(spv::OpFunctionCall, [](Translator& t, const Instruction& inst) { t.control.call(inst); });
    return handlers;
  }();
  return *kAll;
}

const Handlers::Statement* Handlers::find(spv::Op op) const {
  const auto found = table_.find(op);
  return found != table_.end() ? &found->second : nullptr;
}

void Handlers::statement(spv::Op op, Statement handler) {
  const bool isNew = table_.emplace(op, std::move(handler)).second;
  require(isNew, "an opcode has two handlers");
}

void Handlers::expression(spv::Op op, Expression handler) {
  statement(op, [handler = std::move(handler)](Translator& t, const Instruction& inst) {
    t.objects.define(inst, handler(t, inst));
  });
}

void Handlers::arithmetic(spv::Op op, Expression handler) {
  expression(op, [handler = std::move(handler)](Translator& t, const Instruction& inst) {
    Values results = handler(t, inst);
    for (Value*& result : results) result = t.floats.asResult(result);
    return results;
  });
}

}  // namespace wavelane::spirv_reader
