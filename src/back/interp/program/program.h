// A kernel decoded for the interpreter: a flat list of steps, each of which runs for all the active lanes of a group.
#pragma once

#include <deque>
#include <set>
#include <vector>

#include "back/debug/debug_output.h"
#include "back/interp/interp.h"
#include "back/interp/machine/lanes.h"
#include "back/interp/program/accesses.h"
#include "back/interp/program/sharing.h"
#include "ir/ir.h"

namespace wavelane::interp {

struct Strand;
struct Step;

using RegisterId = uint32_t;
/// Returns the step to run next, or null to pause the strand.
using Handler = const Step* (*)(Strand&, const Step*);
using ScalarMeaning = uint64_t (*)(uint64_t, uint64_t, uint64_t);

/// Where a value is. A narrow operand's `high` holds zero, and a narrow result's is never read.
struct Slot {
  RegisterId low = 0;
  RegisterId high = 0;
};

struct Site;

/// What the step that repeats a loop knows of it.
struct LoopInfo {
  const Site* outer = nullptr;  ///< The loop around it.
  uint32_t mask = 0;            ///< Where the lanes that have left it wait.
  /// The first read of shared memory in it that can decide when a loop ends.
  const ir::Inst* polled = nullptr;
  std::set<uint32_t> polledResources;  ///< Of all such reads.
};

/// An instruction, with what its step needs beyond a few registers.
struct Site {
  const ir::Inst* inst = nullptr;
  std::vector<Slot> operands;
  std::vector<Slot> results;
  /// Of a load or a store: the registers of its data, in memory order.
  std::vector<RegisterId> words;
  const ResourceInfo* resource = nullptr;
  /// Of an access to device memory, whose operands are a window and an offset: the site that has the address.
  const Site* locator = nullptr;
  uint32_t addressOperands = 0;
  uint32_t bytes = 0;
  uint32_t scalarBytes = 0;
  Access access;
  Taint origin = 0;     ///< For the undefined values that it may give.
  Taint pastWave = 0;   ///< The same, for a WaveRead of a lane that the wave does not have.
  Taint unwritten = 0;  ///< The same, for memory that was never written. 0 where that is not checked.
  ScalarMeaning meaning = nullptr;
  uint32_t message = 0;
  const LoopInfo* loop = nullptr;
  std::vector<std::vector<uint32_t>> watched;  ///< The indices of each watched element of its object.

  Slot operand(ir::Role role) const { return operands[positionOf(inst->op, role)]; }
};

struct Step {
  Handler run = nullptr;
  RegisterId out = 0;
  std::array<RegisterId, 3> in{};
  uint32_t mask = 0;  ///< One of the strand's masks of waiting lanes.
  int32_t jump = 0;   ///< Relative to this step.
  const Site* site = nullptr;
};

/// Where values come from that must not be used.
struct Origin {
  enum class Cause : uint8_t { Unset, Outside, InnerIndex, InactiveLane, LanePastWave, Nan, Unwritten, ZeroDivisor };

  Cause cause = Cause::Unset;
  const ir::Inst* inst = nullptr;  ///< Null for Unset.
  uint32_t variable = 0;
};

/// A variable's elements each have `planes` words. A private variable is consecutive registers.
struct VariableLayout {
  uint32_t count = 0;
  uint32_t planes = 0;
  uint32_t planesPerComponent = 1;
  RegisterId base = 0;
  Taint unset = 0;
};

struct Program {
  /// Registers that no step writes.
  struct Constant {
    RegisterId id;
    uint32_t value;
  };
  enum Preset : RegisterId {
    kLocalId = 0,
    kLocalIndex = 3,
    kWaveLane,
    kGroupId,
    kGroupCount = 8,
    kDiscard = 11,
    kPresets
  };

  Program(ir::Kernel source, const Options& options);
  Program(const Program&) = delete;

  ir::Kernel kernel;
  CheckOptions check;
  uint32_t waveSize;
  uint32_t threads;
  uint32_t width;  ///< `threads`, rounded up to whole chunks.
  Sharing sharing;
  debug::Catalog catalog;

  std::vector<Step> steps;
  std::deque<Site> sites;
  std::deque<LoopInfo> loops;
  std::vector<Constant> constants;
  std::vector<VariableLayout> variables;
  std::vector<Origin> origins;
  uint32_t registerCount = kPresets;
  uint32_t maskCount = 0;

  const Origin& originOf(Taint taint) const { return origins[(taint >> 16) - 1]; }
};

}  // namespace wavelane::interp
