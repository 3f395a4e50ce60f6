#include <numeric>

#include "back/interp/machine/machine.h"

namespace wavelane::interp {
namespace {

constexpr auto kEveryLane = [] {
  std::array<uint16_t, kMaxThreads> lanes{};
  std::iota(lanes.begin(), lanes.end(), 0);
  return lanes;
}();

void setPresets(Strand& strand) {
  const Program& program = strand.group.program;
  const auto set = [&](RegisterId id, auto valueOf) {
    uint32_t* lanes = strand[id].overwrite();
    for (uint32_t lane = 0; lane < program.width; ++lane) lanes[lane] = valueOf(lane);
    if (std::all_of(lanes, lanes + program.threads, [](uint32_t value) { return value == 0; })) strand[id].fill(0);
  };
  for (uint32_t axis = 0; axis < 3; ++axis) {
    set(Program::kLocalId + axis,
        [&](uint32_t lane) { return debug::splitIndex(lane, program.kernel.entry.groupSize)[axis]; });
    strand[Program::kGroupCount + axis].fill(strand.group.run.dispatch.groups[axis]);
  }
  set(Program::kLocalIndex, [](uint32_t lane) { return lane; });
  set(Program::kWaveLane, [&](uint32_t lane) { return lane % program.waveSize; });
  for (const auto [id, value] : program.constants) strand[id].fill(value);
}

}  // namespace

Strand::Strand(Group& owner)
    : registers(owner.program.registerCount),
      members(owner.everyone),
      group(owner),
      width(owner.program.width),
      masks(owner.program.maskCount),
      turns(masks.size()) {
  const std::vector<Program::Constant>& constants = owner.program.constants;
  // A constant takes one chunk. Any other register has a word and a taint for each lane, and its odd chunk keeps
  // registers from falling into the same cache sets.
  const size_t chunks = 2 * width / kChunk + 1;
  storage_ = std::make_unique_for_overwrite<Chunk[]>(constants.size() + (registers.size() - constants.size()) * chunks);
  Chunk* free = storage_.get();
  for (const Program::Constant& constant : constants) {
    registers[constant.id].lanes = free->words.data();
    ++free;
  }
  for (Register& value : registers) {
    if (value.lanes != nullptr) continue;
    value.lanes = free->words.data();
    free += chunks;
  }
  setPresets(*this);
}

Strand::Strand(Strand& other, const Mask& lanes) : Strand(other.group) {
  for (size_t id = 0; id < registers.size(); ++id) {
    uint32_t* own = registers[id].lanes;
    const Register& from = other.registers[id];
    std::copy_n(from.lanes, from.uniform() ? kChunk : width, own);
    if (from.taint == kMixedTaint) std::copy_n(from.lanes + width, width, own + width);
    registers[id] = from;
    registers[id].lanes = own;
  }
  for (size_t i = 0; i < masks.size(); ++i) masks[i] = other.masks[i].extract(lanes);
  turns = other.turns;
  members = other.members.extract(lanes);
  active = other.active.extract(lanes);
  other.listed = 0;
}

void Strand::absorb(Strand& other) {
  for (size_t id = 0; id < registers.size(); ++id) {
    Register& to = registers[id];
    const Register& from = other.registers[id];
    // Each strand may have declared the variable apart, so no store may take itself for the only owner.
    to.owners = 0;
    const bool sameValue = to.uniform() && from.uniform() && to[0] == from[0];
    if (sameValue && to.taint == from.taint && to.taint != kMixedTaint) continue;
    uint32_t* lanes = to.widen(width);
    for (uint32_t lane = other.members.first(); lane < width; lane = other.members.next(lane + 1)) {
      lanes[lane] = from[lane];
      setTaint(to, lane, other.taintOf(from, lane));
    }
  }
  for (size_t i = 0; i < masks.size(); ++i) {
    if (other.masks[i].count != 0) masks[i].add(other.masks[i]);
  }
  members.add(other.members);
  active.add(other.active);
  listed = 0;
}

Lanes Strand::lanes() {
  if (listed != 0) return {list_.data(), listed};
  const uint32_t first = active.first();
  const bool consecutive = active.count == group.program.threads || active.count == active.end - first;
  if (consecutive) return {&kEveryLane[first], active.count};
  for (uint32_t word = active.begin / 64; word * 64 < active.end; ++word) {
    for (uint64_t bits = active.words[word]; bits != 0; bits &= bits - 1)
      list_[listed++] = word * 64 + std::countr_zero(bits);
  }
  return {list_.data(), listed};
}

Taint* Strand::taintsOf(Register& value) const {
  Taint* taints = value.lanes + width;
  if (value.taint != kMixedTaint) std::fill_n(taints, width, value.taint);
  value.taint = kMixedTaint;
  return taints;
}

bool Strand::scanTaints(const Register& value) const {
  for (uint32_t first = active.begin; first < active.end; first += kChunk) {
    if ((lanesOtherThan(value.lanes + width + first, 0) & active.chunk(first)) != 0) return true;
  }
  return false;
}

void Strand::reportTaints(const Register& value, Problem problem, const Site& site) {
  for (uint32_t lane : lanes()) {
    if (const Taint taint = taintOf(value, lane)) report(problem, site, lane, 1, taint);
  }
}

Address Strand::addressOf(const Site& site, uint32_t lane) {
  if (site.resource != nullptr && site.resource->kind == ResourceKind::DeviceMemory) {
    const std::vector<Slot>& operands = (site.locator != nullptr ? *site.locator : site).operands;
    const uint64_t sum = read(operands[1], lane) + (*this)[operands[2].low][lane];
    return {0, static_cast<uint32_t>(sum >> 32), static_cast<uint32_t>(sum)};
  }
  Address address{};
  for (size_t i = 0; i < address.size() && i < site.operands.size(); ++i)
    address[i] = (*this)[site.operands[i].low][lane];
  return address;
}

Incident* Strand::report(Problem problem, const Site& site, uint32_t lane, uint64_t count, Taint taint) {
  Incident& incident = group.log.incidents[Log::keyOf(problem, site, taint)];
  if (incident.count != 0) {
    incident.count += count;
    return nullptr;
  }
  incident = newIncident(problem, site, lane);
  incident.count = count;
  incident.taint = taint;
  return &incident;
}

Incident Strand::newIncident(Problem problem, const Site& site, uint32_t lane) {
  return {.problem = problem,
          .actor = {&site, group.index, lane},
          .order = ++group.incidents,
          .address = addressOf(site, lane)};
}

}  // namespace wavelane::interp
