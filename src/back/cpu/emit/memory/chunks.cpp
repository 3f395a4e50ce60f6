#include "back/cpu/emit/memory/chunks.h"

#include <llvm/Analysis/VectorUtils.h>

#include <bit>
#include <map>
#include <set>

#include "back/cpu/emit/memory/shuffles.h"

namespace wavelane::cpu {
namespace {

constexpr int kWord = 4;

int strideOf(const Axis& axis) { return static_cast<int>(llvm::cast<llvm::ConstantInt>(axis.stride)->getZExtValue()); }

/// Where the scalars of some sites lie for each lane, and the test that they do.
class Footprint {
 public:
  /// One of a lane's scalars, from the first site's first.
  struct Scalar {
    int position;
    int bytes;
    bool isGap;
  };

  Footprint(Lanes& lanes, llvm::ArrayRef<Site> sites, const Clusters& guess, Val mask)
      : l_(lanes), sites_(sites), first_(sites[0]), clusters_(guess) {
    for (const Site& site : sites) {
      int position = 0;
      for (size_t i = 0; i < site.axes.size(); ++i) position += shiftOf(site, i) * strideOf(site.axes[i]);
      const auto bytes = static_cast<int>(site.bytes);
      for (unsigned i = 0; i < site.count; ++i)
        scalars.push_back({position + static_cast<int>(i) * bytes, bytes, (site.gaps >> i & 1) != 0});
    }
    const auto* fixed = llvm::dyn_cast<llvm::Constant>(mask);
    Pattern idle(l_.width);
    for (unsigned lane = 0; lane < l_.width; ++lane) {
      idle[lane] = fixed != nullptr && fixed->getAggregateElement(lane)->isNullValue() ? -1 : 0;
      if (idle[lane] == 0) used.push_back(static_cast<int>(lane));
    }
    idle_ = l_.toMask(l_.CreateIsNeg(l_.constant(idle)));
    isKnown_ = takeKnownPatterns();
    if (!isKnown_) leadByUsedLanes();
  }

  llvm::SmallVector<Scalar, 16> scalars;
  Pattern used;  ///< The lanes that may be active.

  bool isKnown() const { return isKnown_; }
  int leaderOf(int lane) const { return clusters_.leaders[lane]; }
  /// In bytes from its cluster's origin.
  int positionOf(int lane, const Scalar& scalar) const { return clusters_.distances[lane] + scalar.position; }

  /// Whether all the used lanes lie as guessed, are in range, and are in `required`.
  Val holds(Val required) {
    Val scalarTests = l_.getTrue();
    Val laneTests = required;
    for (size_t i = 0; i < first_.axes.size(); ++i) testRange(i, scalarTests, laneTests);
    if (!isKnown_ && clusters_.count() < l_.width) {
      const Pattern leaders(clusters_.leaders.begin(), clusters_.leaders.end());
      const Pattern distances(clusters_.distances.begin(), clusters_.distances.end());
      Val expected = l_.CreateAdd(l_.CreateShuffleVector(laneOffsets(), leaders), l_.constant(distances));
      laneTests = l_.both(laneTests, l_.toMask(l_.CreateICmpEQ(laneOffsets(), expected)));
    }
    laneTests = l_.CreateOr(laneTests, idle_);
    return Lanes::isAllOn(laneTests) ? scalarTests : l_.both(scalarTests, l_.all(laneTests));
  }

  /// Call it only where the test holds.
  Val pointer(int leader, int position) {
    if (origins_.empty()) findOrigins();
    return l_.CreateConstGEP1_64(l_.getInt8Ty(), origins_[leader], position);
  }

 private:
  int shiftOf(const Site& site, size_t axis) const {
    return static_cast<int>(site.axes[axis].index.offset - first_.axes[axis].index.offset);
  }

  /// Where every index is a scalar and a constant pattern, the lanes form one cluster for certain.
  bool takeKnownPatterns() {
    constexpr int64_t kMaxDistance = 1 << 24;
    std::vector<int> distances(l_.width);
    for (const Axis& axis : first_.axes) {
      const std::optional<Pattern> pattern = l_.patternOf(axis.index);
      if (!pattern || int64_t{std::ranges::max(*pattern)} * strideOf(axis) > kMaxDistance) return false;
      for (unsigned lane = 0; lane < l_.width; ++lane) distances[lane] += (*pattern)[lane] * strideOf(axis);
    }
    clusters_ = {std::vector<int>(l_.width), distances};
    return true;
  }

