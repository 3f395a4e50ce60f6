// Control flow. A construct that the lanes go through together is ordinary branches. One that diverges runs each of
// its paths under a mask; when no lane is left on a path, control skips to the nearest place where lanes are waiting.
// So some lane is active wherever there is an effect or a loop.
#include "back/cpu/emit/emit.h"

#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

#include "back/cpu/emit/instructions.h"
#include "back/cpu/emit/presets.h"
#include "back/cpu/emit/rolled_runs.h"
#include "back/cpu/emit/suspensions.h"
#include "back/cpu/wave/queries.h"

namespace wavelane::cpu {
namespace {

using ir::Inst;
using ir::Op;
using llvm::BasicBlock;

/// Mispredicting a branch costs more than a few needless instructions.
bool isWorthSkipping(const ir::Region& arm) {
  constexpr size_t kMaxCheapInstructions = 10;
  return arm.size() > kMaxCheapInstructions || !std::ranges::all_of(arm, [](const Inst* inst) {
           return has(inst->op, ir::kPure | ir::kTerminator) || inst->op == Op::Load;
         });
}

/// Emits one function.
class ControlFlow {
 public:
  ControlFlow(llvm::Function& function, KernelModule& module)
      : function_(function),
        module_(module),
        form_(module.form),
        uniformity_(form_.uniformity),
        presets_(module.presets),
        l_(function, module.target, form_.layout),
        values_(l_, module),
        runs_(l_, module, values_),
        suspensions_(l_, function),
        cancelled_(l_.newBlock("cancelled")) {}

  void emitKernel() {
    masks_.assign(l_.layout.parts(), l_.allOn());
    emitConstruct(*form_.kernel.root);
    l_.CreateBr(cancelled_);
    l_.SetInsertPoint(cancelled_);
    l_.CreateRetVoid();
    if (form_.resumable) suspensions_.finish(module_.report.code);
  }

  void emitFunction(const Inst& inst) {
    llvm::Argument* argument = function_.getArg(kCancelArgument);
    for (unsigned p = 0; p < l_.layout.parts(); ++p) masks_.push_back(++argument);
    for (const ir::Value* parameter : inst.parameters) {
      Terms terms;
      for (unsigned p = 0; p < values_.partsOf(parameter); ++p) terms.push_back(l_.term(++argument));
      values_.define(parameter, terms);
    }
    emitConstruct(inst);
    const Vals results = registersOf(inst.results, inst.results);
    l_.CreateAggregateRet(results.data(), results.size());
    l_.SetInsertPoint(cancelled_);
    l_.CreateRet(llvm::Constant::getNullValue(function_.getReturnType()));
  }

 private:
  /// The registers of one value, in stack slots that LLVM turns back into values.
  using Slots = llvm::SmallVector<llvm::AllocaInst*, 4>;

  struct Construct {
    BasicBlock* end = nullptr;
    std::vector<Slots> results;
    Slots arrived;  ///< The lanes that have reached the end, if others may not.
    size_t loopDepth = 0;
    bool reached = false;
    BasicBlock* head = nullptr;
    std::vector<Slots> parameters;
    Slots looping;  ///< The lanes still in the loop, if some may leave early.
  };

  Slots newSlots(llvm::Type* type, unsigned count) {
    Slots slots;
    for (unsigned i = 0; i < count; ++i) slots.push_back(l_.newSlot(type));
    return slots;
  }

  Slots slotsFor(const ir::Value* value) { return newSlots(values_.registerType(value), values_.partsOf(value)); }

  /// The registers of each value, as vectors where its receiver varies.
  Vals registersOf(const ir::Values& values, const ir::Values& receivers) {
    Vals registers;
    for (size_t i = 0; i < values.size(); ++i) {
      for (unsigned p = 0; p < values_.partsOf(receivers[i]); ++p) {
        const Term term = part(values_[values[i]], p);
        registers.push_back(uniformity_.varies(receivers[i]) ? l_.vectorOf(term) : l_.scalarOf(term));
      }
    }
    return registers;
  }

  void leaveIfCancelled(BasicBlock* otherwise) {
    Val flag = l_.CreateLoad(l_.getInt8Ty(), function_.getArg(kCancelArgument), /*isVolatile=*/true);
    l_.CreateCondBr(l_.CreateIsNotNull(flag), cancelled_, otherwise,
                    llvm::MDBuilder(l_.getContext()).createUnlikelyBranchWeights());
  }

