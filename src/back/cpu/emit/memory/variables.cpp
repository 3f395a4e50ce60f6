#include "back/cpu/emit/memory/variables.h"

#include <llvm/IR/Module.h>

#include <cstring>

#include "back/cpu/emit/emit.h"
#include "back/cpu/emit/memory/shuffles.h"
#include "back/host.h"

namespace wavelane::cpu {
namespace {

using ir::Space;
using ir::Type;

constexpr unsigned kLongestDenseSpan = 64;
constexpr unsigned kPadding = kLongestDenseSpan + 48;
using host::kCacheLine;

// With 16 lanes, picking from this many words in registers takes half the time of a gather.
constexpr unsigned kLongestPermutedTable = 256;
// Up to these lengths, trying every element of a private array beats a gather or a scatter.
constexpr unsigned kLongestSelectedLoad = 8;
constexpr unsigned kLongestSelectedStore = 12;

}  // namespace

std::vector<Placement> placeVariables(llvm::Module& module, const ir::Kernel& kernel, const Layout& layout,
                                      CodeDescription& code) {
  std::vector<Placement> placements;
  for (const ir::Variable& variable : kernel.variables) {
    const size_t bytes = byteSize(variable.type());
    const bool isPrivate = variable.space == Space::Private;
    const unsigned copies = isPrivate ? layout.width : variable.space == Space::GroupShared ? layout.groups : 1;
    const size_t padding = llvm::alignTo(kPadding * bytes, kCacheLine);
    const size_t arrayBytes = llvm::alignTo(bytes * variable.count() * copies, kCacheLine) + padding;
    const size_t total = padding + arrayBytes * variable.components * (isPrivate ? layout.parts() : 1);
    if (variable.space != Space::Constant) {
      size_t& used = isPrivate ? code.scratchBytes : code.groupSharedBytes;
      placements.push_back({nullptr, used + padding, arrayBytes, copies});
      used += total;
      continue;
    }
    std::vector<uint8_t> image(total);
    for (size_t i = 0; i < variable.contents.size(); ++i) {
      std::memcpy(&image[padding + i % variable.components * arrayBytes + i / variable.components * bytes],
                  &variable.contents[i], bytes);
    }
    llvm::Constant* contents = llvm::ConstantDataArray::get(module.getContext(), image);
    auto* table =
        new llvm::GlobalVariable(module, contents->getType(), true, llvm::GlobalValue::PrivateLinkage, contents);
    table->setAlignment(llvm::Align(kCacheLine));
    placements.push_back({table, padding, arrayBytes, copies});
  }
  return placements;
}

Val Variables::arrayOf(const Access& access) {
  const ir::Variable& variable = kernel_.variables[access.variable];
  const Placement& place = placements_[access.variable];
  const size_t array = access.component + (variable.space == Space::Private ? access.part * variable.components : 0);
  Val memory = place.table;
  if (memory == nullptr)
    memory = l_.function().getArg(variable.space == Space::Private ? kScratchArgument : kGroupSharedArgument);
  return l_.CreateConstGEP1_64(l_.getInt8Ty(), memory, place.offset + array * place.arrayBytes);
}

Pattern Variables::copyOfEachLane(const Access& access) const {
  const Space space = kernel_.variables[access.variable].space;
  Pattern copies = l_.sequence();
  for (int& lane : copies) {
    if (space != Space::Private)
      lane = space == Space::Constant ? 0 : static_cast<int>(l_.layout.groupOf(access.part * l_.width + lane));
  }
  return copies;
}

Site Variables::checkedSite(const Access& access) {
  const ir::Variable& variable = kernel_.variables[access.variable];
  const unsigned copies = placements_[access.variable].copies;
  const unsigned bytes = byteSize(variable.type());
  Term index = access.index;
  if (copies > 1) {
    Val element = l_.vectorOf(index);
    if (!access.range.within(0, variable.count()))
      element = l_.CreateBinaryIntrinsic(llvm::Intrinsic::umin, element, l_.splat(l_.getInt32(variable.count())));
    index = l_.term(
        l_.CreateAdd(l_.CreateMul(element, l_.splat(l_.getInt32(copies))), l_.constant(copyOfEachLane(access))));
  }
  return {.base = arrayOf(access),
          .axes = {{index, l_.getInt32(variable.count() * copies), l_.getInt32(bytes)}},
          .bytes = bytes,
          .owned = true};
}

Site Variables::sharedSite(const Access& access) {
  Site site = checkedSite(access);
  site.padded = true;
  if (access.range.within(0, kernel_.variables[access.variable].count() - 1)) site.axes[0].limit = nullptr;
  return site;
}

std::optional<Site> Variables::paddedSite(const Access& access, Val& inRange) {
  const ir::Variable& variable = kernel_.variables[access.variable];
  const unsigned copies = placements_[access.variable].copies;
  std::optional<Pattern> pattern = l_.patternOf(access.index);
  if (!pattern) return {};
  const unsigned length = std::ranges::max(*pattern) + 1;
  if (length * copies > kLongestDenseSpan) return {};

  Term first = {.scalar = access.index.scalar, .offset = access.index.offset};
  inRange = l_.allOn();
  if (!access.range.within(0, variable.count() - 1)) {
    Val inside = l_.CreateICmpULT(l_.valueOf(access.index),
                                  llvm::ConstantInt::get(l_.valueOf(access.index)->getType(), variable.count()));
    inRange = access.index.isUniform() ? l_.vectorOf({.scalar = inside}) : l_.toMask(inside);
    first.offset += length;
    Val end = l_.getInt32(variable.count() + length);
    first =
        l_.sum(l_.CreateSelect(l_.CreateICmpULT(l_.scalarOf(first), end), l_.scalarOf(first), end), nullptr, -length);
  }
  const Pattern copyOf = copyOfEachLane(access);
  for (unsigned lane = 0; lane < l_.width; ++lane)
    (*pattern)[lane] = (*pattern)[lane] * static_cast<int>(copies) + copyOf[lane];
  const unsigned bytes = byteSize(variable.type());
  return Site{.base = arrayOf(access),
              .axes = {{first, nullptr, l_.getInt32(bytes * copies)},
                       {l_.term(l_.constant(*pattern)), nullptr, l_.getInt32(bytes)}},
              .bytes = bytes,
              .owned = true};
}

// Where the whole array, or all that the lanes' part of the index can reach, fits a permutation.
Val Variables::loadNearby(const Access& access) {
  const ir::Variable& variable = kernel_.variables[access.variable];
  if (placements_[access.variable].copies != 1 || byteSize(variable.type()) > 4) return nullptr;
  llvm::Type* scalar = l_.getIntNTy(8 * byteSize(variable.type()));
  const uint32_t count = variable.count();
  const auto lesser = [&](Val value, uint32_t most) {
    return l_.CreateBinaryIntrinsic(llvm::Intrinsic::umin, value, llvm::ConstantInt::get(value->getType(), most));
  };
  const bool safe = access.range.within(0, count - 1);
  // A long groupshared array is more often read by neighbours, which a test at run time serves better.
  const bool isLookup = variable.space == Space::Constant && permuteSpan(l_) == 32;
  const unsigned longestTable = isLookup ? kLongestPermutedTable : permuteSpan(l_);
  Val start = arrayOf(access);
  Val indices = access.index.vector;
  uint64_t length = l_.knownBits(indices).getMaxValue().getZExtValue() + 1;
  if (length <= permuteSpan(l_)) {
    Val first = lesser(l_.CreateAdd(l_.scalarOf(access.index), l_.getInt32(length)), count + length);
    start = l_.CreateConstGEP1_64(scalar, l_.CreateGEP(scalar, start, l_.CreateZExt(first, l_.getInt64Ty())), -length);
  } else if (length = count + (safe ? 0 : 1); length <= longestTable) {
    indices = safe ? l_.vectorOf(access.index) : lesser(l_.vectorOf(access.index), count);
  } else {
    return nullptr;
  }
  Vals vectors;
  for (uint64_t at = 0; at < length; at += l_.width) {
    Val loaded = l_.CreateAlignedLoad(l_.vectorType(scalar), l_.CreateConstGEP1_64(scalar, start, at),
                                      llvm::Align(byteSize(variable.type())));
    vectors.push_back(l_.CreateZExt(loaded, indices->getType()));
  }
  return l_.CreateTrunc(permute(l_, vectors, indices), l_.vectorType(scalar));
}

bool Variables::isShortAndPrivate(const Access& access, unsigned mostElements) const {
  const ir::Variable& variable = kernel_.variables[access.variable];
  return variable.space == Space::Private && variable.count() <= mostElements * l_.width / 16 + 2;
}

Val Variables::elementVector(const Access& access, unsigned element) {
  return l_.CreateConstGEP1_64(l_.getIntNTy(8 * byteSize(kernel_.variables[access.variable].type())), arrayOf(access),
                               uint64_t{element} * l_.width);
}

Route Variables::load(const Access& access, Term& result) {
  const ir::Variable& variable = kernel_.variables[access.variable];
  Val inRange = nullptr;
  Vals words;
  Route route = Route::Dense;
  if (const std::optional<Site> site = paddedSite(access, inRange)) {
    route = emitLoad(l_, *site, l_.allOn(), zeros_, words);
  } else if (Val nearby = loadNearby(access)) {
    words = {nearby};
  } else if (isShortAndPrivate(access, kLongestSelectedLoad)) {
    llvm::Type* type = l_.vectorType(l_.getIntNTy(8 * byteSize(variable.type())));
    words = {llvm::Constant::getNullValue(type)};
    for (unsigned i = 0; i < variable.count(); ++i) {
      Val chosen = l_.CreateICmpEQ(l_.vectorOf(access.index), l_.splat(l_.getInt32(i)));
      words[0] =
          l_.CreateSelect(chosen, l_.CreateAlignedLoad(type, elementVector(access, i), llvm::Align(2)), words[0]);
    }
  } else {
    route = emitLoad(l_, checkedSite(access), access.mask, zeros_, words);
  }
  if (variable.type() != Type::Bool) {
    result = l_.term(l_.CreateBitCast(words[0], Lanes::like(words[0], l_.scalarType(variable.type()))));
  } else {
    Val flag = l_.toMask(l_.CreateIsNotNull(words[0]));
    result = flag->getType()->isVectorTy() ? Term{.vector = flag} : Term{.scalar = flag};
  }
  return route;
}

Route Variables::store(const Access& access, const Term& value) {
  const ir::Variable& variable = kernel_.variables[access.variable];
  Term stored = value;
  if (variable.type() == Type::Bool)
    stored = l_.term(l_.CreateSExt(l_.valueOf(value), Lanes::like(l_.valueOf(value), l_.getInt32Ty())));
  Val inRange = nullptr;
  if (const std::optional<Site> site = paddedSite(access, inRange))
    return emitStore(l_, *site, l_.both(access.mask, inRange), {stored});
  if (!isShortAndPrivate(access, kLongestSelectedStore))
    return emitStore(l_, checkedSite(access), access.mask, {stored});
  for (unsigned i = 0; i < variable.count(); ++i) {
    Access element = access;
    element.mask =
        l_.both(access.mask, l_.toMask(l_.CreateICmpEQ(l_.vectorOf(access.index), l_.splat(l_.getInt32(i)))));
    element.index = {.offset = i};
    element.range = {0, 0, false};
    store(element, value);
  }
  return Route::Dense;
}

}  // namespace wavelane::cpu
