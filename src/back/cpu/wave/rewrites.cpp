#include "back/cpu/wave/rewrites.h"

#include <bit>
#include <cfloat>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "back/cpu/wave/queries.h"
#include "back/cpu/wave/steps.h"
#include "ir/builder.h"
#include "ir/evaluate.h"
#include "passes/passes.h"
#include "passes/rewrite.h"

namespace wavelane::cpu {
namespace {

using namespace ir;
using analysis::Uniformity;

using passes::rebuild;
using passes::Substitution;

bool keepsBits(Op op) { return op == Op::Select || op == Op::Bitcast || op == Op::FNeg || op == Op::FAbs; }

Value* flushed(Builder& b, Value* value) {
  Value* sign = b(Op::And, b.convert(Op::Bitcast, Type::I32, value), b.u32(1U << 31));
  return b(Op::Select, b(Op::FLt, b(Op::FAbs, value), b.f32(FLT_MIN)), b.convert(Op::Bitcast, Type::F32, sign), value);
}

/// Among the threads of a group.
Uniformity threadUniformity(const Kernel& kernel) {
  return {kernel, [&](const Inst& inst) {
            const bool varies = has(inst.op, kPerThread | kAtomic | kWave) || isIn(kernel, inst, Space::Private);
            return varies ? Uniformity::Rule::Varying : Uniformity::Rule::Operands;
          }};
}

/// Gives an instruction for the id that each new parameter stands for.
Region turnIdsIntoParameters(Kernel& kernel, Inst& function) {
  const size_t first = function.parameters.size();
  Region ids;
  Substitution renamed;
  ir::walk(function.regions[0], [&](Inst& inst) {
    renamed.apply(inst);
    if (!isThreadId(inst)) return;
    const auto isSame = [&](const Inst* id) { return id->op == inst.op && id->immediate == inst.immediate; };
    const auto index = static_cast<size_t>(std::ranges::find_if(ids, isSame) - ids.begin());
    if (index == ids.size()) {
      ids.push_back(&inst);
      function.parameters.push_back(kernel.newValue(Type::I32, &function));
    }
    renamed.set(inst.result(), function.parameters[first + index]);
  });
  walk(function, [](Inst& owner) {
    for (Region& region : owner.regions) std::erase_if(region, [](const Inst* inst) { return isThreadId(*inst); });
  });
  return ids;
}

}  // namespace

void liftSurvivingArms(Kernel& kernel) {
  std::vector<uint32_t> exits(kernel.instCount());
  ir::walk(kernel.body(), [&](const Inst& inst) {
    if (inst.op == Op::Break) ++exits[inst.target->id];
  });
  rebuild(kernel, [&](Substitution& renamed, Builder& b, Inst& inst) {
    b.append(&inst);
    if (inst.op != Op::If || exits[inst.id] != 1) return;
    for (Region& arm : inst.regions) {
      Inst* exit = arm.back();
      if (exit->target != &inst) continue;
      std::for_each(arm.begin(), arm.end() - 1, [&](Inst* lifted) { b.append(lifted); });
      renamed.set(inst.results, exit->operands);
      inst.results.clear();
      exit->operands.clear();
      arm = {exit};
    }
  });
}

bool splitMixedExits(Kernel& kernel, const Uniformity& uniformity) {
  bool changed = false;
  rebuild(kernel, [&](Substitution&, Builder& b, Inst& inst) {
    for (size_t arm = 0; inst.op == Op::If && arm < 2; ++arm) {
      const Inst& exit = *inst.regions[arm].front();
      if (exit.op != Op::Break || exit.target == &inst) continue;
      while (isFrom(inst.condition(), arm == 0 ? Op::Or : Op::And) && uniformity.varies(inst.condition())) {
        const Values& sides = inst.condition()->def->operands;
        const size_t uniform = uniformity.varies(sides[0]) ? 1 : 0;
        if (uniformity.varies(sides[uniform])) break;
        b.exitIf(arm == 0 ? sides[uniform] : b(Op::Not, sides[uniform]), exit.target, exit.operands);
        inst.setOperand(Role::Condition, sides[1 - uniform]);
        changed = true;
      }
    }
    b.append(&inst);
  });
  return changed;
}

void hoistArrayLoads(Kernel& kernel, unsigned mostLoads) {
  rebuild(kernel, [&](Substitution&, Builder& b, Inst& loop) {
    const auto nests = [&](const Inst& inst) {
      return inst.op == Op::Barrier || inst.op == Op::Call || (inst.op == Op::Loop && &inst != &loop);
    };
    if (loop.op != Op::Loop || !loop.bounded() || contains(loop, nests)) return b.append(&loop);
    std::unordered_set<const Inst*> inside;
    std::unordered_set<uint32_t> written;
    walk(loop, [&](const Inst& inst) {
      inside.insert(&inst);
      if (has(inst.op, kVariable) && has(inst.op, kWrites)) written.insert(inst.object);
    });
    size_t hoisted = 0;
    std::erase_if(loop.regions[0], [&](Inst* inst) {
      if (inst->op != Op::Load || written.contains(inst->object) || inside.contains(inst->element()->def)) return false;
      hoisted += inst->results.size();
      if (hoisted > mostLoads) return false;
      b.append(inst);
      return true;
    });
    b.append(&loop);
  });
}

void splitOddGroups(Kernel& kernel) {
  const uint32_t width = kernel.entry.groupSize[0];
  if (std::has_single_bit(width)) return;
  const auto isX = [](const Value* value, Op op) { return isFrom(value, op) && value->def->axis() == 0; };
  const auto isGroupStart = [&](const Value* value) {
    return isFrom(value, Op::IMul) && isX(value->def->a(), Op::GroupId) && value->def->b()->is(width);
  };
  const auto isDispatchId = [&](const Inst& inst) {
    return inst.op == Op::IAdd && std::ranges::any_of(inst.operands, isGroupStart) &&
           std::ranges::any_of(inst.operands, [&](const Value* value) { return isX(value, Op::LocalId); });
  };
  const auto seesItsGroup = [&](const Inst& inst) {
    if (inst.op == Op::LocalIndex || inst.op == Op::GroupCount || isGroupSync(inst) || seesWave(inst)) return true;
    if (isIn(kernel, inst, Space::GroupShared)) return true;
    if (isDispatchId(inst) || (inst.op == Op::IMul && isGroupStart(inst.result()))) return false;
    return std::ranges::any_of(inst.operands, [&](const Value* value) {
      return isGroupStart(value) || isX(value, Op::GroupId) || isX(value, Op::LocalId);
    });
  };
  if (contains(*kernel.root, seesItsGroup)) return;
  kernel.entry.groupSize[0] = 1;
  rebuild(kernel, [&](Substitution& renamed, Builder& b, Inst& inst) {
    if (!isDispatchId(inst)) return b.append(&inst);
    renamed.set(inst.result(), b.id(Op::GroupId, 0));
  });
}

void flattenSharedBranches(Kernel& kernel) {
  if (!contains(*kernel.root, isGroupSync)) return;
  const Uniformity uniformity = threadUniformity(kernel);
  const auto varies = [&](const Inst& inst) { return uniformity.anyVaries(inst.operands); };
  bool any = false;
  ir::walk(kernel.body(), [&](Inst& inst) {
    if (inst.op != Op::If || inst.results.empty() || inst.hint == Hint::Branch || contains(inst, varies)) return;
    inst.hint = Hint::Flatten;
    any = true;
  });
  if (any) passes::flattenBranches(kernel);
}

void splitCounters(Kernel& kernel) {
  std::vector<Inst*> loops;
  ir::walk(kernel.body(), [&](Inst& inst) {
    if (inst.op == Op::Loop && inst.regions[0].back()->op == Op::Continue && contains(inst, isGroupSync))
      loops.push_back(&inst);
  });
  if (loops.empty()) return;
  const Uniformity uniformity = threadUniformity(kernel);
  for (Inst* loop : loops) {
    Region& body = loop->regions[0];
    Inst& repeat = *body.back();
    Region head;
    Region tail;
    for (size_t i = 0; i < loop->parameters.size(); ++i) {
      Value* counter = loop->parameters[i];
      const Value* next = repeat.operands[i];
      if (counter->type != Type::I32 || !isFrom(next, Op::IAdd) || !uniformity.varies(loop->operands[i])) continue;
      Value* step = next->def->a() == counter ? next->def->b() : next->def->a();
      if (std::ranges::count(next->def->operands, counter) != 1 || uniformity.varies(step)) continue;
      Value* distance = kernel.newValue(Type::I32, loop);
      // The counter keeps its identity, as the result of the sum.
      Inst* sum = Builder(kernel, head).emit(Op::IAdd, {loop->operands[i], distance});
      sum->results = {counter};
      counter->def = sum;
      loop->parameters[i] = distance;
      loop->operands[i] = kernel.constant(Type::I32, 0);
      repeat.operands[i] = Builder(kernel, tail)(Op::IAdd, distance, step);
    }
    body.insert(body.end() - 1, tail.begin(), tail.end());
    body.insert(body.begin(), head.begin(), head.end());
  }
}

void passThreadIds(Kernel& kernel) {
  std::unordered_map<const Inst*, Region> idsOf;
  rebuild(kernel, [&](Substitution&, Builder& b, Inst& inst) {
    if (inst.op == Op::Function) idsOf[&inst] = turnIdsIntoParameters(kernel, inst);
    if (inst.op == Op::Call) {
      for (const Inst* id : idsOf.at(inst.target)) {
        Inst* copy = Cloner(kernel).clone(*id);
        b.append(copy);
        inst.operands.push_back(copy->result());
      }
    }
    b.append(&inst);
  });
}

bool flushDenormalsInCode(Kernel& kernel) {
  const auto computes = [](const Inst& inst) {
    return (isArithmetic(inst.op) && !keepsBits(inst.op)) ||
           isOneOf(inst.op, {Op::WaveReduce, Op::WaveCluster, Op::WavePrefix});
  };
  const auto isDouble = [](const Value* value) { return value->type == Type::F64; };
  if (!contains(*kernel.root, [&](const Inst& inst) {
        return computes(inst) &&
               (std::ranges::any_of(inst.operands, isDouble) || std::ranges::any_of(inst.results, isDouble));
      })) {
    return false;
  }
  std::unordered_set<const Value*> clean;
  rebuild(kernel, [&](Substitution& renamed, Builder& b, Inst& inst) {
    if (!computes(inst)) return b.append(&inst);
    for (Value*& operand : inst.operands) {
      if (operand->type == Type::F32 && !clean.contains(operand)) operand = flushed(b, operand);
    }
    b.append(&inst);
    if (inst.result()->type != Type::F32) return;
    Value* result = flushed(b, inst.result());
    clean.insert(result);
    renamed.set(inst.result(), result);
  });
  return true;
}

}  // namespace wavelane::cpu
