#include "back/cpu/emit/memory/site.h"

#include "back/host.h"

namespace wavelane::cpu {

Address::Address(Lanes& lanes, const Site& site) : l(lanes), site(site), base(site.base) {
  for (const Axis& axis : site.axes) {
    if (axis.index.isUniform()) {
      base = advance(l, base, axis);
    } else {
      varying.push_back(axis);
    }
  }
}

// A start just below zero is still the right one for the lanes that are in range, so indices are sign-extended.
// Where the sum is safe and the constant small, nothing wrapped, and the constant may become a displacement.
Val Address::advance(Lanes& l, Val pointer, const Axis& axis) {
  const auto by = [&](Val from, Val index) {
    return l.CreatePtrAdd(from,
                          l.CreateMul(l.CreateSExt(index, l.getInt64Ty()), l.CreateZExt(axis.stride, l.getInt64Ty())));
  };
  const Term& index = axis.index;
  if (axis.limit != nullptr || index.scalar == nullptr || index.offset + (1U << 29) >= 1U << 30)
    return by(pointer, l.scalarOf(index));
  return by(by(pointer, index.scalar), l.getInt32(index.offset));
}

Val Address::limitFor(const Axis& axis, unsigned scalars) const {
  if (!axis.runsOn) return axis.limit;
  Val tail = l.getInt32((scalars * site.bytes - 1) / llvm::cast<llvm::ConstantInt>(axis.stride)->getZExtValue());
  return l.CreateSelect(l.CreateICmpUGT(axis.limit, tail), l.CreateSub(axis.limit, tail), l.getInt32(0));
}

bool Address::mayStraddle() const {
  return site.count > 1 && std::ranges::any_of(site.axes, [&](const Axis& axis) {
           if (!axis.runsOn || axis.limit == nullptr) return false;
           const auto* limit = llvm::dyn_cast<llvm::ConstantInt>(axis.limit);
           return limit == nullptr || !axis.index.isNumber() ||
                  uint64_t{axis.index.offset} + uint64_t{site.count} * site.bytes > limit->getZExtValue();
         });
}

Val Address::uniformInRange(unsigned scalars) const {
  Val inside = l.getTrue();
  for (const Axis& axis : site.axes) {
    if (axis.index.isUniform() && axis.limit != nullptr) {
      inside = l.both(inside, l.CreateICmpULT(l.scalarOf(axis.index), limitFor(axis, scalars)));
    }
  }
  return inside;
}

Val Address::inRange(unsigned scalars) const {
  Val others = uniformInRange(scalars);
  Val inside = l.allOn();
  for (const Axis& axis : varying) {
    if (axis.limit == nullptr) continue;
    Val limit = l.CreateSelect(std::exchange(others, l.getTrue()), limitFor(axis, scalars), l.getInt32(0));
    inside = l.both(inside, l.toMask(l.CreateICmpULT(l.vectorOf(axis.index), l.splat(limit))));
  }
  return l.both(inside, l.vectorOf({.scalar = others}));
}

Val Address::offsets() const {
  Val sum = l.splat(l.getInt32(0));
  for (const Axis& axis : varying) sum = l.CreateAdd(sum, l.CreateMul(l.vectorOf(axis.index), l.splat(axis.stride)));
  return sum;
}

Val Address::pointers(unsigned scalar) const {
  Val start = advance(base, static_cast<int64_t>(scalar) * site.bytes);
  if (varying.size() == 1 && fixedStride() == site.bytes)
    return l.CreateGEP(scalarType(), start, l.vectorOf(varying[0].index));
  return l.CreateGEP(l.getInt8Ty(), start, offsets());
}

unsigned Address::fixedStride() const {
  const auto* stride = llvm::dyn_cast<llvm::ConstantInt>(varying[0].stride);
  return stride != nullptr ? stride->getZExtValue() : 0;
}

unsigned Address::Run::step() const {
  for (size_t lane = 0; lane < positions.size(); ++lane) {
    if (positions[lane] != static_cast<int>(lane) * positions[1]) return 0;
  }
  return positions[1];
}

std::optional<Address::Run> Address::knownRun() const {
  if (varying.size() != 1 || fixedStride() == 0) return {};
  const Axis& axis = varying[0];
  const unsigned stride = fixedStride();
  std::optional<Pattern> positions = l.patternOf(axis.index);
  if (!positions) return {};
  const unsigned last = std::ranges::max(*positions);
  for (int& position : *positions) {
    if (position * stride % site.bytes != 0) return {};
    position = static_cast<int>(position * stride / site.bytes);
  }
  Val first = l.scalarOf(axis.index);
  const auto inside = [=, this](unsigned beyond) {
    Val others = uniformInRange(site.count);
    if (axis.limit == nullptr) return others;
    Val reach = l.getInt32(last + divideUp(beyond * site.bytes, stride));
    Val limit = l.CreateBinaryIntrinsic(llvm::Intrinsic::usub_sat, limitFor(axis, site.count), reach);
    return l.CreateICmpULT(first, l.CreateSelect(others, limit, l.getInt32(0)));
  };
  return Run{*positions, advance(l, base, axis), inside};
}

void Address::prefetchForNextPack(Val start, unsigned bytes) const {
  using host::kCacheLine;
  const int64_t distance = std::max<int64_t>(int64_t{bytes} * std::max(1U, l.layout.rowSlots / l.width), kCacheLine);
  for (unsigned offset = 0; site.prefetched && offset < bytes; offset += kCacheLine) {
    prefetch(advance(start, distance + offset));
  }
}

void Address::prefetchBelow() const {
  constexpr int kRows = 2;
  if (varying.size() < 2 || varying[1].inBytes) return;
  Val first = l.CreateExtractElement(offsets(), uint64_t{0});
  prefetch(l.CreatePtrAdd(base, l.CreateAdd(first, l.CreateMul(varying[1].stride, l.getInt32(kRows)))));
}

void Address::prefetch(Val pointer) const {
  // A read, of data, kept in every level of the cache.
  l.CreateIntrinsic(llvm::Intrinsic::prefetch, {l.getPtrTy()}, {pointer, l.getInt32(0), l.getInt32(3), l.getInt32(1)});
}

Val Address::firstLane(const Axis& axis) const {
  return l.CreateAdd(l.CreateExtractElement(axis.index.vector, uint64_t{0}), l.scalarOf(axis.index));
}

Val Address::agreeWithFirstLane(Site& fixed) const {
  Val agree = l.allOn();
  bool isFirst = true;
  for (Axis& axis : fixed.axes) {
    if (axis.index.isUniform() || std::exchange(isFirst, false)) continue;
    Val vector = axis.index.vector;
    agree = l.both(agree, l.toMask(l.CreateICmpEQ(vector, l.CreateShuffleVector(vector, Pattern(l.width, 0)))));
    axis.index = l.term(firstLane(axis));
  }
  return agree;
}

std::optional<Address::Guess> Address::guessRun(Val mask) const {
  const auto isKnown = [](const Axis& axis) { return llvm::isa<llvm::Constant>(axis.index.vector); };
  if (fixedStride() == 0 || std::any_of(varying.begin() + 1, varying.end(), isKnown)) return {};
  Site guessed = site;
  Val agree = agreeWithFirstLane(guessed);
  Axis& axis = *std::ranges::find_if(guessed.axes, [](const Axis& candidate) { return !candidate.index.isUniform(); });
  if (!isKnown(axis)) {
    Val steps = l.constant(l.sequence(0, axis.inBytes ? static_cast<int>(site.count * site.bytes) : 1));
    Val vector = axis.index.vector;
    Val expected = l.CreateAdd(l.CreateShuffleVector(vector, Pattern(l.width, 0)), steps);
    agree = l.both(agree, l.toMask(l.CreateICmpEQ(vector, expected)));
    axis.index = l.sum(firstLane(axis), steps, 0);
  } else if (varying.size() == 1) {
    return {};
  }
  return Guess{l.all(l.CreateOr(agree, l.CreateNot(mask))), guessed};
}

}  // namespace wavelane::cpu
