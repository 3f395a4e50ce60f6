#include <thread>

#include "back/interp/machine.h"

namespace wavelane::interp {
namespace {

/// The turn usually comes sooner than a sleeping thread would wake.
constexpr int kYieldsBeforeSleep = 64;

GroupVariable makeVariable(const ir::Variable& declared, const VariableLayout& layout, bool wholeElements) {
  GroupVariable variable{.pitch = layout.count + 1};
  variable.words.resize(size_t{layout.planes} * variable.pitch);
  if (declared.space == ir::Space::GroupShared) {
    variable.taints.resize(variable.words.size());
    variable.shadow.resize(size_t{wholeElements ? 1 : declared.components} * variable.pitch);
    return variable;
  }
  for (size_t word = 0; word < size_t{layout.count} * layout.planes; ++word) {
    const uint64_t bits =
        declared.contents[word / layout.planesPerComponent] >> (word % layout.planesPerComponent * 32);
    variable.words[word % layout.planes * variable.pitch + word / layout.planes] = static_cast<uint32_t>(bits);
  }
  return variable;
}

}  // namespace

void History::add(const Actor& actor, uint64_t time) {
  if (actor.site->access.kind == 0) return;
  auto& [latest, otherThread, otherGroup] = entries_[std::countr_zero(actor.site->access.kind)];
  if (latest.actor.group != actor.group) {
    otherGroup = latest;
  } else if (latest.actor.thread != actor.thread) {
    otherThread = latest;
  }
  latest = {actor, time};
}

std::optional<Actor> History::opponent(const Actor& actor, Conflict conflict, const Clock& clock) const {
  for (AccessKind kind : {kWrite, kAtomic, kRead}) {
    for (const auto& [other, time] : entries_[std::countr_zero<uint8_t>(kind)]) {
      if (other.site == nullptr || (actor.site->access.conflicts & kind) == 0) continue;
      const bool unordered = conflict == Conflict::BetweenGroups
                                 ? other.group != actor.group
                                 : other.group == actor.group && other.thread != actor.thread && time >= clock.synced;
      if (unordered) return other;
    }
  }
  return std::nullopt;
}

Group::Group(Run& owner)
    : run(owner),
      program(owner.program),
      variables(program.variables.size()),
      everyone(Mask::where(program.threads, [](uint32_t) { return true; })) {
  for (uint32_t i = 0; i < variables.size(); ++i) {
    const ir::Variable& declared = program.kernel.variables[i];
    if (declared.space == ir::Space::Private || program.variables[i].count == 0) continue;
    variables[i] = makeVariable(declared, program.variables[i], program.sharing.wholeElements[i]);
    if (declared.space == ir::Space::GroupShared) groupShared.push_back(i);
  }
  strands.emplace_back(*this);
}

void Group::reset() {
  id = debug::splitIndex(index, run.dispatch.groups);
  steps = 0;
  abandoned = hasTurn = false;
  deviceClock = run.shadow.clockOf(index);
  const uint64_t time = sharedClock.now + 1;
  sharedClock = {.valid = time, .start = time, .end = UINT64_MAX, .now = time, .synced = time};
  if (!sharedHandOffs.empty()) sharedHandOffs = {};
  for (uint32_t i : groupShared) {
    GroupVariable& variable = variables[i];
    const VariableLayout layout = program.variables[i];
    std::ranges::fill(variable.words, 0);
    for (uint32_t plane = 0; plane < layout.planes; ++plane) {
      Taint* taints = &variable.taints[size_t{plane} * variable.pitch];
      for (uint32_t element = 0; element < layout.count; ++element) taints[element] = taintAt(layout.unset, element);
    }
    variable.taintedWords = size_t{layout.planes} * layout.count;
  }
  while (strands.size() > 1) strands.pop_back();
  Strand& strand = strands.front();
  for (uint32_t axis = 0; axis < 3; ++axis) strand[Program::kGroupId + axis].fill(id[axis]);
  strand.activate(everyone);
  strand.next = program.steps.data();
  strand.state = Strand::State::Ready;
}

void Group::execute(uint64_t number) {
  index = number;
  reset();
  for (bool ran = true; !abandoned && (ran || releaseBarrier());) {
    ran = false;
    for (size_t i = 0; i < strands.size() && !abandoned; ++i) {
      Strand& strand = strands[i];
      if (strand.state != Strand::State::Ready) continue;
      ran = true;
      for (const Step* step = strand.next; step != nullptr;) step = step->run(strand, step);
    }
  }
}

bool Group::releaseBarrier() {
  const auto first = std::ranges::find(strands, Strand::State::AtBarrier, &Strand::state);
  if (first == strands.end()) return false;
  Mask arrived;
  for (Strand& strand : strands) {
    if (strand.state != Strand::State::AtBarrier) continue;
    if (strand.next == first->next) arrived.add(strand.active);
    strand.state = Strand::State::Ready;
  }
  passBarrier(*first, *first->next[-1].site, arrived);
  return true;
}

void Group::passBarrier(Strand& strand, const Site& site, const Mask& arrived) {
  if (arrived.count != program.threads) [[unlikely]] {
    if (Incident* incident = strand.report(Problem::DivergentBarrier, site, arrived.first()))
      incident->arrived = arrived;
  }
  sharedClock.sync();
  // No other group sees this memory, so what is ordered can be forgotten.
  sharedClock.valid = sharedClock.synced;
  deviceClock.sync();
}

const Step* Group::yield(Strand& strand, const Step* repeat) {
  const uint32_t waveSize = program.waveSize;
  const auto isIdle = [&](uint32_t lane) {
    const uint32_t wave = lane / waveSize * waveSize;
    return strand.active.next(wave) >= wave + waveSize;
  };
  const Mask idle = Mask::where(program.threads, isIdle);
  // The masks of the constructs around a loop come before its own.
  const auto waits = [&](const Mask& mask) {
    for (size_t word = 0; mask.count != 0 && word < mask.words.size(); ++word) {
      if ((mask.words[word] & idle.words[word]) != 0) return true;
    }
    return false;
  };
  if (std::any_of(strand.masks.begin(), strand.masks.begin() + repeat->mask + 1, waits)) {
    strands.emplace_back(strand, idle).next = repeat + 1;
  }
  strand.next = repeat + repeat->jump;
  return strands.size() == 1 ? strand.next : nullptr;
}

void Group::takeTurn() {
  if (hasTurn) return;
  hasTurn = true;
  if (index == 0) firstTurn = std::chrono::steady_clock::now();
  int yields = 0;
  for (uint64_t ended = 0; (ended = run.ended.load(std::memory_order_acquire)) != index;) {
    if (++yields < kYieldsBeforeSleep) {
      std::this_thread::yield();
    } else {
      run.ended.wait(ended);
    }
  }
  run.handOffs.startGroup();
}

void Group::follow(const Cell& cell, const Site& site, uint32_t thread, uint64_t time) {
  const auto suspect = run.suspects.find(cell);
  if (suspect != run.suspects.end()) suspect->second.add({&site, index, thread}, time);
}

bool Group::judge(Strand& strand, const Site& site, uint32_t lane, const Cell& cell, Conflict conflict,
                  ShadowWord earlier, bool sameValue) {
  const bool inGroupShared = std::get<0>(cell);
  if (inGroupShared) {
    if (!sharedHandOffs.empty() && sharedHandOffs.covers(earlier, sharedClock.start)) return false;
  } else if (program.sharing.anyHandOff) {
    // Other groups see a write only if the resource is coherent.
    const bool visible = conflict == Conflict::WithinGroup || earlier.kinds(conflict) == kRead ||
                         program.kernel.resource(*site.inst).coherent;
    takeTurn();
    if (visible && run.handOffs.covers(earlier, run.shadow.groupStartOf(earlier.time()))) return false;
  }
  if (conflict == Conflict::BetweenGroups) run.spoil();
  const bool harmless = sameValue && earlier.kinds(conflict) == kWrite;
  if (Incident* incident = strand.report(harmless ? Problem::SameValue : Problem::Race, site, lane)) {
    incident->cell = cell;
    incident->conflict = conflict;
    const auto suspect = run.suspects.find(cell);
    if (suspect != run.suspects.end())
      incident->other = suspect->second.opponent(incident->actor, conflict, inGroupShared ? sharedClock : deviceClock);
  }
  return true;
}

}  // namespace wavelane::interp
