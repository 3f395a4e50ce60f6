#pragma once

#include <optional>
#include <string>

#include "back/cpu/compile/compiler.h"

namespace wavelane::cpu {

/// A Compiler whose results are kept on disk. They are found by the compiler's input, so a hit compiles nothing.
class CachedCompiler {
 public:
  /// An empty folder keeps nothing.
  CachedCompiler(ir::Kernel kernel, const Target& target, unsigned waveSize, std::string folder);

  KernelDescription description();
  Object compile(const Variant& variant);

 private:
  const Compiler& compiler();

  const Target& target_;
  const unsigned waveSize_;
  const std::string folder_;
  const std::string key_;
  ir::Kernel source_;  ///< Until the compiler takes it.
  std::optional<Compiler> compiler_;
};

}  // namespace wavelane::cpu
