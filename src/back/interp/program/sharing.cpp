#include "back/interp/program/sharing.h"

#include <algorithm>
#include <optional>

#include "back/interp/program/accesses.h"
#include "back/interp/program/dependences.h"
#include "back/interp/program/idioms.h"
#include "back/interp/report/allowances.h"

namespace wavelane::interp {
namespace {

using ir::Combine;
using ir::Inst;
using ir::Op;
using Node = Dependences::Node;

constexpr uint32_t kLargestGranule = 16;

bool isCounter(const Inst& inst) { return inst.op == Op::Increment || inst.op == Op::Decrement; }

/// Whether it is an atomic that leaves any value as it is, which is how shaders spell an atomic load.
bool isAtomicLoad(const Inst& inst, const SoleStores& stores) {
  if (!has(inst.op, ir::kAtomic)) return false;
  const ir::Value* operand = stores.originalOf(inst.data().front());
  if (inst.combine == Combine::CompareExchange) return operand == stores.originalOf(inst.operands.back());
  // Adding 0.0 changes -0.0.
  if (isFloat(operand->type)) return false;
  switch (inst.combine) {
    case Combine::Add:
    case Combine::Or:
    case Combine::Xor:
    case Combine::UMax: return operand->is(0);
    case Combine::And:
    case Combine::UMin: return operand->is(allBits(operand->type));
    default: return false;
  }
}

/// The bits that are set in any address or size of the access.
uint32_t addressBits(const ir::Kernel& kernel, const Inst& inst) {
  const ResourceInfo& resource = kernel.resource(inst);
  if (ir::holdsTexels(resource.kind)) return accessBytes(inst);
  const ir::Value* offset = inst.offset();
  const uint32_t unit = accessAlignment(inst);
  if (resource.kind != ResourceKind::StructuredBuffer || !offset->isConstant()) return unit;
  return accessBytes(inst) | resource.element.size | (static_cast<uint32_t>(offset->bits) & -unit);
}

/// All that a kernel does with one groupshared variable or resource.
struct Object {
  std::vector<const Inst*> accesses;
  bool coherent = false;
  bool loaded = false;
  bool written = false;
  bool swapped = false;
  /// Some access may read it as a flag.
  bool acquired = false;
  /// What it ends up holding depends on the order of its accesses.
  bool orderMatters = false;
};

class Analysis {
 public:
  Analysis(const ir::Kernel& kernel, Sharing& sharing)
      : kernel_(kernel),
        sharing_(sharing),
        graph_(kernel),
        objects_(kernel.entry.resources.size() + kernel.variables.size()),
        facts_{SoleStores(kernel)} {}

  void run() {
    ir::walk(kernel_.body(), [&](const Inst& inst) { collect(inst); });
    used_ = graph_.sourcesOf(std::move(uses_), Dependences::kAny);
    compared_ = graph_.sourcesOf(std::move(comparands_), Dependences::kData);
    endsLoop_ = graph_.sourcesOf(graph_.loopExits(), Dependences::kAny & ~Dependences::kLoopControl);
    for (Object& object : objects_) summarise(object);
    // Following hand-offs takes memory for each release, which is wasted where there is nothing to hand over.
    handsOver_ = std::any_of(objects_.begin(), objects_.begin() + std::ssize(kernel_.entry.resources),
                             [](const Object& object) { return object.written && (object.coherent || object.loaded); });
    for (const Object& object : objects_) {
      for (const Inst* inst : object.accesses) classify(*inst, object);
    }
    for (const Inst* inst : counters_) classifyCounter(*inst);
    for (const Inst* inst : readOnlyLoads_) {
      sharing_.accesses[inst->id].usedBytes = usedBytes(*inst, false);
      sharing_.accesses[inst->id].polls = kernel_.resource(*inst).coherent && polls(*inst);
    }
    findIdioms();
    const Dependences::Nodes marked = graph_.dependentsOf(std::move(nonUniformMarks_), Dependences::kData);
    for (const Inst* inst : resourceIndices_) sharing_.markedNonUniform[inst->id] = hasResultIn(marked, *inst);
  }

 private:
  bool isPrivate(const Inst& inst) const {
    return has(inst.op, ir::kVariable) && kernel_.variables[inst.object].space != ir::Space::GroupShared;
  }
  bool polls(const Inst& inst) const { return graph_.isInLoop(inst) && hasResultIn(endsLoop_, inst); }
  bool mayRace(const Inst& inst) const { return isAllowed(*kernel_.sources, inst.location, FindingKind::Race); }

  void findIdioms() {
    findAwaitedLoads(kernel_, sharing_);
    facts_.varying = graph_.dependentsOf(std::move(varying_), Dependences::kAny);
    for (const Object& object : objects_) {
      findTicketHolders(graph_, object.accesses, sharing_);
      findGuards(graph_, facts_, object.accesses, sharing_);
      findWriteBacks(graph_, object.accesses, sharing_);
    }
  }

  /// Whether its results may differ between threads though its operands do not.
  bool varies(const Inst& inst) const {
    if (has(inst.op, ir::kPerThread | ir::kWave | ir::kAtomic) || inst.op == Op::GroupId) return true;
    return has(inst.op, ir::kReads) && has(inst.op, ir::kResource) && kernel_.resource(inst).writable;
  }

