// One register's load, by the best route that its address allows: scalars, whole vectors that are then shuffled, the
// same behind a test at run time, or lane by lane.
//
// A load never needs its mask for safety, since idle lanes may read whatever is in range. A route of whole vectors runs
// only where all that it reads is in range, and otherwise falls back on one that checks each lane. What is out of range
// gives zero.
#include "back/cpu/emit/memory/shuffles.h"
#include "back/cpu/emit/memory/site.h"

namespace wavelane::cpu {
namespace {

using Odds = Lanes::Odds;

class Load {
 public:
  Load(Lanes& lanes, const Site& site, Val mask, Val zeros)
      : l_(lanes), site_(site), at_(lanes, site), mask_(mask), zeros_(zeros) {}

  Route emit(Vals& results) {
    if (at_.varying.empty()) {
      results = scalars();
      return Route::Scalar;
    }
    if (const auto run = denseRun()) {
      results = l_.choose(
          run->inRange(overhang(*run)), Odds::Likely, [&] { return dense(*run); }, [&] { return atEdge(*run); });
      return Route::Dense;
    }
    if (!site_.coherent && (tryWindow(results) || tryGuess(results))) return Route::Guessed;
    results = scattered();
    return Route::Scattered;
  }

  Vals gather() { return careful(); }

 private:
  llvm::Align alignment() const { return alignment_; }
  llvm::Type* vectorType() const { return l_.vectorType(at_.scalarType()); }
  Val zero() const { return llvm::Constant::getNullValue(vectorType()); }
  Val read(llvm::Type* type, Val pointer) { return l_.CreateAlignedLoad(type, pointer, alignment(), site_.coherent); }
  Val readVector(Val start, unsigned index) {
    return read(vectorType(), at_.advance(start, int64_t{index} * l_.width * site_.bytes));
  }

  Vals scalars() {
    Vals results;
    for (unsigned i = 0; i < site_.count; ++i) {
      Val inside = at_.uniformInRange(at_.mayStraddle() ? i + 1 : site_.count);
      Val start = Lanes::isAllOn(inside) ? at_.base : l_.CreateSelect(inside, at_.base, zeros_);
      results.push_back(read(at_.scalarType(), at_.advance(start, int64_t{i} * site_.bytes)));
    }
    return results;
  }

  // ---- Whole vectors

  unsigned overhang(const Address::Run& run) const {
    return run.vectors(site_.count) * l_.width - run.span(site_.count);
  }

  std::optional<Address::Run> denseRun() const {
    std::optional<Address::Run> run = at_.knownRun();
    // Past this, loading each lane on its own takes fewer instructions.
    const unsigned mostVectors = std::min(std::max(l_.width / 2, 2 * site_.count), l_.width == 16 ? 32U : 12U);
    if (run && run->vectors(site_.count) > mostVectors) return {};
    return run;
  }

  Vals dense(const Address::Run& run) {
    at_.prefetchForNextPack(run.start, run.vectors(site_.count) * l_.width * site_.bytes);
    Vals vectors;
    for (unsigned i = 0; i < run.vectors(site_.count); ++i) vectors.push_back(readVector(run.start, i));
    Vals results;
    Pattern positions = run.positions;
    for (unsigned i = 0; i < site_.count; ++i) {
      results.push_back(pick(l_, vectors, positions));
      for (int& position : positions) ++position;
    }
    return results;
  }

  Vals atEdge(const Address::Run& run) {
    if (site_.count != 1 || run.step() != 1 || site_.coherent ||
        !(l_.target.maskRegisters || (l_.target.gather && site_.bytes >= 4))) {
      return careful();
    }
    // Even with no lane on, a masked load is very slow on memory that is not mapped.
    Val inside = at_.inRange(1);
    Val start = l_.CreateSelect(l_.any(inside), run.start, zeros_);
    return {l_.CreateMaskedLoad(vectorType(), start, alignment(), l_.toFlags(inside), zero())};
  }

