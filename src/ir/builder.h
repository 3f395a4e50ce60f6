#pragma once

#include <bit>
#include <functional>
#include <initializer_list>
#include <vector>

#include "ir/ir.h"

namespace wavelane::ir {

/// Appends instructions to a region. Arithmetic on constants is folded at once, which is also how front ends
/// evaluate constant expressions. Whatever follows a terminator is unreachable, and is dropped.
class Builder {
 public:
  Builder(Kernel& kernel, Region& region) : kernel_(&kernel), region_(&region) {}
  explicit Builder(Kernel& kernel) : Builder(kernel, kernel.body()) {}

  /// Given to every instruction that is made from here on.
  Location location;
  bool precise = false;

  Kernel& kernel() const { return *kernel_; }
  bool terminated() const { return !region_->empty() && has(region_->back()->op, kTerminator); }

  Value* constant(Type type, uint64_t bits) const { return kernel_->constant(type, bits); }
  Value* boolean(bool value) const { return constant(Type::Bool, value ? 1 : 0); }
  Value* u32(uint32_t value) const { return constant(Type::I32, value); }
  Value* f32(float value) const { return constant(Type::F32, std::bit_cast<uint32_t>(value)); }
  Value* real(Type type, double value) const;

  /// An operation with one result, whose type follows from the signature.
  Value* op(Op op, Values operands);
  template <std::same_as<Value*>... Operands>
  Value* operator()(Op code, Operands... operands) {
    return op(code, {operands...});
  }
  Value* convert(Op op, Type to, Value* from);
  /// Any operation. The caller sets its object, its immediate and the like.
  Inst* emit(Op op, Values operands, const std::vector<Type>& results = {});
  void append(Inst* inst);
  void barrier(Barrier kind) { emit(Op::Barrier, {})->barrier = kind; }

  /// The same value, with the author's word that it may differ within a wave where it indexes an array of resources.
  /// Only the checker asks; the optimiser removes the mark.
  Value* nonUniform(Value* index);

  /// LocalId, GroupId or GroupCount.
  Value* id(Op op, unsigned axis);
  Value* dispatchId(unsigned axis);

  uint32_t addVariable(Variable variable);
  Values load(uint32_t variable, Value* element, unsigned firstComponent = 0, unsigned count = 1);
  void store(uint32_t variable, Value* element, const Values& components, unsigned firstComponent = 0);

  /// Each body runs with the builder inside its region. One that does not end in a terminator falls through: it
  /// breaks its construct, or continues its loop, with the values that it returns. The first Break of a construct
  /// gives it its results.
  using Body = std::function<Values(Inst* construct)>;
  Inst* block(const Body& body);
  Inst* branch(Value* condition, const Body& whenTrue, const Body& whenFalse);
  Inst* loop(Values initial, const Body& body);
  Inst* when(Value* condition, const std::function<void()>& body);
  /// Adds a Function to the kernel, wherever the builder stands. Those that its body adds come before it.
  Inst* function(std::string name, const std::vector<Type>& parameters, const std::vector<Type>& results,
                 const Body& body);
  Values call(Inst* function, Values arguments);
  void exit(Inst* construct, Values results = {});
  void exitIf(Value* condition, Inst* construct, const Values& results = {});

 private:
  Value* folded(Op op, Type type, Values operands);
  void fill(Inst* construct, size_t index, const Body& body);

  Kernel* kernel_;
  Region* region_;
};

}  // namespace wavelane::ir
