#include "back/interp/sharing.h"

#include <algorithm>
#include <optional>

#include "back/interp/accesses.h"
#include "back/interp/allowances.h"

namespace wavelane::interp {
namespace {

using ir::Combine;
using ir::Inst;
using ir::Op;

/// Which values have any effect, which decide when a loop ends, and which are compared by a CompareExchange.
/// It ignores the order of stores.
class Influences {
 public:
  explicit Influences(const ir::Kernel& kernel)
      : kernel_(kernel),
        sources_(kernel.valueCount() + kernel.variables.size() + kernel.instCount()),
        loopOf_(kernel.instCount()),
        depth_(kernel.instCount()) {
    visit(kernel.body(), *kernel.root, nullptr);
    used_ = reach(std::move(effects_));
    endsLoop_ = reach(std::move(exits_));
    compared_ = reach(std::move(comparands_));
  }

  bool isUsed(const Inst& inst) const { return any(used_, inst); }
  bool isPolled(const Inst& inst) const { return loopOf_[inst.id] != nullptr && any(endsLoop_, inst); }
  bool isCompared(const Inst& inst) const { return any(compared_, inst); }

 private:
  static bool any(const std::vector<bool>& marked, const Inst& inst) {
    return std::ranges::any_of(inst.results, [&](const ir::Value* value) { return marked[value->id]; });
  }
  size_t variableNode(const Inst& inst) const { return kernel_.valueCount() + inst.object; }
  /// Stands for the conditions around a construct's contents, up to their loop.
  size_t controlNode(const Inst& inst) const { return kernel_.valueCount() + kernel_.variables.size() + inst.id; }

  void visit(const ir::Region& region, const Inst& parent, const Inst* loop) {
    for (const Inst* inst : region) {
      loopOf_[inst->id] = loop;
      depth_[inst->id] = depth_[parent.id] + 1;
      if (inst->op == Op::If || (has(inst->op, ir::kWrites) && inst->op != Op::Store)) {
        for (const ir::Value* operand : inst->operands) effects_.push_back(operand->id);
      }
      if (inst->op == Op::Store && kernel_.variables[inst->object].space != ir::Space::Private)
        effects_.push_back(variableNode(*inst));
      link(*inst, controlNode(parent));
      for (const ir::Region& nested : inst->regions) visit(nested, *inst, inst->op == Op::Loop ? inst : loop);
    }
  }

  void link(const Inst& inst, size_t control) {
    const auto feed = [&](size_t node) {
      for (const ir::Value* operand : inst.operands) sources_[node].push_back(operand->id);
    };
    const auto feedEach = [&](const ir::Values& values) {
      for (size_t i = 0; i < values.size(); ++i) {
        sources_[values[i]->id].insert(sources_[values[i]->id].end(), {inst.operands[i]->id, control});
      }
    };
    if (inst.op == Op::Loop || inst.op == Op::Continue)
      return feedEach((inst.op == Op::Loop ? inst : *inst.target).parameters);
    if (inst.op == Op::Break) {
      const Inst* loop = loopOf_[inst.id];
      if (loop != nullptr && depth_[inst.target->id] <= depth_[loop->id]) exits_.push_back(control);
      return feedEach(inst.target->results);
    }
    if (inst.op == Op::Store || has(inst.op, ir::kConstruct)) {
      const size_t node = inst.op == Op::Store ? variableNode(inst) : controlNode(inst);
      feed(node);
      sources_[node].push_back(control);
      return;
    }
    for (const ir::Value* result : inst.results) {
      feed(result->id);
      if (has(inst.op, ir::kVariable)) sources_[result->id].push_back(variableNode(inst));
    }
    if (has(inst.op, ir::kAtomic) && inst.combine == Combine::CompareExchange)
      comparands_.push_back(inst.operands.back()->id);
  }

  std::vector<bool> reach(std::vector<size_t> pending) const {
    std::vector<bool> marked(sources_.size());
    while (!pending.empty()) {
      const size_t node = pending.back();
      pending.pop_back();
      if (marked[node]) continue;
      marked[node] = true;
      pending.insert(pending.end(), sources_[node].begin(), sources_[node].end());
    }
    return marked;
  }

