// From the wave form to LLVM IR.
#pragma once

#include <vector>

#include "back/cpu/wave/wave_form.h"
#include "back/host.h"

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace wavelane::cpu {

/// Of a KernelFunction.
enum Argument : unsigned { kBindingsArgument, kRunArgument, kScratchArgument, kGroupSharedArgument, kCancelArgument };

/// Generated code calls this for the rare operation that the target lacks. It is ir::evaluate.
extern "C" uint64_t wavelaneEvaluate(uint32_t op, uint32_t resultType, uint32_t operandType, uint64_t a, uint64_t b,
                                     uint64_t c);

enum class Remark : uint8_t { Guessed, Scattered };

struct Report {
  CodeDescription code;
  /// The kernel, then its functions. Each starts with the arguments of a KernelFunction.
  std::vector<llvm::Function*> functions;
  std::vector<std::pair<const ir::Inst*, Remark>> remarks;
};

/// Adds a KernelFunction of that name.
Report emitKernel(llvm::Module& module, const std::string& name, const WaveForm& form, const Target& target);

}  // namespace wavelane::cpu
