// SPIR-V may declare one buffer several times with different types, and a counter as a buffer of its own. The IR has
// one resource for each. An access through another view is rewritten by its byte address, so it reaches the same
// memory.
#include <algorithm>
#include <map>
#include <numeric>
#include <tuple>

#include "front/places.h"
#include "front/spirv/finish/finish.h"
#include "ir/expr.h"
#include "passes/address_by_bytes.h"
#include "passes/rewrite.h"
#include "wavelane/error.h"

namespace wavelane::spirv_reader {
namespace {

using namespace ir;

bool isBuffer(const ResourceInfo& info) { return ir::isPlainBuffer(info.kind); }
uint32_t strideOf(const ResourceInfo& info) {
  return info.kind == ResourceKind::StructuredBuffer ? info.element.size : 0;
}

bool counts(const Inst& inst) {
  return inst.op == Op::BufferAtomic && inst.combine == Combine::Add && inst.result()->type == ir::Type::I32 &&
         (inst.data().front()->is(1) || inst.data().front()->is(UINT32_MAX));
}

class Merger {
 public:
  explicit Merger(Kernel& kernel)
      : kernel_(kernel), all_(kernel.entry.resources), owners_(all_.size()), isCounter_(all_.size()) {
    std::iota(owners_.begin(), owners_.end(), 0);
  }

  /// A counter that is also read or set stays a buffer of its own.
  void findCounters(const std::vector<std::pair<uint32_t, uint32_t>>& pairs) {
    std::vector<bool> onlyCounted(all_.size(), true);
    walk(kernel_.body(), [&](const Inst& inst) {
      if (has(inst.op, kResource) && !counts(inst)) onlyCounted[inst.object] = false;
    });
    for (const auto& [buffer, counter] : pairs) {
      if (!onlyCounted[counter] || all_[buffer].kind != ResourceKind::StructuredBuffer || isCounter_[buffer] ||
          buffer == counter)
        continue;
      if (all_[counter].space != all_[buffer].space) continue;
      all_[buffer].vulkanCounterBinding = all_[counter].slot;
      owners_[counter] = buffer;
      isCounter_[counter] = true;
      all_[buffer].hasCounter = all_[counter].used;
    }
  }

  /// One binding does not always mean one buffer: each entry point may have its own variable there, and without
  /// shifts, HLSL's b0, t0 and u0 all get binding 0.
  void findViews(const std::set<uint32_t>& readOnly) {
    std::map<std::tuple<uint32_t, uint32_t, char>, uint32_t> first;
    for (uint32_t i = 0; i < all_.size(); ++i) {
      if (!isBuffer(all_[i]) || !all_[i].hasRegister || isCounter_[i]) continue;
      const char registerClass = all_[i].kind == ResourceKind::ConstantBuffer ? 'b' : readOnly.contains(i) ? 't' : 'u';
      uint32_t& owner = first.try_emplace({all_[i].space, all_[i].slot, registerClass}, i).first->second;
      if (all_[i].name.starts_with(all_[owner].name + ".") || (all_[i].used && all_[owner].used)) {
        owners_[i] = owner;
      } else if (all_[i].used) {
        owner = i;
      }
    }
  }

  void merge() {
    for (uint32_t& owner : owners_) owner = owners_[owner];
    for (const ResourceInfo& info : all_) strides_.push_back(strideOf(info));
    walk(kernel_.body(), [&](const Inst& inst) { makeRawIfTooNarrow(inst); });
    const auto moved = [&](const Inst& inst) {
      return has(inst.op, kResource) &&
             (owners_[inst.object] != inst.object || strides_[inst.object] != strideOf(all_[inst.object]));
    };
    passes::expandEach(kernel_, moved, [&](Builder& b, const Inst& inst) { return redirect(b, inst); });
    for (uint32_t i = 0; i < all_.size(); ++i) {
      if (owners_[i] == i) continue;
      ResourceInfo& owner = all_[owners_[i]];
      owner.used |= all_[i].used;
      owner.writable |= all_[i].writable;
      owner.coherent |= all_[i].coherent;
      if (isCounter_[i]) continue;
      owner.aliases.push_back(all_[i].name);
      owner.fixedBlock &= all_[i].fixedBlock && all_[i].element.size <= owner.element.size;
    }
    dropMerged();
  }

 private:
  /// No scalar may straddle two elements, and a view's length must follow from the number of whole ones.
  void makeRawIfTooNarrow(const Inst& inst) {
    if (inst.op == Op::BufferSize) {
      ResourceInfo& owner = all_[owners_[inst.object]];
      const bool follows = strideOf(owner) == 0 || std::max(strides_[inst.object], 1U) % strideOf(owner) == 0;
      if (!follows && !owner.hasCounter && owners_[inst.object] != inst.object) makeRaw(owner);
      return;
    }
    if (!hasOperand(inst.op, ir::Role::Offset) || owners_[inst.object] == inst.object || isCounter_[inst.object])
      return;
    ResourceInfo& owner = all_[owners_[inst.object]];
    const Value* scalar = inst.payload().front();
    if (strideOf(owner) % byteSize(scalar->type) == 0) return;
    if (owner.hasCounter)
      throw InputError("'" + owner.name + "' has a counter, and a view with wider scalars than its own");
    makeRaw(owner);
  }

