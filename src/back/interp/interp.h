// The interpreter: the reference for what a kernel means, and the checker of what it must not do.
#pragma once

#include <memory>

#include "back/host.h"
#include "back/interp/memory/surroundings.h"
#include "back/workers/workers.h"
#include "ir/ir.h"
#include "wavelane/finding.h"

namespace wavelane::interp {

struct Options {
  /// A kernel's own `[WaveSize]` wins.
  unsigned waveSize = host::kDefaultWaveSize;
  CheckOptions check;
};

/// An unoptimised kernel whose textures have been lowered. It keeps its Print and AssertFailed.
class Executable {
 public:
  /// Throws InputError for a malformed `watch`. One that names nothing in this kernel is ignored.
  Executable(ir::Kernel kernel, const Options& options);
  ~Executable();

  /// Returns when every group has ended, a group hangs, or the dispatch is cancelled. Writable views may overlap,
  /// which is a finding. The report is the same for any number of threads.
  Report run(const host::Dispatch& dispatch, Workers& workers, Surroundings* surroundings = nullptr) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace wavelane::interp
