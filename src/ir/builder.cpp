#include "ir/builder.h"

#include <algorithm>
#include <utility>

#include "ir/evaluate.h"
#include "ir/fold.h"

namespace wavelane::ir {

Value* Builder::real(Type type, double value) const { return constant(type, floatBits(type, value)); }

Value* Builder::op(Op op, Values operands) {
  const Signature& signature = signatureOf(op);
  const TypeRule result = signature.results.last().type;
  // Where the result shares its type, it does so with the first operand, or with the last of a Select.
  const Type type = result.shared ? operands[op == Op::Select ? 2 : 0]->type : result.only();
  return folded(op, type, std::move(operands));
}

Value* Builder::convert(Op op, Type to, Value* from) { return from->type == to ? from : folded(op, to, {from}); }

Value* Builder::folded(Op op, Type type, Values operands) {
  if (op == Op::Select && operands[0]->isConstant()) return operands[operands[0]->is(0) ? 2 : 1];
  if (!isArithmetic(op) || !std::ranges::all_of(operands, &Value::isConstant)) {
    return emit(op, std::move(operands), {type})->result();
  }
  std::array<uint64_t, 3> bits{};
  std::ranges::transform(operands, bits.begin(), &Value::bits);
  return constant(type, fold(kernel_->floats, op, type, operands.back()->type, std::span(bits).first(operands.size())));
}

Inst* Builder::emit(Op op, Values operands, const std::vector<Type>& results) {
  Inst* inst = kernel_->newInst(op, location);
  inst->precise = precise;
  inst->operands = std::move(operands);
  for (Type type : results) inst->results.push_back(kernel_->newValue(type, inst));
  append(inst);
  return inst;
}

void Builder::append(Inst* inst) {
  if (!terminated()) region_->push_back(inst);
}

Value* Builder::nonUniform(Value* index) {
  if (index->isConstant()) return index;
  Inst* mark = emit(Op::Select, {boolean(true), index, index}, {index->type});
  mark->hint = Hint::NonUniform;
  return mark->result();
}

Value* Builder::id(Op op, unsigned axis) {
  if (op == Op::LocalId && kernel_->entry.groupSize[axis] == 1) return u32(0);
  Inst* inst = emit(op, {}, {Type::I32});
  if (immediateOf(op) == Immediate::Axis) inst->set(Immediate::Axis, axis);
  return inst->result();
}

Value* Builder::dispatchId(unsigned axis) {
  const uint32_t size = kernel_->entry.groupSize[axis];
  Value* group = id(Op::GroupId, axis);
  if (size == 1) return group;
  Value* first = op(Op::IMul, {group, u32(size)});
  return op(Op::IAdd, {first, id(Op::LocalId, axis)});
}

uint32_t Builder::addVariable(Variable variable) {
  kernel_->variables.push_back(std::move(variable));
  return static_cast<uint32_t>(kernel_->variables.size() - 1);
}

Values Builder::load(uint32_t variable, Value* element, unsigned firstComponent, unsigned count) {
  Inst* inst = emit(Op::Load, {element}, std::vector(count, kernel_->variables[variable].type()));
  inst->object = variable;
  inst->set(Immediate::Component, firstComponent);
  return inst->results;
}

void Builder::store(uint32_t variable, Value* element, const Values& components, unsigned firstComponent) {
  Inst* inst = emit(Op::Store, {element});
  inst->operands.insert(inst->operands.end(), components.begin(), components.end());
  inst->object = variable;
  inst->set(Immediate::Component, firstComponent);
}

void Builder::fill(Inst* construct, size_t index, const Body& body) {
  struct Restore {
    Region*& current;
    Region* outer;
    ~Restore() { current = outer; }
  } restore{region_, std::exchange(region_, &construct->regions[index])};
  Values values = body(construct);
  if (terminated()) return;
  if (construct->op == Op::Loop) {
    emit(Op::Continue, std::move(values))->target = construct;
  } else {
    exit(construct, std::move(values));
  }
}

Inst* Builder::block(const Body& body) {
  Inst* inst = emit(Op::Block, {});
  inst->regions.resize(1);
  fill(inst, 0, body);
  return inst;
}

Inst* Builder::branch(Value* condition, const Body& whenTrue, const Body& whenFalse) {
  Inst* inst = emit(Op::If, {condition});
  inst->regions.resize(2);
  fill(inst, 0, whenTrue);
  fill(inst, 1, whenFalse);
  return inst;
}

Inst* Builder::loop(Values initial, const Body& body) {
  Inst* inst = emit(Op::Loop, std::move(initial));
  for (const Value* value : inst->operands) inst->parameters.push_back(kernel_->newValue(value->type, inst));
  inst->regions.resize(1);
  fill(inst, 0, body);
  return inst;
}

Inst* Builder::function(std::string name, const std::vector<Type>& parameters, const std::vector<Type>& results,
                        const Body& body) {
  Inst* inst = kernel_->newInst(Op::Function, location);
  inst->object = static_cast<uint32_t>(kernel_->functionNames.size());
  kernel_->functionNames.push_back(std::move(name));
  for (const Type type : parameters) inst->parameters.push_back(kernel_->newValue(type, inst));
  for (const Type type : results) inst->results.push_back(kernel_->newValue(type, inst));
  inst->regions.resize(1);
  fill(inst, 0, body);
  kernel_->prepend({inst});
  return inst;
}

Values Builder::call(Inst* function, Values arguments) {
  std::vector<Type> results;
  for (const Value* result : function->results) results.push_back(result->type);
  Inst* inst = emit(Op::Call, std::move(arguments), results);
  inst->target = function;
  return inst->results;
}

Inst* Builder::when(Value* condition, const std::function<void()>& body) {
  const auto whenTrue = [&](Inst*) {
    body();
    return Values{};
  };
  return branch(condition, whenTrue, [](Inst*) { return Values{}; });
}

void Builder::exit(Inst* construct, Values results) {
  if (construct->results.empty()) {
    for (const Value* value : results) construct->results.push_back(kernel_->newValue(value->type, construct));
  }
  emit(Op::Break, std::move(results))->target = construct;
}

void Builder::exitIf(Value* condition, Inst* construct, const Values& results) {
  when(condition, [&] { exit(construct, results); });
}

}  // namespace wavelane::ir
