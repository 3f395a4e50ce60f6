// The wave form is the IR of a function that runs groups GroupId(0) to RunEnd of one row of a dispatch. Its threads
// are the lanes of a step, in lockstep, and WaveLane tells them apart. Barriers remain only as fences.
//
// A kernel that may wait (see polling.h), or has both barriers and functions, is resumable instead.
// Its function runs only wave WaveIndex of group GroupId,
// and returns at each barrier for the group and at a Poll.
#pragma once

#include <string>

#include "analysis/ranges.h"
#include "analysis/uniformity.h"
#include "back/cpu/dispatch/description.h"
#include "back/cpu/target.h"

namespace wavelane::cpu {

struct WaveForm {
  ir::Kernel kernel;
  Layout layout;
  analysis::Uniformity uniformity;
  /// What a worker has to itself, and so updates without a lock.
  std::vector<Batch> batches;
  bool flushesInCode = false;  ///< The processor must not flush: the code does, wherever the kernel needs it.
  bool staged = false;         ///< Barriers have split it.
  bool resumable = false;
};

/// Among the lanes of a step.
analysis::Uniformity laneUniformity(const ir::Kernel& kernel, const Layout& layout);

/// Bounds that hold in idle lanes too, which compute along with the rest; so only uniform conditions narrow them.
analysis::Ranges laneRanges(const ir::Kernel& kernel, const analysis::Uniformity& uniformity, const Layout& layout);

/// Optimises the kernel as the code of one thread, which holds for every layout.
void optimizeThreads(ir::Kernel& kernel, unsigned waveSize);

WaveForm toWaveForm(const ir::Kernel& prepared, const Layout& layout, bool resumable);

/// The IR's text, with the layout and with what varies and diverges.
std::string print(const WaveForm& form);

}  // namespace wavelane::cpu
