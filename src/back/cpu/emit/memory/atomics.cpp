#include "back/cpu/emit/memory/atomics.h"

#include "back/cpu/emit/arithmetic.h"
#include "back/cpu/emit/waves.h"
#include "support/check.h"

namespace wavelane::cpu {
namespace {

using ir::Combine;

llvm::AtomicRMWInst::BinOp lockedOperation(Combine combine, bool isFloat) {
  using Rmw = llvm::AtomicRMWInst;
  switch (combine) {
    case Combine::Add: return isFloat ? Rmw::FAdd : Rmw::Add;
    case Combine::Min: return isFloat ? Rmw::FMin : Rmw::Min;
    case Combine::Max: return isFloat ? Rmw::FMax : Rmw::Max;
    case Combine::UMin: return Rmw::UMin;
    case Combine::UMax: return Rmw::UMax;
    case Combine::And: return Rmw::And;
    case Combine::Or: return Rmw::Or;
    case Combine::Xor: return Rmw::Xor;
    case Combine::Exchange: return Rmw::Xchg;
    default: internalError("no such atomic");
  }
}

class AtomicEmitter {
 public:
  AtomicEmitter(Lanes& lanes, const Atomic& atomic, const Vals& masks) : l_(lanes), a_(atomic), masks_(masks) {}

  /// All lanes update one place, so they do it together.
  Terms together(const Site& site) {
    const Address at(l_, site);
    Val total = reduceLanes(l_, a_.combine, a_.type, a_.operands[0], masks_);
    Val inside = at.uniformInRange(1);
    Val zero = llvm::Constant::getNullValue(total->getType());
    Val old = l_.choose(
        inside, Lanes::Odds::Likely, [&] { return Vals{update(site, at.base, {total})}; },
        [&] { return Vals{zero}; })[0];
    Terms results;
    if (!a_.resultUsed) return results;
    for (Val before : prefixLanes(l_, a_.combine, a_.type, a_.operands[0], masks_)) {
      if (a_.type == ir::Type::I32 && a_.combine == Combine::Add) {
        results.push_back(
            l_.sum(old, Lanes::isAllOn(inside) ? before : l_.CreateSelect(inside, before, l_.splat(zero)), 0));
      } else {
        results.push_back(l_.term(
            l_.CreateSelect(inside, emitCombine(l_, a_.combine, a_.type, l_.splat(old), before), l_.splat(zero))));
      }
    }
    return results;
  }

  bool lanesAreApart(const Site& site) const {
    const Address at(l_, site);
    const auto run = site.owned && a_.combine != Combine::CompareExchange ? at.knownRun() : std::nullopt;
    return run && run->step() != 0;
  }

  Term asVector(const Site& site, unsigned index, Val zeros) {
    Vals loaded;
    emitLoad(l_, site, masks_[index], zeros, loaded);
    Val old = l_.CreateBitCast(loaded[0], l_.vectorType(l_.scalarType(a_.type)));
    emitStore(l_, site, masks_[index],
              {l_.term(emitCombine(l_, a_.combine, a_.type, old, l_.vectorOf(part(a_.operands[0], index))))});
    return l_.term(old);
  }

  Term laneByLane(const Site& site, unsigned index) {
    const Address at(l_, site);
    Vals vectors = {at.offsets()};
    for (const Terms& operand : a_.operands) vectors.push_back(l_.vectorOf(part(operand, index)));
    Val inside = l_.both(masks_[index], at.inRange(1));
    const Vals old = l_.forEachLane(inside, vectors, [&](const Vals& lane) {
      Val before = update(site, l_.CreatePtrAdd(at.base, lane[0]), llvm::ArrayRef(lane).drop_front());
      return a_.resultUsed ? Vals{before} : Vals{};
    });
    return a_.resultUsed ? l_.term(l_.blend(inside, old[0], llvm::Constant::getNullValue(old[0]->getType()))) : Term{};
  }

 private:
  /// Shaders spell an atomic load as adding nothing. A real load leaves the cache line with the core that writes it.
  bool onlyLoads() const {
    const Term& operand = a_.operands[0][0];
    const bool keepsValue = a_.combine == Combine::Add || a_.combine == Combine::Or;
    return keepsValue && a_.type == ir::Type::I32 && a_.operands[0].size() == 1 && operand.isNumber() &&
           operand.offset == 0;
  }

