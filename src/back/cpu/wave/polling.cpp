#include "back/cpu/wave/polling.h"

#include <algorithm>
#include <utility>

#include "back/cpu/wave/loop_slice.h"
#include "back/cpu/wave/queries.h"
#include "ir/builder.h"

namespace wavelane::cpu {
namespace {

using namespace ir;

/// Whether the instruction reads memory that another thread may write. Nothing can wait on a buffer's counter, as it
/// cannot be read without moving it.
bool readsSharedMemory(const Kernel& kernel, const Inst& inst) {
  if (inst.op == Op::Call) {
    return std::ranges::any_of(accessesOf(inst),
                               [&](const Inst* access) { return readsSharedMemory(kernel, *access); });
  }
  if (!has(inst.op, kReads) || isCounting(inst)) return false;
  return has(inst.op, kResource) ? isWritten(kernel.resource(inst)) : isIn(kernel, inst, Space::GroupShared);
}

/// Whether the loop steps a parameter on which its end depends, as a count or a search does.
bool makesOwnHeadway(const Inst& loop, const LoopSlice& exits) {
  const auto isParameter = [&](const Value* value) { return value->def == &loop && value->type != Type::Bool; };
  return contains(loop, [&](const Inst& inst) {
    if (!exits.has(inst) || has(inst.op, kConstruct | kTerminator) || inst.op == Op::Select) return false;
    const bool computesNumber = !inst.results.empty() && inst.result()->type != Type::Bool;
    return computesNumber && std::ranges::any_of(inst.operands, isParameter);
  });
}

/// What a loop's end depends on.
struct Watched {
  bool groupShared = false;
  bool resource = false;

  bool anything() const { return groupShared || resource; }
};

/// Atomics and coherent loads are meant to see other threads' writes. A plain load is meant to if the loop has a fence,
/// or if nothing else could end the loop.
Watched watchedBy(const Kernel& kernel, const Inst& loop) {
  const auto reads = [&](const Inst& inst) { return readsSharedMemory(kernel, inst); };
  if (loop.op != Op::Loop || loop.regions[0].back()->op != Op::Continue || !contains(loop, reads)) return {};
  const LoopSlice exits(loop, LoopSlice::Roots::Exits);
  // All the waves of the group go round a loop with a barrier together, so it can wait only for other groups.
  const bool synchronises = contains(loop, isGroupSync);
  const bool fences = contains(loop, [&](const Inst& inst) {
    return inst.op == Op::Barrier && (synchronises ? fencesOtherGroups(inst) : inst.barrier.isFence());
  });
  const bool plainLoadsCount = fences || (!synchronises && !makesOwnHeadway(loop, exits));

  Watched watched;
  contains(loop, [&](const Inst& inst) {
    if (!exits.has(inst) || !reads(inst)) return false;
    const bool isResource = has(inst.op, kResource);
    const bool counts = plainLoadsCount || has(inst.op, kAtomic) || (isResource && kernel.resource(inst).coherent);
    watched.resource |= counts && (isResource || inst.op == Op::Call);
    watched.groupShared |= counts && !isResource && !synchronises;
    return false;
  });
  return watched;
}

Value* asWord(Builder& b, Value* value) {
  if (value->type == Type::Bool) return b(Op::Select, value, b.u32(1), b.u32(0));
  const unsigned bits = bitWidth(value->type);
  if (isFloat(value->type)) {
    const Type integer = bits == 16 ? Type::I16 : bits == 32 ? Type::I32 : Type::I64;
    value = b.convert(Op::Bitcast, integer, value);
  }
  if (bits < 32) return b.convert(Op::ZExt, Type::I32, value);
  if (bits == 32) return value;
  Value* high = b(Op::LShr, value, b.constant(Type::I64, 32));
  return b.convert(Op::ITrunc, Type::I32, b(Op::Xor, value, high));
}

/// Keeps the hashes in private variables, which a later pass turns into values.
class PollAdder {
 public:
  explicit PollAdder(Kernel& kernel) : kernel_(kernel) {}

