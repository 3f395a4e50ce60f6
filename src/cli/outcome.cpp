#include "cli/outcome.h"

#include <new>

#include "job/place.h"

namespace wavelane::cli {

Outcome Outcome::ofCurrentError() {
  const auto failed = [](ExitStatus status, const char* message) {
    return Outcome{.failures = {job::Place().error(message)}, .errorStatus = status};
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

}  // namespace wavelane::cli
