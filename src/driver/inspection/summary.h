// An account as a user gets it at the end: on standard error, as JSON and as JUnit.
#pragma once

#include <optional>
#include <string>

#include "driver/inspection/account.h"
#include "driver/inspection/options.h"
#include "outcome/outcome.h"

namespace wavelane::driver {

struct Summary {
  /// The findings, and all else that went wrong.
  Outcome outcome() const;
  /// Empty where there is nothing to say.
  std::string text() const;
  /// Writes the files that the options name, all or none. Throws InputError.
  void writeFiles() const;

  const Account& account;
  const InspectionOptions& options;
  bool checks = false;
  /// How the program itself ended, where `wavelane exec` ran it.
  std::optional<Outcome> program;
};

}  // namespace wavelane::driver
