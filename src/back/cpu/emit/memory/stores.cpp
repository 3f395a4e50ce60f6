// One register's store, by the best route that its address allows: scalars, whole vectors, the same behind a test at
// run time, or lane by lane.
//
// Whole vectors need lanes that write different places. They leave alone the bytes of idle lanes, of lanes that are out
// of range, and between the lanes, as another core may be writing those. Only memory that is `owned` may be read,
// blended and written back.
#include <llvm/IR/IntrinsicsX86.h>

#include "back/cpu/emit/memory/shuffles.h"
#include "back/cpu/emit/memory/site.h"

namespace wavelane::cpu {
namespace {

using Odds = Lanes::Odds;

class Store {
 public:
  Store(Lanes& lanes, const Site& site, Val mask, llvm::ArrayRef<Term> values)
      : l_(lanes), site_(site), at_(lanes, site), mask_(mask), values_(values) {}

  Route emit() {
    if (at_.varying.empty() && std::ranges::all_of(values_, &Term::isUniform)) {
      scalars();
      return Route::Scalar;
    }
    if (at_.varying.empty() || site_.coherent) {
      laneByLane();
      return at_.varying.empty() ? Route::Scalar : Route::Scattered;
    }
    if (const auto run = denseRun()) {
      dense(*run, l_.getTrue(), [&] { laneByLane(); });
      return Route::Dense;
    }
    if (const auto guess = at_.guessRun(mask_)) {
      Store guessed(l_, guess->site, mask_, values_);
      if (const auto run = guessed.denseRun()) {
        guessed.dense(*run, guess->holds, [&] { scattered(); });
        return Route::Guessed;
      }
    }
    scattered();
    return Route::Scattered;
  }

  // Packs the active lanes together in registers, where a loop over them would mispredict its end.
  Route append() {
    llvm::SmallVector<Term, 8> packed;
    for (unsigned i = 0; i < site_.count; ++i) {
      packed.push_back({.vector = l_.CreateIntrinsic(llvm::Intrinsic::x86_avx512_mask_compress, {field(i)->getType()},
                                                     {field(i), field(i), mask_})});
    }
    Site consecutive = site_;
    consecutive.axes[0].index = l_.sum(at_.firstLane(site_.axes[0]), l_.constant(l_.sequence()), 0);
    Store whole(l_, consecutive, l_.allOn(), packed);
    const std::optional<Address::Run> run = whole.denseRun();
    if (!run || run->step() != site_.count) return emit();
    const auto store = [&] {
      Val active = l_.CreateZExt(l_.CreateUnaryIntrinsic(llvm::Intrinsic::ctpop, l_.bitsOf(mask_)), l_.getInt32Ty());
      Val words = l_.splat(l_.CreateMul(active, l_.getInt32(site_.count)));
      Vals fields;
      for (const Term& term : packed) fields.push_back(term.vector);
      int first = 0;
      for (Val vector : interleave(l_, fields)) {
        l_.CreateMaskedStore(vector, at_.advance(run->start, int64_t{first} * 4), alignment(),
                             l_.CreateICmpSLT(l_.constant(l_.sequence(first)), words));
        first += static_cast<int>(l_.width);
      }
    };
    choose(run->inRange(0), Odds::Likely, store, [&] { laneByLane(); });
    return Route::Dense;
  }

  void scatter() { scattered(); }

 private:
  llvm::Align alignment() const { return llvm::Align(std::min(site_.bytes, 4U)); }
  void write(Val value, Val pointer) { l_.CreateAlignedStore(value, pointer, alignment(), site_.coherent); }
  Val bitsOf(Val value) { return l_.CreateBitCast(value, Lanes::like(value, at_.scalarType())); }
  Val field(unsigned index) { return bitsOf(l_.vectorOf(values_[index])); }
  bool isGap(unsigned index) const { return (site_.gaps >> index & 1) != 0; }
  bool hasMaskedStore() const { return l_.target.maskRegisters || (l_.target.gather && site_.bytes >= 4); }

