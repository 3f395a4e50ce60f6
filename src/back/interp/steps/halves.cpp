#include "back/interp/steps/halves.h"

#include "back/interp/steps/chunks.h"

namespace wavelane::interp {
namespace {

using ir::Op;

template <Op op>
Handler handlerOf() {
  return vectorised<byChunks<op, halves::meaning<op>>>();
}

}  // namespace

Handler halfHandler(const ir::Inst& inst) {
  if (inst.result()->type != ir::Type::F16) return nullptr;
  switch (inst.op) {
    case Op::FAdd: return handlerOf<Op::FAdd>();
    case Op::FSub: return handlerOf<Op::FSub>();
    case Op::FMul: return handlerOf<Op::FMul>();
    case Op::Fma: return handlerOf<Op::Fma>();
    case Op::FConvert: return inst.operandType() == ir::Type::F32 ? handlerOf<Op::FConvert>() : nullptr;
    default: return nullptr;
  }
}

}  // namespace wavelane::interp
