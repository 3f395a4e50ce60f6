// Access chains, loads and stores, and the conversion and comparison of pointers.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "front/spirv/instructions/handlers.h"
#include "front/spirv/translate/scalars.h"
#include "front/vectors.h"
#include "wavelane/data.h"

namespace wavelane::spirv_reader {

Sharing takeMemoryOperands(Translator& t, const Instruction& inst, size_t& next) {
  // Aligned is a promise and Nontemporal a hint, so neither can change a result.
  constexpr uint32_t kKnown = uint32_t{spv::MemoryAccessVolatileMask} | spv::MemoryAccessAlignedMask |
                              spv::MemoryAccessNontemporalMask | spv::MemoryAccessMakePointerAvailableMask |
                              spv::MemoryAccessMakePointerVisibleMask | spv::MemoryAccessNonPrivatePointerMask;
  const uint32_t mask = inst[next++];
  if ((mask & ~kKnown) != 0) t.unsupported(fmt::format("the memory operand {:#x} of {}", mask & ~kKnown, inst.name()));
  Sharing sharing{.isVolatile = (mask & spv::MemoryAccessVolatileMask) != 0,
                  .nonPrivate = (mask & spv::MemoryAccessNonPrivatePointerMask) != 0};
  if ((mask & spv::MemoryAccessAlignedMask) != 0) ++next;
  for (const uint32_t withScope :
       {spv::MemoryAccessMakePointerAvailableMask, spv::MemoryAccessMakePointerVisibleMask}) {
    if ((mask & withScope) != 0) sharing.coherentFor = std::max(sharing.coherentFor, t.memory.scope(inst[next++]));
  }
  return sharing;
}

namespace {

Values read(Translator& t, Id pointer, const Sharing& sharing) {
  t.memory.beforeRead(t.objects[pointer], sharing);
  return t.pointers.load(t.objects[pointer]);
}

void write(Translator& t, Id pointer, const Values& values, const Sharing& sharing) {
  t.memory.beforeWrite(t.objects[pointer], sharing);
  t.pointers.store(t.objects[pointer], values);
}

void accessChain(Translator& t, const Instruction& inst) {
  Object pointer = t.objects[inst[0]];
  const bool advances = inst.op == spv::OpPtrAccessChain || inst.op == spv::OpInBoundsPtrAccessChain;
  if (advances) pointer = t.pointers.advance(std::move(pointer), t.objects.scalar(inst[1]));
  for (const Id index : inst.from(advances ? 2 : 1)) {
    Value* position = t.objects.scalar(index);
    // SPIR-V takes every index as signed, but older glslang does not widen a narrow one that is unsigned.
    if (bitWidth(position->type) < 32 && !isSigned(t.objects[index].type->scalar))
      position = t.b.convert(ir::Op::ZExt, ir::Type::I32, position);
    if (pointer.type->is(spv::OpTypeStruct))
      t.memory.noteDecorations(pointer, pointer.type->id, static_cast<uint32_t>(position->bits));
    pointer = t.pointers.step(std::move(pointer), position);
  }
  pointer.pointerType = &t.resultType(inst);
  t.objects.define(inst.result, std::move(pointer));
}

void load(Translator& t, const Instruction& inst) {
  // An image or a sampler is the same object as the pointer to it.
  const Object& source = t.objects[inst[0]];
  if (!t.resultType(inst).isData && source.place.type == nullptr) return t.objects.define(inst.result, source);
  size_t next = 1;
  t.objects.define(inst, read(t, inst[0], takeMemoryOperands(t, inst, next)));
}

void store(Translator& t, const Instruction& inst) {
  size_t next = 2;
  write(t, inst[0], t.objects.data(inst[1]), takeMemoryOperands(t, inst, next));
}

/// With two masks, the first is the target's and the second the source's. One serves for both.
void copyMemory(Translator& t, const Instruction& inst) {
  size_t next = 2;
  const Sharing ofTarget = takeMemoryOperands(t, inst, next);
  const Sharing ofSource = next < inst.size() ? takeMemoryOperands(t, inst, next) : ofTarget;
  write(t, inst[0], read(t, inst[1], ofSource), ofTarget);
}

Values arrayLength(Translator& t, const Instruction& inst) {
  return {t.b.convert(ir::Op::ZExt, t.resultScalar(inst), t.pointers.arrayLength(t.objects[inst[0]], inst[1]))};
}

/// Between an address and an integer of any width.
Values convertAddress(Translator& t, const Instruction& inst) {
  return {resize(t.b, t.objects.scalar(inst[0]), t.resultScalar(inst), false)};
}

Values compare(Translator& t, const Instruction& inst) {
  const Values same = each([&](Value* x, Value* y) { return t.b(ir::Op::IEq, x, y); }, t.objects.data(inst[0]),
                           t.objects.data(inst[1]));
  Value* equal = front::vectors::fold(t.b, ir::Op::And, same);
  return {inst.op == spv::OpPtrEqual ? equal : t.b(ir::Op::Not, equal)};
}

Values difference(Translator& t, const Instruction& inst) {
  return {resize(t.b, t.pointers.distance(t.objects[inst[0]], t.objects.data(inst[1])), t.resultScalar(inst), true)};
}

}  // namespace

void addMemoryInstructions(Handlers& on) {
  for (const spv::Op op :
       {spv::OpAccessChain, spv::OpInBoundsAccessChain, spv::OpPtrAccessChain, spv::OpInBoundsPtrAccessChain})
    on.statement(op, accessChain);
  on.expression(spv::OpConvertUToPtr, convertAddress);
  on.expression(spv::OpConvertPtrToU, convertAddress);
  on.expression(spv::OpPtrEqual, compare);
  on.expression(spv::OpPtrNotEqual, compare);
  on.expression(spv::OpPtrDiff, difference);
  on.statement(spv::OpLoad, load);
  on.statement(spv::OpStore, store);
  on.statement(spv::OpCopyMemory, copyMemory);
  on.expression(spv::OpArrayLength, arrayLength);
}

}  // namespace wavelane::spirv_reader
