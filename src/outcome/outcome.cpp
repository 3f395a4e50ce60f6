#include "outcome/outcome.h"

#include <fmt/core.h>

#include <algorithm>
#include <new>

#include "support/diagnostics.h"

namespace wavelane {

Outcome Outcome::ofCurrentError() {
  const auto failed = [](ExitStatus status, const char* message) {
    return Outcome{.failures = {describe(SourceMap(), Severity::Error, {}, message)}, .errorStatus = status};
  };
  try {
    throw;
  } catch (const CompileError& error) {
    return {.failures = error.diagnostics(), .errorStatus = kBadInput};
  } catch (const InputError& error) {
    return failed(kBadInput, error.what());
  } catch (const TimedOut& error) {
    return failed(kFailure, error.what());
  } catch (const Cancelled&) {
    return failed(kInterrupted, "interrupted");
  } catch (const std::bad_alloc&) {
    return failed(kDeviceFailure, "out of memory");
  } catch (const std::exception& error) {
    return failed(kDeviceFailure, error.what());
  }
}

ExitStatus Outcome::status() const {
  if (errorStatus != kSuccess) return errorStatus;
  return report.hasErrors() || !failures.empty() ? kFailure : kSuccess;
}

std::string Outcome::messages(Severity least) const {
  std::string text;
  for (const Finding& finding : report.findings) {
    if (finding.severity < least) continue;
    text += finding.text;
    if (finding.count > 1) text += fmt::format("note: this happened {} times\n", finding.count);
  }
  for (const Diagnostic& failure : failures) text += failure.text;
  return text;
}

std::string Outcome::summary() const {
  for (const Diagnostic& failure : failures) {
    if (failure.severity == Severity::Error) return failure.message;
  }
  for (const Finding& finding : report.findings) {
    if (finding.severity == Severity::Error) return finding.message;
  }
  return {};
}

std::string counted(uint64_t count, std::string_view one, std::string_view several) {
  return fmt::format("{} {}", count, count == 1 ? one : several);
}

std::string tally(const Report& report) {
  const auto count = [&](Severity severity) {
    return std::ranges::count(report.findings, severity, &Finding::severity);
  };
  return fmt::format("{}, {} and {}", counted(count(Severity::Error), "error", "errors"),
                     counted(count(Severity::Warning), "warning", "warnings"),
                     counted(count(Severity::Note), "note", "notes"));
}

}  // namespace wavelane