  void rewrite(Region& region) {
    const Region original = std::exchange(region, {});
    Builder b(kernel_, region);
    for (Inst* inst : original) {
      b.location = inst->location;
      if (const Watched watched = watchedBy(kernel_, *inst); watched.anything()) {
        addPoll(b, *inst, watched);
      } else {
        for (Region& nested : inst->regions) rewrite(nested);
      }
      b.append(inst);
      if (!readsChangingMemory(*inst)) continue;
      for (const uint32_t hash : openHashes_) mixInto(b, hash, inst->results);
    }
  }

 private:
  bool readsChangingMemory(const Inst& inst) const {
    if (!has(inst.op, kReads)) return false;
    return has(inst.op, kResource) ? isWritten(kernel_.resource(inst)) : !isIn(kernel_, inst, Space::Constant);
  }

  static void mixInto(Builder& b, uint32_t variable, const Values& values) {
    constexpr uint32_t kOddMultiplier = 0x9E3779B1;
    Value* hash = b.load(variable, b.u32(0))[0];
    for (Value* value : values) hash = b(Op::IAdd, b(Op::IMul, hash, b.u32(kOddMultiplier)), asWord(b, value));
    b.store(variable, b.u32(0), {hash});
  }

  void addPoll(Builder& before, Inst& loop, Watched watched) {
    const uint32_t current = before.addVariable({.name = "turn"});
    const uint32_t previous = before.addVariable({.name = "last-turn"});
    Value* zero = before.u32(0);
    before.store(current, zero, {before.u32(1)});
    before.store(previous, zero, {zero});

    const LoopSlice effects(loop, LoopSlice::Roots::ExitsAndWrites);
    Values state;
    std::ranges::copy_if(loop.parameters, std::back_inserter(state),
                         [&](const Value* parameter) { return effects.has(parameter); });

    Region& body = loop.regions[0];
    Inst* repeat = body.back();
    body.pop_back();
    openHashes_.push_back(current);
    rewrite(body);
    openHashes_.pop_back();

    Builder b(kernel_, body);
    b.location = loop.location;
    Value* activeLanes = b(Op::WaveReduce, b.u32(1));
    state.push_back(activeLanes);
    mixInto(b, current, state);
    Value* hash = b.load(current, zero)[0];
    Value* changed = b(Op::INe, hash, b.load(previous, zero)[0]);
    b.emit(Op::Poll, {changed})->set(Immediate::PollsResource, watched.resource ? 1 : 0);
    b.store(previous, zero, {hash});
    b.store(current, zero, {b.u32(1)});
    b.append(repeat);
  }

  Kernel& kernel_;
  std::vector<uint32_t> openHashes_;  ///< Of the polling loops around the current instruction.
};

}  // namespace

bool hasPollingLoop(const Kernel& kernel) {
  return contains(*kernel.root, [&](const Inst& inst) { return watchedBy(kernel, inst).anything(); });
}

bool pollsThroughFunction(const Kernel& kernel) {
  const auto polls = [&](const Inst& inst) { return watchedBy(kernel, inst).anything(); };
  const auto isCall = [](const Inst& inst) { return inst.op == Op::Call; };
  return contains(*kernel.root, [&](const Inst& inst) {
    if (inst.op == Op::Function) return contains(inst, polls);
    return inst.op == Op::Loop && contains(inst, isCall) && polls(inst);
  });
}

bool mayStayInFunction(const Kernel& kernel, const std::vector<uint32_t>& uses, const Inst& inst) {
  if (inst.op == Op::Barrier) return false;
  if (has(inst.op, kAtomic)) return isCounting(inst) || uses[inst.result()->id] == 0;
  return !(has(inst.op, kResource) && has(inst.op, kReads) && kernel.resource(inst).coherent);
}

void addPolls(Kernel& kernel) { PollAdder(kernel).rewrite(kernel.body()); }

}  // namespace wavelane::cpu
