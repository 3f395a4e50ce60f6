#include "back/interp/races/suspects.h"

#include <mutex>

namespace wavelane::interp {

void Suspects::addVariableCell(Cell cell) {
  const std::lock_guard lock(lock_);
  if (variables_.size() <= cell.variable()) variables_.resize(cell.variable() + 1);
  std::vector<uint8_t>& flags = variables_[cell.variable()];
  if (flags.size() <= cell.index()) flags.resize(cell.index() + 1);
  if (std::exchange(flags[cell.index()], 1) == 0) histories_.try_emplace(cell.bits);
}

bool Suspects::addGranule(Cell cell, const Site& site, bool changesMemory) {
  const std::lock_guard lock(lock_);
  if (histories_.contains(cell.bits)) return true;
  uint32_t& count = granules_[{&site, changesMemory}];
  if (count == kMaxGranules) return false;
  ++count;
  histories_.try_emplace(cell.bits);
  return true;
}

void Suspects::countLeftOut(const Site& site) {
  const std::lock_guard lock(lock_);
  ++leftOut_[&site];
}

History* Suspects::historyOf(Cell cell) {
  const auto found = histories_.find(cell.bits);
  return found != histories_.end() ? &found->second : nullptr;
}

}  // namespace wavelane::interp