  void collect(const Inst& inst) {
    if (varies(inst)) {
      for (const ir::Value* result : inst.results) varying_.push_back(Dependences::of(result));
    }
    const bool isEffect = has(inst.op, ir::kWrites) && !isPrivate(inst);
    if (isEffect) facts_.effects.push_back(&inst);
    if (isEffect || inst.op == Op::If) {
      for (const ir::Value* operand : inst.operands) uses_.push_back(Dependences::of(operand));
    }
    if (inst.hint == ir::Hint::NonUniform) nonUniformMarks_.push_back(Dependences::of(inst.result()));
    if (inst.hint == ir::Hint::ResourceIndex) resourceIndices_.push_back(&inst);
    if (inst.op == Op::Barrier)
      sharing_.needsAcquire |= inst.barrier.isFence() && inst.barrier.acquire != inst.barrier.release;
    if (isCounter(inst)) counters_.push_back(&inst);
    if (addressOperands(inst.op) == 0 || isPrivate(inst)) return;

    if (has(inst.op, ir::kAtomic) && inst.combine == Combine::CompareExchange)
      comparands_.push_back(Dependences::of(inst.operands.back()));
    if (has(inst.op, ir::kVariable)) {
      objects_[kernel_.entry.resources.size() + inst.object].accesses.push_back(&inst);
    } else if (kernel_.resource(inst).writable) {
      objects_[inst.object].accesses.push_back(&inst);
      objects_[inst.object].coherent = kernel_.resource(inst).coherent;
    } else {
      readOnlyLoads_.push_back(&inst);
    }
  }

  void summarise(Object& object) const {
    std::optional<Combine> combine;
    for (const Inst* inst : object.accesses) {
      object.written |= has(inst->op, ir::kWrites);
      object.loaded |= !has(inst->op, ir::kWrites);
      object.orderMatters |= mayRace(*inst);
      if (!has(inst->op, ir::kAtomic)) {
        object.acquired |= object.coherent && has(inst->op, ir::kReads);
        continue;
      }
      object.swapped |= inst->combine == Combine::CompareExchange;
      object.acquired |= hasResultIn(used_, *inst);
      const bool commutes = !exchanges(inst->combine) && !isFloat(inst->result()->type);
      object.orderMatters |= !commutes || combine.value_or(inst->combine) != inst->combine;
      combine = inst->combine;
    }
  }

  /// Copying a vector or a struct loads parts that nothing uses.
  ByteMask usedBytes(const Inst& inst, bool writes) const {
    ByteMask bytes = 0;
    const auto values = dataOf(inst);
    for (size_t i = 0; i < values.size(); ++i) {
      if (writes || used_[Dependences::of(values[i])]) bytes |= bytesOfValue(inst, i);
    }
    return bytes;
  }

  ir::Scope atomicScope(const Inst& inst, const Object& object) const {
    if (has(inst.op, ir::kAtomic)) return inst.scope;
    // A coherent load sees what atomics do. And a stale value does no harm where a CompareExchange checks it.
    const bool likeAtomic = object.coherent || (object.swapped && hasResultIn(compared_, inst));
    return has(inst.op, ir::kReads) && likeAtomic ? ir::Scope::Device : ir::Scope::Thread;
  }

  void classify(const Inst& inst, const Object& object) {
    Access& access = sharing_.accesses[inst.id];
    const bool atomic = has(inst.op, ir::kAtomic);
    access.writes = has(inst.op, ir::kWrites) && !isAtomicLoad(inst, facts_.soleStores);
    access.atomicScope = atomicScope(inst, object);
    access.usedBytes = usedBytes(inst, access.writes);
    access.polls = polls(inst);
    const bool pollsFlag = access.polls && object.coherent && access.atomicScope == ir::Scope::Device;
    access.checked = access.usedBytes != 0 && !pollsFlag && !mayRace(inst);
    access.acquires = atomic ? hasResultIn(used_, inst) : object.coherent && has(inst.op, ir::kReads);
    access.releases = object.acquired && access.writes && (atomic || object.coherent);
    if (has(inst.op, ir::kVariable)) {
      if (dataOf(inst).size() != kernel_.variables[inst.object].components) sharing_.wholeElements[inst.object] = false;
      return;
    }
    sharing_.anyResourceAtomic |= atomic;
    access.ordered = object.orderMatters || object.acquired;
    noteFlag(access);
    sharing_.texelBytes[inst.object] = std::max(sharing_.texelBytes[inst.object], accessBytes(inst));
    const uint32_t bits = sharing_.granules[inst.object] | addressBits(kernel_, inst);
    sharing_.granules[inst.object] = bits & -bits;
  }

  /// A counter serves as a ticket like any other atomic. Nothing else touches it, so it never races.
  void classifyCounter(const Inst& inst) {
    Access& access = sharing_.accesses[inst.id];
    access.atomicScope = ir::Scope::Device;
    access.ordered = true;
    access.acquires = true;
    access.releases = true;
    access.polls = polls(inst);
    noteFlag(access);
  }

  void noteFlag(Access& access) {
    sharing_.anyOrdered |= access.ordered;
    sharing_.anyHandOff |= access.releases && handsOver_;
  }

  const ir::Kernel& kernel_;
  Sharing& sharing_;
  const Dependences graph_;
  std::vector<Object> objects_;  ///< The resources, and then the variables.
  std::vector<const Inst*> counters_, readOnlyLoads_, resourceIndices_;
  KernelFacts facts_;
  std::vector<Node> uses_, varying_, comparands_, nonUniformMarks_;
  Dependences::Nodes used_, compared_, endsLoop_;
  bool handsOver_ = false;
};

}  // namespace

Sharing::Sharing(const ir::Kernel& kernel)
    : accesses(kernel.instCount()),
      copiedFrom(kernel.instCount()),
      markedNonUniform(kernel.instCount()),
      granules(kernel.entry.resources.size(), kLargestGranule),
      texelBytes(granules.size()),
      wholeElements(kernel.variables.size(), true),
      needsAcquire(kernel.memoryModel == ir::MemoryModel::Vulkan) {
  Analysis(kernel, *this).run();
}

}  // namespace wavelane::interp
