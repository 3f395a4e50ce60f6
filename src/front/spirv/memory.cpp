// Pointers, loads, stores, atomics and barriers.
#include "front/spirv/translator.h"
#include "ir/expr.h"
#include "ir/math.h"

namespace wavelane::spirv_reader {
namespace {

using ir::Combine;
using ir::Op;
using Next = Object::Next;

constexpr std::pair<spv::Op, Combine> kAtomics[] = {
    {spv::OpAtomicLoad, Combine::Or},           {spv::OpAtomicStore, Combine::Exchange},
    {spv::OpAtomicExchange, Combine::Exchange}, {spv::OpAtomicCompareExchange, Combine::CompareExchange},
    {spv::OpAtomicIIncrement, Combine::Add},    {spv::OpAtomicIDecrement, Combine::Add},
    {spv::OpAtomicIAdd, Combine::Add},          {spv::OpAtomicISub, Combine::Add},
    {spv::OpAtomicSMin, Combine::Min},          {spv::OpAtomicUMin, Combine::UMin},
    {spv::OpAtomicSMax, Combine::Max},          {spv::OpAtomicUMax, Combine::UMax},
    {spv::OpAtomicAnd, Combine::And},           {spv::OpAtomicOr, Combine::Or},
    {spv::OpAtomicXor, Combine::Xor},           {spv::OpAtomicFAddEXT, Combine::Add},
    {spv::OpAtomicFMinEXT, Combine::Min},       {spv::OpAtomicFMaxEXT, Combine::Max}};

constexpr uint32_t kCoherentAccess = uint32_t{spv::MemoryAccessVolatileMask} |
                                     spv::MemoryAccessMakePointerAvailableMask |
                                     spv::MemoryAccessMakePointerVisibleMask | spv::MemoryAccessNonPrivatePointerMask;

constexpr uint32_t kBothOrders =
    uint32_t{spv::MemorySemanticsAcquireReleaseMask} | spv::MemorySemanticsSequentiallyConsistentMask;
constexpr uint32_t kAcquires = kBothOrders | spv::MemorySemanticsAcquireMask;
constexpr uint32_t kReleases = kBothOrders | spv::MemorySemanticsReleaseMask;
constexpr uint32_t kSharedMemory = spv::MemorySemanticsWorkgroupMemoryMask;
constexpr uint32_t kResourceMemory =
    uint32_t{spv::MemorySemanticsUniformMemoryMask} | spv::MemorySemanticsImageMemoryMask;

/// Semantics order nothing unless they name both an order and a class of memory.
ir::Barrier fenceOf(ir::Scope scope, uint32_t semantics) {
  const ir::Barrier fence{.memory = scope,
                          .groupShared = (semantics & kSharedMemory) != 0,
                          .resources = (semantics & kResourceMemory) != 0,
                          .acquire = (semantics & kAcquires) != 0,
                          .release = (semantics & kReleases) != 0};
  const bool orders = scope != ir::Scope::Thread && fence.isFence() && (fence.acquire || fence.release);
  return orders ? fence : ir::Barrier{};
}

}  // namespace

bool Translator::memory(const Instruction& inst) {
  const auto pointer = [&](size_t operand, size_t mask) -> const Object& {
    const Object& found = object(inst[operand]);
    if (found.place.inBuffer() && (inst[mask] & kCoherentAccess) != 0)
      kernel_.entry.resources[found.place.object].coherent = true;
    return found;
  };
  switch (inst.op) {
    case spv::OpAccessChain:
    case spv::OpInBoundsAccessChain: {
      Object result = object(inst[0]);
      for (Id index : inst.from(1)) result = step(std::move(result), scalar(index));
      objects_[inst.result] = std::move(result);
      break;
    }
    case spv::OpLoad:
      if (typeOf(inst.type).isData) {
        define(inst, load(pointer(0, 1)));
      } else {
        objects_[inst.result] = object(inst[0]);
      }
      break;
    case spv::OpStore: store(pointer(0, 2), data(inst[1])); break;
    case spv::OpCopyMemory: store(pointer(0, 2), load(pointer(1, 2))); break;
    case spv::OpCopyObject: objects_[inst.result] = object(inst[0]); break;
    case spv::OpArrayLength: define(inst, {arrayLength(object(inst[0]), inst[1])}); break;
    case spv::OpControlBarrier: controlBarrier(inst); break;
    case spv::OpMemoryBarrier: memoryBarrier(inst); break;
    default: return false;
  }
  return true;
}

Object Translator::step(Object pointer, Value* index) {
  if (index->type == ir::Type::I64) index = b_(Op::UMin, index, b_.constant(ir::Type::I64, UINT32_MAX));
  index = resize(index, ir::Type::I32, true);
  const bool isMember = pointer.type->is(spv::OpTypeStruct);
  if (isMember) noteConstantsUsed(pointer, index);
  pointer.type = &pointer.type->part(index->bits);
  switch (std::exchange(pointer.next, Next::Part)) {
    case Next::Resource:
      for (Value** slot : {&pointer.place.slot, &pointer.image.slot, &pointer.sampler.slot}) {
        if (*slot != nullptr) *slot = index;
      }
      if (pointer.structured) pointer.next = Next::SoleMember;
      break;
    case Next::SoleMember: pointer.next = Next::Element; break;
    case Next::Element: pointer.place.element = index; break;
    case Next::Part:
      if (pointer.place.type == nullptr) unsupported("an array of arrays of resources");
      pointer.place = isMember ? places_.member(pointer.place, static_cast<uint32_t>(index->bits))
                               : places_.element(pointer.place, index);
  }
  return pointer;
}

/// If the pointer is to a whole constant buffer: one of its members is read, or with no index, all of them.
void Translator::noteConstantsUsed(const Object& pointer, const Value* member) {
  if (!pointer.place.inBuffer()) return;
  ResourceInfo& info = kernel_.entry.resources[pointer.place.object];
  const bool whole = binary_.decoration(pointer.type->id, spv::DecorationBlock).has_value();
  if (info.kind != ResourceKind::ConstantBuffer || !whole) return;
  for (size_t i = 0; i < info.element.members.size(); ++i)
    info.element.members[i].used |= member == nullptr || member->bits == i;
}

/// A place that stands for the pointer, or for each of the buffer's elements that it covers.
std::vector<front::Place> Translator::placesOf(const Object& pointer) {
  layoutOf(*pointer.type);  // For its limits.
  if (pointer.place.type == nullptr) unsupported("a load or a store through a pointer to a texel");
  if (pointer.next == Next::Part) return {pointer.place};
  std::vector<front::Place> places;
  for (uint32_t i = 0; i < (pointer.next == Next::SoleMember ? 1 : pointer.type->length); ++i) {
    for (const front::Place& place : placesOf(step(pointer, b_.u32(i)))) places.push_back(place);
  }
  return places;
}

ir::Values Translator::load(const Object& pointer) {
  noteConstantsUsed(pointer, nullptr);
  Values values;
  for (const front::Place& place : placesOf(pointer)) {
    for (Value* value : places_.load(place)) values.push_back(value);
  }
  return values;
}

void Translator::store(const Object& pointer, std::span<Value* const> values) {
  requireWritable(pointer);
  const std::vector<front::Place> places = placesOf(pointer);
  for (size_t i = 0; i < places.size(); ++i)
    places_.store(places[i], values.subspan(i * (values.size() / places.size())));
}

void Translator::requireWritable(const Object& pointer) const {
  if (pointer.place.inBuffer() && kernel_.entry.resources[pointer.place.object].kind == ResourceKind::ConstantBuffer) {
    fail("a uniform buffer cannot be written");
  }
}

ir::Value* Translator::arrayLength(const Object& pointer, uint32_t member) {
  if (!pointer.place.inBuffer()) fail("OpArrayLength needs a buffer");
  const ir::Expr size(b_, places_.bufferSize(pointer.place));
  if (pointer.structured) return size.value();
  const Member& array = pointer.place.type->members.at(member);
  return ((size.apply(Op::UMax, array.offset) - array.offset) / array.type.stride).value();
}

bool Translator::atomic(const Instruction& inst) {
  const auto* found = std::ranges::find(kAtomics, inst.op, [](const auto& row) { return row.first; });
  if (found == std::end(kAtomics)) return false;
  const Object pointer = object(inst[0]);
  const ir::Type type = ir::typeOf(pointer.type->scalar);
  const bool texel = pointer.image.slot != nullptr;
  if (!texel && !pointer.place.inBuffer() && !places_.isIn(pointer.place, ir::Space::GroupShared)) {
    unsupported(inst.name() + " on private memory");
  }
  if (bitWidth(type) < 32) unsupported(inst.name() + " of 16 bits");
  requireWritable(pointer);
  front::AtomicKind kind{found->second, scopeOf(inst[1])};
  if (inst.op == spv::OpAtomicLoad) kind.hint = ir::Hint::AtomicLoad;
  if (inst.op == spv::OpAtomicStore) kind.hint = ir::Hint::AtomicStore;
  Values operands;
  switch (inst.op) {
    case spv::OpAtomicLoad:
      // An operation that changes nothing.
      if (isFloat(type)) kind.combine = Combine::CompareExchange;
      operands.assign(isFloat(type) ? 2 : 1, b_.constant(type, 0));
      break;
    case spv::OpAtomicIIncrement: operands = {b_.constant(type, 1)}; break;
    case spv::OpAtomicIDecrement: operands = {b_.constant(type, allBits(type))}; break;
    case spv::OpAtomicISub: operands = {ir::math::negate(b_, scalar(inst[3]))}; break;
    case spv::OpAtomicCompareExchange: operands = {scalar(inst[4]), scalar(inst[5])}; break;
    default: operands = {scalar(inst[3])};
  }
  // The semantics ask for fences: a release before the operation, and an acquire after it.
  uint32_t semantics = number(inst[2]);
  const bool shared = !texel && !pointer.place.inBuffer();
  if (!binary_.vulkanMemoryModel) semantics |= shared ? kSharedMemory : kResourceMemory;
  const ir::Barrier fence = fenceOf(kind.scope, semantics);
  ir::Barrier before = fence;
  before.acquire = false;
  ir::Barrier after = fence;
  after.release = false;
  if (fence.isFence() && fence.release) b_.barrier(before);
  Value* old = nullptr;
  if (texel) {
    operands.insert(operands.begin(), pointer.scalars.begin(), pointer.scalars.end());
    ir::Inst* made = accessImage(Op::TextureAtomic, pointer, operands, 1, type);
    kind.applyTo(*made);
    old = made->result();
  } else {
    old = places_.atomic(pointer.place, kind, operands);
  }
  if (fence.isFence() && fence.acquire) b_.barrier(after);
  if (inst.result != 0) define(inst, {old});
  return true;
}

ir::Scope Translator::scopeOf(Id id) {
  switch (number(id)) {
    case spv::ScopeInvocation: return ir::Scope::Thread;
    case spv::ScopeSubgroup: return ir::Scope::Wave;
    case spv::ScopeWorkgroup: return ir::Scope::Group;
    case spv::ScopeQueueFamily:
    case spv::ScopeDevice:
    case spv::ScopeCrossDevice: return ir::Scope::Device;
    default: unsupported("Scope " + std::to_string(number(id)));
  }
}

void Translator::controlBarrier(const Instruction& inst) {
  const ir::Scope execution = scopeOf(inst[0]);
  if (execution == ir::Scope::Device) unsupported("OpControlBarrier over more than a workgroup");
  ir::Barrier barrier = fenceOf(scopeOf(inst[1]), number(inst[2]));
  if (binary_.barriersLackSemantics && execution == ir::Scope::Group && number(inst[2]) == 0)
    barrier = ir::kGroupMemoryBarrier;
  barrier.execution = execution;
  if (execution != ir::Scope::Thread || barrier.isFence()) b_.barrier(barrier);
}

void Translator::memoryBarrier(const Instruction& inst) {
  uint32_t semantics = number(inst[1]);
  // Vulkan demands an order here, which old compilers leave out.
  if ((semantics & (kAcquires | kReleases)) == 0) semantics |= spv::MemorySemanticsAcquireReleaseMask;
  const ir::Barrier fence = fenceOf(scopeOf(inst[0]), semantics);
  if (fence.isFence()) b_.barrier(fence);
}

}  // namespace wavelane::spirv_reader
