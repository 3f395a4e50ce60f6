#include "back/interp/races/variable_checker.h"

#include "back/interp/races/detector.h"

namespace wavelane::interp {
namespace {

constexpr size_t kMaxDeferredReads = 256;

}  // namespace

VariableChecker::VariableChecker(Strand& strand, const Site& site)
    : strand_(strand),
      group_(strand.group),
      site_(site),
      variable_(group_.variables[site.inst->object]),
      shadow_(group_.variables[site.inst->object].shadow),
      index_(strand[site.operand(ir::Role::Element).low]),
      clock_(group_.order.timeline(Memory::GroupShared).clock()) {
  if (!shadow_.words.empty()) group_.order.timeline(Memory::GroupShared).noteAccess();
}

bool VariableChecker::isNeeded() const {
  return site_.access.checked && (!group_.run.judging || !group_.run.suspects.flagsOf(site_.inst->object).empty());
}

/// There is one cell for the whole element, or else one for each component.
Cells VariableChecker::cellsOf(const Site& site, uint32_t element) const {
  const uint32_t variable = site.inst->object;
  if (shadow_.words.size() == variable_.pitch) return {Cell::ofVariable(variable, element), 0, 1, site.bytes};
  return {Cell::ofVariable(variable, site.inst->component() * variable_.pitch + element), variable_.pitch,
          site.bytes / site.scalarBytes, site.scalarBytes};
}

ByteMask VariableChecker::changedBytes(uint32_t lane) const {
  if (site_.inst->op != ir::Op::Store) return kEveryByte;
  const uint32_t* stored = &variable_.words[variable_.firstWordOf(*site_.inst) + index_[lane]];
  const size_t wordBytes = site_.bytes / site_.words.size();
  ByteMask changed = 0;
  for (size_t word = 0; word < site_.words.size(); ++word) {
    if (stored[word * variable_.pitch] != strand_[site_.words[word]][lane])
      changed |= byteMask(word * wordBytes, wordBytes);
  }
  return changed;
}

void VariableChecker::check(Lanes lanes) const {
  if (!isNeeded()) return;
  if (group_.run.judging) return judgeSuspects(lanes);
  const Cells cells = cellsOf(site_, 0);
  if (cells.count == 1) lanes = screenUntilConflict(lanes, &shadow_.words[cells[0].index()]);
  for (const uint32_t lane : lanes) checkLane(lane, 1);
}

void VariableChecker::checkReaders() const {
  if (isNeeded()) strand_.checkReaders([&](uint32_t lane, uint32_t threads) { checkLane(lane, threads); });
}

/// The tight loop for accesses to one cell each. Returns the lanes from the first conflict on.
Lanes VariableChecker::screenUntilConflict(Lanes lanes, ShadowWord* words) const {
  // Copies, which the compiler may keep in registers across the stores.
  const Clock clock = clock_;
  const Access access = site_.access;
  const Register index = index_;
  const uint32_t count = variable_.count();
  const ShadowWord mine = ShadowWord::of(access, clock.now);
  for (size_t done = 0; done < lanes.size(); ++done) {
    const uint32_t lane = lanes[done];
    if (index[lane] >= count) continue;
    ShadowWord word = words[index[lane]];
    if (word.add(mine.by(lane), access, clock) != Conflict::None) return lanes.subspan(done);
    words[index[lane]] = word;
  }
  return {};
}

void VariableChecker::judgeSuspects(Lanes lanes) const {
  const std::span<const uint8_t> suspect = group_.run.suspects.flagsOf(site_.inst->object);
  const Cells cells = cellsOf(site_, 0);
  const auto touchesSuspect = [&](uint32_t element) {
    for (uint32_t i = 0; i < cells.count; ++i) {
      const size_t cell = size_t{cells[i].index()} + element;
      if (cell < suspect.size() && suspect[cell] != 0) return true;
    }
    return false;
  };
  for (const uint32_t lane : lanes) {
    if (touchesSuspect(index_[lane])) checkLane(lane, 1);
  }
}

/// The lane stands for `threads` threads.
void VariableChecker::checkLane(uint32_t lane, uint32_t threads) const {
  if (index_[lane] >= variable_.count()) return;
  const Cells cells = cellsOf(site_, index_[lane]);
  if (group_.run.judging) return judge(strand_, site_, lane, cells, changedBytes(lane), threads);
  const ShadowWord mine = ShadowWord::of(site_.access, clock_.now).by(lane);
  for (uint32_t i = 0; i < cells.count; ++i) {
    if (cells.partOf(site_.access.usedBytes, i) == 0) continue;
    ShadowWord& word = shadow_.words[cells[i].index()];
    const ShadowWord earlier = word;
    const Conflict conflict = word.add(mine, site_.access, clock_);
    if (conflict != Conflict::None && !isHandedOver(group_, site_, conflict, earlier)) [[unlikely]]
      group_.run.suspects.addVariableCell(cells[i]);
  }
}

uint32_t* VariableChecker::deferRead() {
  if (!site_.access.checked || group_.run.judging || shadow_.lastWrite >= clock_.synced) return nullptr;
  dropOrderedReads();
  if (shadow_.deferred.size() == kMaxDeferredReads) recordDeferredReads();
  const size_t first = shadow_.deferred.size() * strand_.width;
  shadow_.deferred.push_back({&site_, clock_.now, strand_.active});
  if (shadow_.deferredElements.size() <= first) shadow_.deferredElements.resize(first + strand_.width);
  return &shadow_.deferredElements[first];
}

void VariableChecker::beginWrite() {
  dropOrderedReads();
  recordDeferredReads();
  shadow_.lastWrite = clock_.now;
}

void VariableChecker::dropOrderedReads() {
  if (!shadow_.deferred.empty() && shadow_.deferred.back().time < clock_.synced) shadow_.deferred.clear();
}

void VariableChecker::recordDeferredReads() {
  const uint32_t* elements = shadow_.deferredElements.data();
  for (const VariableShadow::DeferredRead& read : shadow_.deferred) {
    if (read.time >= clock_.synced) record(read, elements);
    elements += strand_.width;
  }
  shadow_.deferred.clear();
}

void VariableChecker::record(const VariableShadow::DeferredRead& read, const uint32_t* elements) const {
  const Clock clock = clock_;
  const Access access = read.site->access;
  const Cells cells = cellsOf(*read.site, 0);
  const ShadowWord mine = ShadowWord::of(access, read.time);
  for (uint32_t i = 0; i < cells.count; ++i) {
    if (cells.partOf(access.usedBytes, i) == 0) continue;
    ShadowWord* words = &shadow_.words[cells[i].index()];
    for (uint32_t lane = read.lanes.begin; lane < read.lanes.end; ++lane) {
      if (!read.lanes.has(lane)) continue;
      ShadowWord& word = words[elements[lane]];
      // A later read that was not deferred may be there already, and the word must keep the later time.
      const ShadowWord added = word.time() > read.time ? ShadowWord::of(access, word.time()) : mine;
      word.add(added.by(lane), access, clock);
    }
  }
}

}  // namespace wavelane::interp
