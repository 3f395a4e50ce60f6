#include "front/spirv/translate/memory/workgroup_blocks.h"

#include <algorithm>
#include <utility>

#include "front/spirv/translate/scalars.h"
#include "ir/evaluate.h"
#include "ir/expr.h"
#include "ir/math.h"
#include "passes/rewrite.h"
#include "support/rounding.h"

namespace wavelane::spirv_reader {
namespace {

using ir::Combine;
using ir::Expr;
using ir::Op;

/// Carries out one access to the buffer on the array of units.
class UnitAccess {
 public:
  UnitAccess(ir::Builder& builder, const ir::Inst& inst, uint32_t variable, bool partsAreAtomic)
      : b_(builder),
        inst_(inst),
        variable_(variable),
        unit_(builder.kernel().variables[variable].type()),
        type_(inst.payload()[0]->type),
        partsAreAtomic_(partsAreAtomic) {}

  Values lower() {
    const Expr start(b_, inst_.offset());
    if (inst_.op == Op::BufferAtomic) return {atomic(start, inst_.combine, {inst_.data().begin(), inst_.data().end()})};
    Values results;
    for (size_t i = 0; i < inst_.payload().size(); ++i) {
      const Expr offset = start + i * byteSize(type_);
      if (inst_.op == Op::BufferLoad) {
        results.push_back(load(offset));
      } else {
        store(offset, inst_.data()[i]);
      }
    }
    return results;
  }

 private:
  bool isPart() const { return bitWidth(type_) < bitWidth(unit_); }
  Value* indexOf(const Expr& offset, size_t plus = 0) const { return (offset / byteSize(unit_) + plus).value(); }
  Expr shiftOf(const Expr& offset) const {
    return offset.like(resize(b_, ((offset & (byteSize(unit_) - 1)) * 8).value(), unit_, false));
  }
  Value* partOf(Value* unit, const Expr& offset) const {
    const Expr low = isPart() ? Expr(b_, unit) >> shiftOf(offset) : Expr(b_, unit);
    return low.to(Op::ITrunc, ir::math::integerOf(type_)).to(Op::Bitcast, type_).value();
  }
  Value* withPart(Value* unit, const Expr& offset, Value* part) const {
    const Expr bits = Expr(b_, part).to(Op::Bitcast, ir::math::integerOf(type_)).to(Op::ZExt, unit_);
    if (!isPart()) return bits.value();
    const Expr shift = shiftOf(offset);
    const Expr kept = ~(bits.like(allBits(type_)) << shift) & unit;
    return (kept | bits << shift).value();
  }

  Value* load(const Expr& offset) {
    if (isPart() && partsAreAtomic_)
      return partOf(atomicOnUnit(offset, Combine::Or, {b_.constant(unit_, 0)}, ir::Hint::AtomicLoad), offset);
    if (isPart()) return partOf(b_.load(variable_, indexOf(offset))[0], offset);
    Values units;
    for (uint32_t i = 0; i < byteSize(type_) / byteSize(unit_); ++i)
      units.push_back(b_.load(variable_, indexOf(offset, i))[0]);
    return bitcast(b_, units, type_)[0];
  }

  void store(const Expr& offset, Value* value) {
    if (isPart()) {
      atomic(offset, Combine::Exchange, {value});
      return;
    }
    const Values units = bitcast(b_, {value}, unit_);
    for (size_t i = 0; i < units.size(); ++i) b_.store(variable_, indexOf(offset, i), {units[i]});
  }

  Value* atomicOnUnit(const Expr& offset, Combine combine, Values operands, ir::Hint hint = ir::Hint::None) {
    operands.insert(operands.begin(), indexOf(offset));
    ir::Inst* made = b_.emit(Op::Atomic, std::move(operands), {unit_});
    made->object = variable_;
    front::AtomicKind{combine, inst_.scope, hint}.applyTo(*made);
    return made->result();
  }

