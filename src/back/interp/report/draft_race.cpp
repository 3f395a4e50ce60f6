// Describes a race, and advises only what would cure it.
#include <fmt/core.h>

#include "back/interp/report/draft.h"
#include "back/interp/report/naming.h"

namespace wavelane::interp {
namespace {

constexpr std::string_view kOrAllow = "mark the line with `// wavelane: allow(race)`";

class RaceAdvice {
 public:
  RaceAdvice(const Phrases& phrases, const Incident& incident)
      : phrases_(phrases),
        kernel_(phrases.program.kernel),
        race_(*incident.race),
        earlier_(*race_.other.site),
        later_(*incident.actor.site) {}

  std::string text() const {
    if (has(earlier_.inst->op, ir::kAtomic) && has(later_.inst->op, ir::kAtomic)) {
      return fmt::format("give both atomics the scope {}, which holds both threads",
                         race_.apart == ir::Scope::Device ? "gl_ScopeDevice" : "gl_ScopeWorkgroup");
    }
    if (race_.handedOver) {
      return fmt::format("the flag orders the two accesses, but other groups see the write only if '{}' is declared {}",
                         nameObject(kernel_, *later_.inst), coherent());
    }
    const bool bothWrite = earlier_.access.writes && later_.access.writes;
    if (bothWrite && earlier_.inst->location == later_.inst->location)
      return fmt::format("give each thread its own element, or use {}", atomicFunction());
    return race_.apart == ir::Scope::Device ? betweenGroups() : withinGroup();
  }

 private:
  const char* coherent() const { return phrases_.inGlsl() ? "coherent" : "globallycoherent"; }
  const char* atomicFunction() const { return phrases_.inGlsl() ? "an atomic function" : "an Interlocked function"; }

  const char* resourceFence() const {
    if (!phrases_.inGlsl()) return "DeviceMemoryBarrier()";
    return later_.resource->kind > ResourceKind::RawBuffer ? "memoryBarrierImage()" : "memoryBarrierBuffer()";
  }

  std::string barrier() const {
    if (later_.resource == nullptr) return phrases_.groupSharedBarrier();
    return phrases_.inGlsl() ? fmt::format("{} and barrier()", resourceFence()) : "DeviceMemoryBarrierWithGroupSync()";
  }

  std::string betweenGroups() const {
    std::string advice = fmt::format(
        "no barrier orders different groups: use a second resource, a second dispatch, or {}", atomicFunction());
    if (!race_.readFlag) return advice;
    advice += ". To hand the data over by a flag, ";
    if (!later_.resource->coherent)
      advice += fmt::format("declare '{}' {}, and ", nameObject(kernel_, *later_.inst), coherent());
    advice += fmt::format("call {} between the first access and setting the flag, or {} if another thread sets it",
                          resourceFence(), barrier());
    if (phrases_.program.sharing.needsAcquire) advice += "; then acquire at device scope after reading the flag";
    return advice;
  }

  bool onOneLine() const {
    return kernel_.sources->position(earlier_.inst->location).lineText.data() ==
           kernel_.sources->position(later_.inst->location).lineText.data();
  }

  std::string withinGroup() const {
    std::string advice = fmt::format("call {} between the two accesses", barrier());
    if (earlier_.access.position > later_.access.position) {
      advice += ", at the end of the loop's body";
    } else if (!earlier_.access.writes && earlier_.inst->location && onOneLine()) {
      advice = fmt::format("read into a local variable, call {}, and then write", barrier());
    }
    if (race_.diverged) advice += "; every thread must reach the barrier, so end any condition before it";
    if (later_.resource != nullptr)
      advice += fmt::format("; {} orders only groupshared memory", phrases_.groupSharedBarrier());
    const Access& read = earlier_.access.writes ? later_.access : earlier_.access;
    if (race_.diverged && read.polls && !read.writes)
      advice += fmt::format(". If the loop waits for that write, make both accesses with {}", atomicFunction());
    return advice;
  }

  const Phrases& phrases_;
  const ir::Kernel& kernel_;
  const RaceDetails& race_;
  const Site& earlier_;
  const Site& later_;
};

}  // namespace

Draft draftRace(const Phrases& phrases, const Incident& incident) {
  const Actor& other = incident.race->other;
  const std::string action = phrases.action(incident);
  const std::string otherAction = fmt::format("{} {}", phrases.who(other), Phrases::verb(*other.site));
  Draft draft{.kind = FindingKind::Race,
              .severity = Severity::Warning,
              .related = other.site->inst->location,
              .note = otherAction + " it here"};
  switch (incident.problem) {
    case Problem::SameValue:
      draft.message = fmt::format("{}, and {} the same value there", action, otherAction);
      draft.fix = fmt::format("let one thread write it, or {}", kOrAllow);
      break;
    case Problem::WriteBack:
      draft.message = fmt::format("{} while {} it, but the write only puts back what is read", action, otherAction);
      draft.fix = fmt::format("write only the members that change, or {}", kOrAllow);
      break;
    case Problem::AtomicGuard:
      draft.message = fmt::format("{} while {} it, but the read only guards an atomic", action, otherAction);
      draft.fix = fmt::format("if a stale value costs no more than a needless atomic, {}", kOrAllow);
      break;
    default:
      draft.severity = Severity::Error;
      draft.message = fmt::format("race: {} while {} it", action, otherAction);
      draft.fix = RaceAdvice(phrases, incident).text();
  }
  return draft;
}

}  // namespace wavelane::interp
