#pragma once

#include <string>

#include "wavelane/wavelane.h"

namespace wavelane::interp {

struct Launch {
  uint32_t groups = 1;
  unsigned threads = 2;
  CheckOptions options{.stepLimit = 100000};
  unsigned waveSize = 32;
};

struct Outcome {
  Report report;
  std::vector<uint32_t> out;

  /// A line for each finding: "kind severity xCOUNT: message".
  std::string summary() const;
  /// All that a user would read.
  std::string text() const;
};

/// Runs `main` on the check device. Each buffer has 256 elements and each texture 8x8, all zero, and an array has two.
/// `Out` is declared, and the macro MAIN(N) starts a kernel of N threads whose ids are `lane`, `group` and `id`.
Outcome check(const std::string& source, const Launch& launch = {});
Program compile(const std::string& source);

}  // namespace wavelane::interp
