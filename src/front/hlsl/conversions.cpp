#include "front/hlsl/conversions.h"

#include <algorithm>

namespace wavelane::hlsl {
namespace {

constexpr uint32_t kRename = 1;
constexpr uint32_t kSplat = 1 << 2;
constexpr uint32_t kPromotion = 1 << 6;
constexpr uint32_t kSignChange = 1 << 9;
constexpr uint32_t kNarrowing = 1 << 11;
constexpr uint32_t kChangeOfKind = 1 << 13;
constexpr uint32_t kTruncation = 1 << 20;

/// An order within the integers, or within the floats.
uint32_t widthRank(Scalar scalar) {
  if (isMinimumPrecision(scalar)) return 0;
  if (scalar == Scalar::Half) return 2;
  const unsigned bits = ir::bitWidth(irType(scalar));
  return bits == 16 ? 1 : bits == 32 ? 3 : 4;
}

uint32_t scalarCost(Scalar from, Scalar to) {
  if (from == to) return 0;
  if (isLiteral(from)) {
    const Scalar usual = isFloat(from) ? Scalar::Float : Scalar::Int;
    return to == usual ? 0 : scalarCost(usual, to);
  }
  if (from == Scalar::Bool || to == Scalar::Bool || isFloat(from) != isFloat(to)) {
    const bool usual = to == Scalar::Float || to == Scalar::Int;
    return kChangeOfKind +
           (to == Scalar::Bool ? kNarrowing
            : usual            ? 0
                               : kPromotion * (5 - widthRank(to))) +
           (from == Scalar::Bool && isFloat(to) ? kSignChange : 0);
  }
  const uint32_t sign = isSigned(from) != isSigned(to) ? kSignChange : 0;
  if (widthRank(to) < widthRank(from)) return sign + kNarrowing + kPromotion * (widthRank(from) - widthRank(to));
  return sign + kPromotion * (widthRank(to) - widthRank(from));
}

bool haveSameLayout(const Type* a, const Type* b) {
  if (a->isArray() && b->isArray()) return a->count == b->count && haveSameLayout(a->element, b->element);
  if (!a->isStruct() || !b->isStruct()) return same(a, b);
  return std::ranges::equal(a->fields, b->fields, haveSameLayout, &Field::type, &Field::type);
}

/// As `Texture2D<half4>` and `Texture2D<float4>` are, where `half` has 32 bits.
bool areAlikeResources(const Type* a, const Type* b) {
  if (!a->isObject(kTexels) || a->object != b->object || a->count != b->count) return false;
  return a->element->isNumeric() && b->element->isNumeric() && a->element->size() == b->element->size() &&
         storageOf(a->element->scalar) == storageOf(b->element->scalar);
}

bool isLine(const Type* type) { return type->rows == 1 || type->columns == 1; }

std::optional<uint32_t> shapeCost(const Type* from, const Type* to) {
  if (from->kind == to->kind && from->rows == to->rows && from->columns == to->columns) return 0;
  if (from->size() == 1) return to->size() == 1 ? kRename : kSplat;
  const uint32_t truncation = kTruncation * (1 + from->size() - to->size());
  if (to->size() == 1) return truncation;
  if (from->isMatrix() && to->isMatrix()) {
    return to->rows <= from->rows && to->columns <= from->columns ? std::optional(truncation) : std::nullopt;
  }
  if (from->size() == to->size()) return kSplat;
  return from->size() > to->size() && isLine(from) && isLine(to) ? std::optional(truncation) : std::nullopt;
}

}  // namespace

std::optional<uint32_t> conversionCost(const Type* from, const Type* to) {
  if (same(from, to)) return 0;
  if (from->isNumeric() && to->isNumeric()) {
    const std::optional<uint32_t> shape = shapeCost(from, to);
    if (!shape) return std::nullopt;
    const uint32_t enums = !to->name.empty() ? kTruncation : from->name.empty() ? 0 : kRename;
    return *shape + scalarCost(from->scalar, to->scalar) + enums;
  }
  if (from->isArray() && to->isArray()) {
    if (to->count == Type::kUnbounded && same(from->element, to->element)) return kRename;
    const bool alike = from->count == to->count && from->element->size() == to->element->size();
    const std::optional<uint32_t> element = alike ? conversionCost(from->element, to->element) : std::nullopt;
    return element ? std::optional(*element + kRename) : std::nullopt;
  }
  if (from->isObject(kHeapEntry) && to->isObject(kBindable | kOpaque) && !to->isObject(kCombined)) return kRename;
  if ((from->isObject(kConstants) && same(from->element, to)) || areAlikeResources(from, to)) return kRename;
  if (to->isInterface) return derivesFrom(from, to) ? std::optional(kNarrowing) : std::nullopt;
  uint32_t cost = 0;
  for (; from != nullptr && !same(from, to); from = from->base) cost += kPromotion;
  return from != nullptr ? std::optional(cost) : std::nullopt;
}

/// The argument goes up to the type in which it would meet the parameter, and from there down to the parameter's.
uint64_t conversionScore(const Type* from, const Type* to) {
  enum Step : unsigned { kSpreads, kWidens, kSignDown, kSignUp, kCastDown, kCastUp, kDrops };
  const auto weight = [](Step step) { return uint64_t{1} << (8 * step); };
  if (same(from, to) || !from->isNumeric() || !to->isNumeric()) return 0;
  const auto akin = [](Scalar a, Scalar b) {
    return a != Scalar::Bool && b != Scalar::Bool && isFloat(a) == isFloat(b);
  };
  const Scalar met = commonScalar(from->scalar, to->scalar);
  uint64_t score = 0;
  if (from->size() != to->size()) score += weight(from->size() < to->size() ? kSpreads : kDrops);
  if (!to->name.empty()) score += weight(kDrops);
  if (!akin(from->scalar, met)) {
    score += from->scalar == met ? 0 : weight(kCastUp);
  } else if (from->scalar != met && !isLiteral(from->scalar)) {
    score += weight(widthRank(from->scalar) == widthRank(met) ? kSignUp : kWidens);
  }
  if (to->scalar == met) return score;
  return score + weight(akin(met, to->scalar) && widthRank(met) == widthRank(to->scalar) ? kSignDown : kCastDown);
}

bool canCast(const Type* from, const Type* to) {
  if (to->isVoid() || conversionCost(from, to) || haveSameLayout(from, to)) return true;
  if (from->isObject(kConstants)) return canCast(from->element, to);
  if (from->isNumeric() && from->size() == 1) return to->isAggregate() && to->count != Type::kUnbounded;
  const bool flat =
      (from->isAggregate() && (to->isAggregate() || to->isNumeric())) || (from->isNumeric() && to->isAggregate());
  return flat && from->extent.objects + to->extent.objects == 0 && to->count != Type::kUnbounded &&
         countElements(from) >= countElements(to);
}

bool convertsFlat(const Type* from, const Type* to, const Dialect& dialect) {
  const bool plain = from->innermost().isNumeric() || to->innermost().isNumeric();
  return from->isAggregate() && to->isAggregate() && !to->isInterface &&
         (plain || dialect.rule != Dialect::Rule::New) && canCast(from, to) && countElements(from) == countElements(to);
}

const Type* commonShape(Types& types, const Type* a, const Type* b) {
  if (a->isScalar()) return b;
  if (b->size() == 1) return a;
  if (a->size() == 1) return b;
  if (a->isMatrix() && b->isMatrix()) {
    return types.matrix(a->scalar, std::min(a->rows, b->rows), std::min(a->columns, b->columns));
  }
  return shapeCost(b, a) ? a : shapeCost(a, b) ? b : nullptr;
}

}  // namespace wavelane::hlsl
