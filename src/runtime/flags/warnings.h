#pragma once

#include <vector>

#include "wavelane/compile_options.h"
#include "wavelane/error.h"

namespace wavelane::runtime {

/// Whether any warning could count as an error.
bool hasFatalWarnings(const WarningOptions& options);

/// The warnings that the options do not turn off.
std::vector<Diagnostic> shownWarnings(std::vector<Diagnostic> warnings, const WarningOptions& options);

/// Throws a CompileError if the options make errors of any of them.
void refuseFatalWarnings(std::vector<Diagnostic> warnings, const WarningOptions& options);

}  // namespace wavelane::runtime
