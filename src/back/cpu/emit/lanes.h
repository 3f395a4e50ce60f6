// The vocabulary of the emitter: values across the lanes of one register, masks, and small control flow.
#pragma once

#include <llvm/ADT/SmallVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Support/KnownBits.h>

#include <optional>

#include "back/cpu/dispatch/layout.h"
#include "back/cpu/target.h"
#include "ir/ir.h"

namespace wavelane::cpu {

using Val = llvm::Value*;
using Vals = llvm::SmallVector<Val, 4>;
/// A number for each lane.
using Pattern = llvm::SmallVector<int, 16>;

/// A value in the lanes of one register. An i32 is the sum of all three members, so an address keeps its shape:
/// a scalar base, and often a constant vector. Any other type is either the scalar or the vector.
/// An f16 is held as its i16 bits.
struct Term {
  Val scalar = nullptr;
  Val vector = nullptr;
  uint32_t offset = 0;

  bool isUniform() const { return vector == nullptr; }
  /// Of an i32: it is just the offset.
  bool isNumber() const { return isUniform() && scalar == nullptr; }
};

/// A Term for each register of a step, or a single one for all.
using Terms = llvm::SmallVector<Term, 4>;

inline const Term& part(const Terms& terms, unsigned index) { return terms[terms.size() == 1 ? 0 : index]; }

class Lanes : public llvm::IRBuilder<> {
 public:
  Lanes(llvm::Function& function, const Target& target, const Layout& layout);

  const Target& target;
  const Layout& layout;
  const unsigned width;

  llvm::Function& function() const { return function_; }
  llvm::Type* scalarType(ir::Type type);
  llvm::Type* vectorType(llvm::Type* scalar) const { return llvm::FixedVectorType::get(scalar, width); }
  /// `scalar` as a scalar or a vector, as `shape` is.
  static llvm::Type* like(Val shape, llvm::Type* scalar) { return shape->getType()->getWithNewType(scalar); }
  Val splat(Val scalar) { return CreateVectorSplat(width, scalar); }
  Val constant(const Pattern& pattern);
  Pattern sequence(int first = 0, int step = 1) const;

  /// The simplest Term for a scalar or a vector.
  Term term(Val value);
  Term sum(Val scalar, Val vector, uint32_t offset);
  /// Of a uniform Term; or of an i32's part that is the same in all lanes.
  Val scalarOf(const Term& term);
  Val vectorOf(const Term& term);
  Val valueOf(const Term& term) { return term.isUniform() ? scalarOf(term) : vectorOf(term); }
  /// An i32's vector member, if that is known. No entry is negative.
  std::optional<Pattern> patternOf(const Term& term) const;
  llvm::KnownBits knownBits(Val value) const;

  // A varying bool is a mask. Without mask registers it is a vector of 0 and -1, as LLVM would otherwise narrow it
  // at every branch.
  llvm::Type* maskType();
  Val allOn() { return llvm::Constant::getAllOnesValue(maskType()); }
  static bool isAllOn(Val mask);
  /// From and to a vector of i1. Scalars pass through.
  Val toMask(Val flags);
  Val toFlags(Val mask);
  Val both(Val a, Val b);
  Val either(Val a, Val b);
  Val blend(Val mask, Val on, Val off) { return isAllOn(mask) ? on : CreateSelect(toFlags(mask), on, off); }
  /// An integer with a bit for each lane.
  Val bitsOf(Val mask) { return CreateBitCast(toFlags(mask), getIntNTy(width)); }
  Val any(Val mask) { return CreateIsNotNull(bitsOf(mask)); }
  Val all(Val mask) { return CreateIsNull(bitsOf(CreateNot(mask))); }

  /// From memory that does not change during the call.
  Val loadFixed(llvm::Type* type, Val pointer);

  llvm::BasicBlock* newBlock(const char* name = "");
  /// Runs `emit` at the start of the function.
  Val atEntry(llvm::function_ref<Val()> emit);
  llvm::AllocaInst* newSlot(llvm::Type* type);

  enum class Odds : uint8_t { Even, Likely };
  Vals choose(Val condition, Odds odds, llvm::function_ref<Vals()> whenTrue, llvm::function_ref<Vals()> whenFalse);
  void when(Val condition, llvm::function_ref<void()> body);
  /// The scalars of a vector, by way of memory, which spares the shuffle units.
  Vals lanesOf(Val vector);
  /// Runs `body` on the scalars of each active lane, lowest first, and collects what it returns into vectors.
  Vals forEachLane(Val mask, llvm::ArrayRef<Val> vectors, llvm::function_ref<Vals(const Vals&)> body);

 private:
  llvm::AllocaInst* laneSlot(size_t index);

  llvm::Function& function_;
  llvm::SmallVector<llvm::AllocaInst*, 8> laneSlots_;
};

}  // namespace wavelane::cpu
