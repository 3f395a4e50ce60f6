#pragma once

#include <optional>

#include "analysis/range.h"
#include "ir/ir.h"

namespace wavelane::passes {

/// The identities of `simplify`. Each gives the same bits as the instruction that it replaces, except where it says
/// otherwise. It must see instructions in program order.
class Algebra {
 public:
  explicit Algebra(ir::Kernel& kernel) : kernel_(kernel) {}

  /// Appends a pure instruction of one result to `out`, or something simpler, and returns the value to use.
  ir::Value* append(ir::Inst& inst, ir::Region& out);

 private:
  using Op = ir::Op;
  using Type = ir::Type;
  using Value = ir::Value;
  using Inst = ir::Inst;

  /// A value as `base op constant`.
  struct Split {
    Value* base;
    uint64_t constant;
  };
  static std::optional<Split> split(const Value* value, Op op);

  // Each rule gives null if it does not apply.
  Value* rewrite(const Inst& inst);
  Value* fold(const Inst& inst);
  Value* add(Value* x, Value* y);
  Value* subtract(Value* x, Value* y);
  Value* multiply(Value* x, Value* y);
  Value* divide(Op op, Value* x, Value* y);
  Value* shift(Op op, Value* x, Value* y);
  Value* logic(Op op, Value* x, Value* y);
  Value* complement(Value* x);
  Value* extreme(Op op, Value* x, Value* y);
  Value* equality(Op op, Value* x, Value* y);
  Value* order(Op op, Value* x, Value* y);
  Value* select(Value* condition, Value* x, Value* y);
  Value* conversion(Op op, Type to, Value* x);
  Value* floatUnary(Op op, Value* x);
  Value* floatBinary(Op op, Value* x, Value* y);
  Value* reciprocal(const Value* divisor);

  Value* visit(Inst& inst);
  Value* make(Op op, Type type, ir::Values operands);
  Value* make(Op op, Value* x, Value* y);
  Value* make(Op op, Value* x, uint64_t y) { return make(op, x, kernel_.constant(x->type, y)); }
  Value* boolean(bool value) { return kernel_.constant(Type::Bool, value ? 1 : 0); }

  void findRange(const Inst& inst);
  analysis::Range range(const Value* value) const;
  /// No less than the value, as an unsigned integer.
  uint64_t bound(const Value* value) const;
  bool nonNegative(const Value* value) const { return bound(value) <= allBits(value->type) >> 1; }

  ir::Kernel& kernel_;
  const Inst* original_ = nullptr;
  ir::Region* out_ = nullptr;
  std::vector<analysis::Range> ranges_;  ///< By value, for the integers seen so far.
};

/// The value's first operand, if `op` made it.
inline ir::Value* operandOf(const ir::Value* value, ir::Op op) {
  return isFrom(value, op) ? value->def->operands.front() : nullptr;
}

}  // namespace wavelane::passes
