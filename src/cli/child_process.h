// Running a program so that, to whoever started us, we look like that program.
#pragma once

#include <string>
#include <vector>

#include "wavelane/error.h"

namespace wavelane::cli {

struct ChildEnding {
  int status = 0;
  int signal = 0;
  bool timedOut = false;
};

class CannotStart : public Error {
 public:
  CannotStart(const std::string& program, int reason);

  /// As from a shell: 127 for a program that is not there, and otherwise 126.
  const int status;
};

/// Waits for it, and passes on the signals that are sent to us. A timeout of 0 is none. Throws CannotStart.
ChildEnding runChild(std::vector<std::string> command, double timeout);
/// Returns its status, or ends this process by its signal.
int endLike(const ChildEnding& ending);

}  // namespace wavelane::cli
