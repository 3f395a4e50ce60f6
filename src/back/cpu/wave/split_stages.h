#pragma once

#include "back/cpu/dispatch/layout.h"
#include "ir/ir.h"

namespace wavelane::cpu {

/// Starts the name of each array that keeps a value across a barrier. No name in a shader can.
inline constexpr std::string_view kSlotPrefix = "kept-";

/// Turns a kernel for one thread into one for the lanes of a step, with loops over the packs of a run and over the
/// steps of each stage (see stages.h). Thread ids become arithmetic on those loops' counters and on WaveLane.
void splitStages(ir::Kernel& kernel, const Layout& layout);

/// Turns a kernel for one thread into one for the lanes of wave WaveIndex. Its barriers stay.
void wrapOneWave(ir::Kernel& kernel, const Layout& layout);

}  // namespace wavelane::cpu
