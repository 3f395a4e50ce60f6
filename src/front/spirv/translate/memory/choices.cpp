#include "front/spirv/translate/memory/choices.h"

#include <algorithm>
#include <vector>

#include "front/spirv/translate/translator.h"

namespace wavelane::spirv_reader {
namespace {

using ir::Op;

bool isAtomic(spv::Op op) {
  return (op >= spv::OpAtomicLoad && op <= spv::OpAtomicXor) || op == spv::OpAtomicFAddEXT ||
         op == spv::OpAtomicFMinEXT || op == spv::OpAtomicFMaxEXT;
}

bool usesImage(spv::Op op) { return op >= spv::OpImageSampleImplicitLod && op <= spv::OpImageQuerySamples; }

/// The first operand that the instruction looks through and that is held, or else 0.
Id heldOperand(const Objects& objects, const Instruction& inst) {
  const auto ifHeld = [&](size_t position) { return objects.isHeld(inst[position]) ? inst[position] : 0; };
  switch (inst.op) {
    case spv::OpCopyMemory:
    case spv::OpSampledImage: return objects.isHeld(inst[0]) ? inst[0] : ifHeld(1);
    case spv::OpExtInst: return ifHeld(3);  // The second result of Modf and Frexp.
    case spv::OpLoad:
    case spv::OpStore:
    case spv::OpAccessChain:
    case spv::OpInBoundsAccessChain:
    case spv::OpPtrAccessChain:
    case spv::OpInBoundsPtrAccessChain:
    case spv::OpPtrDiff:
    case spv::OpArrayLength:
    case spv::OpImageTexelPointer: return ifHeld(0);
    default: break;
  }
  const bool movesMatrix =
      inst.op == newer::OpCooperativeMatrixLoadKHR || inst.op == newer::OpCooperativeMatrixStoreKHR;
  return isAtomic(inst.op) || usesImage(inst.op) || movesMatrix ? ifHeld(0) : 0;
}

/// With 0 for every index.
Object objectAt(Translator& t, Origin origin) {
  using Kind = Origins::Step::Kind;
  const Origins::Step step = t.origins.stepTo(origin);
  if (step.kind == Kind::Variable) return t.objects[step.which];
  Object object = objectAt(t, step.from);
  if (step.kind == Kind::Part) return t.pointers.step(std::move(object), t.b.u32(step.which));
  object.sampler = objectAt(t, step.which).sampler;
  object.origin = origin;
  return object;
}

/// What a held value stands for if it has that origin.
Object resolve(Translator& t, const Object& held, Origin origin) {
  Object object = objectAt(t, origin);
  if (held.type->is(spv::OpTypePointer)) object.pointerType = held.type;
  const auto isArray = [&](uint32_t resource) { return t.kernel.entry.resources[resource].arraySize != 0; };
  if (object.image.slot != nullptr && isArray(object.image.resource)) object.image.slot = held.scalars[kSlot];
  if (object.sampler.slot != nullptr && isArray(object.sampler.resource))
    object.sampler.slot = held.scalars[kSamplerSlot];
  front::Place& place = object.place;
  if (place.type == nullptr) return object;
  if (place.inBuffer() && isArray(place.object)) place.slot = held.scalars[kSlot];
  place.element = held.scalars[kElement];
  if (place.offset != nullptr) place.offset = held.scalars[kOffset];
  place.inner = {};
  return object;
}

std::vector<Origin> originsOf(Translator& t, const Object& held) {
  const Value* known = held.scalars[kOrigin];
  std::vector<Origin> origins = t.origins.candidates(classOfHeld(*held.type));
  t.spend(origins.size());
  std::erase_if(origins, [&](Origin origin) {
    if (known->isConstant() && known->bits != origin) return true;
    return held.type->is(spv::OpTypeSampledImage) && objectAt(t, origin).sampler.slot == nullptr;
  });
  return origins;
}

}  // namespace

void forEachChoice(Translator& t, const Instruction& inst, const std::function<void()>& handle) {
  const Id id = heldOperand(t.objects, inst);
  if (id == 0) return handle();
  const Object held = t.objects[id];
  const auto handleAs = [&](Origin origin) {
    t.objects.define(id, resolve(t, held, origin));
    forEachChoice(t, inst, handle);
    t.objects.define(id, held);
  };
  const std::vector<Origin> origins = originsOf(t, held);
  if (origins.size() == 1) return handleAs(origins[0]);

  // A null pointer has none of the origins, so it reads as zeros.
  const bool hasResult = inst.type != 0;
  Values results = hasResult ? t.types.zeros(t.resultType(inst)) : Values{};
  for (const Origin origin : origins) {
    const auto chosen = [&](ir::Inst*) {
      handleAs(origin);
      return hasResult ? t.objects.data(inst.result) : Values{};
    };
    Value* isChosen = t.b(Op::IEq, held.scalars[kOrigin], t.b.u32(origin));
    results = t.b.branch(isChosen, chosen, [&](ir::Inst*) { return results; })->results;
    t.checkWork();
  }
  if (hasResult) t.objects.define(inst, std::move(results));
}

}  // namespace wavelane::spirv_reader
