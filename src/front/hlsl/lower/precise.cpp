// `precise` forbids fusing and reordering in everything that a value depends on. This finds that backward slice.
//
// The slice starts at the precise values, and at the writes to precise variables, members and resources, which
// lowering has marked. A value depends on:
//
//   - the operands of the instruction that computes it;
//   - if it is read from memory, every write to that component of the variable, or to that resource;
//   - if it leaves a construct or goes round a loop, each Break or Continue that carries it;
//   - if it is a function's parameter, what every call passes;
//   - the conditions that decide whether any of those writes and jumps runs.
//
// The order of the instructions is ignored, so the slice may be too large. That costs only speed: an instruction that
// is precise without need still gives a result that was allowed.
#include "front/hlsl/lower/precise.h"

#include <algorithm>
#include <utility>

namespace wavelane::hlsl {
namespace {

using ir::Inst;
using ir::Op;
using ir::Value;
using Insts = std::vector<Inst*>;

class Slice {
 public:
  explicit Slice(ir::Kernel& kernel)
      : positions_(kernel.instCount()),
        variableWrites_(kernel.variables.size()),
        resourceWrites_(kernel.entry.resources.size()),
        seen_(kernel.valueCount()) {
    index(*kernel.root);
  }

  void add(Value* value) {
    if (value->isConstant() || seen_[value->id]) return;
    seen_[value->id] = true;
    values_.push_back(value);
  }

  void addWrite(Inst& write) {
    for (Value* operand : write.operands) add(operand);
    addControl(write);
  }

  void addVariable(uint32_t variable) {
    for (Insts& writes : variableWrites_[variable]) addWrites(writes);
  }

  void close() {
    while (!values_.empty() || !controlled_.empty()) {
      if (values_.empty()) {
        Inst* inst = controlled_.back();
        controlled_.pop_back();
        followControl(*inst);
      } else {
        Value* value = values_.back();
        values_.pop_back();
        follow(*value);
      }
    }
  }

 private:
  /// Where an instruction stands in the tree of constructs.
  struct Position {
    Inst* parent = nullptr;
    Insts breaks;   ///< Those that leave it.
    Insts entries;  ///< The Continues that repeat it, or the Calls of it.
    bool controlled = false;
    bool entered = false;
  };

  void index(Inst& construct) {
    for (const ir::Region& region : construct.regions) {
      for (Inst* inst : region) {
        positions_[inst->id].parent = &construct;
        if (inst->op == Op::Break) positions_[inst->target->id].breaks.push_back(inst);
        if (inst->op == Op::Continue || inst->op == Op::Call) positions_[inst->target->id].entries.push_back(inst);
        if (has(inst->op, ir::kWrites)) indexWrite(*inst);
        index(*inst);
      }
    }
  }

  void indexWrite(Inst& write) {
    if (has(write.op, ir::kResource)) resourceWrites_[write.object].push_back(&write);
    if (write.op != Op::Store && write.op != Op::Atomic) return;
    const size_t components = write.op == Op::Store ? write.data().size() : 1;
    for (size_t i = 0; i < components; ++i) variableWrites_[write.object][write.component() + i].push_back(&write);
  }

  /// Empties the list, so that no write is added twice.
  void addWrites(Insts& writes) {
    for (Inst* write : std::exchange(writes, {})) addWrite(*write);
  }

  void addControl(Inst& inst) {
    if (!std::exchange(positions_[inst.id].controlled, true)) controlled_.push_back(&inst);
  }

  /// An instruction runs if the construct around it does, chooses its arm, and is not left first.
  void followControl(const Inst& inst) {
    Inst* construct = positions_[inst.id].parent;
    if (construct == nullptr || std::exchange(positions_[construct->id].entered, true)) return;
    if (construct->op == Op::If) add(construct->condition());
    for (Inst* jump : positions_[construct->id].breaks) addControl(*jump);
    addControl(*construct);
    if (construct->op != Op::Function) return;
    for (Inst* call : positions_[construct->id].entries) addControl(*call);
  }

  void followJumps(const Insts& jumps, size_t operand) {
    for (Inst* jump : jumps) {
      add(jump->operands[operand]);
      addControl(*jump);
    }
  }

  void follow(const Value& value) {
    Inst& inst = *value.def;
    const size_t result = std::ranges::find(inst.results, &value) - inst.results.begin();
    if (result == inst.results.size()) {
      const size_t parameter = std::ranges::find(inst.parameters, &value) - inst.parameters.begin();
      if (inst.op == Op::Loop) add(inst.operands[parameter]);
      return followJumps(positions_[inst.id].entries, parameter);
    }
    if (has(inst.op, ir::kConstruct)) return followJumps(positions_[inst.id].breaks, result);
    if (inst.op == Op::Call) return followJumps(positions_[inst.target->id].breaks, result);

    inst.precise = true;
    for (Value* operand : inst.operands) add(operand);
    if (has(inst.op, ir::kPure)) return;
    addControl(inst);
    if (has(inst.op, ir::kVariable)) addWrites(variableWrites_[inst.object][inst.component() + result]);
    if (has(inst.op, ir::kResource)) addWrites(resourceWrites_[inst.object]);
  }

  std::vector<Position> positions_;                   ///< By instruction.
  std::vector<std::array<Insts, 4>> variableWrites_;  ///< By variable and component.
  std::vector<Insts> resourceWrites_;
  std::vector<bool> seen_;  ///< By value.
  ir::Values values_;       ///< In the slice, and still to be followed.
  Insts controlled_;        ///< Likewise, those of which it matters whether they run.
};

}  // namespace

void spreadPrecise(ir::Kernel& kernel, const Origins& origins) {
  Insts writes;
  ir::walk(kernel.body(), [&](Inst& inst) {
    if (inst.precise && has(inst.op, ir::kWrites) && inst.op != Op::Call) writes.push_back(&inst);
  });
  if (writes.empty() && origins.preciseValues.empty() && origins.preciseVariables.empty()) return;
  Slice slice(kernel);
  for (Inst* write : writes) slice.addWrite(*write);
  for (Value* value : origins.preciseValues) slice.add(value);
  for (uint32_t variable : origins.preciseVariables) slice.addVariable(variable);
  slice.close();
}

}  // namespace wavelane::hlsl
