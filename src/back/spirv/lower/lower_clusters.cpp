#include "back/spirv/lower/lowering.h"
#include "ir/expr.h"

namespace wavelane::spirv {
namespace {

using ir::Expr;
using ir::Op;
using ir::Values;

Values takeTurns(ir::Builder& b, const ir::Inst& inst) {
  const Expr cluster = Expr(b, b.op(Op::WaveLane, {})) / inst.clusterSize();
  const auto reduce = [&](ir::Inst*) {
    ir::Inst* total = b.emit(Op::WaveReduce, inst.operands, {inst.result()->type});
    total->combine = inst.combine;
    return total->results;
  };
  const auto turn = [&](ir::Inst* loop) {
    const Expr current(b, loop->parameters[0]);
    ir::Value* soFar = loop->parameters[1];
    b.exitIf((current * inst.clusterSize() >= b.op(Op::WaveSize, {})).value(), loop, {soFar});
    const auto wait = [&](ir::Inst*) { return Values{soFar}; };
    ir::Value* result = b.branch(cluster.equals(current).value(), reduce, wait)->result();
    return Values{(current + 1).value(), result};
  };
  return b.loop({b.u32(0), inst.value()}, turn)->results;
}

}  // namespace

void lowerClusters(ir::Kernel& kernel) {
  passes::expandEach(kernel, [](const ir::Inst& inst) { return inst.op == Op::WaveCluster; }, takeTurns);
}

}  // namespace wavelane::spirv
