#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/IR/IRBuilder.h>

namespace wavelane::cpu {

/// Moves stack slots and values of a finished kernel to the end of its scratch memory.
class Scratch {
 public:
  /// `bytes` are in use already.
  Scratch(llvm::Function& kernel, size_t bytes) : kernel_(kernel), bytes_(bytes) {}

  size_t bytes() const { return bytes_; }

  void move(llvm::AllocaInst& slot);
  /// Stores the value where it is defined, and loads it again for each use that `needsReload` picks. That is given the
  /// instruction before which the operand must be ready.
  void spill(llvm::Instruction& value, llvm::function_ref<bool(const llvm::Instruction&)> needsReload);
  /// Call this last. A value of two registers asks for more alignment than the scratch memory gives.
  void limitAlignments();

 private:
  size_t reserve(llvm::Type* type);
  llvm::Value* at(llvm::IRBuilder<>& b, size_t offset) const;

  llvm::Function& kernel_;
  size_t bytes_;
};

}  // namespace wavelane::cpu
