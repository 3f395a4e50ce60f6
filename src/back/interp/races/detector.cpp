#include "back/interp/races/detector.h"

#include <algorithm>
#include <array>
#include <optional>

namespace wavelane::interp {
namespace {

/// Of one instruction's events at a cell, a history keeps this many from the latest one's wave, from the rest of its
/// group, and from other groups. A race with a dropped event is missed only if all that were kept are ordered.
constexpr size_t kEventsPerScope = 4;

struct Race {
  Problem problem;
  RaceDetails details;

  /// An error comes before a warning. Then one that is further apart, since no barrier would cure it.
  bool isWorseThan(const Race& other) const {
    return std::pair(problem == Problem::Race, details.apart > ir::Scope::Group) >
           std::pair(other.problem == Problem::Race, other.details.apart > ir::Scope::Group);
  }
};

Memory memoryOf(const Site& site) { return site.resource != nullptr ? Memory::Resources : Memory::GroupShared; }

/// The kind of race between two conflicting events that nothing orders. Nothing, if it needs no finding of its own.
std::optional<Problem> classify(const Event& earlier, const Event& later) {
  const Access& first = earlier.site->access;
  const Access& second = later.site->access;
  if (first.writes && second.writes) {
    const bool sameValue = first.isPlainWrite() && second.isPlainWrite() && !later.changesMemory;
    return sameValue ? Problem::SameValue : Problem::Race;
  }
  // The reader has stored that value itself, and the stores have their warning.
  if (earlier.byEveryThread && earlier.group == later.group) return std::nullopt;
  const Access& read = first.writes ? second : first;
  const Access& write = first.writes ? first : second;
  if (read.toleratedWrites.overlaps(write.idempotence)) return Problem::Guard;
  return write.isPlainWrite() && (earlier.bytes & later.bytes) == 0 ? Problem::WriteBack : Problem::Race;
}

/// Judges one event against the history of its cell.
class CellCheck {
 public:
  CellCheck(Group& group, Memory memory, History& history, const Event& event)
      : group_(group),
        memory_(memory),
        clock_(group.order.timeline(memory).clock()),
        history_(history),
        event_(event),
        access_(event.site->access) {
    // Each group has groupshared memory of its own.
    if (memory == Memory::GroupShared && !history.empty() && history.back().group != event.group) history.clear();
  }

  /// Replaces `worst` with any race that is worse. Of equal ones, the latest wins.
  void findRaces(std::optional<Race>& worst) const {
    bool ticketDrawnSince = false;
    for (auto earlier = history_.rbegin(); earlier != history_.rend(); ++earlier) {
      const Access& access = earlier->site->access;
      const bool isTicket = access.writes && access.atomicScope == ir::Scope::Device;
      // The atomics on a cell have one order. So all those before its latest ticket precede the holder of that ticket.
      if (isTicket && ticketDrawnSince) continue;
      ticketDrawnSince |= isTicket && access.acquires && access_.followsTicket && earlier->group == event_.group;
      const std::optional<Race> race = raceWith(*earlier);
      if (race && (!worst || race->isWorseThan(*worst))) worst = race;
    }
  }

  /// A write that replaces the whole cell stands in for all that came before: what races with those races with it.
  void record(ByteMask wholeCell) const {
    if (access_.isPlainWrite() && event_.bytes == wholeCell) {
      history_.clear();
    } else {
      dropRedundant();
    }
    history_.push_back(event_);
  }

 private:
  ir::Scope scopeWith(const Event& earlier) const { return scopeOf(earlier, event_, group_.program.waveSize); }

  bool overwritesAwaited(const Access& earlier) const {
    const bool awaitedOnTheWay = earlier.position < access_.position && earlier.awaitedAt < access_.position;
    return access_.writes && (earlier.awaited || awaitedOnTheWay);
  }

  std::optional<Race> raceWith(const Event& earlier) const {
    const Access& access = earlier.site->access;
    const ir::Scope apart = scopeWith(earlier);
    if (apart == ir::Scope::Thread || !conflicts(access, access_, apart)) return std::nullopt;
    const Epoch epoch{earlier.time, earlier.thread};
    const bool sameGroup = apart != ir::Scope::Device;
    if (sameGroup && group_.order.isOrderedByMeeting(memory_, epoch, event_.thread, overwritesAwaited(access)))
      return std::nullopt;
    const uint64_t groupStart = sameGroup ? clock_.start : group_.run.shadow.startOf(earlier.group);
    const bool handedOver = group_.order.isOrderedByFlag(memory_, {groupStart, epoch});
    // Other groups see a write only if the resource is coherent.
    const bool visible =
        sameGroup || !access.writes || (earlier.site->resource->coherent && event_.site->resource->coherent);
    if (handedOver && visible) return std::nullopt;
    const std::optional<Problem> problem = classify(earlier, event_);
    if (!problem) return std::nullopt;
    return Race{*problem,
                {.other = {earlier.site, earlier.group, earlier.thread},
                 .apart = apart,
                 .diverged = earlier.diverged || event_.diverged,
                 .readFlag = group_.order.hasReadResourceFlag(),
                 .handedOver = handedOver}};
  }

