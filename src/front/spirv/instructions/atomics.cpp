// Atomics and barriers.
#include <utility>

#include "front/spirv/instructions/handlers.h"
#include "ir/math.h"

namespace wavelane::spirv_reader {
namespace {

using ir::Combine;
using ir::Op;

/// The operands that all atomics start with.
enum Operand : size_t { kPointer, kScope, kSemantics, kValue };

constexpr std::pair<spv::Op, Combine> kAtomics[] = {
    {spv::OpAtomicExchange, Combine::Exchange}, {spv::OpAtomicCompareExchange, Combine::CompareExchange},
    {spv::OpAtomicIIncrement, Combine::Add},    {spv::OpAtomicIDecrement, Combine::Add},
    {spv::OpAtomicIAdd, Combine::Add},          {spv::OpAtomicISub, Combine::Add},
    {spv::OpAtomicSMin, Combine::Min},          {spv::OpAtomicUMin, Combine::UMin},
    {spv::OpAtomicSMax, Combine::Max},          {spv::OpAtomicUMax, Combine::UMax},
    {spv::OpAtomicAnd, Combine::And},           {spv::OpAtomicOr, Combine::Or},
    {spv::OpAtomicXor, Combine::Xor},           {spv::OpAtomicFAddEXT, Combine::Add},
    {spv::OpAtomicFMinEXT, Combine::Min},       {spv::OpAtomicFMaxEXT, Combine::Max}};

bool isResource(const Object& pointer) { return pointer.image.slot != nullptr || pointer.place.inBuffer(); }

/// The fence that goes with an atomic. That of a failed compare-exchange is never the stronger, so it is not read.
ir::Barrier fenceOf(Translator& t, const Instruction& inst, ir::Scope scope) {
  uint32_t semantics = t.objects.number(inst[kSemantics]);
  // Before Vulkan's model, an atomic that orders anything orders its own class of memory.
  if (!t.binary.vulkanMemoryModel)
    semantics |= t.isInWorkgroup(t.objects[inst[kPointer]].place) ? spv::MemorySemanticsWorkgroupMemoryMask
                                                                  : spv::MemorySemanticsUniformMemoryMask;
  return t.memory.fence(scope, semantics);
}

/// Gives the old value. An atomic of the IR orders nothing, so a release goes before it, and an acquire after it.
Value* emitAtomic(Translator& t, const Instruction& inst, front::AtomicKind kind, const Values& operands) {
  const Object& pointer = t.objects[inst[kPointer]];
  if (!isResource(pointer) && (pointer.isData() || !t.places.isIn(pointer.place, ir::Space::GroupShared)))
    t.unsupported(inst.name() + " on private memory");
  if (const ir::Type type = pointer.type->scalarType(); bitWidth(type) < 32 && type != ir::Type::F16)
    t.unsupported(inst.name() + " on an integer of fewer than 32 bits");
  t.pointers.requireWritable(pointer);
  kind.scope = t.memory.scope(inst[kScope]);
  const ir::Barrier fence = fenceOf(t, inst, kind.scope);
  const auto order = [&](bool acquire, bool release) {
    if (fence.isFence())
      t.b.barrier({ir::Scope::Thread, fence.memory, fence.groupShared, fence.resources, acquire, release});
  };

  if (fence.release) order(false, true);
  Value* old = nullptr;
  if (pointer.image.slot != nullptr) {
    Values all = pointer.scalars;
    all.insert(all.end(), operands.begin(), operands.end());
    ir::Inst* made = t.resources.accessImage(Op::TextureAtomic, pointer, std::move(all), {operands[0]->type});
    kind.applyTo(*made);
    old = made->result();
  } else {
    old = t.places.atomic(pointer.place, kind, operands);
  }
  if (fence.acquire) order(true, false);
  return old;
}

Values operandsOf(Translator& t, const Instruction& inst) {
  const ir::Type type = t.resultScalar(inst);
  switch (inst.op) {
    case spv::OpAtomicIIncrement: return {t.b.constant(type, 1)};
    case spv::OpAtomicIDecrement: return {t.b.constant(type, allBits(type))};
    case spv::OpAtomicISub: return {ir::math::negate(t.b, t.objects.scalar(inst[kValue]))};
    case spv::OpAtomicCompareExchange:  // It has second semantics before the value and the comparand.
      return {t.objects.scalar(inst[kValue + 1]), t.objects.scalar(inst[kValue + 2])};
    default: return {t.objects.scalar(inst[kValue])};
  }
}

Handlers::Expression readModifyWrite(Combine combine) {
  return [combine](Translator& t, const Instruction& inst) {
    return Values{emitAtomic(t, inst, {combine}, operandsOf(t, inst))};
  };
}

/// An atomic that changes nothing: an Or of 0 on the bits, or where the memory holds only floats, 0 put in place of 0.
Values atomicLoad(Translator& t, const Instruction& inst) {
  const ir::Type type = t.resultScalar(inst);
  if (isFloat(type) && !t.objects[inst[kPointer]].place.inBuffer()) {
    const Values zeros(2, t.b.constant(type, 0));
    return {emitAtomic(t, inst, {.combine = Combine::CompareExchange, .hint = ir::Hint::AtomicLoad}, zeros)};
  }
  Value* zero = t.b.constant(ir::math::integerOf(type), 0);
  return {t.b.convert(Op::Bitcast, type,
                      emitAtomic(t, inst, {.combine = Combine::Or, .hint = ir::Hint::AtomicLoad}, {zero}))};
}

void atomicStore(Translator& t, const Instruction& inst) {
  emitAtomic(t, inst, {.combine = Combine::Exchange, .hint = ir::Hint::AtomicStore}, {t.objects.scalar(inst[kValue])});
}

void controlBarrier(Translator& t, const Instruction& inst) {
  const ir::Scope execution = t.memory.scope(inst[0]);
  if (execution == ir::Scope::Device) t.unsupported("OpControlBarrier over more than a workgroup");
  const uint32_t semantics = t.objects.number(inst[2]);
  ir::Barrier barrier = t.memory.fence(t.memory.scope(inst[1]), semantics);
  if (t.binary.barriersLackSemantics && execution == ir::Scope::Group && semantics == 0)
    barrier = ir::kGroupMemoryBarrier;
  barrier.execution = execution;
  if (execution != ir::Scope::Thread || barrier.isFence()) t.b.barrier(barrier);
}

void memoryBarrier(Translator& t, const Instruction& inst) {
  uint32_t semantics = t.objects.number(inst[1]);
  // Vulkan demands an order here, which old compilers leave out.
  if ((semantics & (spv::MemorySemanticsAcquireMask | spv::MemorySemanticsReleaseMask)) == 0)
    semantics |= spv::MemorySemanticsAcquireReleaseMask;
  const ir::Barrier fence = t.memory.fence(t.memory.scope(inst[0]), semantics);
  if (fence.isFence()) t.b.barrier(fence);
}

}  // namespace

void addAtomicsAndBarriers(Handlers& on) {
  for (const auto& [op, combine] : kAtomics) on.expression(op, readModifyWrite(combine));
  on.expression(spv::OpAtomicLoad, atomicLoad);
  on.statement(spv::OpAtomicStore, atomicStore);
  on.statement(spv::OpControlBarrier, controlBarrier);
  on.statement(spv::OpMemoryBarrier, memoryBarrier);
}

}  // namespace wavelane::spirv_reader
