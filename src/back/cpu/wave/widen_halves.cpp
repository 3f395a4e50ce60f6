#include "back/cpu/wave/widen_halves.h"

#include <utility>

#include "back/cpu/wave/queries.h"
#include "passes/rewrite.h"

namespace wavelane::cpu {
namespace {

using namespace ir;

bool isHalf(const Value* value) { return value->type == Type::F16; }

/// Whether it is arithmetic on halves that may work on f32 instead.
bool isRelaxed(const Inst& inst) {
  if (isOneOf(inst.op, {Op::WaveRead, Op::WaveFirst})) return isHalf(inst.result());
  return isArithmetic(inst.op) && !inst.precise && inst.operandType() == Type::F16 && !has(inst.op, kConverts);
}

bool rounds(Op op) { return isOneOf(op, {Op::FAdd, Op::FSub, Op::FMul, Op::FDiv, Op::Fma, Op::Sqrt}); }

/// The values that take an instruction's operands, if it only passes them on.
const Values* receiversOf(const Inst& inst) {
  if (inst.op == Op::Loop) return &inst.parameters;
  if (inst.op == Op::Continue) return &inst.target->parameters;
  return inst.op == Op::Break && inst.target->op != Op::Function ? &inst.target->results : nullptr;
}

class Widener {
 public:
  explicit Widener(Kernel& kernel)
      : kernel_(kernel),
        isWide_(kernel.variables.size()),
        holdsUnrounded_(kernel.variables.size()),
        isUnrounded_(kernel.valueCount()) {}

  void run() {
    chooseVariables();
    while (findUnrounded()) {
    }
    rewrite(kernel_.body());
    for (size_t i = 0; i < isWide_.size(); ++i) {
      if (isWide_[i]) kernel_.variables[i].scalar = ScalarType::Float32;
    }
  }

 private:
  /// A variable stays narrow if the bits of what is loaded from it are wanted.
  void chooseVariables() {
    for (size_t i = 0; i < isWide_.size(); ++i)
      isWide_[i] = kernel_.variables[i].type() == Type::F16 && kernel_.variables[i].space != Space::Constant;
    ir::walk(kernel_.body(), [&](const Inst& inst) {
      if (inst.op == Op::Atomic) isWide_[inst.object] = false;
      if (!isOneOf(inst.op, {Op::Bitcast, Op::BufferStore, Op::WaveMultiply})) return;
      for (const Value* operand : inst.operands) {
        if (isFrom(operand, Op::Load)) isWide_[operand->def->object] = false;
      }
    });
  }

  bool isUnrounded(const Value* value) const { return !value->isConstant() && isUnrounded_[value->id]; }
  bool accessesWideVariable(const Inst& inst) const { return has(inst.op, kVariable) && isWide_[inst.object]; }

  /// One round of finding the values that may have more bits than an f16. Gives whether it found any.
  bool findUnrounded() {
    bool found = false;
    const auto mark = [&](std::vector<bool>& flags, uint32_t index) {
      found |= !flags[index];
      flags[index] = true;
    };
    ir::walk(kernel_.body(), [&](const Inst& inst) {
      const bool takesOne = std::ranges::any_of(inst.operands, [&](const Value* value) { return isUnrounded(value); });
      if (isRelaxed(inst) && isHalf(inst.result()) && (takesOne || rounds(inst.op)))
        mark(isUnrounded_, inst.result()->id);
      if (accessesWideVariable(inst) && takesOne) mark(holdsUnrounded_, inst.object);
      if (accessesWideVariable(inst) && holdsUnrounded_[inst.object]) {
        for (const Value* result : inst.results) mark(isUnrounded_, result->id);
      }
      const Values* receivers = receiversOf(inst);
      for (size_t i = 0; receivers != nullptr && i < receivers->size(); ++i) {
        if (isUnrounded(inst.operands[i])) mark(isUnrounded_, (*receivers)[i]->id);
      }
    });
    return found;
  }

  /// The values keep their identity and change their type. Each use that needs an f16 gets a conversion of its own,
  /// which value numbering then shares.
  void widen(const Values& values) {
    for (Value* value : values) {
      if (!isHalf(value)) continue;
      value->type = Type::F32;
      widened_[value->id] = true;
    }
  }

  bool wasWidened(const Value* value) const { return value->id < widened_.size() && widened_[value->id]; }

  void rewrite(Region& region) {
    Builder b(kernel_, region);
    for (Inst* inst : std::exchange(region, {})) {
      b.location = inst->location;
      const bool extends = inst->op == Op::FConvert && inst->result()->type == Type::F32;
      if (extends && wasWidened(inst->a()) && !isUnrounded(inst->a())) {
        exact_.set(inst->result(), inst->a());
        continue;
      }
      const bool takesWide = relaxed_[inst->id] || accessesWideVariable(*inst) || receiversOf(*inst) != nullptr;
      for (Value*& operand : inst->operands) {
        if (takesWide && isHalf(operand)) operand = b.convert(Op::FConvert, Type::F32, operand);
        if (!takesWide && wasWidened(operand)) operand = b.convert(Op::FConvert, Type::F16, operand);
      }
      exact_.apply(*inst);
      if (takesWide || (has(inst->op, kConstruct) && inst->op != Op::Function)) {
        widen(inst->parameters);
        widen(inst->results);
      }
      for (Region& nested : inst->regions) rewrite(nested);
      b.append(inst);
    }
  }

  static std::vector<bool> findRelaxed(const Kernel& kernel) {
    std::vector<bool> relaxed(kernel.instCount());
    ir::walk(kernel.body(), [&](const Inst& inst) { relaxed[inst.id] = isRelaxed(inst); });
    return relaxed;
  }

  Kernel& kernel_;
  const std::vector<bool> relaxed_ = findRelaxed(kernel_);
  std::vector<bool> isWide_;  ///< By variable, as is the next.
  std::vector<bool> holdsUnrounded_;
  std::vector<bool> isUnrounded_;  ///< By value, as is the next.
  std::vector<bool> widened_ = std::vector<bool>(kernel_.valueCount());
  passes::Substitution exact_;  ///< From an f16's conversion to f32, to the f32 that carries it.
};

}  // namespace

bool widenHalves(Kernel& kernel) {
  const auto computes = [](const Inst& inst) {
    return (isRelaxed(inst) && isArithmetic(inst.op)) || (inst.op == Op::FConvert && isHalf(inst.a()));
  };
  const bool allowed = kernel.memoryModel != MemoryModel::Direct3D && (kernel.floats.preservesSpecialValues & 16) == 0;
  if (!allowed || !contains(*kernel.root, computes)) return false;
  Widener(kernel).run();
  return true;
}

}  // namespace wavelane::cpu
