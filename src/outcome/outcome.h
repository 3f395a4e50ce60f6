// What a command or the Vulkan driver has to say, before it is text, JSON or XML.
#pragma once

#include <string>
#include <vector>

#include "wavelane/error.h"
#include "wavelane/finding.h"

namespace wavelane {

enum ExitStatus : int { kSuccess = 0, kFailure = 1, kBadInput = 2, kDeviceFailure = 3, kInterrupted = 130 };

class TimedOut : public Error {
 public:
  using Error::Error;
};

struct Outcome {
  /// From an exception that is being handled.
  static Outcome ofCurrentError();

  ExitStatus status() const;
  /// The findings that are no less severe, then the failures, as a user reads them.
  std::string messages(Severity least) const;
  /// The first error's message.
  std::string summary() const;

  std::string job;
  std::string device;
  double seconds = 0;
  Report report;
  /// Unmet expectations, disagreements, or why the job could not run.
  std::vector<Diagnostic> failures;
  ExitStatus errorStatus = kSuccess;
};

/// "1 error" or "2 errors"
std::string counted(uint64_t count, std::string_view one, std::string_view several);
/// "1 error, 0 warnings and 2 notes"
std::string tally(const Report& report);

}  // namespace wavelane
