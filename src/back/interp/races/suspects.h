// The cells of memory where the first stage of race detection saw a conflict, and the history that the second stage
// keeps for each.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <vector>

#include "back/interp/machine/spin_lock.h"
#include "back/interp/program/program.h"

namespace wavelane::interp {

/// What one shadow word stands for: a granule of a resource, or an element or a component of a groupshared variable.
struct Cell {
  static constexpr uint64_t kInVariable = uint64_t{1} << 63;

  uint64_t bits = 0;

  static Cell ofGranule(size_t word) { return {word}; }
  static Cell ofVariable(uint32_t variable, uint32_t index) { return {kInVariable | uint64_t{variable} << 32 | index}; }

  /// For a cell of a variable.
  uint32_t variable() const { return static_cast<uint32_t>((bits ^ kInVariable) >> 32); }
  uint32_t index() const { return static_cast<uint32_t>(bits); }
};

/// The cells that one lane's access covers.
struct Cells {
  Cell first;
  uint32_t stride = 0;
  uint32_t count = 0;
  uint32_t bytesEach = 0;

  Cell operator[](uint32_t i) const { return {first.bits + uint64_t{i} * stride}; }
  /// Of some bytes of the access, those in one cell, counted from that cell's start.
  ByteMask partOf(ByteMask bytes, uint32_t i) const { return bytes >> (i * bytesEach) & byteMask(0, bytesEach); }
};

/// One thread's access to one cell.
struct Event {
  const Site* site = nullptr;
  uint64_t group = 0;
  uint64_t time = 0;
  /// What a read uses, or what a write does more to than put back.
  ByteMask bytes = 0;
  uint16_t thread = 0;
  bool changesMemory : 1 = false;
  /// Not all of the group ran the instruction together.
  bool diverged : 1 = false;
  /// All of the group stored one value at one address.
  bool byEveryThread : 1 = false;
};

/// The least scope that holds the threads of both.
inline ir::Scope scopeOf(const Event& a, const Event& b, uint32_t waveSize) {
  if (a.group != b.group) return ir::Scope::Device;
  if (a.thread == b.thread) return ir::Scope::Thread;
  return static_cast<uint32_t>(a.thread ^ b.thread) < waveSize ? ir::Scope::Wave : ir::Scope::Group;
}

/// A cell's events since it was last overwritten, oldest first.
using History = std::vector<Event>;

class Suspects {
 public:
  /// So that a shader which races everywhere needs little memory. See addGranule.
  static constexpr uint32_t kMaxGranules = 1 << 14;

  // Any worker may call these three.
  void addVariableCell(Cell cell);
  /// Returns false if the granule is left out, because its instruction has brought in kMaxGranules already. Stores that
  /// change nothing are counted apart, so that many harmless ones cannot hide a harmful one.
  bool addGranule(Cell cell, const Site& site, bool changesMemory);
  void countLeftOut(const Site& site);

  size_t count() const { return numbers_.size(); }
  bool anyInResources() const { return !granules_.empty(); }
  /// Whether each cell of a variable is suspect, up to the last that is. Quicker to ask than numberOf.
  std::span<const uint8_t> flagsOf(uint32_t variable) const {
    return variable < variables_.size() ? variables_[variable] : std::span<const uint8_t>();
  }
  /// Below `count`. Nothing for a cell that is not suspect.
  std::optional<size_t> numberOf(Cell cell) const {
    const auto found = numbers_.find(cell.bits);
    return found != numbers_.end() ? std::optional(found->second) : std::nullopt;
  }
  /// How many conflicts each instruction had on the granules that were left out.
  const std::map<const Site*, uint64_t>& leftOut() const { return leftOut_; }

 private:
  SpinLock lock_;
  std::unordered_map<uint64_t, size_t> numbers_;
  std::vector<std::vector<uint8_t>> variables_;
  std::map<std::pair<const Site*, bool>, uint32_t> granules_;
  std::map<const Site*, uint64_t> leftOut_;
};

/// The suspect cells that a group's threads have read by loads that are Access::mayBeWrittenBack: the cell, the load's
/// id, and the thread, or kMaxThreads for them all.
using OwnReads = std::set<std::tuple<uint64_t, uint32_t, uint32_t>>;

}  // namespace wavelane::interp
