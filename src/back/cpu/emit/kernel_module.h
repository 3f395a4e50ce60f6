#pragma once

#include <unordered_map>
#include <vector>

#include "back/cpu/emit/emit.h"
#include "back/cpu/emit/memory/variables.h"
#include "back/cpu/emit/presets.h"
#include "back/cpu/emit/subroutines.h"
#include "back/cpu/wave/clusters/bundles.h"

namespace wavelane::cpu {

/// What the emitters of a kernel and of its functions share.
struct KernelModule {
  KernelModule(llvm::Module& module, const WaveForm& form, const Target& target);

  /// Its first parameters are those of a KernelFunction.
  llvm::Function& addFunction(const std::string& name, llvm::Type* result, llvm::ArrayRef<llvm::Type*> moreParameters);

  llvm::Module& module;
  const WaveForm& form;
  const Target& target;
  Report report;

  const analysis::Ranges ranges;
  const Presets presets;
  const std::vector<uint32_t> uses;  ///< By value id, as are the terms.
  std::vector<Terms> terms;
  /// Stands in for an unbound descriptor, and for an element that is out of range.
  Val zeros;
  const std::vector<Placement> placements;
  const Bundles bundles;
  Subroutines subroutines;
  const bool callsSubroutines;
  const bool rollsRuns;  ///< See RolledRuns.
  std::unordered_map<const ir::Inst*, llvm::Function*> functions;
};

}  // namespace wavelane::cpu
