#pragma once

#include <string>
#include <vector>

#include "wavelane/compile_options.h"
#include "wavelane/error.h"

namespace wavelane::hlsl {

struct PreprocessedText {
  std::string text;
  std::vector<std::string> dependencies;
  std::vector<Diagnostic> warnings;
};

/// The source with its includes read and its macros expanded, for `-P`. It has `#line` directives, and of the pragmas
/// only `pack_matrix`. Throws CompileError.
PreprocessedText preprocessToText(const std::string& name, std::string text, const CompileOptions& options);

}  // namespace wavelane::hlsl