  void dropRedundant() const {
    std::array<size_t, static_cast<size_t>(ir::Scope::Device) + 1> kept{};
    for (size_t i = history_.size(); i-- > 0;) {
      const Event& earlier = history_[i];
      if (earlier.site != event_.site) continue;
      const ir::Scope apart = scopeWith(earlier);
      const bool precedes = apart == ir::Scope::Thread || (apart != ir::Scope::Device && earlier.time < clock_.synced);
      const bool standsIn = precedes && (earlier.bytes & ~event_.bytes) == 0;
      size_t& count = kept[static_cast<size_t>(apart)];
      if (standsIn || count == kEventsPerScope) {
        history_.erase(history_.begin() + static_cast<ptrdiff_t>(i));
      } else {
        ++count;
      }
    }
  }

  Group& group_;
  const Memory memory_;
  const Clock& clock_;
  History& history_;
  const Event& event_;
  const Access& access_;
};

/// Whether the thread has read the cell by one of the loads that its store may be a copy of.
bool hasReadSource(const Group& group, const Site& store, Cell cell, uint32_t thread) {
  return std::ranges::any_of(group.program.sharing.copiedFrom[store.inst->id], [&](const ir::Inst* load) {
    return group.ownReads.contains({cell.bits, load->id, thread}) ||
           group.ownReads.contains({cell.bits, load->id, kMaxThreads});
  });
}

bool isStoredByEveryThread(Strand& strand, const Site& site) {
  const auto isUniform = [&](Slot operand) { return strand[operand.low].uniform() && strand[operand.high].uniform(); };
  return site.access.isPlainWrite() && strand.isWholeGroup() && std::ranges::all_of(site.operands, isUniform);
}

void reportRace(Strand& strand, const Site& site, uint32_t lane, const Race& race, uint32_t threads) {
  Log::Key key = Log::keyOf(race.problem, site);
  key.otherSide = race.details.other.site->inst->location;
  Incident& incident = strand.group.log.incidents[key];
  const uint64_t count = incident.count + threads;
  if (!incident.race || race.isWorseThan({incident.problem, *incident.race})) {
    incident = strand.newIncident(race.problem, site, lane);
    incident.race = race.details;
  }
  incident.count = count;
}

}  // namespace

bool isHandedOver(Group& group, const Site& site, Conflict conflict, ShadowWord earlier) {
  // The word does not hold all that these must follow, or would not hold them afterwards.
  if (earlier.has(ShadowWord::kManyGroups)) return false;
  if (site.access.writes && (earlier.has(ShadowWord::kReadSince) || !site.access.isPlainWrite())) return false;

  const Memory memory = memoryOf(site);
  HandOffs::Accesses accesses{group.order.timeline(memory).clock().start, {earlier.time(), earlier.thread()}};
  if (earlier.has(ShadowWord::kManyThreads)) accesses.scope = ir::Scope::Wave;
  if (earlier.has(ShadowWord::kManyWaves)) accesses.scope = ir::Scope::Group;
  if (conflict == Conflict::BetweenGroups) {
    const bool written = earlier.has(ShadowWord::kWrite << ShadowWord::kDeviceShift);
    if (written && !site.resource->coherent) return false;
    accesses.groupStart = group.run.shadow.groupStartOf(earlier.time());
  }
  return group.order.isOrderedByFlag(memory, accesses);
}

void judge(Strand& strand, const Site& site, uint32_t lane, const Cells& cells, ByteMask changed, uint32_t threads) {
  Group& group = strand.group;
  const Access& access = site.access;
  std::optional<Race> worst;
  for (uint32_t i = 0; i < cells.count; ++i) {
    const ByteMask used = cells.partOf(access.usedBytes, i);
    const std::optional<size_t> suspect = group.run.suspects.numberOf(cells[i]);
    if (!suspect || used == 0) continue;
    if (access.mayBeWrittenBack) group.ownReads.emplace(cells[i].bits, site.inst->id, threads > 1 ? kMaxThreads : lane);
    ByteMask putBack = cells.partOf(access.copiedBytes & ~changed, i);
    if (putBack != 0 && !hasReadSource(group, site, cells[i], lane)) putBack = 0;

    const Event event{.site = &site,
                      .group = group.index,
                      .time = group.order.timeline(memoryOf(site)).clock().now,
                      .bytes = used & ~putBack,
                      .thread = static_cast<uint16_t>(lane),
                      .changesMemory = cells.partOf(changed, i) != 0,
                      .diverged = !strand.isWholeGroup(),
                      .byEveryThread = isStoredByEveryThread(strand, site)};
    const CellCheck check(group, memoryOf(site), group.histories[*suspect], event);
    check.findRaces(worst);
    check.record(used);
  }
  if (worst) reportRace(strand, site, lane, *worst, threads);
}

void countLeftOut(const Suspects& suspects, Log& log) {
  for (const auto& [site, count] : suspects.leftOut()) {
    // Problem::Race comes first in the log.
    const auto race = std::ranges::find_if(log.incidents, [place = site->inst->location](const auto& entry) {
      return entry.second.race && entry.first.place == place;
    });
    if (race != log.incidents.end()) race->second.count += count;
  }
}

}  // namespace wavelane::interp
