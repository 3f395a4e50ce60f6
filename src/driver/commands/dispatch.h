#pragma once

#include <memory>
#include <optional>
#include <span>

#include "driver/commands/compute_state.h"
#include "driver/memory/memory.h"

namespace wavelane::driver {

class Queue;

/// The groups of a dispatch: given, or to be read from `counts`.
struct Grid {
  Size3 first = {};
  Size3 groups = {};
  std::optional<MemoryRange> counts;
};

struct RecordedDispatch {
  void run(Queue& queue) const;

  ComputeState state;
  Grid grid;
};

/// Makes the machine code for those of the dispatches whose shaders have never run, on all cores.
///
/// That code depends on what is bound and on the number of groups, so it cannot be made with the pipeline. This also
/// spends nothing on the many pipelines that an application makes and never uses.
void compileAhead(Device& device, std::span<const std::shared_ptr<const RecordedDispatch>> dispatches);

}  // namespace wavelane::driver
