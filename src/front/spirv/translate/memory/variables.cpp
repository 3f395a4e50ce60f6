#include "front/spirv/translate/memory/variables.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "front/spirv/binary/grammar.h"
#include "front/spirv/translate/scalars.h"
#include "ir/expr.h"

namespace wavelane::spirv_reader {

using ir::Expr;
using ir::Op;

void Variables::declare(const Instruction& inst) {
  if (inst[0] == spv::StorageClassFunction) return allocate(inst);
  objects_.defer(inst.result, [this, inst] { c_.inPrologue(inst.location, [&] { allocate(inst); }); });
}

void Variables::allocate(const Instruction& inst) {
  c_.checkDecorations(inst.result);
  const Type& type = types_[inst.type].part();
  const uint32_t storage = inst[0];
  const std::optional<uint32_t> which = c_.annotations.find(inst.result, spv::DecorationBuiltIn);
  const bool shared = storage == spv::StorageClassWorkgroup;
  if (!shared && !which && storage != spv::StorageClassFunction && storage != spv::StorageClassPrivate)
    c_.unsupported(fmt::format("OpVariable of storage class {} without a binding", storageClassName(storage)));
  if (shared && c_.annotations.has(type.id, spv::DecorationBlock)) return allocateBlock(inst);

  const std::string name = c_.nameOf(inst.result);
  const front::Place place =
      c_.places.allocate(name, types_.layoutOf(type), shared ? ir::Space::GroupShared : ir::Space::Private);
  Object pointer{.type = &type, .place = place};
  memory_.noteDecorations(pointer, inst.result);
  objects_.define(inst.result, std::move(pointer));

  const bool hasInitialiser = inst.size() > 1;
  if (!which && !hasInitialiser) return;
  const Values initial = which ? builtIn(*which) : objects_.data(inst[1]);
  if (!std::ranges::equal(initial, front::flatten(*place.type), {}, &Value::type))
    c_.fail("a built-in variable has the wrong type");
  if (!shared) return c_.places.store(place, initial);
  std::vector<uint64_t> bits;
  for (const Value* value : initial) bits.push_back(value->bits);
  c_.places.initialiseShared(place, bits);
  initialisesGroupMemory_ = true;
}

void Variables::allocateBlock(const Instruction& inst) {
  const Type& type = types_[inst.type].part();
  const bool hasInitialiser = inst.size() > 1;
  if (hasInitialiser && !std::ranges::all_of(objects_.data(inst[1]), [](const Value* value) { return value->is(0); }))
    c_.invalid("only OpConstantNull may initialise a workgroup block");
  c_.spend(4 * type.nodes);
  Object pointer{.type = &type,
                 .place = blocks_.add(c_.nameOf(inst.result), types_.explicitLayoutOf(type), hasInitialiser)};
  memory_.noteDecorations(pointer, inst.result);
  objects_.define(inst.result, std::move(pointer));
}

void Variables::finish() {
  initialisesGroupMemory_ |= blocks_.finish();
  if (initialisesGroupMemory_) c_.inPrologue({}, [&] { c_.b.barrier(ir::kGroupMemoryBarrier.withGroupSync()); });
}

Values Variables::builtIn(uint32_t which) {
  ir::Builder& b = c_.b;
  const auto axes = [&](Op op) { return Values{b.id(op, 0), b.id(op, 1), b.id(op, 2)}; };
  const auto read = [&](Op op) { return Expr(b, b.op(op, {})); };
  const Size3& size = c_.kernel.entry.groupSize;
  const Values sizes = {b.u32(size[0]), b.u32(size[1]), b.u32(size[2])};
  switch (which) {
    case spv::BuiltInLocalInvocationId: return localId();
    case spv::BuiltInWorkgroupId: return axes(Op::GroupId);
    case spv::BuiltInNumWorkgroups: return axes(Op::GroupCount);
    case spv::BuiltInWorkgroupSize: return sizes;
    case spv::BuiltInGlobalInvocationId: {
      if (!inQuads_) return {b.dispatchId(0), b.dispatchId(1), b.dispatchId(2)};
      const auto global = [&](Value* group, Value* threads, Value* local) {
        return (Expr(b, group) * threads + local).value();
      };
      return each(global, axes(Op::GroupId), sizes, localId());
    }
    case spv::BuiltInLocalInvocationIndex: {
      if (!inQuads_) return {read(Op::LocalIndex).value()};
      const Values id = localId();
      return {((Expr(b, id[2]) * size[1] + id[1]) * size[0] + id[0]).value()};
    }
    case spv::BuiltInDeviceIndex: return {b.u32(0)};
    case spv::BuiltInSubgroupSize: return {read(Op::WaveSize).value()};
    case spv::BuiltInSubgroupLocalInvocationId: return {read(Op::WaveLane).value()};
    case spv::BuiltInSubgroupId: {
      const Expr thread = read(Op::LocalIndex);
      return {(thread / read(Op::WaveSize)).value()};
    }
    case spv::BuiltInNumSubgroups:
      return {(Expr(b, b.u32(c_.kernel.threadsPerGroup() - 1)) / read(Op::WaveSize) + 1).value()};
    case spv::BuiltInSubgroupEqMask:
    case spv::BuiltInSubgroupGeMask:
    case spv::BuiltInSubgroupGtMask:
    case spv::BuiltInSubgroupLeMask:
    case spv::BuiltInSubgroupLtMask: return laneMask(which);
    default: c_.unsupported("BuiltIn " + builtInName(which));
  }
}

Values Variables::localId() {
  ir::Builder& b = c_.b;
  if (!inQuads_) return {b.id(Op::LocalId, 0), b.id(Op::LocalId, 1), b.id(Op::LocalId, 2)};
  const Size3& size = c_.kernel.entry.groupSize;
  if (size[0] % 2 != 0 || size[1] % 2 != 0)
    c_.invalid("DerivativeGroupQuads needs a workgroup of even width and height");
  const Expr thread(b, b.op(Op::LocalIndex, {}));
  const Expr quad = thread >> 2;
  const Expr x = quad.apply(Op::URem, size[0] / 2) * 2 + (thread & 1);
  const Expr y = (quad / (size[0] / 2)).apply(Op::URem, size[1] / 2) * 2 + (thread >> 1 & 1);
  return {x.value(), y.value(), (thread / (size[0] * size[1])).value()};
}

Values Variables::laneMask(uint32_t which) {
  ir::Builder& b = c_.b;
  const auto between = [&](Value* first, Value* end) {
    const Values excluded = lanesBelow(b, first);
    return each([&](Value* all, Value* low) { return b(Op::Xor, all, low); }, lanesBelow(b, end), excluded);
  };
  Value* lane = b.op(Op::WaveLane, {});
  Value* next = b(Op::IAdd, lane, b.u32(1));
  switch (which) {
    case spv::BuiltInSubgroupEqMask: return between(lane, next);
    case spv::BuiltInSubgroupLtMask: return lanesBelow(b, lane);
    case spv::BuiltInSubgroupLeMask: return lanesBelow(b, next);
    case spv::BuiltInSubgroupGeMask: return between(lane, b.op(Op::WaveSize, {}));
    default: return between(next, b.op(Op::WaveSize, {}));
  }
}

}  // namespace wavelane::spirv_reader
