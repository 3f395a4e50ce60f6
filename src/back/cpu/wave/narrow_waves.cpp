#include "back/cpu/wave/narrow_waves.h"

#include <bit>

#include "back/cpu/wave/queries.h"
#include "ir/expr.h"
#include "passes/rewrite.h"

namespace wavelane::cpu {
namespace {

using namespace ir;

/// What a wave operation becomes where a step holds several waves of `size` lanes.
Values withinOwnWave(Builder& b, const Inst& inst, unsigned size) {
  const Expr lane(b, b(Op::WaveLane));
  const Expr first = lane & ~(size - 1);
  const auto ballot = [&](Value* condition) {
    const Expr all(b, b.emit(Op::WaveBallot, {condition}, std::vector(4, Type::I32))->result());
    return all >> first & ((1U << size) - 1);
  };
  const auto read = [&](const Expr& from) { return b(Op::WaveRead, inst.operands[0], (first + from).value()); };
  switch (inst.op) {
    case Op::WaveLane: return {(lane & (size - 1)).value()};
    case Op::WaveBallot: return {ballot(inst.condition()).value(), b.u32(0), b.u32(0), b.u32(0)};
    case Op::WaveFirst: return {read(ballot(b.boolean(true)).apply(Op::LowestBit))};
    case Op::WaveRead: return {read(Expr(b, inst.lane()) & (size - 1))};
    default: break;
  }
  Inst* cluster = b.emit(Op::WaveCluster, inst.operands, {inst.result()->type});
  cluster->combine = inst.combine;
  cluster->precise = inst.precise;
  cluster->set(Immediate::ClusterSize, inst.op == Op::WaveCluster ? std::min(inst.clusterSize(), size) : size);
  return cluster->results;
}

}  // namespace

unsigned packNarrowWaves(Kernel& kernel, unsigned waveSize, unsigned registerLanes) {
  const unsigned lanes = std::min(registerLanes, std::bit_ceil(kernel.threadsPerGroup()));
  const auto needsOwnStep = [](const Inst& inst) { return isOneOf(inst.op, {Op::WavePrefix, Op::WaveMultiply}); };
  if (lanes <= waveSize || contains(*kernel.root, needsOwnStep)) return waveSize;
  passes::expandEach(
      kernel, [](const Inst& inst) { return has(inst.op, kWave) && inst.op != Op::WaveSize; },
      [&](Builder& b, const Inst& inst) { return withinOwnWave(b, inst, waveSize); });
  return lanes;
}

}  // namespace wavelane::cpu
