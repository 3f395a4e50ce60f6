// Carries out the plan of stages.h, which also says why it is safe. Each stage becomes a loop over steps, and a value
// that outlives its stage is computed again or kept in a slot.
#include "back/cpu/wave/split_stages.h"

#include <fmt/core.h>

#include <utility>

#include "back/cpu/wave/queries.h"
#include "back/cpu/wave/stages.h"
#include "back/cpu/wave/steps.h"
#include "passes/rewrite.h"

namespace wavelane::cpu {
namespace {

using namespace ir;
using analysis::Uniformity;

void replaceIds(Region& region, const StepIds& ids, passes::Substitution& replaced) {
  std::erase_if(region, [&](Inst* inst) {
    replaced.apply(*inst);
    for (Region& nested : inst->regions) replaceIds(nested, ids, replaced);
    Value* id = ids.replacement(*inst);
    if (id != nullptr) replaced.set(inst->result(), id);
    return id != nullptr;
  });
}

void emitStep(Builder& b, Inst* body, const StepIds& ids) {
  passes::Substitution replaced;
  replaceIds(body->regions[0], ids, replaced);
  b.when(ids.occupied(), [&] { b.append(body); });
}

// Threads that share nothing may run in any order. Row by row across the whole run streams through memory.
void wrapIndependentThreads(Kernel& kernel, const Layout& layout, Builder& b, Inst* body) {
  const auto runStep = [&](Value* firstGroup, Value* step, Value* row) {
    emitStep(b, body, StepIds(b, layout, firstGroup, step, row));
  };
  const auto count = [&](unsigned end, const std::function<void(Value*)>& inside) {
    countedLoop(b, b.u32(0), b.u32(end), inside);
  };
  const bool groupAtATime = std::ranges::count(kernel.variables, Space::GroupShared, &Variable::space) != 0;
  if (groupAtATime || (layout.rowSlots % layout.lanes != 0 && layout.lanes % layout.rowSlots != 0)) {
    forEachPack(b, layout,
                [&](Value* group) { count(layout.steps(), [&](Value* step) { runStep(group, step, nullptr); }); });
  } else if (layout.rowSlots <= layout.lanes) {
    count(layout.steps(),
          [&](Value* step) { forEachPack(b, layout, [&](Value* group) { runStep(group, step, nullptr); }); });
  } else {
    count(layout.rows, [&](Value* row) {
      forEachPack(b, layout, [&](Value* group) {
        count(layout.rowSlots / layout.lanes, [&](Value* step) { runStep(group, step, row); });
      });
    });
  }
}

class Splitter {
 public:
  Splitter(Kernel& kernel, const Layout& layout)
      : kernel_(kernel), layout_(layout), stages_(kernel, layout), uniform_(stages_.uniformity()), b_(kernel) {}

  void run(Inst* body) {
    for (uint32_t i = 0; i < kernel_.variables.size(); ++i) {
      Variable& variable = kernel_.variables[i];
      const bool perStep = variable.space == Space::Private && stages_.outlivesStage(i) && layout_.steps() > 1;
      elementsPerStep_.push_back(perStep ? variable.count() : 0);
      if (elementsPerStep_[i] == 0) continue;
      variable.name = "step[]." + variable.name;
      variable.dimensions.insert(variable.dimensions.begin(), layout_.steps());
    }
    parked_ = addStepArray("parked", Type::I32);
    b_ = Builder(kernel_);
    forEachPack(b_, layout_, [&](Value* firstGroup) {
      firstGroup_ = firstGroup;
      if (stages_.parksThreads()) {
        forEachStep(nullptr, [&](Value* step, const StepIds& ids) {
          b_.store(parked_, step, {b_(Op::Select, ids.occupied(), b_.u32(0), b_.u32(UINT32_MAX))});
        });
      }
      emitConstruct(*body);
    });
  }

 private:
  /// What is being built for one stage.
  struct Stage {
    Value* step;
    const StepIds& ids;
    Inst* body;
    Cloner cloner;
    std::unordered_set<const Value*> available;
  };

  uint32_t addStepArray(const std::string& name, Type type) {
    return b_.addVariable(
        {.name = name + "[]", .scalar = scalarOf(type), .dimensions = {layout_.steps()}, .location = b_.location});
  }

  uint32_t slotVariable(const Value* value) {
    const auto [entry, isNew] = slotVariables_.try_emplace(stages_.slotOf(value));
    if (isNew) entry->second = addStepArray(fmt::format("{}{}", kSlotPrefix, slotVariables_.size()), value->type);
    return entry->second;
  }