  void choose(Val condition, Odds odds, llvm::function_ref<void()> whenTrue, llvm::function_ref<void()> whenFalse) {
    const auto withoutResults = [](llvm::function_ref<void()> body) {
      return [body] {
        body();
        return Vals();
      };
    };
    l_.choose(condition, odds, withoutResults(whenTrue), withoutResults(whenFalse));
  }

  /// Calls `body` for the ranges of scalars that are in or out of range together.
  void forEachPiece(llvm::function_ref<void(unsigned first, unsigned end)> body) {
    const unsigned length = at_.mayStraddle() ? 1 : site_.count;
    for (unsigned first = 0; first < site_.count; first += length) body(first, first + length);
  }

  void scalars() {
    forEachPiece([&](unsigned first, unsigned end) {
      l_.when(l_.both(l_.any(mask_), at_.uniformInRange(end)), [&] {
        for (unsigned i = first; i < end; ++i) {
          if (!isGap(i)) write(l_.scalarOf(values_[i]), at_.advance(at_.base, int64_t{i} * site_.bytes));
        }
      });
    });
  }

  // ---- Whole vectors

  std::optional<Address::Run> denseRun() const {
    std::optional<Address::Run> run = at_.knownRun();
    if (!run) return {};
    const bool hasGaps = site_.gaps != 0 || run->span(site_.count) != site_.count * l_.width;
    if (hasGaps && !site_.owned && !l_.target.maskRegisters) return {};
    if (run->step() >= site_.count)
      return run->step() <= std::max(4U, 2 * site_.count) && run->step() <= 32 ? run : std::nullopt;
    Pattern sorted = run->positions;
    std::ranges::sort(sorted);
    const bool distinct = std::ranges::adjacent_find(sorted) == sorted.end();
    return site_.count == 1 && distinct && run->span(1) <= 4 * l_.width ? run : std::nullopt;
  }

  /// Stores each vector of memory that the run touches. `mask` must exclude the lanes that are out of range.
  void storeVectors(const Address::Run& run, Val mask) {
    const unsigned count = run.vectors(site_.count);

    llvm::SmallVector<Pattern, 4> lanesOf(count, Pattern(l_.width, -1));
    for (unsigned lane = 0; lane < l_.width; ++lane) {
      for (unsigned i = 0, at = run.positions[lane]; i < site_.count; ++i, ++at) {
        if (!isGap(i)) lanesOf[at / l_.width][at % l_.width] = static_cast<int>(lane);
      }
    }
    Vals vectors;
    if (run.step() >= site_.count) {
      for (unsigned i = 0; i < run.step(); ++i) vectors.push_back(i < site_.count && !isGap(i) ? field(i) : nullptr);
      vectors = interleave(l_, vectors);
    } else {
      for (const Pattern& order : lanesOf) vectors.push_back(pick(l_, {field(0)}, order));
    }
    for (unsigned i = 0; i < count; ++i) {
      // LLVM 19 can miscompile a shuffle of a mask with zeros, so the gaps are cleared by an And.
      Pattern order = lanesOf[i];
      Val filled = l_.toMask(l_.CreateIsNotNeg(l_.constant(order)));
      for (unsigned at = 0; at < l_.width; ++at) order[at] = order[at] < 0 ? static_cast<int>(at) : order[at];
      Val written = l_.both(filled, order == l_.sequence() ? mask : l_.CreateShuffleVector(mask, order));
      storeVector(vectors[i], at_.advance(run.start, int64_t{i} * l_.width * site_.bytes), written);
    }
  }

  void storeVector(Val vector, Val pointer, Val mask) {
    if (Lanes::isAllOn(mask)) return write(vector, pointer);
    if (site_.owned && isPadded())
      return write(l_.blend(mask, vector, l_.CreateAlignedLoad(vector->getType(), pointer, alignment())), pointer);
    l_.CreateMaskedStore(vector, pointer, alignment(), l_.toFlags(mask));
  }

  bool isPadded() const {
    return std::ranges::all_of(site_.axes, [](const Axis& axis) { return axis.limit == nullptr; });
  }

