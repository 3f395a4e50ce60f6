#pragma once

#include "back/interp/machine/machine.h"
#include "back/workers/workers.h"

namespace wavelane::interp {

/// Runs every group once, on at most so many threads. Unless the run is spoiled, the results and the log are those of
/// running the groups one after another.
Log runGroups(Run& run, Workers& workers, unsigned threads);

}  // namespace wavelane::interp