  Value* atomic(const Expr& offset, Combine combine, const Values& operands) {
    if (!isPart() && (!isFloat(type_) || exchanges(combine))) {
      const Values bits = each([&](Value* x) { return b_.convert(Op::Bitcast, unit_, x); }, operands);
      return partOf(atomicOnUnit(offset, combine, bits, inst_.hint), offset);
    }
    const auto replacement = [&](Value* old) {
      if (combine == Combine::Exchange) return operands[0];
      if (combine == Combine::CompareExchange) return b_(Op::Select, b_(Op::IEq, old, operands[1]), operands[0], old);
      return b_(ir::operationOf(combine, type_), old, operands[0]);
    };
    const auto attempt = [&](ir::Inst* loop) {
      Value* expected = loop->parameters[0];
      Value* next = withPart(expected, offset, replacement(partOf(expected, offset)));
      Value* found = atomicOnUnit(offset, Combine::CompareExchange, {next, expected});
      b_.exitIf(b_(Op::IEq, found, expected), loop, {found});
      return Values{found};
    };
    return partOf(b_.loop({b_.constant(unit_, 0)}, attempt)->result(), offset);
  }

  ir::Builder& b_;
  const ir::Inst& inst_;
  const uint32_t variable_;
  const ir::Type unit_;
  const ir::Type type_;
  const bool partsAreAtomic_;
};

ScalarType unsignedOf(uint32_t bytes) {
  using enum ScalarType;
  return std::array{UInt8, UInt16, UInt32, UInt64}[std::countr_zero(bytes)];
}

}  // namespace

front::Place WorkgroupBlocks::add(const std::string& name, DataType layout, bool zeroed) {
  std::vector<ResourceInfo>& resources = c_.kernel.entry.resources;
  if (!c_.blockMemory) {
    c_.blockMemory = static_cast<uint32_t>(resources.size());
    resources.push_back({.name = name});
    location_ = c_.b.location;
  }
  DataType& whole = resources[*c_.blockMemory].element;
  whole.size = std::max(whole.size, layout.size);
  zeroed_ |= zeroed;
  return c_.places.buffer(*c_.blockMemory, layouts_.emplace_back(std::move(layout)));
}

bool WorkgroupBlocks::finish() {
  if (!c_.blockMemory) return false;
  const auto isAccess = [&](const ir::Inst& inst) {
    return has(inst.op, ir::kResource) && inst.object == c_.blockMemory;
  };
  uint32_t smallestWrite = 8;
  uint32_t largestAtomic = 0;
  ir::walk(c_.kernel.body(), [&](const ir::Inst& inst) {
    if (!isAccess(inst)) return;
    if (inst.op == Op::BufferSize) c_.invalid("a workgroup block cannot end in a run-time array");
    const uint32_t bytes = byteSize(inst.payload()[0]->type);
    if (has(inst.op, ir::kWrites)) smallestWrite = std::min(smallestWrite, bytes);
    if (has(inst.op, ir::kAtomic)) largestAtomic = std::max({largestAtomic, bytes, 4U});
  });
  const uint32_t unit = std::max(std::min(smallestWrite, 4U), largestAtomic);
  const bool partsAreAtomic = smallestWrite < unit;
  // An atomic on a part reads the rest of its unit, which the checker would take for the use of unset memory.
  zeroed_ |= partsAreAtomic;

  const ResourceInfo& buffer = c_.kernel.entry.resources[*c_.blockMemory];
  const uint32_t variable = c_.b.addVariable({.name = buffer.name + "[]",
                                              .space = ir::Space::GroupShared,
                                              .scalar = unsignedOf(unit),
                                              .dimensions = {divideUp(std::max(buffer.element.size, 1U), unit)},
                                              .location = location_});
  if (zeroed_) c_.inPrologue(location_, [&] { c_.places.zeroShared(variable); });
  passes::expandEach(c_.kernel, isAccess, [&](ir::Builder& b, const ir::Inst& inst) {
    return UnitAccess(b, inst, variable, partsAreAtomic).lower();
  });
  dropBuffer();
  return zeroed_;
}

/// It came after all the module's resources, but something else may have come later still.
void WorkgroupBlocks::dropBuffer() {
  const uint32_t buffer = *std::exchange(c_.blockMemory, std::nullopt);
  c_.kernel.entry.resources.erase(c_.kernel.entry.resources.begin() + buffer);
  ir::walk(c_.kernel.body(), [&](ir::Inst& inst) {
    if (has(inst.op, ir::kResource) && inst.object > buffer) --inst.object;
  });
}

}  // namespace wavelane::spirv_reader
