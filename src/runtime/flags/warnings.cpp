#include "runtime/flags/warnings.h"

#include <algorithm>

namespace wavelane::runtime {
namespace {

bool settingFor(const Diagnostic& warning, const std::map<std::string, bool>& byCategory, bool otherwise) {
  const auto found = byCategory.find(warning.kindName);
  return found != byCategory.end() ? found->second : otherwise;
}

void promote(Diagnostic& warning) {
  constexpr std::string_view kLabel = "warning: ";
  warning.severity = Severity::Error;
  if (const size_t at = warning.text.find(kLabel); at != std::string::npos)
    warning.text.replace(at, kLabel.size(), "error: ");
  warning.text += "note: the flags make this warning an error";
  warning.text += warning.kindName.empty() ? "\n" : "; -Wno-" + warning.kindName + " turns it off\n";
}

}  // namespace

bool hasFatalWarnings(const WarningOptions& options) { return options.asErrors || !options.errors.empty(); }

std::vector<Diagnostic> shownWarnings(std::vector<Diagnostic> warnings, const WarningOptions& options) {
  std::erase_if(warnings,
                [&](const Diagnostic& warning) { return options.silent || !settingFor(warning, options.shown, true); });
  return warnings;
}

void refuseFatalWarnings(std::vector<Diagnostic> warnings, const WarningOptions& options) {
  warnings = shownWarnings(std::move(warnings), options);
  for (Diagnostic& warning : warnings) {
    if (settingFor(warning, options.errors, options.asErrors)) promote(warning);
  }
  if (std::ranges::count(warnings, Severity::Error, &Diagnostic::severity) != 0)
    throw CompileError(std::move(warnings));
}

}  // namespace wavelane::runtime
