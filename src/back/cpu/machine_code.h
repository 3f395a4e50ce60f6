// LLVM's part: from the wave form to code that can be called.
#pragma once

#include <memory>
#include <string>

#include "back/cpu/emit/emit.h"

namespace wavelane::cpu {

class LoadedObject;

/// A kernel's code in this process, which lives as long as the object.
class MachineCode {
 public:
  MachineCode(const WaveForm& form, const Target& target, const std::string& cacheFolder);
  ~MachineCode();

  KernelFunction* function = nullptr;
  size_t scratchBytes = 0;

 private:
  std::unique_ptr<LoadedObject> loaded_;
};

std::string listLlvm(const WaveForm& form, const Target& target);
/// With a report, the listing also has comments, which mark the spills.
std::string listAssembly(const WaveForm& form, const Target& target, Report* report = nullptr);

}  // namespace wavelane::cpu