  // Clamped, repeated and halved coordinates all stay within a short window that starts at the first lane.
  bool tryWindow(Vals& results) {
    const unsigned span = std::max(permuteSpan(l_), site_.count * l_.width);
    const Axis& axis = at_.varying[0];
    const unsigned perScalar = axis.inBytes ? site_.bytes : 1;
    if (permuteSpan(l_) == 0 || site_.count > (axis.inBytes ? 1 : 2) || site_.bytes > 4 || axis.limit == nullptr ||
        at_.fixedStride() * perScalar != site_.bytes)
      return false;
    if (std::any_of(at_.varying.begin() + 1, at_.varying.end(),
                    [](const Axis& other) { return llvm::isa<llvm::Constant>(other.index.vector); }))
      return false;
    if (at_.varying.size() == 1 && llvm::isa<llvm::Constant>(axis.index.vector)) return false;

    Site fixed = site_;
    Val agree = at_.agreeWithFirstLane(fixed);
    Val length = l_.getInt32(span * perScalar);
    Val lastStart = l_.CreateAnd(l_.CreateSub(axis.limit, length), ~(perScalar - 1));
    Val start = l_.CreateBinaryIntrinsic(llvm::Intrinsic::umin, at_.firstLane(axis), lastStart);
    Val distances = l_.CreateAdd(axis.index.vector, l_.splat(l_.CreateSub(l_.scalarOf(axis.index), start)));
    agree = l_.both(
        agree, l_.toMask(l_.CreateICmpULT(distances, l_.splat(l_.getInt32((span - site_.count + 1) * perScalar)))));
    std::ranges::find_if(fixed.axes, [](const Axis& candidate) { return !candidate.index.isUniform(); })->index =
        l_.term(start);
    const Address window(l_, fixed);
    Val fits = l_.CreateAnd({l_.all(l_.CreateOr(agree, l_.CreateNot(mask_))), l_.CreateICmpUGE(axis.limit, length),
                             window.uniformInRange(1)});
    const auto near = [&] {
      at_.prefetchForNextPack(window.base, l_.width * site_.bytes);
      Vals vectors;
      for (unsigned i = 0; i < span / l_.width; ++i)
        vectors.push_back(l_.CreateZExt(readVector(window.base, i), distances->getType()));
      Val first = l_.CreateUDiv(distances, l_.splat(l_.getInt32(perScalar)));
      Vals picked;
      for (unsigned i = 0; i < site_.count; ++i) {
        picked.push_back(
            l_.CreateTrunc(permute(l_, vectors, l_.CreateAdd(first, l_.splat(l_.getInt32(i)))), vectorType()));
      }
      return picked;
    };
    results = l_.choose(fits, Odds::Even, near, [&] { return scattered(); });
    return true;
  }

  bool tryGuess(Vals& results) {
    const std::optional<Address::Guess> guess = at_.guessRun(mask_);
    if (!guess) return false;
    Load guessed(l_, guess->site, mask_, zeros_);
    const std::optional<Address::Run> run = guessed.denseRun();
    if (!run) return false;
    Val holds = l_.CreateAnd(guess->holds, run->inRange(overhang(*run)));
    results = l_.choose(holds, Odds::Even, [&] { return dense(*run); }, [&] { return scattered(); });
    return true;
  }

  // ---- Lane by lane

  bool hasGather() const { return l_.target.gather && site_.bytes >= 4 && !site_.coherent; }

  /// Right for any indices, and small.
  Vals careful() {
    Vals results;
    if (!hasGather() && !at_.mayStraddle()) {
      Val inside = l_.both(mask_, at_.inRange(site_.count));
      results = l_.forEachLane(inside, {at_.offsets()}, [&](const Vals& offset) {
        Vals words;
        Val start = l_.CreatePtrAdd(at_.base, offset[0]);
        for (unsigned i = 0; i < site_.count; ++i)
          words.push_back(read(at_.scalarType(), at_.advance(start, int64_t{i} * site_.bytes)));
        return words;
      });
      for (Val& result : results) result = l_.blend(inside, result, zero());
      return results;
    }
    for (unsigned i = 0; i < site_.count; ++i) {
      Val inside = l_.both(mask_, at_.inRange(at_.mayStraddle() ? i + 1 : site_.count));
      if (hasGather()) {
        results.push_back(
            l_.CreateMaskedGather(vectorType(), at_.pointers(i), alignment(), l_.toFlags(inside), zero()));
        continue;
      }
      Val words = l_.forEachLane(inside, {at_.pointers(i)},
                                 [&](const Vals& pointer) { return Vals{read(at_.scalarType(), pointer[0])}; })[0];
      results.push_back(l_.blend(inside, words, zero()));
    }
    return results;
  }

