#pragma once

#include <string>
#include <vector>

#include "wavelane/program.h"

namespace wavelane::cli {

/// What an application that loads the entry point's SPIR-V must know, because the module cannot do what the source
/// says.
std::vector<Diagnostic> warningsForEngine(const Program& program, const std::string& entryPoint);

}  // namespace wavelane::cli
