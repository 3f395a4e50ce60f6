// Control flow. A construct that the lanes go through together is ordinary branches. One that diverges runs each of
// its paths under a mask; when no lane is left on a path, control skips to the nearest place where lanes are waiting.
// So some lane is active wherever there is an effect or a loop.
#include "back/cpu/emit/emit.h"

#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

#include "back/cpu/emit/instructions.h"
#include "back/cpu/emit/suspensions.h"
#include "back/cpu/wave/polling.h"
#include "back/cpu/wave/queries.h"
#include "back/cpu/wave/steps.h"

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

class ControlFlow {
 public:
  ControlFlow(llvm::Function& function, const WaveForm& form, const Target& target, Report& report)
      : function_(function),
        form_(form),
        uniformity_(form.uniformity),
        l_(function, target, form.layout),
        values_(l_, function, form, report),
        suspensions_(l_, function),
        report_(report) {}

  void emit() {
    masks_.assign(l_.layout.parts(), l_.allOn());
    return_ = l_.newBlock("return");
    emitConstruct(*form_.kernel.root);
    l_.CreateBr(return_);
    l_.SetInsertPoint(return_);
    l_.CreateRetVoid();
    if (form_.resumable) suspensions_.finish(report_.code);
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

  Slots slotsFor(const ir::Value* value) {
    llvm::Type* type = l_.scalarType(value->type);
    if (uniformity_.varies(value)) type = value->type == ir::Type::Bool ? l_.maskType() : l_.vectorType(type);
    return newSlots(type, values_.partsOf(value));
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
    for (const Inst* inst : region) {
      if (has(inst->op, ir::kConstruct)) {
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
      for (const Slots& slots : construct.results) clear(slots);
      clear(construct.arrived);
      waiting_.push_back(construct.end);
    }

    if (inst.op == Op::Block) emitRegion(inst.regions[0]);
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
    const Terms condition = values_[inst.operands[0]];
    const Vals entered = masks_;
    if (!uniformity_.varies(inst.operands[0])) {
      const std::array arms = {l_.newBlock(), l_.newBlock()};
      l_.CreateCondBr(condition[0].scalar, arms[0], arms[1]);
      for (size_t arm = 0; arm < 2; ++arm) {
        l_.SetInsertPoint(arms[arm]);
        masks_ = entered;
        emitRegion(inst.regions[arm]);
      }
      return;
    }
    for (size_t arm = 0; arm < 2; ++arm) {
      if (arm == 0) waiting_.push_back(l_.newBlock());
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
      if (arm == 0) {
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
    const ir::Values& terms = last.operands[index]->def->operands;
    const ir::Value* step = terms[0] == parameter ? terms[1] : terms[1] == parameter ? terms[0] : nullptr;
    return step != nullptr && !uniformity_.varies(step) ? step : nullptr;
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
    if (inst.target->immediate == kBoundedLoop) {
      l_.CreateBr(loop.head);
      return;
    }
    Val cancelled =
        l_.CreateIsNotNull(l_.CreateLoad(l_.getInt8Ty(), function_.getArg(kCancelArgument), /*isVolatile=*/true));
    l_.CreateCondBr(cancelled, return_, loop.head, llvm::MDBuilder(l_.getContext()).createUnlikelyBranchWeights());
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
      changed = l_.either(changed, l_.both(masks_[i], l_.vectorOf(part(values_[inst.operands[0]], i))));
    const Kind kind = inst.immediate == kPollsResource ? Kind::PollsResource : Kind::PollsGroupShared;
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
      for (unsigned p = 0; p < target.results[i].size(); ++p) {
        llvm::AllocaInst* slot = target.results[i][p];
        Val value = asStored(part(values_[inst.operands[i]], p), slot);
        l_.CreateStore(othersMayBeThere ? l_.blend(written[p], value, read(slot)) : value, slot);
      }
    }
    for (size_t p = 0; p < target.arrived.size(); ++p) {
      l_.CreateStore(othersMayBeThere ? l_.CreateOr(masks_[p], read(target.arrived[p])) : masks_[p], target.arrived[p]);
    }
    l_.CreateBr(diverges ? waiting_.back() : target.end);
  }

  llvm::Function& function_;
  const WaveForm& form_;
  const Uniformity& uniformity_;
  Lanes l_;
  Instructions values_;
  Suspensions suspensions_;
  Report& report_;
  Vals masks_;
  std::unordered_map<const Inst*, Construct> constructs_;
  /// Where lanes are waiting, innermost last.
  std::vector<BasicBlock*> waiting_;
  BasicBlock* return_ = nullptr;
  size_t loopDepth_ = 0;
};

}  // namespace

Report emitKernel(llvm::Module& module, const std::string& name, const WaveForm& form, const Target& target) {
  llvm::LLVMContext& context = module.getContext();
  llvm::Type* pointer = llvm::PointerType::getUnqual(context);
  auto* type =
      llvm::FunctionType::get(llvm::Type::getVoidTy(context), std::vector(kCancelArgument + 1, pointer), false);
  llvm::Function& function = *llvm::Function::Create(type, llvm::GlobalValue::ExternalLinkage, name, module);
  for (Argument argument : {kBindingsArgument, kRunArgument, kScratchArgument, kGroupSharedArgument})
    function.addParamAttr(argument, llvm::Attribute::NoAlias);
  for (Argument argument : {kScratchArgument, kGroupSharedArgument})
    function.addParamAttr(argument, llvm::Attribute::getWithAlignment(context, llvm::Align(host::kCacheLine)));
  function.setDoesNotThrow();
  function.addFnAttr("min-legal-vector-width", std::to_string(target.width * 32));
  function.addFnAttr("prefer-vector-width", std::to_string(target.width * 32));
  function.addFnAttr("tune-cpu", target.processor);
  function.addFnAttr("probe-stack", "inline-asm");
  function.addFnAttr("denormal-fp-math-f32", form.flushesInCode ? "ieee" : "preserve-sign");

  Report report;
  report.code.flushesDenormals = !form.flushesInCode;
  if (form.resumable) report.code.scratchBytes = host::kCacheLine;  // for the WaveState
  ControlFlow(function, form, target, report).emit();
  return report;
}

}  // namespace wavelane::cpu