  // A gather instruction fetches one scalar for each lane, where a plain load fetches four in the same time.
  Vals scattered() {
    at_.prefetchBelow();
    if (site_.coherent || (hasGather() && (site_.count == 1 || site_.bytes == 8))) return careful();
    // Idle lanes read offset 0, which is in range if any lane is.
    Val inside = l_.both(mask_, at_.inRange(site_.count));
    Val usual = l_.all(l_.CreateOr(inside, l_.CreateNot(mask_)));
    const auto eachLane = [&] {
      return unrolled(l_.CreateSelect(l_.any(mask_), at_.base, zeros_),
                      l_.blend(mask_, at_.offsets(), l_.splat(l_.getInt32(0))));
    };
    return l_.choose(usual, Odds::Likely, eachLane, [&] { return careful(); });
  }

  /// Whether a lane's scalars are as large as one integer.
  bool fillAnInteger() const { return (site_.count == 2 || site_.count == 4) && site_.count * site_.bytes <= 8; }

  Vals asOneInteger(Val base, Val offsets) {
    Site wide = site_;
    wide.bytes *= site_.count;
    wide.count = 1;
    Load whole(l_, wide, mask_, zeros_);
    whole.alignment_ = alignment_;
    Val all = whole.hasGather() ? l_.CreateMaskedGather(whole.vectorType(), l_.CreatePtrAdd(base, offsets), alignment())
                                : whole.unrolled(base, offsets)[0];
    if (site_.bytes == 4) {
      all = l_.CreateBitCast(all, llvm::FixedVectorType::get(at_.scalarType(), 2 * l_.width));
      return {l_.CreateShuffleVector(all, l_.sequence(0, 2)), l_.CreateShuffleVector(all, l_.sequence(1, 2))};
    }
    Vals results;
    for (unsigned i = 0; i < site_.count; ++i)
      results.push_back(l_.CreateTrunc(l_.CreateLShr(all, uint64_t{i} * site_.bytes * 8), vectorType()));
    return results;
  }

  Vals unrolled(Val base, Val offsets) {
    if (fillAnInteger()) return asOneInteger(base, offsets);
    Vals starts;
    for (Val offset : l_.lanesOf(offsets))
      starts.push_back(l_.CreatePtrAdd(base, l_.CreateZExt(offset, l_.getInt64Ty())));
    Vals results;
    while (results.size() < site_.count) {
      const unsigned left = site_.count - results.size();
      const auto offset = static_cast<int64_t>(results.size() * site_.bytes);
      if (site_.bytes == 4 && left >= 2) {
        // A short last quad overlaps the one before.
        const unsigned words = std::min(site_.count, 4U);
        const unsigned repeated = left < words ? words - left : 0;
        Vals quads;
        for (Val start : starts) {
          Val loaded = read(llvm::FixedVectorType::get(at_.scalarType(), words),
                            at_.advance(start, offset - int64_t{repeated} * 4));
          quads.push_back(l_.CreateShuffleVector(loaded, {0, 1, words > 2 ? 2 : -1, words > 3 ? 3 : -1}));
        }
        const Vals columns = transposeQuads(l_, quads);
        results.append(columns.begin() + repeated, columns.begin() + words);
        continue;
      }
      Val vector = llvm::PoisonValue::get(vectorType());
      for (unsigned lane = 0; lane < l_.width; ++lane) {
        vector = l_.CreateInsertElement(vector, read(at_.scalarType(), at_.advance(starts[lane], offset)), lane);
      }
      results.push_back(vector);
    }
    return results;
  }

  Lanes& l_;
  const Site& site_;
  const Address at_;
  Val mask_;
  Val zeros_;
  llvm::Align alignment_{std::min(site_.bytes, 4U)};
};

}  // namespace

Vals emitGather(Lanes& lanes, const Site& site, Val mask, Val zeros) { return Load(lanes, site, mask, zeros).gather(); }

Route emitLoad(Lanes& lanes, const Site& site, Val mask, Val zeros, Vals& results) {
  return Load(lanes, site, mask, zeros).emit(results);
}

}  // namespace wavelane::cpu