  void forEachStep(Value* end, const std::function<void(Value*, const StepIds&)>& body) {
    countedLoop(b_, b_.u32(0), end != nullptr ? end : b_.u32(layout_.steps()),
                [&](Value* step) { body(step, StepIds(b_, layout_, firstGroup_, step)); });
  }

  Values uniformOnly(const Values& values, const Values& receivers) {
    Values kept;
    for (size_t i = 0; i < values.size(); ++i) {
      if (!uniform_.varies(receivers[i])) kept.push_back(forPack_(values[i]));
    }
    return kept;
  }

  void mapUniform(const Values& originals, const Values& replacements) {
    size_t next = 0;
    for (const Value* original : originals) {
      if (!uniform_.varies(original)) forPack_.set(original, replacements[next++]);
    }
  }

  static const Values& receiversOf(const Inst& inst) {
    return inst.op == Op::Loop    ? inst.parameters
           : inst.op == Op::Break ? inst.target->results
                                  : inst.target->parameters;
  }

  bool needsCopy(const Value* from, const Value* to) const {
    return uniform_.varies(to) && stages_.slotOf(from) != stages_.slotOf(to);
  }

  // ---- Control flow of the pack

  void emitConstruct(Inst& original) {
    const auto region = [&](size_t index) {
      return [&, index](Inst* construct) {
        constructs_[&original] = construct;
        if (construct->op == Op::Loop) construct->hint = Hint::DontUnroll;
        mapUniform(original.parameters, construct->parameters);
        for (size_t i = 0; index == 0 && i < original.results.size(); ++i) {
          const Value* result = original.results[i];
          if (!uniform_.varies(result)) construct->results.push_back(kernel_.newValue(result->type, construct));
        }
        const Region& contents = original.regions[index];
        if (original.op == Op::Loop && stages_.mayHaveParkedThreads(*contents.front())) leaveIfAllParked();
        emitRegion(contents);
        return Values{};
      };
    };
    const bool diverges = uniform_.diverges(&original);
    if (diverges) divergent_.push_back(&original);
    b_.location = original.location;
    const Inst* construct = original.op == Op::Block ? b_.block(region(0))
                            : original.op == Op::If
                                ? b_.branch(forPack_(original.condition()), region(0), region(1))
                                : b_.loop(uniformOnly(original.operands, original.parameters), region(0));
    mapUniform(original.results, construct->results);
    if (!diverges) return;
    divergent_.pop_back();
    if (stages_.parksThreads() && &original != root_) wake(original);
  }

  Value* ticketOf(const Inst& construct) const { return b_.u32(construct.id + 1); }

  void wake(const Inst& construct) {
    forEachStep(nullptr, [&](Value* step, const StepIds&) {
      Value* ticket = b_.load(parked_, step)[0];
      b_.store(parked_, step, {b_(Op::Select, b_(Op::IEq, ticket, ticketOf(construct)), b_.u32(0), ticket)});
    });
  }

  void leaveIfAllParked() {
    Inst* search = b_.block([&](Inst* found) {
      forEachStep(nullptr, [&](Value* step, const StepIds&) {
        Inst* any = b_.emit(Op::WaveReduce, {b_(Op::IEq, b_.load(parked_, step)[0], b_.u32(0))}, {Type::Bool});
        any->combine = Combine::Or;
        b_.exitIf(any->result(), found, {b_.boolean(false)});
      });
      return Values{b_.boolean(true)};
    });
    b_.exitIf(search->result(), constructs_.at(divergent_.back()));
  }

  void emitRegion(const Region& region) {
    Region items;
    for (Inst* inst : region) {
      if (isGroupSync(*inst)) {
        emitStage(items);
        b_.append(inst);
      } else if (has(inst->op, kConstruct) && stages_.runsForPack(*inst)) {
        if (inst->op == Op::Loop && hasCopies(*inst)) items.push_back(inst);
        emitStage(items);
        emitConstruct(*inst);
      } else if (has(inst->op, kTerminator)) {
        if (uniform_.parts(inst) || hasCopies(*inst)) items.push_back(inst);
        emitStage(items);
        emitTerminator(*inst);
      } else if (!stages_.runsForPack(*inst)) {
        if (inst->results.empty() || !stages_.isRecomputed(inst->result())) items.push_back(inst);
      } else if (isThreadId(*inst)) {
        forPack_.set(inst->result(), firstGroup_);
      } else {
        forPack_.apply(*inst);
        b_.append(inst);
      }
    }
  }