  /// `holds` says whether the lanes lie as `run` has them.
  void dense(const Address::Run& run, Val holds, llvm::function_ref<void()> otherwise) {
    const Odds odds = Lanes::isAllOn(holds) ? Odds::Likely : Odds::Even;
    if (site_.owned && isPadded()) return choose(holds, odds, [&] { storeVectors(run, mask_); }, otherwise);
    const bool single = run.span(site_.count) <= l_.width && site_.count == 1;
    const auto atEdge = [&] {
      // Even with no lane on, a masked store is very slow on memory that is not mapped.
      Val inside = l_.both(mask_, at_.inRange(1));
      l_.when(l_.any(inside), [&] { storeVectors(run, inside); });
    };
    const auto partly = [&] { choose(single && hasMaskedStore() ? holds : l_.getFalse(), odds, atEdge, otherwise); };
    Val written = single && l_.target.maskRegisters ? mask_ : l_.allOn();
    Val usual = l_.both(holds, l_.both(written == mask_ ? l_.getTrue() : l_.all(mask_), run.inRange(0)));
    const auto whole = [&] {
      at_.prefetchForNextPack(run.start, run.span(site_.count) * site_.bytes);
      storeVectors(run, written);
    };
    choose(usual, odds, whole, partly);
  }

  // ---- Lane by lane

  void laneByLane() {
    forEachPiece([&](unsigned first, unsigned end) {
      Vals vectors = {at_.offsets()};
      for (unsigned i = first; i < end; ++i) vectors.push_back(field(i));
      l_.forEachLane(l_.both(mask_, at_.inRange(end)), vectors, [&](const Vals& lane) {
        Val start = l_.CreatePtrAdd(at_.base, lane[0]);
        for (unsigned i = first; i < end; ++i) {
          if (!isGap(i)) write(lane[1 + i - first], at_.advance(start, int64_t{i} * site_.bytes));
        }
        return Vals{};
      });
    });
  }

  // Lays the elements out as memory has them, so that each lane is one copy.
  void elementByElement() {
    Vals fields;
    for (unsigned i = 0; i < site_.count; ++i) fields.push_back(field(i));
    const Vals vectors = interleave(l_, fields);
    llvm::Type* type = vectors[0]->getType();
    Val staging = l_.newSlot(llvm::ArrayType::get(type, site_.count));
    for (unsigned i = 0; i < site_.count; ++i) l_.CreateStore(vectors[i], l_.CreateConstGEP1_32(type, staging, i));
    const unsigned size = site_.count * site_.bytes;
    const Vals inputs = {at_.offsets(), l_.constant(l_.sequence(0, static_cast<int>(size)))};
    l_.forEachLane(l_.both(mask_, at_.inRange(site_.count)), inputs, [&](const Vals& lane) {
      l_.CreateMemCpyInline(l_.CreatePtrAdd(at_.base, lane[0]), alignment(), l_.CreatePtrAdd(staging, lane[1]),
                            alignment(), l_.getInt64(size));
      return Vals{};
    });
  }

  void scattered() {
    if (site_.count > 2 && site_.gaps == 0 && !at_.mayStraddle()) return elementByElement();
    if (site_.count > 1 || site_.bytes < 4 || !l_.target.maskRegisters) return laneByLane();
    l_.CreateMaskedScatter(field(0), at_.pointers(0), alignment(), l_.both(mask_, at_.inRange(1)));
  }

  Lanes& l_;
  const Site& site_;
  const Address at_;
  Val mask_;
  llvm::ArrayRef<Term> values_;
};

}  // namespace

Route emitAppend(Lanes& l, const Site& site, Val mask, llvm::ArrayRef<Term> values) {
  Store store(l, site, mask, values);
  const bool compresses = l.target.x86 && l.target.maskRegisters && site.bytes == 4 && site.gaps == 0 && !site.coherent;
  return compresses && !l.patternOf(site.axes[0].index) ? store.append() : store.emit();
}

void emitScatter(Lanes& lanes, const Site& site, Val mask, llvm::ArrayRef<Term> values) {
  Store(lanes, site, mask, values).scatter();
}

Route emitStore(Lanes& lanes, const Site& site, Val mask, llvm::ArrayRef<Term> values) {
  return Store(lanes, site, mask, values).emit();
}

}  // namespace wavelane::cpu
