#include "back/cpu/wave/lower_addresses.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "analysis/ranges.h"
#include "back/addresses.h"
#include "ir/expr.h"
#include "passes/address_aliases.h"
#include "passes/predicate_accesses.h"
#include "passes/rewrite.h"

namespace wavelane::cpu {
namespace {

using namespace ir;

/// A good address lies under 2^31 past the start of its allocation. Anything within this of it is nearest to that one.
constexpr double kReach = static_cast<double>(uint64_t{1} << (host::kAllocationShift - 1)) - 0x1p32;
/// How far into an address's expression to look.
constexpr int kDepth = 12;

struct InWindow {
  Value* window;
  Value* offset;
};

/// Takes the expression of one address apart.
class Terms {
 public:
  explicit Terms(Builder& builder) : b_(builder) {}

  /// A value is `far` plus something of at most `slack`, either way, whose low 32 bits are `near`. A null `far` is 0.
  struct Split {
    Value* far;
    Value* near;
    double slack;
  };

  Split split(Value* value, int depth = kDepth) {
    if (const auto known = splits_.find(value); known != splits_.end()) return known->second;
    const Split found = findSplit(value, depth);
    return splits_[value] = found.slack <= kReach ? found : whole(value);
  }

  Value* low(Value* value, int depth = kDepth) {
    if (const auto known = lows_.find(value); known != lows_.end()) return known->second;
    return lows_[value] = findLow(value, depth);
  }

 private:
  static bool isExtension(const Value* value) { return isFrom(value, Op::ZExt) || isFrom(value, Op::SExt); }
  static bool isSumOrProduct(const Value* value) {
    return !value->isConstant() && isOneOf(value->def->op, {Op::IAdd, Op::ISub, Op::IMul});
  }

  Split whole(Value* value) const { return {value, b_.u32(0), 0}; }

  Split findSplit(Value* value, int depth) {
    if (value->isConstant())
      return {nullptr, low(value), std::abs(static_cast<double>(static_cast<int64_t>(value->bits)))};
    if (isExtension(value)) return {nullptr, low(value), std::exp2(bitWidth(value->def->operandType()))};
    if (depth == 0 || !isSumOrProduct(value)) return whole(value);
    const Op op = value->def->op;
    const Split x = split(value->def->a(), depth - 1);
    const Split y = split(value->def->b(), depth - 1);
    if (op == Op::IMul) {
      // The optimiser puts a constant factor second.
      if (y.far != nullptr) return whole(value);
      Value* far = x.far != nullptr ? b_(op, x.far, value->def->b()) : nullptr;
      return {far, b_(op, x.near, y.near), x.slack * y.slack};
    }
    Split sum{x.far, b_(op, x.near, y.near), x.slack + y.slack};
    if (y.far != nullptr) sum.far = b_(op, x.far != nullptr ? x.far : b_.constant(Type::I64, 0), y.far);
    return sum;
  }

  Value* findLow(Value* value, int depth) {
    if (isExtension(value)) return b_.convert(value->def->op, Type::I32, value->def->a());
    if (depth == 0 || !isSumOrProduct(value)) return b_.convert(Op::ITrunc, Type::I32, value);
    Value* first = low(value->def->a(), depth - 1);
    return b_(value->def->op, first, low(value->def->b(), depth - 1));
  }

  Builder& b_;
  std::unordered_map<const Value*, Split> splits_;
  std::unordered_map<const Value*, Value*> lows_;
};

Expr nearestAllocation(const Expr& address) {
  return ((address - host::kAllocationBias) >> host::kAllocationShift).to(Op::ITrunc, Type::I32);
}

InWindow inFirstWindow(Builder& b, const Inst& access) {
  Value* address = access.element();
  Terms terms(b);
  const Terms::Split split = terms.split(address);
  if (split.far == nullptr) return {nearestAllocation({b, address}).value(), b(Op::IAdd, split.near, access.offset())};
  Expr start(b, terms.low(split.far));
  Value* rest = b(Op::IAdd, split.near, access.offset());
  // The access rounds its offset down. Where only the base can be misaligned, that is done once, outside any loop.
  const uint32_t unit = std::min(byteSize(access.payload()[0]->type), 4U);
  if (analysis::knownAlignment(rest, kDepth) >= unit) start = start & -unit;
  return {nearestAllocation({b, split.far}).value(), (start + rest).value()};
}

InWindow inOwnWindow(Builder& b, const Inst& access) {
  const Expr whole(b, access.element());
  const Expr offset = whole & ((uint64_t{1} << host::kAllocationShift) - 1);
  const Expr window = nearestAllocation(whole) + (offset >> host::kWindowShift).to(Op::ITrunc, Type::I32);
  const Expr start = whole.to(Op::ITrunc, Type::I32) & ((1U << host::kWindowShift) - 1);
  return {window.value(), (start + access.offset()).value()};
}

bool lower(Kernel& kernel, InWindow (*locate)(Builder&, const Inst&)) {
  const std::optional<uint32_t> memory = passes::findDeviceMemory(kernel);
  if (!memory) return false;
  const auto isAccess = [&](const Inst& inst) { return has(inst.op, kResource) && inst.object == *memory; };
  passes::expandEach(kernel, isAccess, [&](Builder& b, const Inst& inst) {
    const InWindow location = locate(b, inst);
    Inst* access = Cloner(kernel).clone(inst);
    access->setOperand(Role::ArrayIndex, location.window);
    access->setOperand(Role::Element, b.u32(0));
    access->setOperand(Role::Offset, location.offset);
    b.append(access);
    return access->results;
  });
  kernel.entry.resources[*memory].kind = ResourceKind::RawBuffer;
  kernel.entry.resources[*memory].arraySize = ResourceInfo::kUnbounded;
  return true;
}

}  // namespace

bool lowerAddresses(Kernel& kernel) { return lower(kernel, inFirstWindow); }

void lowerLargeAddresses(Kernel& kernel) {
  passes::allowAddressAliases(kernel);
  passes::predicateAccesses(kernel);
  lower(kernel, inOwnWindow);
}

}  // namespace wavelane::cpu