  /// A half is held as its bits, which LLVM's atomics would take for an integer.
  Val updateHalf(Val pointer, Val operand) {
    constexpr auto kOrder = llvm::AtomicOrdering::SequentiallyConsistent;
    llvm::BasicBlock* before = l_.GetInsertBlock();
    llvm::BasicBlock* attempt = l_.newBlock();
    llvm::BasicBlock* done = l_.newBlock();
    l_.CreateBr(attempt);
    l_.SetInsertPoint(attempt);
    llvm::PHINode* expected = l_.CreatePHI(operand->getType(), 2);
    expected->addIncoming(l_.getInt16(0), before);
    Val next = emitCombine(l_, a_.combine, a_.type, expected, operand);
    Val outcome = l_.CreateAtomicCmpXchg(pointer, expected, next, llvm::Align(2), kOrder, kOrder);
    Val found = l_.CreateExtractValue(outcome, 0);
    expected->addIncoming(found, l_.GetInsertBlock());
    l_.CreateCondBr(l_.CreateExtractValue(outcome, 1), done, attempt);
    l_.SetInsertPoint(done);
    return found;
  }

  Val update(const Site& site, Val pointer, llvm::ArrayRef<Val> operands) {
    constexpr auto kOrder = llvm::AtomicOrdering::SequentiallyConsistent;
    const llvm::Align alignment(site.bytes);
    llvm::Type* type = operands[0]->getType();
    const auto bits = [&](Val value) { return l_.CreateBitCast(value, l_.getIntNTy(site.bytes * 8)); };
    if (site.owned) {
      Val old = l_.CreateAlignedLoad(type, pointer, llvm::Align(2));
      Val next = a_.combine == Combine::CompareExchange
                     ? l_.CreateSelect(l_.CreateICmpEQ(bits(old), bits(operands[1])), operands[0], old)
                     : emitCombine(l_, a_.combine, a_.type, old, operands[0]);
      l_.CreateAlignedStore(next, pointer, llvm::Align(2));
      return old;
    }
    if (onlyLoads()) {
      llvm::LoadInst* old = l_.CreateAlignedLoad(type, pointer, alignment);
      old->setAtomic(kOrder);
      return old;
    }
    if (a_.type == ir::Type::F16 && !exchanges(a_.combine)) return updateHalf(pointer, operands[0]);
    if (a_.combine != Combine::CompareExchange) {
      return l_.CreateAtomicRMW(lockedOperation(a_.combine, isFloat(a_.type)), pointer, operands[0], alignment, kOrder);
    }
    return l_.CreateBitCast(
        l_.CreateExtractValue(
            l_.CreateAtomicCmpXchg(pointer, bits(operands[1]), bits(operands[0]), alignment, kOrder, kOrder), 0),
        type);
  }

  Lanes& l_;
  const Atomic& a_;
  const Vals& masks_;
};

}  // namespace

Route emitAtomic(Lanes& l, const Atomic& atomic, llvm::ArrayRef<Site> sites, const Vals& masks, Val zeros, Terms& old) {
  AtomicEmitter emitter(l, atomic, masks);
  const auto sameAsFirst = [&](const Site& site) {
    return site.base == sites[0].base && std::ranges::equal(site.axes, sites[0].axes, [](const Axis& a, const Axis& b) {
             return a.index.isUniform() && a.index.scalar == b.index.scalar && a.index.offset == b.index.offset;
           });
  };
  // The lanes' own sum of halves could overflow, or round, where no order of the atomics does.
  const bool addsHalves = atomic.type == ir::Type::F16 && atomic.combine == Combine::Add;
  if (!exchanges(atomic.combine) && !addsHalves && std::ranges::all_of(sites, sameAsFirst)) {
    old = emitter.together(sites[0]);
    return Route::Scalar;
  }
  Route route = Route::Dense;
  for (unsigned i = 0; i < sites.size(); ++i) {
    const bool apart = emitter.lanesAreApart(sites[i]);
    old.push_back(apart ? emitter.asVector(sites[i], i, zeros) : emitter.laneByLane(sites[i], i));
    if (!apart) route = Route::Scattered;
  }
  return route;
}

}  // namespace wavelane::cpu
