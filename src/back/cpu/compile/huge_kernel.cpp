#include "back/cpu/compile/huge_kernel.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/CodeGen/Passes.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Pass.h>
#include <llvm/Transforms/Scalar.h>

#include "back/cpu/emit/scratch.h"

namespace wavelane::cpu {
namespace {

using llvm::BasicBlock;
using llvm::Instruction;

constexpr size_t kLargeSize = 40'000;
constexpr size_t kLargeBlock = 8000;
constexpr size_t kHugeBlockCount = 2500;
/// This leaves out the accesses to stack slots, most of which become values.
constexpr size_t kHugeSize = 64'000;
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

/// LLVM works such an address out again at each use.
bool isFixedAddress(const Instruction& inst) {
  return llvm::isa<llvm::GetElementPtrInst>(inst) && llvm::isa<llvm::Argument>(inst.stripInBoundsConstantOffsets());
}

bool usesSlot(const Instruction& inst) {
  const llvm::Value* pointer = llvm::getLoadStorePointerOperand(&inst);
  return llvm::isa<llvm::AllocaInst>(pointer != nullptr ? pointer : &inst);
}

}  // namespace

Bulk bulkOf(const llvm::Function& kernel) {
  const size_t size = kernel.getInstructionCount();
  const size_t slotUses = llvm::count_if(llvm::instructions(kernel), usesSlot);
  if (kernel.size() > kHugeBlockCount || size - slotUses > kHugeSize || slotUses > 2 * kHugeSize) return Bulk::Huge;
  const bool hasLongBlock = llvm::any_of(kernel, [](const BasicBlock& block) { return block.size() > kLargeBlock; });
  return size > kLargeSize || hasLongBlock ? Bulk::Large : Bulk::Ordinary;
}

std::unique_ptr<llvm::Pass> forLargeKernel(std::unique_ptr<llvm::Pass> pass) {
  if (pass->getPassID() == &llvm::RAGreedyID) return std::unique_ptr<llvm::Pass>(llvm::createBasicRegisterAllocator());
  // All but the scheduler stretch values across the kernel, which slows the register allocator down.
  static const llvm::AnalysisID slow[] = {
      &llvm::MachineSchedulerID,
      &llvm::EarlyMachineLICMID,
      &llvm::MachineLICMID,
      &llvm::MachineCSEID,
      &llvm::MachineSinkingID,
      std::unique_ptr<llvm::Pass>(llvm::createLICMPass())->getPassID(),
      std::unique_ptr<llvm::Pass>(llvm::createLoopStrengthReducePass())->getPassID(),
  };
  if (llvm::is_contained(slow, pass->getPassID())) pass.reset();
  return pass;
}

void cutLongBlocks(llvm::Function& kernel) {
  // Otherwise LLVM searches a loop for each of its blocks, to decide on their alignment.
  kernel.addFnAttr(llvm::Attribute::OptimizeForSize);
  for (BasicBlock& block : llvm::make_early_inc_range(kernel)) {
    // From the end, so that no instruction moves twice.
    size_t length = 0;
    for (Instruction* inst = &block.back(); inst != nullptr && !llvm::isa<llvm::PHINode, llvm::AllocaInst>(inst);) {
      Instruction* start = std::exchange(inst, inst->getPrevNode());
      // A block whose address is taken is not joined again.
      if (++length % kCutBlock == 0) llvm::BlockAddress::get(block.splitBasicBlock(start));
    }
  }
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
  Scratch scratch(kernel, scratchBytes);
  for (Instruction& inst : llvm::make_early_inc_range(kernel.getEntryBlock())) {
    if (auto* slot = llvm::dyn_cast<llvm::AllocaInst>(&inst)) scratch.move(*slot);
  }
  cutLongBlocks(kernel);
  const auto positions = positionsOf(kernel);
  const auto values = llvm::to_vector(llvm::make_pointer_range(llvm::instructions(kernel)));
  for (Instruction* value : values) {
    if (isFixedAddress(*value)) continue;
    const size_t end = positions.lookup(value->getParent()) + kLongestLife;
    scratch.spill(*value, [&](const Instruction& use) { return positions.lookup(use.getParent()) > end; });
  }
  scratch.limitAlignments();
  return scratch.bytes();
}

}  // namespace wavelane::cpu