  /// An idle lane's address may be anything, so it cannot lead.
  void leadByUsedLanes() {
    const Clusters guessed = clusters_;
    for (const int lane : used) {
      const int leader =
          *std::ranges::find(used, guessed.leaders[lane], [&](int other) { return guessed.leaders[other]; });
      clusters_.leaders[lane] = leader;
      clusters_.distances[lane] = guessed.distances[lane] - guessed.distances[leader];
    }
  }

  /// The lowest and the highest index of any scalar must both be below the limit, which is below 2^31.
  void testRange(size_t index, Val& scalarTests, Val& laneTests) {
    Val limit = nullptr;
    int low = 0;
    int high = 0;
    for (const Site& site : sites_) {
      const Axis& axis = site.axes[index];
      if (axis.limit != nullptr) limit = axis.limit;
      const int tail = axis.runsOn ? static_cast<int>(site.count * site.bytes - 1) / strideOf(axis) : 0;
      low = std::min(low, shiftOf(site, index));
      high = std::max(high, shiftOf(site, index) + tail);
    }
    if (limit == nullptr) return;
    Term lowest = first_.axes[index].index;
    const std::optional<Pattern> pattern = l_.patternOf(lowest);
    if (pattern) {
      const auto [least, most] = std::ranges::minmax(used, {}, [&](int lane) { return (*pattern)[lane]; });
      low += (*pattern)[least];
      high += (*pattern)[most];
    }
    lowest.offset += low;
    Val reach = l_.getInt32(high - low);
    Val end = l_.CreateSelect(l_.CreateICmpUGT(limit, reach), l_.CreateSub(limit, reach), l_.getInt32(0));
    if (pattern) {
      scalarTests = l_.both(scalarTests, l_.CreateICmpULT(l_.scalarOf(lowest), end));
    } else {
      laneTests = l_.both(laneTests, l_.toMask(l_.CreateICmpULT(l_.vectorOf(lowest), l_.splat(end))));
    }
  }

  /// The part of the first site's offset in bytes that differs between lanes. Accesses in a loop tend to share it.
  Val laneOffsets() {
    if (laneOffsets_ != nullptr) return laneOffsets_;
    for (const Axis& axis : first_.axes) {
      if (axis.index.isUniform()) continue;
      Val bytes = l_.CreateMul(axis.index.vector, l_.splat(axis.stride));
      laneOffsets_ = laneOffsets_ == nullptr ? bytes : l_.CreateAdd(laneOffsets_, bytes);
    }
    return laneOffsets_;
  }

  void findOrigins() {
    origins_.resize(l_.width);
    if (isKnown_) {
      origins_[0] = first_.base;
      for (const Axis& axis : first_.axes) origins_[0] = Address::advance(l_, origins_[0], axis);
      return;
    }
    Val shared = l_.getInt32(0);
    for (const Axis& axis : first_.axes)
      shared = l_.CreateAdd(l_.CreateMul(l_.scalarOf(axis.index), axis.stride), shared);
    constexpr size_t kMostExtracted = 4;
    const Vals inMemory = clusters_.count() > kMostExtracted ? l_.lanesOf(laneOffsets()) : Vals{};
    for (const int lane : used) {
      if (leaderOf(lane) != lane) continue;
      Val own = inMemory.empty() ? l_.CreateExtractElement(laneOffsets(), lane) : inMemory[lane];
      origins_[lane] = l_.CreatePtrAdd(first_.base, l_.CreateZExt(l_.CreateAdd(shared, own), l_.getInt64Ty()));
    }
  }

