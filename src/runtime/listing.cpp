#include "back/debug/debug_output.h"
#include "ir/text.h"
#include "passes/address_by_bytes.h"
#include "passes/passes.h"
#include "passes/run_pass.h"
#include "process/isolation.h"
#include "runtime/backend/specialization.h"
#include "runtime/cpu/options.h"
#include "runtime/state.h"

namespace wavelane::runtime {
namespace {

cpu::Listing cpuListing(Listing listing) {
  if (listing == Listing::Wave) return cpu::Listing::Wave;
  if (listing == Listing::Llvm) return cpu::Listing::Llvm;
  return listing == Listing::Assembly ? cpu::Listing::Assembly : cpu::Listing::Advice;
}

std::string list(const ir::Kernel& kernel, const Bindings* bindings, Listing listing, const DeviceOptions& options) {
  ir::Kernel copy = kernel.clone();
  if (listing == Listing::Ir) {
    passes::optimize(copy);
    return ir::print(copy);
  }
  RUN_PASS(
      texel::lowerTextures, copy,
      bindings != nullptr ? specializationOf(kernel.entry, *bindings) : texel::typicalSpecialization(kernel.entry));
  RUN_PASS(passes::addressByBytes, copy, passes::findDividedAddresses(copy));
  RUN_PASS(debug::lowerDebugOutput, copy);
  return cpu::list(std::move(copy), cpuOptions(options), cpuListing(listing));
}

}  // namespace

std::string listKernel(const ir::Kernel& kernel, const Bindings* bindings, Listing listing,
                       const DeviceOptions& options) {
  std::string text;
  process::isolated([&] { text = list(kernel, bindings, listing, options); });
  return text;
}

}  // namespace wavelane::runtime
