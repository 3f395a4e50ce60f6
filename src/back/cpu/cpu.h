// The CPU back end: shader threads in SIMD lanes, and groups on all cores.
#pragma once

#include <memory>
#include <string>

#include "back/host.h"
#include "back/workers/workers.h"
#include "ir/ir.h"

namespace wavelane::cpu {

struct Options {
  /// 128, 256 or 512 forces vectors no wider than that, and the instruction set that goes with them. 0 is the widest.
  unsigned vectorBits = 0;
  unsigned waveSize = host::kDefaultWaveSize;
  /// Where machine code is kept between processes. Empty keeps none.
  std::string cacheFolder;
};

/// Machine code for a kernel whose textures and debug output have been lowered.
class Executable {
 public:
  Executable(ir::Kernel kernel, const Options& options);
  ~Executable();

  /// Makes the code that suits this dispatch, which the first run would otherwise do. Null stands for a large one. Any
  /// thread may call it, even during a run.
  void prepare(const host::Dispatch* dispatch, const Workers& workers) const;
  /// Returns when every group has ended or the dispatch is cancelled, and throws InputError if its groups wait for
  /// each other for ever. One call at a time may use the Workers.
  void run(const host::Dispatch& dispatch, Workers& workers) const;

 private:
  struct State;
  struct ForLargeAllocations;
  State& stateFor(const host::Dispatch* dispatch) const;

  std::unique_ptr<ForLargeAllocations> large_;  ///< Null unless the kernel uses addresses.
  std::unique_ptr<State> state_;
};

enum class Listing : uint8_t {
  Wave,
  Llvm,
  Assembly,
  Advice,  ///< By source line: where gathers, divergence and spills remain.
};

std::string list(ir::Kernel kernel, const Options& options, Listing listing);

/// The processor and the instruction set in use, such as "znver4, AVX-512".
std::string describeTarget(const Options& options);

}  // namespace wavelane::cpu
