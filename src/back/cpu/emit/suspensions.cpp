#include "back/cpu/emit/suspensions.h"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>

#include "back/cpu/emit/emit.h"
#include "back/cpu/emit/scratch.h"

namespace wavelane::cpu {

Val Suspensions::stateField(size_t offset) {
  return l_.CreateConstGEP1_64(l_.getInt8Ty(), function_.getArg(kScratchArgument), offset);
}

void Suspensions::suspend(Suspension place) {
  l_.CreateStore(l_.getInt32(WaveState::kFirstSuspension + places_.size()), stateField(offsetof(WaveState, resumeAt)));
  l_.CreateRetVoid();
  places_.push_back(place);
  resumptions_.push_back(l_.newBlock("resume"));
  l_.SetInsertPoint(resumptions_.back());
}

void Suspensions::poll(Val changed, Suspension place) {
  // A loop that keeps changing, as one that counts its tries does, may still be waiting for another wave.
  constexpr uint32_t kMostChangesInCall = 64;
  Val counter = stateField(offsetof(WaveState, changes));
  Val changes = l_.CreateAdd(l_.CreateLoad(l_.getInt32Ty(), counter), l_.CreateZExt(changed, l_.getInt32Ty()));
  l_.CreateStore(changes, counter);
  Val goesOn = l_.CreateAnd(changed, l_.CreateICmpULT(changes, l_.getInt32(kMostChangesInCall)));
  llvm::BasicBlock* pause = l_.newBlock();
  llvm::BasicBlock* next = l_.newBlock();
  l_.CreateCondBr(goesOn, next, pause);
  l_.SetInsertPoint(pause);
  suspend(place);
  l_.CreateBr(next);
  l_.SetInsertPoint(next);
}

void Suspensions::finish(CodeDescription& code) {
  llvm::Instruction* start = function_.getEntryBlock().getTerminator();
  l_.SetInsertPoint(start);
  Val resumeAt = stateField(offsetof(WaveState, resumeAt));
  Val place = l_.CreateLoad(l_.getInt32Ty(), resumeAt);
  // Only a suspension overwrites this.
  l_.CreateStore(l_.getInt32(WaveState::kFinished), resumeAt);
  llvm::SwitchInst* jump = l_.CreateSwitch(place, start->getSuccessor(0));
  for (size_t i = 0; i < resumptions_.size(); ++i)
    jump->addCase(l_.getInt32(WaveState::kFirstSuspension + i), resumptions_[i]);
  start->eraseFromParent();

  Scratch frame(function_, code.scratchBytes);
  for (llvm::AllocaInst* slot : kept_) frame.move(*slot);
  const llvm::DominatorTree dominators(function_);
  for (llvm::Instruction* value : llvm::to_vector(llvm::make_pointer_range(llvm::instructions(function_)))) {
    frame.spill(*value, [&](const llvm::Instruction& use) {
      return !dominators.dominates(value->getParent(), use.getParent());
    });
  }
  frame.limitAlignments();
  code.scratchBytes = frame.bytes();
  code.suspensions = places_;
}

}  // namespace wavelane::cpu
