// From the wave form to LLVM IR.
#pragma once

#include <vector>

#include "back/cpu/wave/wave_form.h"
#include "back/host.h"

namespace llvm {
class Module;
}

namespace wavelane::cpu {

/// The groups from `first` up to `end` in x. Unless it is the row's end, `end` starts a pack, as `first` does.
struct Run {
  Size3 first;
  uint32_t end;
  Size3 groups;
};

using KernelFunction = void(const host::Binding* bindings, const Run* run, std::byte* scratch,
                            const std::atomic<bool>* cancel);
enum Argument : unsigned { kBindingsArgument, kRunArgument, kScratchArgument, kCancelArgument };

/// Generated code calls this for the rare operation that the target lacks. It is ir::evaluate.
extern "C" uint64_t wavelaneEvaluate(uint32_t op, uint32_t resultType, uint32_t operandType, uint64_t a, uint64_t b,
                                     uint64_t c);
/// Generated code calls this now and then while it waits for another group.
extern "C" void wavelaneYield();

enum class Remark : uint8_t { Guessed, Scattered };

struct Report {
  size_t scratchBytes = 0;
  std::vector<std::pair<const ir::Inst*, Remark>> remarks;
};

/// Adds a KernelFunction of that name.
Report emitKernel(llvm::Module& module, const std::string& name, const WaveForm& form, const Target& target);

}  // namespace wavelane::cpu
