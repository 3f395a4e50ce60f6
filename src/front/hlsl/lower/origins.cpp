#include "front/hlsl/lower/origins.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <unordered_set>

#include "front/hlsl/bounds.h"
#include "front/hlsl/failure.h"
#include "ir/builder.h"

namespace wavelane::hlsl {
namespace {

using ir::Inst;
using ir::Op;
using ir::Value;
using ir::Values;

size_t positionIn(const Values& values, const Value* value) {
  return std::ranges::find(values, value) - values.begin();
}

/// For each value that merely passes others on, those others. Any store to a variable may reach any load of it.
class Flow {
 public:
  explicit Flow(const ir::Kernel& kernel) : stored_(kernel.variables.size()) {
    ir::walk(kernel.body(), [&](Inst& inst) {
      if (inst.op == Op::Store) {
        for (size_t i = 0; i < inst.data().size(); ++i)
          stored_[inst.object][inst.component() + i].push_back(inst.data()[i]);
      } else if (isOneOf(inst.op, {Op::Break, Op::Continue, Op::Loop, Op::Call})) {
        const Inst& target = inst.op == Op::Loop ? inst : *inst.target;
        const Values& receivers = inst.op == Op::Break ? target.results : target.parameters;
        for (size_t i = 0; i < inst.operands.size(); ++i) passed_[receivers[i]].push_back(inst.operands[i]);
      }
    });
  }

  /// Null for a value that an instruction computes.
  const Values* sources(const Value* value) {
    const Inst& inst = *value->def;
    if (inst.op == Op::Load) return &stored_[inst.object][inst.component() + positionIn(inst.results, value)];
    if (inst.op == Op::Call) return &passed_[inst.target->results[positionIn(inst.results, value)]];
    return has(inst.op, ir::kConstruct) ? &passed_[value] : nullptr;
  }

  /// Visits each value that `roots` depend on, once. `visit` gives the operands to follow from a computed value.
  /// It goes no further where `isKnown` holds for a value's sources, or for a value that has none.
  template <class Visit, class Known>
  void trace(Values roots, Visit visit, Known isKnown) {
    std::unordered_set<const void*> seen;
    while (!roots.empty()) {
      Value* value = roots.back();
      roots.pop_back();
      if (!seen.insert(value).second) continue;
      const Values* from = value->isConstant() ? nullptr : sources(value);
      if (from != nullptr && !seen.insert(from).second) continue;
      if (isKnown(from != nullptr ? static_cast<const void*>(from) : value)) continue;
      const std::span<Value* const> next = from != nullptr ? std::span<Value* const>(*from) : visit(*value);
      roots.insert(roots.end(), next.begin(), next.end());
    }
  }

 private:
  std::vector<std::array<Values, 4>> stored_;
  std::unordered_map<const Value*, Values> passed_;
};

void markAll(DataType& type) {
  for (Member& member : type.members) {
    member.used = true;
    markAll(member.type);
  }
}

/// Marks the members that hold one of the offsets, which are counted from `start` bytes before the type.
void markConstants(DataType& type, uint32_t start, const std::set<uint32_t>& offsets) {
  if (type.kind != DataType::Kind::Struct) return markAll(type);
  for (Member& member : type.members) {
    const auto first = offsets.lower_bound(start + member.offset);
    member.used = first != offsets.end() && *first - start - member.offset < member.type.size;
    if (member.used) markConstants(member.type, start + member.offset, offsets);
  }
}

class Resolver {
 public:
  explicit Resolver(ir::Kernel& kernel) : kernel_(kernel) {}

  /// Call this for every use before the first call of `resolve`, which changes the kernel.
  const std::set<uint32_t>& candidates(Value* number) {
    static const std::set<uint32_t> kNone = {0};
    if (number == nullptr) return kNone;
    const auto [known, added] = byValue_.try_emplace(number);
    if (!added) return *known->second;
    if (!number->isConstant() && !flow_) flow_.emplace(kernel_);
    const Values* sources = number->isConstant() ? nullptr : flow_->sources(number);
    const auto [entry, first] = sets_.try_emplace(sources != nullptr ? static_cast<const void*>(sources) : number);
    std::set<uint32_t>& found = entry->second;
    const auto visit = [&](Value& value) {
      if (value.isConstant() && value.bits != 0 && value.bits <= kernel_.entry.resources.size())
        found.insert(value.bits);
      const bool selects = !value.isConstant() && value.def->op == Op::Select;
      return selects ? std::span<Value* const>(value.def->operands).subspan(1) : std::span<Value* const>();
    };
    const auto isKnown = [&](const void* origin) {
      const auto earlier = sets_.find(origin);
      if (earlier == sets_.end() || &earlier->second == &found) return false;
      found.insert(earlier->second.begin(), earlier->second.end());
      return true;
    };
    if (number->isConstant()) {
      visit(*number);
    } else if (first) {
      flow_->trace({number}, visit, isKnown);
    }
    choices_ += first ? found.size() : 0;
    if (choices_ > kMaxInstructions) exceedInstructions(number->isConstant() ? Location() : number->def->location);
    known->second = &found;
    return found;
  }