  /// A function runs under its caller's masks.
  void emitCall(const Inst& inst) {
    Vals arguments;
    for (unsigned i = 0; i <= kCancelArgument; ++i) arguments.push_back(function_.getArg(i));
    arguments.append(masks_);
    arguments.append(registersOf(inst.operands, inst.target->parameters));
    llvm::CallInst* call = l_.CreateCall(module_.functions.at(inst.target), arguments);
    call->setCallingConv(llvm::CallingConv::Fast);
    unsigned next = 0;
    for (const ir::Value* result : inst.results) {
      Terms terms;
      for (unsigned p = 0; p < values_.partsOf(result); ++p)
        terms.push_back(l_.term(l_.CreateExtractValue(call, next++)));
      values_.define(result, terms);
    }
    BasicBlock* after = l_.newBlock();
    leaveIfCancelled(after);
    l_.SetInsertPoint(after);
  }

  void emitDefinition(const Inst& inst) {
    std::vector<llvm::Type*> parameters(l_.layout.parts(), l_.maskType());
    std::vector<llvm::Type*> results;
    const auto add = [&](std::vector<llvm::Type*>& types, const ir::Values& values) {
      for (const ir::Value* value : values)
        types.insert(types.end(), values_.partsOf(value), values_.registerType(value));
    };
    add(parameters, inst.parameters);
    add(results, inst.results);
    llvm::Function& defined =
        module_.addFunction(function_.getName().str() + "." + form_.kernel.functionNames[inst.object],
                            llvm::StructType::get(l_.getContext(), results), parameters);
    defined.setLinkage(llvm::GlobalValue::InternalLinkage);
    defined.setCallingConv(llvm::CallingConv::Fast);
    module_.functions[&inst] = &defined;
    ControlFlow(defined, module_).emitFunction(inst);
  }

  Val read(llvm::AllocaInst* slot) { return l_.CreateLoad(slot->getAllocatedType(), slot); }
  Val asStored(const Term& term, const llvm::AllocaInst* slot) {
    return slot->getAllocatedType()->isVectorTy() ? l_.vectorOf(term) : l_.scalarOf(term);
  }
  void clear(const Slots& slots) {
    for (llvm::AllocaInst* slot : slots) l_.CreateStore(llvm::Constant::getNullValue(slot->getAllocatedType()), slot);
  }
  void defineFrom(const ir::Value* value, const Slots& slots) {
    Terms terms;
    for (llvm::AllocaInst* slot : slots) terms.push_back(l_.term(read(slot)));
    values_.define(value, terms);
  }

  void skipIfIdle(BasicBlock* destination) {
    Val active = nullptr;
    for (Val mask : masks_) active = l_.either(active, mask);
    BasicBlock* next = l_.newBlock();
    l_.CreateCondBr(l_.any(active), next, destination);
    l_.SetInsertPoint(next);
  }

  void emitRegion(const ir::Region& region) {
    for (auto next = region.begin(); next != region.end();) {
      if (module_.rollsRuns && isArithmetic((*next)->op)) {
        const auto end = std::find_if(next, region.end(), [](const Inst* inst) { return !isArithmetic(inst->op); });
        runs_.emit({next, end});
        next = end;
        continue;
      }
      const Inst* inst = *next;
      ++next;
      if (inst->op == Op::Function) {
        emitDefinition(*inst);
      } else if (inst->op == Op::Call) {
        emitCall(*inst);
      } else if (has(inst->op, ir::kConstruct)) {
        emitConstruct(*inst);
      } else if (inst->op == Op::Break) {
        emitBreak(*inst, masks_);
      } else if (inst->op == Op::Continue) {
        emitContinue(*inst);
      } else if (suspendsAt(*inst)) {
        emitSuspension(*inst);
      } else {
        values_.emit(*inst, masks_);
      }
    }
  }

  void emitConstruct(const Inst& inst) {
    const bool diverges = uniformity_.diverges(&inst);
    const bool leaks = uniformity_.leaks(&inst);
    const Vals entered = masks_;
    Construct& construct = constructs_[&inst];
    construct.end = l_.newBlock();
    construct.loopDepth = loopDepth_;
    for (const ir::Value* result : inst.results) construct.results.push_back(slotsFor(result));
    if (leaks) construct.arrived = newSlots(l_.maskType(), l_.layout.parts());
    if (diverges) {
      if (!presets_.has(inst)) std::ranges::for_each(construct.results, [&](const Slots& slots) { clear(slots); });
      clear(construct.arrived);
      waiting_.push_back(construct.end);
    }

    if (inst.op == Op::Block || inst.op == Op::Function) emitRegion(inst.regions[0]);
    if (inst.op == Op::If) emitBranch(inst);
    if (inst.op == Op::Loop) emitLoop(inst, construct);
    if (form_.resumable && contains(inst, [&](const Inst& nested) { return suspendsAt(nested); }))
      keepAcrossSuspensions(construct);

    construct.end->moveAfter(&function_.back());
    l_.SetInsertPoint(construct.end);
    for (size_t i = 0; i < inst.results.size(); ++i) defineFrom(inst.results[i], construct.results[i]);
    masks_ = entered;
    for (size_t i = 0; i < construct.arrived.size(); ++i) masks_[i] = read(construct.arrived[i]);
    if (diverges) waiting_.pop_back();
    if (diverges && leaks) skipIfIdle(waiting_.back());
  }