  const ir::Kernel& kernel_;
  std::vector<std::vector<size_t>> sources_;
  std::vector<bool> used_, endsLoop_, compared_;
  std::vector<const Inst*> loopOf_;
  std::vector<uint32_t> depth_;
  std::vector<size_t> effects_, exits_, comparands_;
};

/// All that a kernel does with one variable or resource.
struct Use {
  std::optional<Combine> combine;
  bool loaded = false;
  bool written = false;
  bool swapped = false;
  bool acquired = false;
  bool ordered = false;
};

bool isShared(const ir::Kernel& kernel, const Inst& inst) {
  if (addressOperands(inst.op) == 0) return false;
  if (has(inst.op, ir::kVariable)) return kernel.variables[inst.object].space == ir::Space::GroupShared;
  return kernel.resource(inst).writable;
}

void noteUse(Use& use, const Inst& inst, bool coherent, const Influences& influences) {
  use.written |= has(inst.op, ir::kWrites);
  use.loaded |= !has(inst.op, ir::kWrites);
  if (!has(inst.op, ir::kAtomic)) {
    use.acquired |= coherent && has(inst.op, ir::kReads);
    return;
  }
  use.swapped |= inst.combine == Combine::CompareExchange;
  use.acquired |= influences.isUsed(inst);
  const bool commutes = inst.combine < Combine::Exchange && !isFloat(inst.result()->type);
  use.ordered |= !commutes || use.combine.value_or(inst.combine) != inst.combine;
  use.combine = inst.combine;
}

Access classify(const Inst& inst, const Use& use, bool coherent, const Influences& influences) {
  const bool atomic = has(inst.op, ir::kAtomic);
  const bool reads = has(inst.op, ir::kReads);
  Access access{.writes = has(inst.op, ir::kWrites)};
  access.acquires = atomic ? influences.isUsed(inst) : reads && coherent;
  access.releases = use.acquired && access.writes && (atomic || coherent);
  // Copying a struct reads members that nothing uses.
  if (!access.writes && !influences.isUsed(inst)) return access;
  if (coherent && reads && influences.isPolled(inst)) return access;
  // A stale value does no harm where a CompareExchange checks it.
  const bool likeAtomic = atomic || (reads && (coherent || (use.swapped && influences.isCompared(inst))));
  access.kind = likeAtomic ? kAtomic : reads ? kRead : kWrite;
  access.conflicts = (kRead | kWrite | kAtomic) & ~(access.kind == kWrite ? 0 : access.kind);
  return access;
}

/// The bits that are set in any address or size of the access.
uint32_t addressBits(const ir::Kernel& kernel, const Inst& inst) {
  const ResourceInfo& resource = kernel.resource(inst);
  if (resource.kind > ResourceKind::RawBuffer) return accessBytes(inst);
  const ir::Value* offset = inst.operands[2];
  const uint32_t unit = accessAlignment(inst);
  if (resource.kind != ResourceKind::StructuredBuffer || !offset->isConstant()) return unit;
  return accessBytes(inst) | resource.element.size | (static_cast<uint32_t>(offset->bits) & -unit);
}

}  // namespace

Sharing::Sharing(const ir::Kernel& kernel)
    : accesses(kernel.instCount()),
      granules(kernel.entry.resources.size(), 16),
      texelBytes(granules.size()),
      wholeElements(kernel.variables.size(), true) {
  const Influences influences(kernel);
  std::vector<const Inst*> shared;
  ir::walk(kernel.body(), [&](const Inst& inst) {
    if (isShared(kernel, inst)) shared.push_back(&inst);
    anyOrdered |= inst.op == Op::Increment || inst.op == Op::Decrement;
  });
  std::vector<Use> uses(granules.size() + wholeElements.size());
  const auto useOf = [&](const Inst& inst) -> Use& {
    return uses[inst.object + (has(inst.op, ir::kVariable) ? granules.size() : 0)];
  };
  const auto isCoherent = [&](const Inst& inst) {
    return has(inst.op, ir::kResource) && kernel.resource(inst).coherent;
  };
  const auto mayRace = [&](const Inst& inst) { return isAllowed(*kernel.sources, inst.location, FindingKind::Race); };
  for (const Inst* inst : shared) {
    noteUse(useOf(*inst), *inst, isCoherent(*inst), influences);
    useOf(*inst).ordered |= mayRace(*inst);
  }
  // Following hand-offs takes memory for each release, which is wasted where there is nothing to hand over.
  const bool handsOver = std::ranges::any_of(shared, [&](const Inst* inst) {
    return isCoherent(*inst) || (has(inst->op, ir::kResource) && useOf(*inst).loaded && useOf(*inst).written);
  });
  for (const Inst* inst : shared) {
    const Use& use = useOf(*inst);
    Access& access = accesses[inst->id] = classify(*inst, use, isCoherent(*inst), influences);
    if (mayRace(*inst)) access.kind = access.conflicts = 0;
    if (has(inst->op, ir::kVariable)) {
      if (dataOf(*inst).size() != kernel.variables[inst->object].components) wholeElements[inst->object] = false;
      continue;
    }
    access.ordered = use.ordered || use.acquired;
    anyOrdered |= access.ordered;
    access.releases &= handsOver;
    anyHandOff |= access.releases;
    texelBytes[inst->object] = std::max(texelBytes[inst->object], accessBytes(*inst));
    const uint32_t bits = granules[inst->object] | addressBits(kernel, *inst);
    granules[inst->object] = bits & -bits;
  }
}

}  // namespace wavelane::interp
