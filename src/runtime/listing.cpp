#include "back/debug/debug_output.h"
#include "ir/text.h"
#include "passes/passes.h"
#include "runtime/backend/specialization.h"
#include "runtime/cpu/options.h"
#include "runtime/state.h"

namespace wavelane::runtime {

std::string listKernel(const ir::Kernel& kernel, const Bindings* bindings, Listing listing,
                       const DeviceOptions& options) {
  ir::Kernel copy = kernel.clone();
  if (listing == Listing::Ir) {
    passes::optimize(copy);
    return ir::print(copy);
  }
  texel::lowerTextures(copy, bindings != nullptr ? specializationOf(kernel.entry, *bindings)
                                                 : texel::typicalSpecialization(kernel.entry));
  debug::lowerDebugOutput(copy);
  const cpu::Listing form = listing == Listing::Wave       ? cpu::Listing::Wave
                            : listing == Listing::Llvm     ? cpu::Listing::Llvm
                            : listing == Listing::Assembly ? cpu::Listing::Assembly
                                                           : cpu::Listing::Advice;
  return cpu::list(std::move(copy), cpuOptions(options), form);
}

}  // namespace wavelane::runtime
