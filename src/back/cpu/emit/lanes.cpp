#include "back/cpu/emit/lanes.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

namespace wavelane::cpu {
namespace {

// Keeps sums and products of a pattern's entries far from overflow.
constexpr int64_t kMaxPatternSpan = 1 << 16;

std::optional<llvm::SmallVector<int64_t, 16>> entriesOf(Val vector) {
  const auto* data = llvm::dyn_cast<llvm::ConstantDataVector>(vector);
  if (data == nullptr) return {};
  llvm::SmallVector<int64_t, 16> entries;
  for (unsigned i = 0; i < data->getNumElements(); ++i)
    entries.push_back(static_cast<int32_t>(data->getElementAsInteger(i)));
  return entries;
}

}  // namespace

Lanes::Lanes(llvm::Function& function, const Target& target, const Layout& layout)
    : IRBuilder(function.getContext()), target(target), layout(layout), width(layout.width), function_(function) {
  llvm::BasicBlock* entry = newBlock("entry");
  llvm::BasicBlock* start = newBlock();
  SetInsertPoint(entry);
  CreateBr(start);
  SetInsertPoint(start);
}

llvm::Type* Lanes::scalarType(ir::Type type) {
  return type == ir::Type::F32 ? getFloatTy() : type == ir::Type::F64 ? getDoubleTy() : getIntNTy(bitWidth(type));
}

Val Lanes::constant(const Pattern& pattern) {
  const llvm::SmallVector<uint32_t, 16> words(pattern.begin(), pattern.end());
  return llvm::ConstantDataVector::get(getContext(), words);
}

Pattern Lanes::sequence(int first, int step) const {
  Pattern pattern(width);
  for (unsigned lane = 0; lane < width; ++lane) pattern[lane] = first + static_cast<int>(lane) * step;
  return pattern;
}

Term Lanes::term(Val value) {
  const bool isVector = value->getType()->isVectorTy();
  if (value->getType()->getScalarType() == getInt32Ty())
    return isVector ? sum(nullptr, value, 0) : sum(value, nullptr, 0);
  return isVector ? Term{.vector = value} : Term{.scalar = value};
}

Term Lanes::sum(Val scalar, Val vector, uint32_t offset) {
  if (const auto* number = llvm::dyn_cast_or_null<llvm::ConstantInt>(scalar)) {
    offset += number->getZExtValue();
    scalar = nullptr;
  }
  if (llvm::isa_and_nonnull<llvm::ConstantAggregateZero>(vector)) vector = nullptr;
  if (const auto entries = vector != nullptr ? entriesOf(vector) : std::nullopt) {
    const auto [least, most] = std::ranges::minmax(*entries);
    offset += static_cast<uint32_t>(least);
    vector = least == most ? nullptr : CreateSub(vector, splat(getInt32(static_cast<uint32_t>(least))));
  }
  return {scalar, vector, offset};
}

Val Lanes::scalarOf(const Term& term) {
  if (term.scalar == nullptr) return getInt32(term.offset);
  return term.offset == 0 ? term.scalar : CreateAdd(term.scalar, getInt32(term.offset));
}

Val Lanes::vectorOf(const Term& term) {
  if (term.isUniform()) {
    Val scalar = scalarOf(term);
    return scalar->getType() == getInt1Ty() && !target.maskRegisters ? splat(CreateSExt(scalar, getInt32Ty()))
                                                                     : splat(scalar);
  }
  if (!llvm::isa<llvm::Constant>(term.vector)) {
    return term.scalar == nullptr && term.offset == 0 ? term.vector : CreateAdd(term.vector, splat(scalarOf(term)));
  }
  Val fixed = term.offset == 0 ? term.vector : CreateAdd(term.vector, splat(getInt32(term.offset)));
  return term.scalar == nullptr ? fixed : CreateAdd(splat(term.scalar), fixed);
}

std::optional<Pattern> Lanes::patternOf(const Term& term) const {
  if (term.isUniform()) return Pattern(width, 0);
  const auto entries = entriesOf(term.vector);
  if (!entries || !std::ranges::all_of(*entries, [](int64_t entry) { return entry >= 0 && entry <= kMaxPatternSpan; }))
    return {};
  return Pattern(entries->begin(), entries->end());
}

llvm::KnownBits Lanes::knownBits(Val value) const {
  return llvm::computeKnownBits(value, function_.getParent()->getDataLayout());
}

llvm::Type* Lanes::maskType() { return vectorType(target.maskRegisters ? getInt1Ty() : getInt32Ty()); }

bool Lanes::isAllOn(Val mask) {
  const auto* fixed = llvm::dyn_cast<llvm::Constant>(mask);
  return fixed != nullptr && fixed->isAllOnesValue();
}

Val Lanes::toMask(Val flags) { return flags->getType()->isVectorTy() ? CreateSExt(flags, maskType()) : flags; }

Val Lanes::toFlags(Val mask) { return mask->getType()->getScalarType() == getInt1Ty() ? mask : CreateIsNeg(mask); }

Val Lanes::both(Val a, Val b) { return isAllOn(a) ? b : isAllOn(b) ? a : CreateAnd(a, b); }

Val Lanes::either(Val a, Val b) { return a == nullptr ? b : CreateOr(a, b); }

Val Lanes::loadFixed(llvm::Type* type, Val pointer) {
  llvm::LoadInst* load = CreateLoad(type, pointer);
  load->setMetadata(llvm::LLVMContext::MD_invariant_load, llvm::MDNode::get(getContext(), {}));
  return load;
}

llvm::BasicBlock* Lanes::newBlock(const char* name) { return llvm::BasicBlock::Create(getContext(), name, &function_); }

Val Lanes::atEntry(llvm::function_ref<Val()> emit) {
  const InsertPointGuard guard(*this);
  SetInsertPoint(function_.getEntryBlock().getTerminator());
  return emit();
}

llvm::AllocaInst* Lanes::newSlot(llvm::Type* type) {
  return llvm::cast<llvm::AllocaInst>(atEntry([&] { return CreateAlloca(type); }));
}

Vals Lanes::choose(Val condition, Odds odds, llvm::function_ref<Vals()> whenTrue,
                   llvm::function_ref<Vals()> whenFalse) {
  if (const auto* known = llvm::dyn_cast<llvm::ConstantInt>(condition))
    return known->isOne() ? whenTrue() : whenFalse();
  const std::array<llvm::BasicBlock*, 3> blocks = {newBlock(), newBlock(), newBlock()};
  CreateCondBr(condition, blocks[0], blocks[1],
               odds == Odds::Likely ? llvm::MDBuilder(getContext()).createBranchWeights(100, 1) : nullptr);
  std::array<Vals, 2> values;
  std::array<llvm::BasicBlock*, 2> ends{};
  for (size_t arm = 0; arm < 2; ++arm) {
    SetInsertPoint(blocks[arm]);
    values[arm] = arm == 0 ? whenTrue() : whenFalse();
    ends[arm] = GetInsertBlock();
    CreateBr(blocks[2]);
  }
  SetInsertPoint(blocks[2]);
  Vals merged;
  for (size_t i = 0; i < values[0].size(); ++i) {
    llvm::PHINode* phi = CreatePHI(values[0][i]->getType(), 2);
    for (size_t arm = 0; arm < 2; ++arm) phi->addIncoming(values[arm][i], ends[arm]);
    merged.push_back(phi);
  }
  return merged;
}

void Lanes::when(Val condition, llvm::function_ref<void()> body) {
  const auto whenTrue = [&] {
    body();
    return Vals{};
  };
  choose(condition, Odds::Even, whenTrue, [] { return Vals{}; });
}

llvm::AllocaInst* Lanes::laneSlot(size_t index) {
  while (laneSlots_.size() <= index) laneSlots_.push_back(newSlot(vectorType(getInt64Ty())));
  return laneSlots_[index];
}

Vals Lanes::lanesOf(Val vector) {
  llvm::Type* type = vector->getType()->getScalarType();
  const bool known = llvm::isa<llvm::Constant>(vector);
  if (!known) CreateStore(vector, laneSlot(0), /*isVolatile=*/true);
  Vals scalars;
  for (unsigned lane = 0; lane < width; ++lane) {
    scalars.push_back(known ? CreateExtractElement(vector, lane)
                            : CreateLoad(type, CreateConstGEP1_32(type, laneSlot(0), lane)));
  }
  return scalars;
}

Vals Lanes::forEachLane(Val mask, llvm::ArrayRef<Val> vectors, llvm::function_ref<Vals(const Vals&)> body) {
  for (size_t i = 0; i < vectors.size(); ++i) {
    if (llvm::getSplatValue(vectors[i]) == nullptr) CreateStore(vectors[i], laneSlot(i));
  }
  Val first = CreateZExt(bitsOf(mask), getInt64Ty());
  llvm::BasicBlock* before = GetInsertBlock();
  llvm::BasicBlock* loop = newBlock("lane");
  llvm::BasicBlock* after = newBlock();
  CreateCondBr(CreateIsNotNull(first), loop, after);

  SetInsertPoint(loop);
  llvm::PHINode* remaining = CreatePHI(getInt64Ty(), 2);
  Val lane = CreateBinaryIntrinsic(llvm::Intrinsic::cttz, remaining, getTrue());
  Vals scalars;
  for (size_t i = 0; i < vectors.size(); ++i) {
    llvm::Type* type = vectors[i]->getType()->getScalarType();
    Val same = llvm::getSplatValue(vectors[i]);
    scalars.push_back(same != nullptr ? same : CreateLoad(type, CreateGEP(type, laneSlot(i), lane)));
  }
  Vals results = body(scalars);
  for (size_t i = 0; i < results.size(); ++i) {
    CreateStore(results[i], CreateGEP(results[i]->getType(), laneSlot(vectors.size() + i), lane));
  }
  Val next = CreateAnd(remaining, CreateSub(remaining, getInt64(1)));
  remaining->addIncoming(first, before);
  remaining->addIncoming(next, GetInsertBlock());
  CreateCondBr(CreateIsNotNull(next), loop, after);

  SetInsertPoint(after);
  for (size_t i = 0; i < results.size(); ++i) {
    Val collected = CreateLoad(vectorType(results[i]->getType()), laneSlot(vectors.size() + i));
    results[i] = CreateFreeze(collected);
  }
  return results;
}

}  // namespace wavelane::cpu
