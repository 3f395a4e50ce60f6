#include "back/interp/races/suspects.h"

#include <mutex>

namespace wavelane::interp {

void Suspects::addVariableCell(Cell cell) {
  const std::lock_guard lock(lock_);
  if (variables_.size() <= cell.variable()) variables_.resize(cell.variable() + 1);
  std::vector<uint8_t>& flags = variables_[cell.variable()];
  if (flags.size() <= cell.index()) flags.resize(cell.index() + 1);
  if (std::exchange(flags[cell.index()], 1) == 0) numbers_.try_emplace(cell.bits, numbers_.size());
}

bool Suspects::addGranule(Cell cell, const Site& site, bool changesMemory) {
  const std::lock_guard lock(lock_);
  if (numbers_.contains(cell.bits)) return true;
  uint32_t& count = granules_[{&site, changesMemory}];
  if (count == kMaxGranules) return false;
  ++count;
  numbers_.try_emplace(cell.bits, numbers_.size());
  return true;
}

void Suspects::countLeftOut(const Site& site) {
  const std::lock_guard lock(lock_);
  ++leftOut_[&site];
}

}  // namespace wavelane::interp
