// Makes a kernel resumable: a coroutine whose frame is its wave's scratch memory.
//
// To suspend, the code notes where it is and returns. The next call jumps from the entry straight to that place, past
// the instructions that ran in earlier calls. So whatever outlives a suspension must be in the frame. Private variables
// are there anyway. The stack slots of the open constructs are moved there. And a value is stored there if its
// definition no longer dominates one of its uses, which is exactly when some call can reach the use without it.
#pragma once

#include <vector>

#include "back/cpu/dispatch/description.h"
#include "back/cpu/emit/lanes.h"

namespace wavelane::cpu {

class Suspensions {
 public:
  Suspensions(Lanes& lanes, llvm::Function& function) : l_(lanes), function_(function) {}

  /// Returns from the kernel. What is emitted next runs when it resumes.
  void suspend(Suspension place);
  /// Counts a turn of a polling loop. Suspends unless it `changed`, and now and then even if it did.
  void poll(Val changed, Suspension place);
  /// The stack slot is in use across a suspension.
  void keep(llvm::AllocaInst* slot) { kept_.push_back(slot); }

  /// Once the function is complete. Adds the places and the frame's growth to `code`.
  void finish(CodeDescription& code);

 private:
  Val stateField(size_t offset);

  Lanes& l_;
  llvm::Function& function_;
  std::vector<Suspension> places_;
  std::vector<llvm::BasicBlock*> resumptions_;
  std::vector<llvm::AllocaInst*> kept_;
};

}  // namespace wavelane::cpu
