// The compiler of the CPU back end: from IR to a description and object files, which are plain data.
#pragma once

#include <string>

#include "back/cpu/wave/wave_form.h"

namespace wavelane::cpu {

struct Object {
  CodeDescription code;
  std::string file;  ///< It defines a KernelFunction, named as symbolOf says.
};

std::string symbolOf(const std::string& entryPoint);

class Compiler {
 public:
  /// Optimises the kernel, whose textures and debug output have been lowered. `waveSize` holds unless it has its own.
  Compiler(ir::Kernel kernel, const Target& target, unsigned waveSize);

  const KernelDescription& description() const { return description_; }
  WaveForm waveForm(const Variant& variant) const;
  Object compile(const Variant& variant) const;

 private:
  const Target& target_;
  ir::Kernel kernel_;
  KernelDescription description_;
};

}  // namespace wavelane::cpu
