#include "back/cpu/emit/memory/shuffles.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicsX86.h>

#include <bit>

namespace wavelane::cpu {
namespace {

template <class Rule>
Pattern patternFrom(const Lanes& l, Rule rule) {
  Pattern pattern = l.sequence();
  for (int& lane : pattern) lane = rule(lane);
  return pattern;
}

/// Folds the sources into one vector, two at a time.
Val pickInTurn(Lanes& l, llvm::ArrayRef<Val> sources, const Pattern& indices) {
  const int width = static_cast<int>(l.width);
  Val result = llvm::PoisonValue::get(sources[0]->getType());
  Pattern placed(l.width, -1);
  int used = 0;
  for (int source = 0; source < static_cast<int>(sources.size()); ++source) {
    const auto isFromSource = [&](int index) { return index >= 0 && index / width == source; };
    if (std::ranges::none_of(indices, isFromSource)) continue;
    for (int lane = 0; lane < width; ++lane) {
      if (isFromSource(indices[lane])) placed[lane] = indices[lane] % width + (used == 0 ? 0 : width);
    }
    if (used++ == 0) {
      result = sources[source];
      continue;
    }
    result = l.CreateShuffleVector(result, sources[source], placed);
    placed = patternFrom(l, [&](int lane) { return placed[lane] < 0 ? -1 : lane; });
  }
  return used == 1 && placed != l.sequence() ? l.CreateShuffleVector(result, placed) : result;
}

}  // namespace

Val pick(Lanes& l, llvm::ArrayRef<Val> sources, const Pattern& indices) {
  const int width = static_cast<int>(l.width);
  if (sources.size() <= 2) return pickInTurn(l, sources, indices);
  // Halving an even stride gives shuffles that all the fields of a struct share.
  const int parity = indices[0] % 2;
  if (std::ranges::all_of(indices, [&](int index) { return index >= 0 && index % 2 == parity; })) {
    Vals halves;
    for (size_t i = 0; i < sources.size(); i += 2) {
      halves.push_back(
          l.CreateShuffleVector(sources[i], sources[std::min(i + 1, sources.size() - 1)], l.sequence(parity, 2)));
    }
    return pick(l, halves, patternFrom(l, [&](int lane) { return indices[lane] / 2; }));
  }
  // With an odd stride no two lanes want the same position, so cheap blends can go before a single permutation.
  Pattern inPlace(l.width, -1);
  for (int index : indices) {
    if (index < 0) continue;
    if (inPlace[index % width] >= 0 && inPlace[index % width] != index) return pickInTurn(l, sources, indices);
    inPlace[index % width] = index;
  }
  return pickInTurn(l, {pickInTurn(l, sources, inPlace)},
                    patternFrom(l, [&](int lane) { return indices[lane] % width; }));
}

unsigned permuteSpan(const Lanes& l) {
  if (!l.target.permute || l.width < 8) return 0;
  return l.width == 16 ? 32 : 8;
}

Val permute(Lanes& l, llvm::ArrayRef<Val> sources, Val indices) {
  namespace intrinsic = llvm::Intrinsic;
  if (sources.size() * l.width > permuteSpan(l)) {
    const size_t half = std::bit_ceil(sources.size()) / 2;
    Val inUpper = l.CreateIsNotNull(l.CreateAnd(indices, half * l.width));
    Val lower = permute(l, sources.take_front(half), indices);
    return l.CreateSelect(inUpper, permute(l, sources.drop_front(half), indices), lower);
  }
  if (sources.size() == 2)
    return l.CreateIntrinsic(intrinsic::x86_avx512_vpermi2var_d_512, {}, {sources[0], indices, sources[1]});
  return l.CreateIntrinsic(l.width == 16 ? intrinsic::x86_avx512_permvar_si_512 : intrinsic::x86_avx2_permd, {},
                           {sources[0], indices});
}

Vals interleave(Lanes& l, llvm::ArrayRef<Val> fields) {
  const int count = static_cast<int>(fields.size());
  const int width = static_cast<int>(l.width);
  const auto* present = std::ranges::find_if(fields, [](Val field) { return field != nullptr; });
  if (count == 1 || present == fields.end()) return Vals(fields);
  Val undefined = llvm::PoisonValue::get((*present)->getType());
  const auto orUndefined = [&](Val vector) { return vector != nullptr ? vector : undefined; };
  Vals vectors;
  if (count % 2 == 0) {
    std::array<Vals, 2> halves;
    for (int i = 0; i < count; ++i) halves[i % 2].push_back(fields[i]);
    for (Vals& half : halves) half = interleave(l, half);
    for (int i = 0; i < count; ++i) {
      const Pattern zip = patternFrom(l, [&](int lane) { return lane % 2 * width + i % 2 * width / 2 + lane / 2; });
      vectors.push_back(l.CreateShuffleVector(orUndefined(halves[0][i / 2]), orUndefined(halves[1][i / 2]), zip));
    }
    return vectors;
  }
  // With an odd count, one permutation puts each of a field's lanes where it lies in its own output; blends follow.
  Vals placed;
  for (int field = 0; field < count; ++field) {
    Pattern order(l.width);
    for (int lane = 0; lane < width; ++lane) order[(lane * count + field) % width] = lane;
    placed.push_back(l.CreateShuffleVector(orUndefined(fields[field]), order));
  }
  for (int i = 0; i < count; ++i) {
    vectors.push_back(pickInTurn(l, placed, patternFrom(l, [&](int lane) {
                                   const int field = (i * width + lane) % count;
                                   return fields[field] != nullptr ? field * width + lane : -1;
                                 })));
  }
  return vectors;
}

Vals transposeQuads(Lanes& l, llvm::ArrayRef<Val> quads) {
  const int width = static_cast<int>(l.width);
  std::array<Val, 4> rows{};
  for (size_t row = 0; row < 4; ++row) {
    Vals pieces;
    for (size_t lane = row; lane < quads.size(); lane += 4) pieces.push_back(quads[lane]);
    rows[row] = pieces.size() == 1 ? pieces[0] : llvm::concatenateVectors(l, pieces);
  }
  // Within each 128 bits: takes `run` elements from each operand in turn, out of their low or high halves.
  const auto unpack = [&](Val a, Val b, int run, int high) {
    return l.CreateShuffleVector(a, b, patternFrom(l, [&](int lane) {
                                   const int position = lane % 4;
                                   return lane - position + position / run % 2 * width + high * 2 +
                                          position / (2 * run) * run + position % run;
                                 }));
  };
  Vals columns;
  for (int high = 0; high < 2; ++high) {
    Val upper = unpack(rows[0], rows[1], 1, high);
    Val lower = unpack(rows[2], rows[3], 1, high);
    columns.append({unpack(upper, lower, 2, 0), unpack(upper, lower, 2, 1)});
  }
  return columns;
}

}  // namespace wavelane::cpu
