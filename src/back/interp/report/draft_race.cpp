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
        words_(phrases.words),
        kernel_(phrases.program.kernel),
        race_(*incident.race),
        earlier_(*race_.other.site),
        later_(*incident.actor.site) {}

  std::string text() const {
    if (has(earlier_.inst->op, ir::kAtomic) && has(later_.inst->op, ir::kAtomic)) {
      return fmt::format("give both atomics the scope {}, which holds both threads",
                         race_.apart == ir::Scope::Device ? "gl_ScopeDevice" : "gl_ScopeWorkgroup");
    }
    if (race_.handedOver && !words_.coherent.empty()) {
      return fmt::format("the flag orders the two accesses, but other groups see the write only if '{}' is declared {}",
                         nameObject(kernel_, *later_.inst), words_.coherent);
    }
    const bool bothWrite = earlier_.access.writes && later_.access.writes;
    if (bothWrite && earlier_.inst->location == later_.inst->location)
      return fmt::format("give each thread its own element, or use {}", words_.atomicFunction);
    return race_.apart == ir::Scope::Device ? betweenGroups() : withinGroup();
  }

 private:
  bool inTexture() const { return ir::holdsTexels(later_.resource->kind); }
  std::string_view fence() const { return inTexture() ? words_.textureFence : words_.bufferFence; }
  std::string_view barrier() const {
    if (later_.resource == nullptr) return words_.groupSharedBarrier;
    return inTexture() ? words_.textureBarrier : words_.bufferBarrier;
  }

  std::string betweenGroups() const {
    std::string advice = fmt::format(
        "no barrier orders different groups: use a second resource, a second dispatch, or {}", words_.atomicFunction);
    if (!race_.readFlag || fence().empty()) return advice;
    advice += ". To hand the data over by a flag, ";
    if (!later_.resource->coherent)
      advice += fmt::format("declare '{}' {}, and ", nameObject(kernel_, *later_.inst), words_.coherent);
    advice += fmt::format("call {} between the first access and setting the flag, or {} if another thread sets it",
                          fence(), barrier());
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
    if (race_.diverged) advice += "; every thread must reach the barrier, so put it outside any condition";
    if (barrier() != words_.groupSharedBarrier)
      advice += fmt::format("; {} alone orders only groupshared memory", words_.groupSharedBarrier);
    const Access& read = earlier_.access.writes ? later_.access : earlier_.access;
    if (race_.diverged && read.polls && !read.writes)
      advice += fmt::format(". If the loop waits for that write, make both accesses with {}", words_.atomicFunction);
    return advice;
  }

  const Phrases& phrases_;
  const Vocabulary& words_;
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
    case Problem::Guard:
      draft.message = fmt::format("{} while {} it, but the read only saves a needless write", action, otherAction);
      draft.fix = fmt::format("a stale value does no harm here; to accept the race, {}", kOrAllow);
      break;
    default:
      draft.severity = Severity::Error;
      draft.message = fmt::format("race: {} while {} it", action, otherAction);
      draft.fix = RaceAdvice(phrases, incident).text();
  }
  return draft;
}

}  // namespace wavelane::interp