  void markPrecise(Value* number) {
    for (uint32_t resource : candidates(number)) precise_.insert(resource);
  }

  void resolve(Inst& inst, const Origins::Use& use) {
    const std::set<uint32_t>& resources = candidates(use.resource);
    const std::set<uint32_t>& samplers = candidates(use.sampler);
    if (resources.size() * samplers.size() == 1) return assign(inst, use, *resources.begin(), *samplers.begin());
    const Inst original = inst;
    inst.op = Op::Block;
    inst.operands.clear();
    inst.regions.resize(1);
    ir::Builder b(kernel_, inst.regions[0]);
    b.location = inst.location;
    if (resources.empty() || samplers.empty()) return failWhenReached(inst, b);
    for (uint32_t resource : resources) {
      for (uint32_t sampler : samplers) {
        const auto act = [&] {
          Inst* copy = ir::Cloner(kernel_).clone(original);
          assign(*copy, use, resource, sampler);
          b.append(copy);
          b.exit(&inst, copy->results);
        };
        if (resource == *resources.rbegin() && sampler == *samplers.rbegin()) return act();
        Value* chosen = b(Op::IEq, use.resource, b.u32(resource));
        b.when(sampler == 0 ? chosen : b(Op::And, chosen, b(Op::IEq, use.sampler, b.u32(sampler))), act);
      }
      if (kernel_.instCount() > kMaxInstructions) exceedInstructions(inst.location);
    }
  }

  void finish() {
    for (const auto& [buffer, offsets] : constants_) markConstants(kernel_.entry.resources[buffer].element, 0, offsets);
  }

 private:
  /// Shaders leave a member unassigned when a flag keeps them from using it.
  void failWhenReached(Inst& block, ir::Builder& b) {
    constexpr const char* kMessage = "this uses a resource or sampler that was never assigned";
    if (unconditional_.empty()) unconditional_.insert(kernel_.body().begin(), kernel_.body().end());
    if (unconditional_.contains(&block)) fail(diag::ResourceUse, block.location, kMessage);
    b.emit(Op::AssertFailed, {})->object = kernel_.messages.size();
    kernel_.messages.emplace_back(kMessage);
    Values zeros;
    for (const Value* result : block.results) zeros.push_back(b.constant(result->type, 0));
    b.exit(&block, std::move(zeros));
  }

  void assign(Inst& inst, const Origins::Use& use, uint32_t resource, uint32_t sampler) {
    inst.object = resource - 1;
    ResourceInfo& info = kernel_.entry.resources[inst.object];
    info.used = true;
    if (has(inst.op, ir::kWrites) && precise_.contains(resource)) inst.precise = true;
    if (info.kind == ResourceKind::ConstantBuffer) constants_[inst.object].insert(use.fixedOffset);
    if (inst.op == Op::Increment || inst.op == Op::Decrement) {
      info.hasCounter = true;
      if (counted_.try_emplace(resource, inst.op).first->second != inst.op) {
        fail(diag::ResourceUse, inst.location, "one shader cannot both increment and decrement the counter of '{}'",
             info.name);
      }
    }
    if (!has(inst.op, ir::kSampler)) return;
    inst.sampler = sampler != 0 ? sampler - 1 : inst.object + 1;
    ResourceInfo& state = kernel_.entry.resources[inst.sampler];
    if (state.used && state.comparison != use.compares)
      fail(diag::ResourceUse, inst.location, "'{}' cannot be sampled both with and without a comparison", info.name);
    state.used = true;
    state.comparison = use.compares;
  }

  ir::Kernel& kernel_;
  std::optional<Flow> flow_;
  std::unordered_map<const Value*, const std::set<uint32_t>*> byValue_;
  std::unordered_map<const void*, std::set<uint32_t>> sets_;
  size_t choices_ = 0;
  std::set<uint32_t> precise_;
  std::map<uint32_t, Op> counted_;
  std::map<uint32_t, std::set<uint32_t>> constants_;  ///< The offsets that are read in each constant buffer.
  std::unordered_set<const Inst*> unconditional_;
};

}  // namespace

void resolveResources(ir::Kernel& kernel, const Origins& origins) {
  Resolver resolver(kernel);
  std::vector<Inst*> users;
  ir::walk(kernel.body(), [&](Inst& inst) {
    // An access to device memory has its resource already.
    if (!has(inst.op, ir::kResource) || !origins.uses.contains(&inst)) return;
    users.push_back(&inst);
    resolver.candidates(origins.uses.at(&inst).resource);
    resolver.candidates(origins.uses.at(&inst).sampler);
  });
  for (Value* number : origins.preciseResources) resolver.markPrecise(number);
  for (Inst* inst : users) resolver.resolve(*inst, origins.uses.at(inst));
  resolver.finish();
}

}  // namespace wavelane::hlsl
