#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "wavelane/finding.h"

namespace wavelane::driver {

/// `PIPELINE` or `PIPELINE#N`. The name `*` stands for every pipeline.
struct DispatchChoice {
  std::string pipeline;
  uint64_t dispatch = 1;

  bool matches(const std::string& name, uint64_t number) const {
    return (pipeline == "*" || pipeline == name) && dispatch == number;
  }
};

/// What the environment asks the driver to find out about the application. Paths are absolute, since the application
/// may change its folder.
struct InspectionOptions {
  /// Throws InputError for a variable with a bad value.
  static InspectionOptions fromEnvironment();

  /// WAVELANE_JSON and WAVELANE_JUNIT.
  std::string json;
  std::string junit;
  /// WAVELANE_CAPTURE and WAVELANE_CAPTURE_DISPATCH.
  std::string captureFolder;
  std::vector<DispatchChoice> captures;
  /// WAVELANE_PROFILE is 1.
  bool profiles = false;
  /// WAVELANE_ALLOW: the kinds of finding that are not reported.
  std::vector<FindingKind> allowed;
  /// WAVELANE_JOURNAL: the file from which `wavelane exec` reads what all of a program's processes found.
  std::string journal;
};

/// From WAVELANE_STEP_LIMIT, WAVELANE_WATCH, WAVELANE_TRACE and WAVELANE_FIRST_NAN.
CheckOptions checkOptionsFromEnvironment();

}  // namespace wavelane::driver