  void emitBranch(const Inst& inst) {
    const Terms condition = values_[inst.condition()];
    const Vals entered = masks_;
    if (!uniformity_.varies(inst.condition())) {
      const std::array arms = {l_.newBlock(), l_.newBlock()};
      l_.CreateCondBr(condition[0].scalar, arms[0], arms[1]);
      for (size_t arm = 0; arm < 2; ++arm) {
        l_.SetInsertPoint(arms[arm]);
        masks_ = entered;
        emitRegion(inst.regions[arm]);
      }
      return;
    }
    const size_t firstArm = presets_.firstArmOf(inst);
    for (const size_t arm : {firstArm, 1 - firstArm}) {
      if (arm == firstArm) waiting_.push_back(l_.newBlock());
      for (unsigned i = 0; i < masks_.size(); ++i) {
        Val taken = l_.vectorOf(part(condition, i));
        masks_[i] = l_.both(entered[i], arm == 0 ? taken : l_.CreateNot(taken));
      }
      const Inst& first = *inst.regions[arm].front();
      const auto reachesTarget = [&](const Inst* earlier) {
        return contains(*earlier, [&](const Inst& nested) { return nested.target == first.target; });
      };
      if (first.op == Op::Break && first.target != &inst &&
          (arm == 0 || std::ranges::none_of(inst.regions[0], reachesTarget))) {
        // The lanes that stay will overwrite what they get here, and this spares a mask.
        emitBreak(first, entered);
      } else {
        if (isWorthSkipping(inst.regions[arm])) skipIfIdle(waiting_.back());
        emitRegion(inst.regions[arm]);
      }
      if (arm == firstArm) {
        l_.SetInsertPoint(waiting_.back());
        waiting_.pop_back();
      }
    }
  }

  /// The uniform amount by which a varying parameter grows, so that it keeps its shape.
  const ir::Value* stepOf(const Inst& loop, size_t index) const {
    const ir::Value* parameter = loop.parameters[index];
    const Inst& last = *loop.regions[0].back();
    if (last.op != Op::Continue || parameter->type != ir::Type::I32 || !uniformity_.varies(parameter)) return nullptr;
    if (!isFrom(last.operands[index], Op::IAdd)) return nullptr;
    const Inst& sum = *last.operands[index]->def;
    if (sum.a() != parameter && sum.b() != parameter) return nullptr;
    const ir::Value* step = sum.a() == parameter ? sum.b() : sum.a();
    return uniformity_.varies(step) ? nullptr : step;
  }

  void emitLoop(const Inst& inst, Construct& loop) {
    for (size_t i = 0; i < inst.parameters.size(); ++i) {
      // Only the distance travelled is carried for a parameter with a uniform step.
      const bool stepped = stepOf(inst, i) != nullptr;
      const Slots& slots =
          loop.parameters.emplace_back(stepped ? newSlots(l_.getInt32Ty(), 1) : slotsFor(inst.parameters[i]));
      for (unsigned p = 0; p < slots.size(); ++p)
        l_.CreateStore(asStored(stepped ? Term{} : part(values_[inst.operands[i]], p), slots[p]), slots[p]);
    }
    if (uniformity_.diverges(&inst) || uniformity_.leaks(&inst))
      loop.looping = newSlots(l_.maskType(), l_.layout.parts());
    for (size_t i = 0; i < loop.looping.size(); ++i) l_.CreateStore(masks_[i], loop.looping[i]);
    loop.head = l_.newBlock("loop");
    l_.CreateBr(loop.head);
    l_.SetInsertPoint(loop.head);
    for (size_t i = 0; i < loop.looping.size(); ++i) masks_[i] = read(loop.looping[i]);
    for (size_t i = 0; i < inst.parameters.size(); ++i) {
      if (stepOf(inst, i) == nullptr) {
        defineFrom(inst.parameters[i], loop.parameters[i]);
        continue;
      }
      Terms terms = values_[inst.operands[i]];
      Val travelled = read(loop.parameters[i][0]);
      for (Term& term : terms) term.scalar = term.scalar != nullptr ? l_.CreateAdd(term.scalar, travelled) : travelled;
      values_.define(inst.parameters[i], terms);
    }
    ++loopDepth_;
    emitRegion(inst.regions[0]);
    --loopDepth_;
  }

