// LLVM's statics register over a thousand options, which would cost every process a millisecond, though one that finds
// its code in the cache has no use for them. So cmake/late_initialisers.ld has the linker gather their initialisers,
// and they run here, in their usual order, before the first kernel is compiled.
#include "back/cpu/compile/start_llvm.h"

#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/TargetParser/Host.h>

#include <span>
#include <string>

#include "wavelane/error.h"

using Initialiser = void (*)();
extern "C" const Initialiser wavelaneLlvmInitialisers[];
extern "C" const Initialiser wavelaneLlvmInitialisersEnd[];

namespace wavelane::cpu {
namespace {

// Our LLVM is linked privately, so these reach no one else's. The first two keep large kernels near linear; the passes
// that the others turn off gained nothing measurable on vector code.
constexpr const char* kOptions[] = {
    "wavelane",           "-grow-region-complexity-budget=200", "-cgpp-huge-func=500",
    "-disable-post-ra",   "-enable-shrink-wrap=false",
#if defined(__x86_64__)
    "-x86-tile-ra=false", "-x86-cmov-converter=false",          "-disable-x86-domain-reassignment",
#endif
};

const llvm::Target* start() {
  for (const Initialiser initialise : std::span(+wavelaneLlvmInitialisers, +wavelaneLlvmInitialisersEnd)) initialise();
  llvm::InitializeNativeTarget();
  llvm::InitializeNativeTargetAsmPrinter();
  llvm::cl::ParseCommandLineOptions(std::size(kOptions), kOptions);
  std::string ignored;
  return llvm::TargetRegistry::lookupTarget(llvm::sys::getProcessTriple(), ignored);
}

}  // namespace

const llvm::Target& startLlvm() {
  static const llvm::Target* const native = start();
  if (native == nullptr) throw DeviceError("LLVM cannot make code for " + llvm::sys::getProcessTriple());
  return *native;
}

}  // namespace wavelane::cpu
