#include "front/hlsl/check/conversions.h"

#include <algorithm>
#include <vector>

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
  if (scalar == Scalar::Min10Float || scalar == Scalar::Min12Int) return 0;
  if (isMinimumPrecision(scalar)) return 1;
  if (scalar == Scalar::Half) return 3;
  const unsigned bits = ir::bitWidth(irType(scalar));
  if (bits == 16) return 2;
  return bits == 32 ? 4 : 5;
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
                               : kPromotion * (6 - widthRank(to))) +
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

/// Some elements of one scalar or object type, which follow each other when a type is flattened.
struct Run {
  const Type* leaf;
  uint32_t count;
};

/// Appends the runs of a type. It gives up, with false, on a type that has very many.
bool listRuns(const Type* type, std::vector<Run>& runs) {
  constexpr size_t kMaxRuns = 4096;
  const Type& inner = type->innermost();
  if (countElements(type) == 0) return true;
  if (!inner.isStruct()) {
    runs.push_back({&inner, countElements(type)});
    return runs.size() <= kMaxRuns;
  }
  for (uint32_t copies = countElements(type) / inner.elements; copies > 0; --copies) {
    for (const Field& field : inner.fields) {
      for (const BitField& bits : field.bits) {
        if (bits.name != nullptr) runs.push_back({bits.type, 1});
      }
      if (runs.size() > kMaxRuns || (field.bits.empty() && !listRuns(field.type, runs))) return false;
    }
  }
  return true;
}

/// Whether `alike` holds between each element of `to` and the element of `from` in its position.
template <class Alike>
bool linesUp(const Type* from, const Type* to, Alike alike) {
  std::vector<Run> given;
  std::vector<Run> wanted;
  if (!listRuns(from, given) || !listRuns(to, wanted)) return haveSameLayout(from, to);
  auto source = given.begin();
  for (Run& run : wanted) {
    while (run.count > 0) {
      if (source == given.end() || !alike(source->leaf, run.leaf)) return false;
      const uint32_t shared = std::min(run.count, source->count);
      run.count -= shared;
      source->count -= shared;
      if (source->count == 0) ++source;
    }
  }
  return true;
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
    const bool isOpen = from->count == Type::kUnbounded || to->count == Type::kUnbounded;
    if (isOpen && same(from->element, to->element)) return kRename;
    const bool alike = from->count == to->count && from->element->size() == to->element->size() &&
                       (!to->innermost().isNumeric() || keepsScalars(from, to));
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
  // The minimum-precision types are akin to fewer: a literal is not one, and neither changes its sign freely.
  const bool isStrange = (isLiteral(from->scalar) && isMinimumPrecision(met)) ||
                         (isMinimumPrecision(from->scalar) && isSigned(from->scalar) != isSigned(met));
  if (!akin(from->scalar, met) || isStrange) {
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
  if (!flat || to->count == Type::kUnbounded || countElements(from) < countElements(to)) return false;
  const auto fits = [](const Type* a, const Type* b) { return a->isObject() || b->isObject() ? same(a, b) : true; };
  return from->extent.objects + to->extent.objects == 0 || linesUp(from, to, fits);
}

bool selectsPart(const Type* from, const Type* to) {
  if (!from->isNumeric() || !to->isNumeric()) return derivesFrom(from, to);
  return from->scalar == to->scalar && to->size() < from->size() && (from->isMatrix() || !to->isMatrix());
}

bool keepsScalars(const Type* from, const Type* to) {
  return linesUp(from, to, [](const Type* a, const Type* b) {
    return a->isObject() || b->isObject() ? same(a, b) : storageOf(a->scalar) == storageOf(b->scalar);
  });
}

bool convertsFlat(const Type* from, const Type* to, const Dialect& dialect) {
  if (!from->isAggregate() || !to->isAggregate() || to->isInterface) return false;
  if (from->pointee != nullptr || to->pointee != nullptr) return false;
  const bool isAllowed = dialect.rule != Dialect::Rule::New || (from->isArray() && to->isArray()) || to->isUnnamed;
  return isAllowed && countElements(from) == countElements(to) && canCast(from, to) && keepsScalars(from, to);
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
