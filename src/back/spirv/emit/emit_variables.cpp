#include <bit>

#include "back/spirv/emit/memory.h"

namespace wavelane::spirv {
namespace {

using ir::Op;

/// What every Vulkan device has.
constexpr uint64_t kLeastGroupSharedBytes = 16384;

uint64_t paddedGroupSharedBytes(const ir::Kernel& kernel) {
  uint64_t bytes = 0;
  for (const ir::Variable& variable : kernel.variables) {
    if (variable.space != ir::Space::GroupShared) continue;
    bytes += uint64_t{variable.count()} * std::bit_ceil(variable.components) * byteSize(variable.type());
  }
  return bytes;
}

spv::StorageClass storageOf(const ir::Variable& variable) {
  return variable.space == ir::Space::GroupShared ? spv::StorageClassWorkgroup : spv::StorageClassPrivate;
}

Id contentsOf(Assembler& out, const ir::Variable& variable, uint32_t width, Id arrayType) {
  Words elements;
  Words scalars;
  for (const uint64_t bits : variable.contents) {
    scalars.push_back(out.constant(variable.type(), bits));
    if (scalars.size() < width) continue;
    elements.push_back(width == 1 ? scalars[0] : out.composite(out.type(variable.type(), width), scalars));
    scalars.clear();
  }
  return out.composite(arrayType, elements);
}

}  // namespace

Variables::Variables(Function& function)
    : f_(function),
      ids_(function.kernel.variables.size()),
      mayPad_(paddedGroupSharedBytes(function.kernel) <= kLeastGroupSharedBytes) {}

/// A driver pads a vector of three, which makes it faster to load, but could overrun groupshared memory.
uint32_t Variables::vectorWidth(const ir::Variable& variable) const {
  const bool padded = variable.components == 3 && variable.space == ir::Space::GroupShared;
  return variable.components <= 4 && (mayPad_ || !padded) ? variable.components : 1;
}

Id Variables::declare(uint32_t index) {
  if (ids_[index] != 0) return ids_[index];
  Assembler& out = f_.out;
  const ir::Variable& variable = f_.kernel.variables[index];
  const uint32_t width = vectorWidth(variable);
  const Id length = out.u32(variable.count() * variable.components / width);
  const Id array = out.type(spv::OpTypeArray, {out.type(variable.type(), width), length});
  const bool constant = variable.space == ir::Space::Constant;
  ids_[index] = out.variable(storageOf(variable), array, constant ? contentsOf(out, variable, width, array) : 0);
  out.name(ids_[index], variable.name);
  if (constant && out.version() >= 4) out.decorate(ids_[index], spv::DecorationNonWritable);
  return ids_[index];
}

/// `count` is one, or the whole vector.
Id Variables::pointTo(const ir::Inst& inst, uint32_t component, uint32_t count) {
  Assembler& out = f_.out;
  const ir::Variable& variable = f_.kernel.variables[inst.object];
  Words path = {declare(inst.object), f_.id(inst.element())};
  if (vectorWidth(variable) != variable.components) {
    const Id u32 = out.type(ir::Type::I32);
    const Id first = out.value(spv::OpIMul, u32, {path[1], out.u32(variable.components)});
    path[1] = out.value(spv::OpIAdd, u32, {first, out.u32(component)});
  } else if (count != variable.components) {
    path.push_back(out.u32(component));
  }
  return out.value(spv::OpAccessChain, out.pointer(storageOf(variable), out.type(variable.type(), count)), path);
}

void Variables::emit(const ir::Inst& inst) {
  if (inst.op == Op::Declare) return;
  Assembler& out = f_.out;
  const ir::Variable& variable = f_.kernel.variables[inst.object];
  if (inst.op == Op::Atomic) {
    return f_.emitAtomic(inst, {pointTo(inst, inst.component(), 1), scalarOf(variable.type())}, spv::ScopeWorkgroup);
  }

  const auto values = inst.payload();
  const uint32_t step = values.size() == vectorWidth(variable) ? vectorWidth(variable) : 1;
  const Id stored = out.type(variable.type(), step);
  for (uint32_t first = 0; first < values.size(); first += step) {
    const Id pointer = pointTo(inst, inst.component() + first, step);
    if (inst.op == Op::Store) {
      out.statement(spv::OpStore, {pointer, join(out, stored, f_.idsOf(values.subspan(first, step)))});
      continue;
    }
    const Id loaded = out.value(spv::OpLoad, stored, {pointer});
    const Words scalars = split(out, loaded, out.type(values[0]->type), step);
    for (uint32_t i = 0; i < step; ++i) f_.define(values[first + i], scalars[i]);
  }
}

}  // namespace wavelane::spirv
