#include "back/cpu/compile/huge_kernel.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Pass.h>

#include "back/cpu/emit/scratch.h"

namespace wavelane::cpu {
namespace {

using llvm::BasicBlock;
using llvm::Instruction;

constexpr size_t kHugeBlockCount = 2500;
constexpr size_t kHugeSize = 40'000;
constexpr size_t kHugeBlock = 8000;
constexpr size_t kCutBlock = 500;
constexpr size_t kLongestLife = 2000;

/// For each block, how many instructions come before it.
llvm::DenseMap<const BasicBlock*, size_t> positionsOf(llvm::Function& kernel) {
  llvm::DenseMap<const BasicBlock*, size_t> positions;
  size_t position = 0;
  for (const BasicBlock* block : llvm::ReversePostOrderTraversal(&kernel)) {
    positions[block] = position;
    position += block->size();
  }
  return positions;
}

void cutLongBlocks(llvm::Function& kernel) {
  for (BasicBlock& block : llvm::make_early_inc_range(kernel)) {
    // From the end, so that no instruction moves twice.
    size_t length = 0;
    for (Instruction* inst = &block.back(); inst != nullptr && !llvm::isa<llvm::PHINode>(inst);) {
      Instruction* start = std::exchange(inst, inst->getPrevNode());
      // A block whose address is taken is not joined again.
      if (++length % kCutBlock == 0) llvm::BlockAddress::get(block.splitBasicBlock(start));
    }
  }
}

}  // namespace

bool isHuge(const llvm::Function& kernel) {
  return kernel.size() > kHugeBlockCount || kernel.getInstructionCount() > kHugeSize ||
         llvm::any_of(kernel, [](const BasicBlock& block) { return block.size() > kHugeBlock; });
}

void keepShortLived(llvm::Function& kernel, std::vector<llvm::AllocaInst*>& slots) {
  const auto positions = positionsOf(kernel);
  std::erase_if(slots, [&](const llvm::AllocaInst* slot) {
    size_t first = SIZE_MAX;
    size_t last = 0;
    for (const llvm::User* user : slot->users()) {
      const size_t position = positions.lookup(llvm::cast<Instruction>(user)->getParent());
      first = std::min(first, position);
      last = std::max(last, position);
    }
    return last > first && last - first > kLongestLife;
  });
}

size_t shortenLives(llvm::Function& kernel, size_t scratchBytes) {
  // Otherwise LLVM searches a loop for each of its blocks, to decide on their alignment.
  kernel.addFnAttr(llvm::Attribute::OptimizeForSize);
  Scratch scratch(kernel, scratchBytes);
  for (Instruction& inst : llvm::make_early_inc_range(kernel.getEntryBlock())) {
    if (auto* slot = llvm::dyn_cast<llvm::AllocaInst>(&inst)) scratch.move(*slot);
  }
  cutLongBlocks(kernel);
  const auto positions = positionsOf(kernel);
  const auto values = llvm::to_vector(llvm::make_pointer_range(llvm::instructions(kernel)));
  for (Instruction* value : values) {
    const size_t end = positions.lookup(value->getParent()) + kLongestLife;
    scratch.spill(*value, [&](const Instruction& use) { return positions.lookup(use.getParent()) > end; });
  }
  scratch.limitAlignments();
  return scratch.bytes();
}

bool stretchesLives(const llvm::Pass& pass) {
  constexpr const char* kNames[] = {"Loop Invariant Code Motion", "Machine Common Subexpression Elimination",
                                    "Loop Strength Reduction", "Machine code sinking"};
  return llvm::any_of(kNames, [&](const char* name) { return pass.getPassName().ends_with(name); });
}

}  // namespace wavelane::cpu
