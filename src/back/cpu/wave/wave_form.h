// The wave form is the IR of a function that runs groups GroupId(0) to RunEnd of one row of a dispatch. Its threads
// are the lanes of a step, in lockstep, and WaveLane tells them apart. Barriers remain only as fences.
#pragma once

#include <string>

#include "back/cpu/wave/batching.h"
#include "back/cpu/wave/layout.h"
#include "back/cpu/wave/uniformity.h"
#include "passes/ranges.h"

namespace wavelane::cpu {

struct WaveForm {
  ir::Kernel kernel;
  Layout layout;
  Uniformity uniformity;
  /// What a worker has to itself, and so updates without a lock.
  std::vector<Batch> batches;
  bool flushesInCode = false;  ///< The processor must not flush: the code does, wherever the kernel needs it.
  bool staged = false;         ///< Barriers have split it.
};

/// Bounds that hold in idle lanes too, which compute along with the rest; so only uniform conditions narrow them.
passes::Ranges laneRanges(const ir::Kernel& kernel, const Uniformity& uniformity, const Layout& layout);

/// The part of the pipeline that holds for every layout.
ir::Kernel prepare(ir::Kernel kernel, unsigned waveSize);

WaveForm toWaveForm(const ir::Kernel& prepared, const Layout& layout, std::vector<Batch> batches);

/// The IR's text, with the layout and with what varies and diverges.
std::string print(const WaveForm& form);

}  // namespace wavelane::cpu