  Lanes& l_;
  const llvm::ArrayRef<Site> sites_;
  const Site& first_;
  Clusters clusters_;
  Val idle_;
  bool isKnown_;
  Val laneOffsets_ = nullptr;
  Vals origins_;  ///< By leader.
};

struct Chunk {
  int leader;
  int position;
  int bytes;  ///< A power of two.
};

// ---- Loads

/// The chunks lie in registers one after another, each in a slot of `slotBytes`.
struct LoadPlan {
  int slotBytes = 0;
  std::vector<Chunk> chunks;
  /// For each scalar: the word of those registers that holds it for each lane, and its first bit in that word.
  std::vector<Pattern> words;
  std::vector<Pattern> shifts;
};

/// Fails if a scalar would straddle two words.
std::optional<LoadPlan> planLoad(const Footprint& footprint, int slotBytes, bool isPadded, unsigned width) {
  struct Need {
    int position;
    int lane;
    size_t scalar;

    auto operator<=>(const Need&) const = default;
  };
  std::map<int, std::vector<Need>> clusters;
  for (const int lane : footprint.used) {
    for (size_t i = 0; i < footprint.scalars.size(); ++i)
      clusters[footprint.leaderOf(lane)].push_back({footprint.positionOf(lane, footprint.scalars[i]), lane, i});
  }
  const size_t count = footprint.scalars.size();
  LoadPlan plan = {slotBytes, {}, std::vector(count, Pattern(width, -1)), std::vector(count, Pattern(width, 0))};
  for (auto& [leader, needs] : clusters) {
    std::ranges::sort(needs);
    const auto endOf = [&](const Need& need) { return need.position + footprint.scalars[need.scalar].bytes; };
    const int end = endOf(std::ranges::max(needs, {}, endOf));
    const auto span = static_cast<unsigned>(end - needs.front().position);
    const int bytes = std::min(slotBytes, static_cast<int>(isPadded ? std::bit_ceil(span) : std::bit_floor(span)));
    for (const Need& need : needs) {
      if (&need == &needs.front() || endOf(need) > plan.chunks.back().position + bytes)
        plan.chunks.push_back({leader, isPadded ? need.position : std::min(need.position, end - bytes), bytes});
      const int within = need.position - plan.chunks.back().position;
      if (within % kWord + footprint.scalars[need.scalar].bytes > kWord) return {};
      plan.words[need.scalar][need.lane] = (static_cast<int>(plan.chunks.size() - 1) * slotBytes + within) / kWord;
      plan.shifts[need.scalar][need.lane] = within % kWord * 8;
    }
  }
  return plan;
}

/// In vector instructions, roughly.
double costOf(const LoadPlan& plan, unsigned width) {
  const int registerBytes = static_cast<int>(width) * kWord;
  const auto chunks = static_cast<double>(plan.chunks.size());
  const size_t registers = divideUp(plan.chunks.size() * plan.slotBytes, registerBytes);
  const std::set<Pattern> patterns(plan.words.begin(), plan.words.end());
  size_t shuffles = patterns.size() * std::max<size_t>(registers - 1, 1);
  // `pick` halves an even stride, in steps that the scalars share.
  const Pattern& first = plan.words[0];
  const auto stride = static_cast<int>(std::bit_ceil(registers));
  if (registers > 2 &&
      std::ranges::all_of(first, [&](int word) { return word >= 0 && (word - first[0]) % stride == 0; })) {
    shuffles = 0;
    for (size_t ways = 2; ways < 2 * registers; ways *= 2)
      shuffles += std::min(patterns.size(), ways) * divideUp(registers, ways);
  }
  // Only with 16 lanes does one instruction pick from two registers.
  const double perShuffle = width < 16 && registers > 1 ? 2 : 1;
  const double perChunk = plan.slotBytes == registerBytes ? 0.6 : plan.slotBytes < 16 ? 1.3 : 1;
  return chunks * perChunk + static_cast<double>(shuffles) * perShuffle;
}

Val loadRegister(Lanes& l, Footprint& footprint, llvm::ArrayRef<Chunk> chunks, int slotBytes) {
  const auto read = [&](llvm::Type* type, const Chunk& chunk) {
    return l.CreateAlignedLoad(type, footprint.pointer(chunk.leader, chunk.position), llvm::Align(1));
  };
  const auto widen = [&](Val vector, unsigned words) {
    const unsigned has = llvm::cast<llvm::FixedVectorType>(vector->getType())->getNumElements();
    return has == words ? vector : l.CreateShuffleVector(vector, llvm::createSequentialMask(0, has, words - has));
  };
  if (slotBytes <= 8) {
    llvm::Type* slot = l.getIntNTy(8 * slotBytes);
    Val vector = llvm::PoisonValue::get(llvm::FixedVectorType::get(slot, l.width * kWord / slotBytes));
    for (size_t i = 0; i < chunks.size(); ++i)
      vector = l.CreateInsertElement(vector, l.CreateZExt(read(l.getIntNTy(8 * chunks[i].bytes), chunks[i]), slot), i);
    return l.CreateBitCast(vector, l.vectorType(l.getInt32Ty()));
  }
  Vals slots;
  for (const Chunk& chunk : chunks) {
    llvm::Type* words = llvm::FixedVectorType::get(l.getInt32Ty(), std::max(chunk.bytes / kWord, 1));
    Val loaded = chunk.bytes >= kWord
                     ? read(words, chunk)
                     : l.CreateBitCast(l.CreateZExt(read(l.getIntNTy(8 * chunk.bytes), chunk), l.getInt32Ty()), words);
    slots.push_back(widen(loaded, slotBytes / kWord));
  }
  slots.resize(std::bit_ceil(slots.size()), llvm::PoisonValue::get(slots[0]->getType()));
  return widen(slots.size() == 1 ? slots[0] : llvm::concatenateVectors(l, slots), l.width);
}

/// Gives each scalar in the low bits of a word.
Vals load(Lanes& l, Footprint& footprint, const LoadPlan& plan) {
  const size_t perRegister = l.width * kWord / plan.slotBytes;
  Vals registers;
  for (size_t first = 0; first < plan.chunks.size(); first += perRegister) {
    const auto chunks = llvm::ArrayRef(plan.chunks).drop_front(first).take_front(perRegister);
    registers.push_back(loadRegister(l, footprint, chunks, plan.slotBytes));
  }
  Vals results;
  for (size_t i = 0; i < plan.words.size(); ++i) {
    // An idle lane gets another's scalar, and so is never poison.
    Pattern words = plan.words[i];
    std::ranges::replace(words, -1, plan.words[i][footprint.used[0]]);
    Val word = pick(l, registers, words);
    const bool shifts = std::ranges::max(plan.shifts[i]) != 0;
    results.push_back(shifts ? l.CreateLShr(word, l.constant(plan.shifts[i])) : word);
  }
  return results;
}

// ---- Stores

struct StoredChunk : Chunk {
  Pattern sources;  ///< For each of its scalars: lane * the number of scalars + the scalar's number.
};

/// Fails if two lanes of a cluster write the same byte.
std::optional<std::vector<StoredChunk>> planStore(const Footprint& footprint, unsigned width) {
  const auto count = static_cast<int>(footprint.scalars.size());
  const int bytes = footprint.scalars[0].bytes;
  std::vector<std::array<int, 3>> written;
  for (const int lane : footprint.used) {
    for (int i = 0; i < count; ++i) {
      const Footprint::Scalar& scalar = footprint.scalars[i];
      if (!scalar.isGap)
        written.push_back({footprint.leaderOf(lane), footprint.positionOf(lane, scalar), lane * count + i});
    }
  }
  std::ranges::sort(written);
  std::vector<StoredChunk> chunks;
  for (size_t first = 0; first < written.size();) {
    const auto [leader, position, source] = written[first];
    if (first != 0 && written[first - 1][0] == leader && written[first - 1][1] + bytes > position) return {};
    size_t run = 1;
    while (run < width && first + run < written.size() && written[first + run][0] == leader &&
           written[first + run][1] == position + static_cast<int>(run) * bytes)
      ++run;
    run = std::bit_floor(run);
    StoredChunk& chunk = chunks.emplace_back(StoredChunk{{leader, position, static_cast<int>(run) * bytes}, {}});
    for (size_t i = 0; i < run; ++i) chunk.sources.push_back(written[first + i][2]);
    first += run;
  }
  return chunks;
}

void store(Lanes& l, Footprint& footprint, const std::vector<StoredChunk>& chunks, llvm::ArrayRef<Term> values) {
  llvm::Type* type = l.vectorType(l.getIntNTy(8 * footprint.scalars[0].bytes));
  Vals fields;
  for (const Term& value : values) fields.push_back(l.CreateBitCast(l.vectorOf(value), type));
  const Vals laidOut = interleave(l, fields);
  const auto width = static_cast<int>(l.width);
  for (const StoredChunk& chunk : chunks) {
    // Only the vectors that it draws on, so that a chunk within one is a plain part of it.
    const auto [least, most] = std::ranges::minmax(chunk.sources);
    const auto vectors = llvm::ArrayRef(laidOut).slice(least / width, most / width - least / width + 1);
    Pattern indices(l.width);
    for (size_t i = 0; i < indices.size(); ++i)
      indices[i] = chunk.sources[i % chunk.sources.size()] - least / width * width;
    Val source = vectors.size() == 1 ? vectors[0] : pick(l, vectors, indices);
    if (vectors.size() > 1) indices = l.sequence();
    indices.resize(chunk.sources.size());
    Val data =
        indices.size() == 1 ? l.CreateExtractElement(source, indices[0]) : l.CreateShuffleVector(source, indices);
    l.CreateAlignedStore(data, footprint.pointer(chunk.leader, chunk.position), llvm::Align(1));
  }
}

Route routeOf(const Footprint& footprint) { return footprint.isKnown() ? Route::Dense : Route::Guessed; }

}  // namespace

Route emitChunkedLoad(Lanes& l, llvm::ArrayRef<Site> sites, const Clusters& guess, Val mask, Val zeros, Vals& results) {
  Footprint footprint(l, sites, guess, mask);
  std::optional<LoadPlan> best;
  const bool varies = !sites[0].isUniform() && !footprint.used.empty();
  for (int slotBytes = kWord; varies && slotBytes <= static_cast<int>(l.width) * kWord; slotBytes *= 2) {
    std::optional<LoadPlan> plan = planLoad(footprint, slotBytes, sites[0].padded, l.width);
    if (plan && (!best || costOf(*plan, l.width) < costOf(*best, l.width))) best = std::move(plan);
  }
  if (!best) {
    Route worst = Route::Scalar;
    for (const Site& site : sites) {
      Vals own;
      worst = std::max(worst, emitLoad(l, site, mask, zeros, own));
      results.append(own);
    }
    return worst;
  }
  const auto oneByOne = [&] {
    Vals words;
    for (const Site& site : sites) {
      for (Val scalar : emitGather(l, site, mask, zeros))
        words.push_back(l.CreateZExt(scalar, l.vectorType(l.getInt32Ty())));
    }
    return words;
  };
  results =
      l.choose(footprint.holds(l.allOn()), Lanes::Odds::Likely, [&] { return load(l, footprint, *best); }, oneByOne);
  for (size_t i = 0; i < results.size(); ++i)
    results[i] = l.CreateTrunc(results[i], l.vectorType(l.getIntNTy(8 * footprint.scalars[i].bytes)));
  return routeOf(footprint);
}

Route emitChunkedStore(Lanes& l, llvm::ArrayRef<Site> sites, const Clusters& guess, Val mask,
                       llvm::ArrayRef<Term> values) {
  const auto forEachSite = [&](const auto& emit) {
    llvm::ArrayRef<Term> rest = values;
    for (const Site& site : sites) {
      emit(site, rest.take_front(site.count));
      rest = rest.drop_front(site.count);
    }
  };
  Footprint footprint(l, sites, guess, mask);
  const auto chunks = planStore(footprint, l.width);
  if (sites[0].isUniform() || !chunks || chunks->empty()) {
    Route worst = Route::Scalar;
    forEachSite(
        [&](const Site& site, llvm::ArrayRef<Term> own) { worst = std::max(worst, emitStore(l, site, mask, own)); });
    return worst;
  }
  const auto inChunks = [&] {
    store(l, footprint, *chunks, values);
    return Vals{};
  };
  const auto oneByOne = [&] {
    forEachSite([&](const Site& site, llvm::ArrayRef<Term> own) { emitScatter(l, site, mask, own); });
    return Vals{};
  };
  l.choose(footprint.holds(mask), Lanes::Odds::Likely, inChunks, oneByOne);
  return routeOf(footprint);
}

}  // namespace wavelane::cpu
