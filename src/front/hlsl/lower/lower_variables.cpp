#include <algorithm>

#include "front/hlsl/lower/arguments.h"
#include "front/hlsl/lower/bindings.h"
#include "front/hlsl/lower/lowerer.h"

namespace wavelane::hlsl {
namespace {

using Storage = Variable::Storage;

Operand zeroOf(const Type* type, ir::Builder& b) {
  return {.kind = Operand::Kind::Splat, .type = type, .values = {b.u32(0)}, .readOnly = true};
}

/// Effects gives an interface the object that initialises it.
bool isSetByHost(const Variable& variable) {
  return variable.storage == Storage::Uniform && !(variable.type->isInterface && variable.initializer != nullptr);
}

}  // namespace

/// Globals come into being when they are first used.
const Operand& Lowerer::operandOf(const Variable& variable) {
  if (const auto known = variables_.find(&variable); known != variables_.end()) return known->second;
  const bool constant = variable.isConst && variable.initializer != nullptr && variable.storage != Storage::Uniform;
  if (bindings_ == nullptr && !constant)
    fail(diag::NotConstant, b_.location, "'{}' is not a constant", variable.name->text);
  if (variable.awaitsDefinition)
    fail(diag::NeverDefined, b_.location, "static member '{}' is declared, but never defined", variable.name->text);
  if (!variable.placement.unsupported.empty())
    throw unsupportedAttribute(variable.placement.unsupported, variable.location);
  if (bindings_ == nullptr && variable.constantId) program_.fixedConstants.insert(&variable);
  Operand operand;
  if (bindings_ != nullptr && bindings_->isLeftOpen(variable)) {
    inPrologue([&] { operand = visibleEverywhere(variable, bindings_->openConstant(variable, b_)); });
  } else if (isSetByHost(variable) && !variable.assigned) {
    operand = bindings_->operandOf(variable, memory_, b_);
    operand.precise = variable.precise;
  } else if (variable.storage == Storage::GroupShared) {
    operand = allocate(variable, ir::Space::GroupShared);
  } else if (variable.storage == Storage::Static || variable.storage == Storage::Uniform || bindings_ == nullptr) {
    operand = startStatic(variable);
  } else {
    // A `switch` jumped past its declaration, or its own initialiser names it.
    operand = allocate(variable);
  }
  variables_[&variable] = std::move(operand);
  return variables_[&variable];
}

Operand Lowerer::allocate(const Variable& variable, ir::Space space) {
  const Location outer = std::exchange(b_.location, variable.location);
  Operand operand = memory_.allocate(variable.type, std::string(variable.name->text), space, variable.precise);
  b_.location = outer;
  return operand;
}

/// A variable that never changes is simply its first value, unless it must be indexed.
Operand Lowerer::hold(const Variable& variable, Operand initial) {
  const bool indexable =
      initial.kind != Operand::Kind::Scalars || std::ranges::all_of(initial.values, &Value::isConstant);
  const bool fixed = !variable.assigned && !variable.precise;
  if (fixed && (!variable.type->hasArray || (initial.readOnly && indexable))) {
    const bool lazy = variable.type->hasArray && initial.kind != Operand::Kind::Scalars;
    return lazy ? initial : memory_.snapshot(std::move(initial), std::string(variable.name->text));
  }
  Operand operand = allocate(variable);
  memory_.copy(operand, initial);
  operand.readOnly = fixed;
  return operand;
}

void Lowerer::markStatic(const Operand& operand) {
  if (operand.kind != Operand::Kind::Variable) return;
  for (uint32_t i = 0; i < operand.type->extent.variables; ++i) statics_.insert(operand.firstVariable() + i);
}

/// Whether only the function that has it can reach it.
bool Lowerer::isOwnVariable(const Operand& operand) const {
  return operand.kind == Operand::Kind::Variable && operand.type->extent.variables != 0 &&
         kernel_.variables[operand.firstVariable()].space == ir::Space::Private &&
         !statics_.contains(operand.firstVariable());
}

/// What `body` needs of other statics comes before it.
void Lowerer::inPrologue(const std::function<void()>& body) {
  ir::Region region;
  calls_.addLasting([&] { within(region, body); });
  prologue_.insert(prologue_.end(), region.begin(), region.end());
}

/// A function cannot see the values that the prologue computes, so they go into a variable.
Operand Lowerer::visibleEverywhere(const Variable& variable, Operand operand) {
  bool isComputed = false;
  forEachValue(operand, [&](const Value* value) { isComputed |= value != nullptr && !value->isConstant(); });
  if (!isComputed) return operand;
  Operand kept = allocate(variable);
  memory_.copy(kept, operand);
  kept.readOnly = true;
  markStatic(kept);
  return kept;
}

Operand Lowerer::startStatic(const Variable& variable) {
  if (!active_.insert(&variable).second)
    fail(diag::Recursion, b_.location, "'{}' is used in its own initialiser", variable.name->text);
  Operand operand;
  inPrologue([&] {
    b_.location = variable.location;
    operand = hold(variable, isSetByHost(variable)             ? bindings_->operandOf(variable, memory_, b_)
                             : variable.initializer != nullptr ? evaluate(*variable.initializer)
                                                               : zeroOf(variable.type, b_));
    operand = visibleEverywhere(variable, std::move(operand));
  });
  markStatic(operand);
  active_.erase(&variable);
  return operand;
}

void Lowerer::declare(const Variable& variable) {
  if (variable.storage == Storage::StaticLocal) return declareStaticLocal(variable);
  variables_.erase(&variable);
  if (variable.initializer == nullptr) {
    variables_[&variable] = allocate(variable);
    memory_.declare(variables_[&variable]);
    return;
  }
  Operand operand = hold(variable, evaluate(*variable.initializer));
  // Nothing reads this copy, but it gives the value a name for tracing, and marks a struct's `precise` fields.
  if (operand.kind == Operand::Kind::Scalars && !variable.type->hasArray && variable.type->hasData() &&
      bindings_ != nullptr) {
    memory_.copy(allocate(variable), operand);
  }
  variables_[&variable] = std::move(operand);
}

/// It is zero until the first time that a thread reaches its initialiser.
void Lowerer::declareStaticLocal(const Variable& variable) {
  if (bindings_ == nullptr) fail(diag::NotConstant, variable.location, "'{}' is not a constant", variable.name->text);
  const Type* flag = program_.types.scalar(Scalar::Bool);
  if (!guards_.contains(&variable)) {
    inPrologue([&] {
      guards_[&variable] =
          memory_.allocate(flag, fmt::format("{}.initialised", variable.name->text), ir::Space::Private);
      variables_[&variable] = allocate(variable);
      for (const Operand* operand : {&guards_[&variable], &variables_[&variable]}) {
        markStatic(*operand);
        memory_.copy(*operand, zeroOf(operand->type, b_));
      }
    });
  }
  if (variable.initializer == nullptr) return;
  const Operand& guard = guards_[&variable];
  b_.when(b_(ir::Op::Not, memory_.load(guard)[0]), [&] {
    memory_.copy(variables_[&variable], evaluate(*variable.initializer));
    memory_.store(guard, {b_.boolean(true)});
  });
}

}  // namespace wavelane::hlsl
