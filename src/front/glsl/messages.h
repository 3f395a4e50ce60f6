#pragma once

#include <string_view>
#include <vector>

#include "support/source.h"
#include "wavelane/error.h"

namespace wavelane::glsl {

/// Turns the log of one of glslang's steps into diagnostics. If the step succeeded, adds them to the warnings. If not,
/// throws a CompileError.
void takeMessages(std::string_view log, bool succeeded, const SourceMap& sources, std::vector<Diagnostic>& warnings);

}  // namespace wavelane::glsl
