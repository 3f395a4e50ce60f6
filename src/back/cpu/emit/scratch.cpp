#include "back/cpu/emit/scratch.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include <optional>

#include "back/cpu/emit/emit.h"

namespace wavelane::cpu {
namespace {

using llvm::Instruction;

constexpr llvm::Align kScratchAlignment = llvm::Align::Constant<host::kCacheLine>();

/// Where an operand must be ready.
Instruction* placeOf(const llvm::Use& use) {
  auto* user = llvm::cast<Instruction>(use.getUser());
  const auto* phi = llvm::dyn_cast<llvm::PHINode>(user);
  return phi != nullptr ? phi->getIncomingBlock(use)->getTerminator() : user;
}

}  // namespace

size_t Scratch::reserve(llvm::Type* type) {
  const llvm::DataLayout& layout = kernel_.getParent()->getDataLayout();
  const size_t offset = llvm::alignTo(bytes_, std::min(layout.getPrefTypeAlign(type), kScratchAlignment));
  bytes_ = offset + layout.getTypeAllocSize(type);
  return offset;
}

llvm::Value* Scratch::at(llvm::IRBuilder<>& b, size_t offset) const {
  return b.CreateConstInBoundsGEP1_64(b.getInt8Ty(), kernel_.getArg(kScratchArgument), offset);
}

void Scratch::move(llvm::AllocaInst& slot) {
  const size_t offset = reserve(slot.getAllocatedType());
  for (llvm::Use& use : llvm::make_early_inc_range(slot.uses())) {
    llvm::IRBuilder<> b(placeOf(use));
    use.set(at(b, offset));
  }
  slot.eraseFromParent();
}

void Scratch::spill(Instruction& value, llvm::function_ref<bool(const Instruction&)> needsReload) {
  std::optional<size_t> offset;
  // The edges of a block to one phi must all carry one value.
  llvm::SmallDenseMap<Instruction*, llvm::Value*> reloads;
  for (llvm::Use* use : llvm::to_vector(llvm::make_pointer_range(value.uses()))) {
    Instruction* place = placeOf(*use);
    if (!needsReload(*place)) continue;
    if (!offset) {
      offset = reserve(value.getType());
      llvm::IRBuilder<> b(&**value.getInsertionPointAfterDef());
      b.CreateStore(&value, at(b, *offset));
    }
    llvm::IRBuilder<> b(place);
    llvm::Value*& reload = reloads[place];
    if (reload == nullptr) reload = b.CreateLoad(value.getType(), at(b, *offset));
    use->set(reload);
  }
}

void Scratch::limitAlignments() {
  const auto limit = [](auto* access) {
    if (access != nullptr) access->setAlignment(std::min(access->getAlign(), kScratchAlignment));
  };
  for (Instruction& inst : llvm::instructions(kernel_)) {
    limit(llvm::dyn_cast<llvm::LoadInst>(&inst));
    limit(llvm::dyn_cast<llvm::StoreInst>(&inst));
  }
}

}  // namespace wavelane::cpu