  static void makeRaw(ResourceInfo& owner) {
    owner.kind = ResourceKind::RawBuffer;
    owner.element = {.size = 4};
    owner.fixedBlock = false;
  }

  Values redirect(Builder& b, const Inst& inst) const {
    const auto emit = [&](Op op, Values operands, const std::vector<ir::Type>& results) {
      Inst* made = b.emit(op, std::move(operands), results);
      made->object = owners_[inst.object];
      front::AtomicKind{inst.combine, inst.scope, inst.hint}.applyTo(*made);
      return made->results;
    };
    Value* slot = inst.arrayIndex();
    if (isCounter_[inst.object]) {
      const bool up = inst.data().front()->is(1);
      const Expr count(b, emit(up ? Op::Increment : Op::Decrement, {slot}, {ir::Type::I32})[0]);
      return {(up ? count : count + 1).value()};
    }
    const uint32_t from = strides_[inst.object];
    const uint32_t to = strideOf(all_[owners_[inst.object]]);
    if (inst.op == Op::BufferSize)
      return {(Expr(b, emit(inst.op, {slot}, {ir::Type::I32})[0]) * std::max(to, 1U) / std::max(from, 1U)).value()};

    if (from == to) {
      std::vector<ir::Type> types;
      for (const Value* result : inst.results) types.push_back(result->type);
      return emit(inst.op, inst.operands, types);
    }

    // A scalar at a time, since a vector may straddle two elements.
    const std::span<Value* const> scalars = inst.op == Op::BufferStore ? inst.data() : std::span(inst.results);
    Values results;
    for (uint32_t i = 0; i < scalars.size(); ++i) {
      const auto [element, offset] = addressInOwner(b, inst, i * byteSize(scalars[i]->type));
      Values operands = {slot, element, offset};
      if (inst.op == Op::BufferStore) {
        operands.push_back(scalars[i]);
        emit(inst.op, std::move(operands), {});
      } else {
        if (inst.op == Op::BufferAtomic) operands.insert(operands.end(), inst.data().begin(), inst.data().end());
        results.push_back(emit(inst.op, std::move(operands), {scalars[i]->type})[0]);
      }
    }
    return results;
  }

  /// The element and the offset of the byte that is `distance` into an access through a view. Where the view's elements
  /// are several of the owner's, a vector's scalars stay at constant distances, so that a back end can join them again.
  /// Elsewhere a back end may undo the division: see passes::findDividedAddresses.
  std::pair<Value*, Value*> addressInOwner(Builder& b, const Inst& inst, uint32_t distance) const {
    const uint32_t from = strides_[inst.object];
    const uint32_t to = strideOf(all_[owners_[inst.object]]);
    const bool isWithinElement = inst.offset()->isConstant() && inst.offset()->bits + distance < from;
    if (to != 0 && from % to == 0 && isWithinElement) {
      const auto offset = static_cast<uint32_t>(inst.offset()->bits + distance);
      const Expr first = Expr(b, inst.element()).apply(Op::UMin, (1U << 31) / from) * (from / to);
      return {(first + offset / to).value(), b.u32(offset % to)};
    }
    const Expr byte = Expr(b, passes::byteOffsetOf(b, inst, from)) + distance;
    if (to == 0) return {b.u32(0), byte.value()};
    return {(byte / to).value(), byte.apply(Op::URem, to).value()};
  }

  void dropMerged() {
    std::vector<ResourceInfo> kept;
    std::vector<uint32_t> numbers;
    for (uint32_t i = 0; i < all_.size(); ++i) {
      numbers.push_back(static_cast<uint32_t>(kept.size()));
      if (owners_[i] == i) kept.push_back(std::move(all_[i]));
    }
    all_ = std::move(kept);
    walk(kernel_.body(), [&](Inst& inst) {
      if (has(inst.op, kResource)) inst.object = numbers[inst.object];
      if (has(inst.op, kSampler)) inst.sampler = numbers[inst.sampler];
    });
  }

  Kernel& kernel_;
  std::vector<ResourceInfo>& all_;
  std::vector<uint32_t> owners_;
  std::vector<uint32_t> strides_;  ///< As declared.
  std::vector<bool> isCounter_;
};

}  // namespace

void mergeResources(Kernel& kernel, const std::vector<std::pair<uint32_t, uint32_t>>& counters,
                    const std::set<uint32_t>& readOnly) {
  Merger merger(kernel);
  merger.findCounters(counters);
  merger.findViews(readOnly);
  merger.merge();
}

}  // namespace wavelane::spirv_reader
