// Thread ids, barriers, atomics and waves.
#include <algorithm>

#include "back/spirv/emit/function.h"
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

Id scopeId(Assembler& out, ir::Scope scope) {
  if (scope == ir::Scope::Wave) out.need(spv::CapabilityGroupNonUniform);
  return out.u32(scopeOf(scope));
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

spv::Op atomicOpcode(ir::Combine combine) {
  switch (combine) {
    case ir::Combine::Add: return spv::OpAtomicIAdd;
    case ir::Combine::Min: return spv::OpAtomicSMin;
    case ir::Combine::Max: return spv::OpAtomicSMax;
    case ir::Combine::UMin: return spv::OpAtomicUMin;
    case ir::Combine::UMax: return spv::OpAtomicUMax;
    case ir::Combine::And: return spv::OpAtomicAnd;
    case ir::Combine::Or: return spv::OpAtomicOr;
    case ir::Combine::Xor: return spv::OpAtomicXor;
    case ir::Combine::Exchange: return spv::OpAtomicExchange;
    case ir::Combine::CompareExchange: return spv::OpAtomicCompareExchange;
    case ir::Combine::Mul: break;
  }
  internalError("an atomic was not lowered");
}

spv::Op floatAtomicOpcode(Assembler& out, Combine combine) {
  if (combine == Combine::Exchange) return spv::OpAtomicExchange;
  out.need(combine == Combine::Add ? spv::CapabilityAtomicFloat32AddEXT : spv::CapabilityAtomicFloat32MinMaxEXT);
  if (combine == Combine::Add) return spv::OpAtomicFAddEXT;
  return combine == Combine::Min ? spv::OpAtomicFMinEXT : spv::OpAtomicFMaxEXT;
}

void emitBarrier(Assembler& out, const ir::Barrier& barrier) {
  const Id memory = scopeId(out, barrier.isFence() ? barrier.memory : barrier.execution);
  const Id semantics = out.u32(semanticsOf(barrier));
  if (barrier.execution != ir::Scope::Thread) {
    out.statement(spv::OpControlBarrier, {scopeId(out, barrier.execution), memory, semantics});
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
  const Id operand = f.id(inst.operands.front());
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
      return {out.value(spv::OpGroupNonUniformShuffle, type, {wave, operand, f.id(inst.lane())})};
    case Op::WaveCluster:
      out.need(spv::CapabilityGroupNonUniformClustered);
      return {out.value(combiningOpcode(inst.combine, inst.result()->type), type,
                        {wave, spv::GroupOperationClusteredReduce, operand, out.u32(inst.clusterSize())})};
    default:
      out.need(spv::CapabilityGroupNonUniformArithmetic);
      const uint32_t lanes = inst.op == Op::WaveReduce ? spv::GroupOperationReduce : spv::GroupOperationExclusiveScan;
      return {out.value(combiningOpcode(inst.combine, inst.result()->type), type, {wave, lanes, operand})};
  }
}

}  // namespace

// An atomic orders nothing itself: the fences around it are instructions of their own.
void Function::emitAtomic(const ir::Inst& inst, Pointer pointer, spv::Scope widest) {
  const Type type = inst.result()->type;
  const Id stored = out.type(pointer.scalar);
  if (type == Type::I64) out.need(spv::CapabilityInt64Atomics);
  const ir::Scope scope = widest == spv::ScopeWorkgroup ? std::min(inst.scope, ir::Scope::Group) : inst.scope;
  const Id relaxed = out.u32(spv::MemorySemanticsMaskNone);
  Words operands = {pointer.id, scopeId(out, scope), relaxed};
  spv::Op opcode = spv::OpAtomicLoad;
  if (inst.hint != ir::Hint::AtomicLoad) {
    opcode = isFloat(type) ? floatAtomicOpcode(out, inst.combine) : atomicOpcode(inst.combine);
    const bool compares = inst.combine == Combine::CompareExchange;
    if (compares) operands.push_back(relaxed);
    for (const ir::Value* operand : std::span(inst.operands).last(compares ? 2 : 1)) {
      operands.push_back(bitcast(id(operand), out.type(type), stored));
    }
  }
  if (inst.hint == ir::Hint::AtomicStore) {
    out.statement(spv::OpAtomicStore, operands);
    define(inst.result(), out.undefined(type));
    return;
  }
  define(inst.result(), bitcast(out.value(opcode, stored, operands), stored, out.type(type)));
}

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
  function.define(inst.result(), out.value(spv::OpCompositeExtract, out.type(Type::I32), {axes, inst.axis()}));
}

}  // namespace wavelane::spirv