  bool hasCopies(const Inst& inst) const {
    const Values& receivers = receiversOf(inst);
    for (size_t i = 0; i < receivers.size(); ++i) {
      if (needsCopy(inst.operands[i], receivers[i])) return true;
    }
    return false;
  }

  void emitTerminator(const Inst& inst) {
    if (uniform_.parts(&inst)) return b_.exit(constructs_.at(divergent_.back()));
    b_.emit(inst.op, uniformOnly(inst.operands, receiversOf(inst)))->target = constructs_.at(inst.target);
  }

  // ---- Stages

  /// How many of the first threads can satisfy the condition, if it shows that.
  Value* threadsSatisfying(Value* condition) {
    if (condition->isConstant()) return nullptr;
    const Inst& test = *condition->def;
    if (test.op == Op::And) {
      Value* first = threadsSatisfying(test.a());
      return first != nullptr ? first : threadsSatisfying(test.b());
    }
    if (test.op != Op::ULt && test.op != Op::ULe && test.op != Op::SLt && test.op != Op::SLe && test.op != Op::IEq) {
      return nullptr;
    }
    const Value* id = test.a();
    const bool inOrder =
        isFrom(id, Op::LocalIndex) || (isFrom(id, Op::LocalId) && id->def->axis() == 0 && layout_.rows == 1);
    Value* limit = test.b();
    if (!inOrder || uniform_.varies(limit)) return nullptr;
    // A negative limit counts as a huge one, which only makes the bound loose.
    limit = b_(Op::UMin, forPack_(limit), b_.u32(kernel_.threadsPerGroup()));
    return test.op == Op::ULt || test.op == Op::SLt ? limit : b_(Op::IAdd, limit, b_.u32(1));
  }

  /// A stage that is all under `if (thread < n)` ends after the steps that hold those threads.
  Value* stepsNeeded(const Region& items) {
    const Inst& branch = *items.front();
    if (items.size() != 1 || branch.op != Op::If || !branch.results.empty()) return nullptr;
    if (branch.regions[1].size() != 1 || branch.regions[1][0]->target != &branch) return nullptr;
    Value* slots = threadsSatisfying(branch.condition());
    if (slots == nullptr) return nullptr;
    const auto divideUp = [&](Value* value, unsigned by) {
      return b_(Op::UDiv, b_(Op::IAdd, value, b_.u32(by - 1)), b_.u32(by));
    };
    if (layout_.groups > 1 || (layout_.rows > 1 && layout_.rowSlots != layout_.rowThreads)) {
      slots = b_(Op::IMul, divideUp(slots, layout_.rowThreads), b_.u32(layout_.rowSlots));
    }
    return b_(Op::UMin, divideUp(slots, layout_.lanes), b_.u32(layout_.steps()));
  }

  void emitStage(Region& pending) {
    const Region items = std::exchange(pending, {});
    if (items.empty()) return;
    b_.location = items.front()->location;
    forEachStep(stepsNeeded(items), [&](Value* step, const StepIds& ids) {
      const bool guarded = stages_.mayHaveParkedThreads(*items.front());
      b_.when(guarded ? b_(Op::IEq, b_.load(parked_, step)[0], b_.u32(0)) : ids.occupied(), [&] {
        b_.block([&](Inst* body) {
          Stage stage{step, ids, body, Cloner(kernel_), {}};
          for (Inst* item : items) emitItem(stage, *item);
          return Values{};
        });
      });
    });
  }

  /// Makes a value from outside the item usable in this stage.
  void fetch(Stage& stage, Value* value) {
    if (value->isConstant() || stage.available.contains(value)) return;
    if (!uniform_.varies(value)) {
      stage.cloner.map(value, forPack_(value));
    } else if (stages_.isRecomputed(value)) {
      if (Value* id = stage.ids.replacement(*value->def)) {
        stage.cloner.map(value, id);
      } else {
        for (Value* operand : value->def->operands) fetch(stage, operand);
        b_.append(stage.cloner.clone(*value->def));
      }
    } else if (stages_.slotOf(value) != Stages::kNoSlot) {
      stage.cloner.map(value, b_.load(slotVariable(value), stage.step)[0]);
    }
    stage.available.insert(value);
  }

  void copyToSlots(Builder& b, const Stage& stage, const Inst& original, const Values& operands) {
    const Values& receivers = receiversOf(original);
    for (size_t i = 0; i < receivers.size(); ++i) {
      if (needsCopy(original.operands[i], receivers[i])) b.store(slotVariable(receivers[i]), stage.step, {operands[i]});
    }
    if (original.op != Op::Break) return;
    if (uniform_.parts(&original)) b.store(parked_, stage.step, {ticketOf(*original.target)});
    b.exit(stage.body);
  }

