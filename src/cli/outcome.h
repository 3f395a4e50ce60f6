// What the commands have to say, before it is text, JSON or XML.
#pragma once

#include <string>
#include <vector>

#include "cli/arguments.h"
#include "wavelane/error.h"
#include "wavelane/finding.h"

namespace wavelane::cli {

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

struct Timing {
  double medianMs = 0;
  double minMs = 0;
  double compileMs = 0;
  size_t runs = 0;
  std::string advice;
};

}  // namespace wavelane::cli
