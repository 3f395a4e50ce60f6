// Structured control flow under an execution mask.
//
// Each construct has a mask, in which the lanes that have left it wait for the rest. A branch moves the lanes that do
// not take an arm there, a Break moves all the active ones, and at the construct's end they become active again. When
// no lane is left active, a step jumps to where some may be waiting.
#include "back/interp/machine/machine.h"
#include "back/interp/machine/waits.h"
#include "back/interp/steps/steps.h"
#include "support/rounding.h"

namespace wavelane::interp {
namespace {

/// So that an endless loop is found about as soon in a large group as in a small one.
constexpr uint32_t kThreadsPerStep = 32;

/// The lanes whose condition is not `keep` leave.
template <bool keep>
const Step* split(Strand& strand, const Step* step) {
  strand.use(step->in[0], Problem::TaintedBranch, *step->site);
  const Register& condition = strand[step->in[0]];
  Mask& active = strand.active;
  if (condition.uniform()) return (condition[0] != 0) == keep ? step + 1 : leave(strand, step);
  const Mask leaving =
      active.select([&](uint32_t first) { return lanesOtherThan(condition.lanes + first, keep ? 1 : 0); });
  if (leaving.count == 0) return step + 1;
  if (leaving.count == active.count) return leave(strand, step);
  strand.masks[step->mask].add(leaving);
  active.remove(leaving);
  strand.listed = 0;
  return step + 1;
}

/// Ends a turn of a loop.
template <bool mayWait>
const Step* repeat(Strand& strand, const Step* step) {
  Group& group = strand.group;
  group.steps += divideUp(strand.active.count, kThreadsPerStep);
  const uint32_t turns = ++strand.turns[step->mask];
  if (group.steps > group.program.check.stepLimit) [[unlikely]]
    passStepLimit(strand, *step->site);
  if (group.run.isOver()) [[unlikely]] {
    group.abandoned = true;
    return nullptr;
  }
  if (mayWait && (turns % kTurnsBeforeSplit == 0 || group.hasSplit)) [[unlikely]]
    return shareTime(strand, step);
  return step + step->jump;
}

}  // namespace

const Step* clearMask(Strand& strand, const Step* step) {
  strand.masks[step->mask].count = 0;
  strand.turns[step->mask] = 0;
  return step + 1;
}

Handler splitHandler(bool keep) { return keep ? vectorised<split<true>>() : vectorised<split<false>>(); }

const Step* leave(Strand& strand, const Step* step) {
  strand.masks[step->mask].add(strand.active);
  return step + step->jump;
}

const Step* resume(Strand& strand, const Step* step) {
  Mask& waiting = strand.masks[step->mask];
  if (waiting.count == 0) return step + step->jump;
  strand.activate(waiting);
  waiting.count = 0;
  return step + 1;
}

Handler repeatHandler(bool mayWait) { return mayWait ? repeat<true> : repeat<false>; }

const Step* barrier(Strand& strand, const Step* step) {
  Group& group = strand.group;
  const ir::Barrier& kind = step->site->inst->barrier;
  group.order.release(kind, strand.active);
  if (!kind.waitsForGroup()) {
    if (kind.execution == ir::Scope::Wave) group.order.meetInWaves(strand.active);
    group.order.acquire(kind);
    return step + 1;
  }
  // With no other strand, nobody else can arrive.
  if (strand.active.count == group.program.threads || group.strands.size() == 1) {
    group.passBarrier(strand, *step->site, strand.active);
    return step + 1;
  }
  strand.state = Strand::State::AtBarrier;
  strand.next = step + 1;
  return nullptr;
}

const Step* finish(Strand& strand, const Step* /*step*/) {
  strand.state = Strand::State::Ended;
  return nullptr;
}

}  // namespace wavelane::interp