  void emitItem(Stage& stage, Inst& item) {
    b_.location = item.location;
    if (has(item.op, kTerminator) || (item.op == Op::Loop && stages_.runsForPack(item))) {
      Values operands;
      for (Value* operand : item.operands) {
        fetch(stage, operand);
        operands.push_back(stage.cloner(operand));
      }
      return copyToSlots(b_, stage, item, operands);
    }
    walk(item, [&](const Inst& inst) {
      for (Value* operand : inst.operands) fetch(stage, operand);
      for (const Values* defined : {&inst.results, &inst.parameters})
        stage.available.insert(defined->begin(), defined->end());
    });
    Region copy = {stage.cloner.clone(item)};
    adapt(stage, {&item}, copy);
    replaceIds(copy, stage.ids, replacedIds_);
    for (Inst* inst : copy) b_.append(inst);
    for (Value* result : item.results) {
      if (stages_.slotOf(result) != Stages::kNoSlot) b_.store(slotVariable(result), stage.step, {stage.cloner(result)});
    }
  }

  /// In a copy of `originals`: gives each step its own long-lived arrays, and parks the threads that leave the stage.
  void adapt(const Stage& stage, const Region& originals, Region& region) {
    const Region copies = std::exchange(region, {});
    Builder b(kernel_, region);
    for (size_t i = 0; i < copies.size(); ++i) {
      Inst& inst = *copies[i];
      b.location = inst.location;
      for (size_t r = 0; r < inst.regions.size(); ++r) adapt(stage, originals[i]->regions[r], inst.regions[r]);
      if (inst.op == Op::Break && constructs_.contains(inst.target)) {
        copyToSlots(b, stage, *originals[i], inst.operands);
        continue;
      }
      if (has(inst.op, kVariable) && elementsPerStep_[inst.object] != 0) {
        if (inst.op == Op::Declare) continue;
        Value* count = b.u32(elementsPerStep_[inst.object]);
        Value* element = b(Op::IAdd, b(Op::IMul, stage.step, count), inst.element());
        inst.setOperand(Role::Element, b(Op::Select, b(Op::ULt, inst.element(), count), element, b.u32(UINT32_MAX)));
      }
      b.append(&inst);
    }
  }

  Kernel& kernel_;
  const Layout& layout_;
  const Stages stages_;
  const Uniformity& uniform_;
  const Inst* root_ = kernel_.root;
  Builder b_;
  Value* firstGroup_ = nullptr;
  uint32_t parked_ = 0;
  std::vector<uint32_t> elementsPerStep_;
  std::unordered_map<uint32_t, uint32_t> slotVariables_;
  passes::Substitution forPack_;  ///< From uniform values to those of the pack's control flow.
  passes::Substitution replacedIds_;
  std::unordered_map<const Inst*, Inst*> constructs_;
  std::vector<const Inst*> divergent_;
};

/// Gives the old root, and leaves its functions in the new one.
Inst* replaceRoot(Kernel& kernel) {
  const Region functions(kernel.functions().begin(), kernel.functions().end());
  Inst* body = std::exchange(kernel.root, kernel.newInst(Op::Block));
  body->regions[0].erase(body->regions[0].begin(), body->regions[0].begin() + std::ssize(functions));
  kernel.root->regions = {functions};
  kernel.isWaveForm = true;
  return body;
}

}  // namespace

void splitStages(Kernel& kernel, const Layout& layout) {
  if (contains(*kernel.root, isGroupSync)) {
    Splitter splitter(kernel, layout);
    splitter.run(replaceRoot(kernel));
  } else {
    Inst* body = replaceRoot(kernel);
    Builder b(kernel);
    wrapIndependentThreads(kernel, layout, b, body);
  }
  Builder(kernel).exit(kernel.root);
}

void wrapOneWave(Kernel& kernel, const Layout& layout) {
  Inst* body = replaceRoot(kernel);
  Builder b(kernel);
  Value* wave = b.u32(0);
  if (layout.steps() > 1) {
    Inst* index = b.emit(Op::WaveIndex, {}, {Type::I32});
    index->set(Immediate::Waves, layout.steps());
    wave = index->result();
  }
  emitStep(b, body, StepIds(b, layout, b.id(Op::GroupId, 0), wave));
  b.exit(kernel.root);
}

}  // namespace wavelane::cpu
