#include "back/cpu/wave/lower_addresses.h"

#include <cmath>
#include <unordered_map>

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
constexpr int kDepth = 16;

struct InWindow {
  Value* window;
  Value* offset;
};

/// Takes the expression of one address apart.
class Terms {
 public:
  explicit Terms(Builder& builder) : b_(builder) {}

  /// A value is `far` plus something of at most `slack`, either way. A null `far` is 0.
  struct Split {
    Value* far = nullptr;
    double slack = 0;
  };

  Split split(Value* value, int depth = kDepth) {
    if (const auto known = splits_.find(value); known != splits_.end()) return known->second;
    const Split found = findSplit(value, depth);
    return splits_[value] = found.slack <= kReach ? found : Split{value};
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

  Split findSplit(Value* value, int depth) {
    if (value->isConstant()) return {nullptr, std::abs(static_cast<double>(static_cast<int64_t>(value->bits)))};
    if (isExtension(value)) return {nullptr, std::exp2(bitWidth(value->def->operandType()))};
    if (depth == 0 || !isSumOrProduct(value)) return {value};
    const Op op = value->def->op;
    const Split x = split(value->def->a(), depth - 1);
    const Split y = split(value->def->b(), depth - 1);
    if (op == Op::IMul) return x.far == nullptr && y.far == nullptr ? Split{nullptr, x.slack * y.slack} : Split{value};
    const double slack = x.slack + y.slack;
    if (y.far == nullptr) return {x.far, slack};
    if (x.far == nullptr && op == Op::IAdd) return {y.far, slack};
    return {b_(op, x.far != nullptr ? x.far : b_.constant(Type::I64, 0), y.far), slack};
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

InWindow inFirstWindow(Builder& b, Value* address) {
  Terms terms(b);
  Value* far = terms.split(address).far;
  return {nearestAllocation({b, far != nullptr ? far : address}).value(), terms.low(address)};
}

InWindow inOwnWindow(Builder& b, Value* address) {
  const Expr whole(b, address);
  const Expr offset = whole & ((uint64_t{1} << host::kAllocationShift) - 1);
  const Expr window = nearestAllocation(whole) + (offset >> host::kWindowShift).to(Op::ITrunc, Type::I32);
  return {window.value(), (whole.to(Op::ITrunc, Type::I32) & ((1U << host::kWindowShift) - 1)).value()};
}

bool lower(Kernel& kernel, InWindow (*locate)(Builder&, Value*)) {
  const std::optional<uint32_t> memory = passes::findDeviceMemory(kernel);
  if (!memory) return false;
  const auto isAccess = [&](const Inst& inst) { return has(inst.op, kResource) && inst.object == *memory; };
  passes::expandEach(kernel, isAccess, [&](Builder& b, const Inst& inst) {
    const InWindow location = locate(b, inst.element());
    Inst* access = Cloner(kernel).clone(inst);
    access->setOperand(Role::ArrayIndex, location.window);
    access->setOperand(Role::Element, b.u32(0));
    access->setOperand(Role::Offset, b(Op::IAdd, location.offset, inst.offset()));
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
