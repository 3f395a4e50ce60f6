#pragma once

#include <vector>

#include "wavelane/compile_options.h"
#include "wavelane/error.h"

namespace wavelane::runtime {

/// For each `-W` flag whose kind seems mistyped.
std::vector<Diagnostic> warningsAboutFlags(const WarningOptions& options);

/// Whether any warning could count as an error.
bool hasFatalWarnings(const WarningOptions& options);

/// Drops the warnings that the options turn off, and makes errors of those that they say.
std::vector<Diagnostic> applyWarningOptions(std::vector<Diagnostic> diagnostics, const WarningOptions& options);

/// The same, but throws a CompileError if any became an error.
std::vector<Diagnostic> refuseFatalWarnings(std::vector<Diagnostic> warnings, const WarningOptions& options);

/// Gives what `compile` gives. The options also apply to the warnings that come with its CompileError.
template <class Compile>
auto withWarningOptions(const WarningOptions& options, Compile&& compile) {
  try {
    return compile();
  } catch (const CompileError& error) {
    throw CompileError(applyWarningOptions(error.diagnostics(), options));
  }
}

}  // namespace wavelane::runtime
