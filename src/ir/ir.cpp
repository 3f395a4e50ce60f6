#include "ir/ir.h"

#include <algorithm>
#include <functional>
#include <numeric>

#include "support/check.h"

namespace wavelane::ir {

Type typeOf(ScalarType scalar) {
  using enum Type;
  return std::array{Bool, I16, I16, I32, I32, I64, I64, F16, F32, F64, I8, I8}[static_cast<size_t>(scalar)];
}

ScalarType scalarOf(Type type) {
  using enum ScalarType;
  return std::array{Bool, UInt8, UInt16, UInt32, UInt64, Float16, Float32, Float64}[static_cast<size_t>(type)];
}

std::span<Value* const> Inst::address() const {
  return std::span(operands).first(hasOperand(op, Role::Data) ? positionOf(op, Role::Data) : operands.size());
}

std::span<Value* const> Inst::payload() const { return hasOperand(op, Role::Data) ? data() : results; }

uint32_t Inst::get(Immediate which) const {
  require(immediateOf(op) == which, "the operation has no such immediate");
  return immediate;
}

void Inst::set(Immediate which, uint32_t value) {
  require(immediateOf(op) == which, "the operation has no such immediate");
  immediate = value;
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
  copy.functionNames = functionNames;
  copy.callSites = callSites;
  copy.isWaveForm = isWaveForm;
  copy.afterPass = afterPass;
  copy.sources = sources;
  copy.root = Cloner(copy).clone(*root);
  return copy;
}

std::span<Inst* const> Kernel::functions() const {
  const auto end = std::ranges::partition_point(body(), [](const Inst* inst) { return inst->op == Op::Function; });
  return {body().begin(), end};
}

void Kernel::prepend(const Region& insts) const {
  body().insert(body().begin() + std::ssize(functions()), insts.begin(), insts.end());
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