  void emitContinue(const Inst& inst) {
    const Construct& loop = constructs_[inst.target];
    for (size_t i = 0; i < inst.operands.size(); ++i) {
      const Slots& slots = loop.parameters[i];
      if (const ir::Value* step = stepOf(*inst.target, i)) {
        l_.CreateStore(l_.CreateAdd(read(slots[0]), l_.scalarOf(values_[step][0])), slots[0]);
        continue;
      }
      for (unsigned p = 0; p < slots.size(); ++p)
        l_.CreateStore(asStored(part(values_[inst.operands[i]], p), slots[p]), slots[p]);
    }
    for (size_t i = 0; i < loop.looping.size(); ++i) l_.CreateStore(masks_[i], loop.looping[i]);
    if (inst.target->bounded()) {
      l_.CreateBr(loop.head);
      return;
    }
    leaveIfCancelled(loop.head);
  }

  bool suspendsAt(const Inst& inst) const {
    return inst.op == Op::Poll || (form_.resumable && isGroupSync(inst) && form_.layout.steps() > 1);
  }

  void emitSuspension(const Inst& inst) {
    using Kind = Suspension::Kind;
    if (inst.op == Op::Barrier) {
      values_.emit(inst, masks_);
      suspensions_.suspend({Kind::Barrier});
      return;
    }
    Val changed = nullptr;
    for (unsigned i = 0; i < masks_.size(); ++i)
      changed = l_.either(changed, l_.both(masks_[i], l_.vectorOf(part(values_[inst.condition()], i))));
    const Kind kind = inst.pollsResource() ? Kind::PollsResource : Kind::PollsGroupShared;
    suspensions_.poll(l_.any(changed), {kind, inst.location.raw});
  }

  void keepAcrossSuspensions(const Construct& construct) {
    const auto keep = [&](const Slots& slots) {
      for (llvm::AllocaInst* slot : slots) suspensions_.keep(slot);
    };
    std::ranges::for_each(construct.results, keep);
    std::ranges::for_each(construct.parameters, keep);
    keep(construct.arrived);
    keep(construct.looping);
  }

  /// The results are set in the lanes of `written`, which has none that reached the target before.
  void emitBreak(const Inst& inst, const Vals& written) {
    Construct& target = constructs_[inst.target];
    const bool diverges = uniformity_.diverges(inst.target);
    const bool othersMayBeThere = diverges && (std::exchange(target.reached, true) || loopDepth_ > target.loopDepth);
    for (size_t i = 0; i < inst.operands.size(); ++i) {
      const bool blends = othersMayBeThere && !presets_.holdsPreset(inst, i);
      for (unsigned p = 0; p < target.results[i].size(); ++p) {
        llvm::AllocaInst* slot = target.results[i][p];
        Val value = asStored(part(values_[inst.operands[i]], p), slot);
        l_.CreateStore(blends ? l_.blend(written[p], value, read(slot)) : value, slot);
      }
    }
    for (size_t p = 0; p < target.arrived.size(); ++p) {
      l_.CreateStore(othersMayBeThere ? l_.CreateOr(masks_[p], read(target.arrived[p])) : masks_[p], target.arrived[p]);
    }
    l_.CreateBr(diverges ? waiting_.back() : target.end);
  }

  llvm::Function& function_;
  KernelModule& module_;
  const WaveForm& form_;
  const analysis::Uniformity& uniformity_;
  const Presets& presets_;
  Lanes l_;
  Instructions values_;
  RolledRuns runs_;
  Suspensions suspensions_;
  Vals masks_;
  std::unordered_map<const Inst*, Construct> constructs_;
  /// Where lanes are waiting, innermost last.
  std::vector<BasicBlock*> waiting_;
  BasicBlock* cancelled_;
  size_t loopDepth_ = 0;
};

}  // namespace

Report emitKernel(llvm::Module& module, const std::string& name, const WaveForm& form, const Target& target) {
  KernelModule kernel(module, form, target);
  ControlFlow(kernel.addFunction(name, llvm::Type::getVoidTy(module.getContext()), {}), kernel).emitKernel();
  return std::move(kernel.report);
}

}  // namespace wavelane::cpu
