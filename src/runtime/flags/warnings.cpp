#include "runtime/flags/warnings.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/diagnostic_kinds.h"
#include "support/edit_distance.h"

namespace wavelane::runtime {
namespace {

/// DXC has many names that are only a little further from ours, such as `int-conversion`.
constexpr size_t kMostEditsInSlip = 2;

bool settingFor(const Diagnostic& warning, const std::map<std::string, bool>& byKind, bool otherwise) {
  const auto found = byKind.find(warning.kindName);
  return found != byKind.end() ? found->second : otherwise;
}

void promote(Diagnostic& warning) {
  constexpr std::string_view kLabel = "warning: ";
  warning.severity = Severity::Error;
  warning.text.replace(warning.text.find(std::string(kLabel) + warning.message), kLabel.size(), "error: ");
  warning.text += fmt::format("note: the flags make this warning an error; -Wno-{} turns it off\n", warning.kindName);
}

/// Why a flag that names this kind does not do what its author will expect, if it does not.
///
/// Scripts for DXC turn many warnings on and off that we never give, and that does no harm. So an unknown name is worth
/// a word only if it is close to one of ours, or if the user counts on it to fail a build.
std::string complaintAbout(const std::string& name, bool makesError) {
  std::string hint;
  for (const DiagnosticKindInfo& kind : kDiagnosticKinds) {
    const bool isWarning = kind.severity == Severity::Warning;
    if (kind.name == name) return isWarning || makesError ? "" : "that kind is always an error";
    if (isWarning && editDistance(name, kind.name) <= kMostEditsInSlip)
      hint = fmt::format("; did you mean '{}'?", kind.name);
  }
  return hint.empty() && !makesError ? "" : "Wavelane has no such warning" + hint;
}

}  // namespace

std::vector<Diagnostic> warningsAboutFlags(const WarningOptions& options) {
  std::vector<Diagnostic> warnings;
  const auto examine = [&](std::string_view flag, const std::string& name, bool makesError) {
    const std::string complaint = complaintAbout(name, makesError);
    if (complaint.empty()) return;
    const std::string message = fmt::format("{}{} has no effect, as {}", flag, name, complaint);
    warnings.push_back(describe(SourceMap(), diag::UnknownWarningOption, {}, message));
  };
  for (const auto& [name, on] : options.shown) examine(on ? "-W" : "-Wno-", name, false);
  for (const auto& [name, on] : options.errors) examine(on ? "-Werror=" : "-Wno-error=", name, on);
  return warnings;
}

bool hasFatalWarnings(const WarningOptions& options) { return options.asErrors || !options.errors.empty(); }

std::vector<Diagnostic> applyWarningOptions(std::vector<Diagnostic> diagnostics, const WarningOptions& options) {
  std::erase_if(diagnostics, [&](const Diagnostic& diagnostic) {
    return diagnostic.severity == Severity::Warning && (options.silent || !settingFor(diagnostic, options.shown, true));
  });
  for (Diagnostic& diagnostic : diagnostics) {
    if (diagnostic.severity == Severity::Warning && settingFor(diagnostic, options.errors, options.asErrors))
      promote(diagnostic);
  }
  return diagnostics;
}

std::vector<Diagnostic> refuseFatalWarnings(std::vector<Diagnostic> warnings, const WarningOptions& options) {
  warnings = applyWarningOptions(std::move(warnings), options);
  if (std::ranges::count(warnings, Severity::Error, &Diagnostic::severity) != 0)
    throw CompileError(std::move(warnings));
  return warnings;
}

}  // namespace wavelane::runtime
