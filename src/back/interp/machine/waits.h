// Loops that wait for another thread.
//
// A GPU runs each wave of a group sooner or later, so one wave may spin until another sets a flag. In lockstep it would
// spin for ever, while the other waits for the loop to end. So once a loop that reads shared memory has taken many
// turns, the waves that are not in it become a strand of their own, and the strands take turns. They join again at the
// next barrier. Any order of whole waves is one that a GPU may choose, so no right shader can tell.
#pragma once

#include <chrono>

#include "back/interp/machine/machine.h"

namespace wavelane::interp {

/// Splitting is slow, so a loop is first given time to end by itself.
inline constexpr uint32_t kTurnsBeforeSplit = 1024;
/// How long after its start a dispatch may still be polling the caller's own memory.
inline constexpr std::chrono::seconds kPatienceWithHost{10};

/// At the end of a turn, for the step that repeats the loop. Returns the step to run next, or null to pause the strand.
const Step* shareTime(Strand& strand, const Step* repeat);

/// The group has taken too many steps, and is now in `loop`. Reports a hang and stops the run, unless it waits for the
/// host.
void passStepLimit(Strand& strand, const Site& loop);

}  // namespace wavelane::interp
