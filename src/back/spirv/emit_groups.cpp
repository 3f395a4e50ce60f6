#include "back/spirv/function.h"
#include "support/check.h"

namespace wavelane::spirv {
namespace {

using ir::Combine;
using ir::Op;
using ir::Type;

spv::Scope scopeOf(ir::Scope scope) {
  switch (scope) {
    case ir::Scope::Thread: return spv::ScopeInvocation;
    case ir::Scope::Wave: return spv::ScopeSubgroup;
    case ir::Scope::Group: return spv::ScopeWorkgroup;
    case ir::Scope::Device: break;
  }
  return spv::ScopeDevice;
}

uint32_t semanticsOf(const ir::Barrier& barrier) {
  if (!barrier.isFence()) return 0;
  uint32_t semantics = spv::MemorySemanticsAcquireReleaseMask;
  if (!barrier.release) semantics = spv::MemorySemanticsAcquireMask;
  if (!barrier.acquire) semantics = spv::MemorySemanticsReleaseMask;
  if (barrier.groupShared) semantics |= spv::MemorySemanticsWorkgroupMemoryMask;
  if (barrier.resources) semantics |= spv::MemorySemanticsUniformMemoryMask | spv::MemorySemanticsImageMemoryMask;
  return semantics;
}

void emitBarrier(Assembler& out, const ir::Barrier& barrier) {
  const Id memory = out.u32(scopeOf(barrier.isFence() ? barrier.memory : barrier.execution));
  const Id semantics = out.u32(semanticsOf(barrier));
  if (barrier.execution != ir::Scope::Thread) {
    out.statement(spv::OpControlBarrier, {out.u32(scopeOf(barrier.execution)), memory, semantics});
  } else if (barrier.isFence()) {
    out.statement(spv::OpMemoryBarrier, {memory, semantics});
  }
}

spv::Op combiningOpcode(Combine combine, Type type) {
  const bool real = isFloat(type);
  const bool logical = type == Type::Bool;
  switch (combine) {
    case Combine::Add: return real ? spv::OpGroupNonUniformFAdd : spv::OpGroupNonUniformIAdd;
    case Combine::Mul: return real ? spv::OpGroupNonUniformFMul : spv::OpGroupNonUniformIMul;
    case Combine::Min: return real ? spv::OpGroupNonUniformFMin : spv::OpGroupNonUniformSMin;
    case Combine::Max: return real ? spv::OpGroupNonUniformFMax : spv::OpGroupNonUniformSMax;
    case Combine::UMin: return spv::OpGroupNonUniformUMin;
    case Combine::UMax: return spv::OpGroupNonUniformUMax;
    case Combine::And: return logical ? spv::OpGroupNonUniformLogicalAnd : spv::OpGroupNonUniformBitwiseAnd;
    case Combine::Or: return logical ? spv::OpGroupNonUniformLogicalOr : spv::OpGroupNonUniformBitwiseOr;
    case Combine::Xor: return logical ? spv::OpGroupNonUniformLogicalXor : spv::OpGroupNonUniformBitwiseXor;
    default: internalError("a wave cannot exchange");
  }
}

Words emitWave(Function& f, const ir::Inst& inst) {
  Assembler& out = f.out;
  out.need(spv::CapabilityGroupNonUniform);
  if (inst.op == Op::WaveLane) return {f.builtIn(spv::BuiltInSubgroupLocalInvocationId, 1)};
  if (inst.op == Op::WaveSize) return {f.builtIn(spv::BuiltInSubgroupSize, 1)};

  const Id wave = out.u32(spv::ScopeSubgroup);
  const Id operand = f.id(inst.operands[0]);
  const Id type = out.type(inst.results[0]->type);
  switch (inst.op) {
    case Op::WaveBallot:
      out.need(spv::CapabilityGroupNonUniformBallot);
      return split(out, out.value(spv::OpGroupNonUniformBallot, out.type(Type::I32, 4), {wave, operand}), type, 4);
    case Op::WaveFirst:
      out.need(spv::CapabilityGroupNonUniformBallot);
      return {out.value(spv::OpGroupNonUniformBroadcastFirst, type, {wave, operand})};
    case Op::WaveRead:
      out.need(spv::CapabilityGroupNonUniformShuffle);
      return {out.value(spv::OpGroupNonUniformShuffle, type, {wave, operand, f.id(inst.operands[1])})};
    default:
      out.need(spv::CapabilityGroupNonUniformArithmetic);
      const uint32_t lanes = inst.op == Op::WaveReduce ? spv::GroupOperationReduce : spv::GroupOperationExclusiveScan;
      return {out.value(combiningOpcode(inst.combine, inst.result()->type), type, {wave, lanes, operand})};
  }
}

}  // namespace

void emitGroupOperation(Function& function, const ir::Inst& inst) {
  Assembler& out = function.out;
  if (inst.op == Op::Barrier) return emitBarrier(out, inst.barrier);
  if (has(inst.op, ir::kWave)) return function.define(inst.results, emitWave(function, inst));
  if (inst.op == Op::LocalIndex) {
    return function.define(inst.result(), function.builtIn(spv::BuiltInLocalInvocationIndex, 1));
  }
  const Id axes = function.builtIn(inst.op == Op::LocalId   ? spv::BuiltInLocalInvocationId
                                   : inst.op == Op::GroupId ? spv::BuiltInWorkgroupId
                                                            : spv::BuiltInNumWorkgroups,
                                   3);
  function.define(inst.result(), out.value(spv::OpCompositeExtract, out.type(Type::I32), {axes, inst.immediate}));
}

}  // namespace wavelane::spirv
