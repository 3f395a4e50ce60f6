#include "ir/ir.h"

#include <functional>
#include <numeric>

namespace wavelane::ir {

Type typeOf(ScalarType scalar) {
  using enum Type;
  return std::array{Bool, I16, I16, I32, I32, I64, I64, F16, F32, F64}[static_cast<size_t>(scalar)];
}

ScalarType scalarOf(Type type) {
  using enum ScalarType;
  return std::array{Bool, UInt16, UInt32, UInt64, Float16, Float32, Float64}[static_cast<size_t>(type)];
}

Type Variable::type() const { return typeOf(scalar); }

uint32_t Variable::count() const {
  return std::accumulate(dimensions.begin(), dimensions.end(), 1U, std::multiplies<>());
}

Kernel::Kernel() {
  root = newInst(Op::Block);
  root->regions.resize(1);
}

Kernel Kernel::clone() const {
  Kernel copy;
  copy.entry = entry;
  copy.floats = floats;
  copy.reconvergence = reconvergence;
  copy.memoryModel = memoryModel;
  copy.variables = variables;
  copy.messages = messages;
  copy.sources = sources;
  copy.root = Cloner(copy).clone(*root);
  return copy;
}

Inst* Kernel::newInst(Op op, Location location) {
  return &insts_.emplace_back(Inst{.op = op, .id = static_cast<uint32_t>(insts_.size()), .location = location});
}

Value* Kernel::newValue(Type type, Inst* def) {
  return &values_.emplace_back(Value{type, static_cast<uint32_t>(values_.size()), def});
}

Value* Kernel::constant(Type type, uint64_t bits) {
  bits &= allBits(type);
  Value*& value = constants_[static_cast<size_t>(type)][bits];
  if (value == nullptr) {
    value = newValue(type, nullptr);
    value->bits = bits;
  }
  return value;
}

Value* Cloner::operator()(Value* value) {
  if (value->isConstant()) return into_.constant(value->type, value->bits);
  Value* copy = copyOf(value);
  return copy != nullptr ? copy : value;
}

Inst* Cloner::clone(const Inst& inst) {
  Inst* copy = into_.newInst(inst.op);
  const uint32_t id = copy->id;
  *copy = inst;
  copy->id = id;
  for (Value*& operand : copy->operands) operand = (*this)(operand);
  for (Values* defined : {&copy->results, &copy->parameters}) {
    for (Value*& value : *defined) {
      const Value* original = value;
      copyOf(original) = value = into_.newValue(value->type, copy);
    }
  }
  if (const auto target = targets_.find(inst.target); target != targets_.end()) copy->target = target->second;
  if (!inst.regions.empty()) targets_[&inst] = copy;
  for (Region& region : copy->regions) {
    for (Inst*& nested : region) nested = clone(*nested);
  }
  return copy;
}

}  // namespace wavelane::ir
