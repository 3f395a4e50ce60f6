#pragma once

#include "wavelane/error.h"

namespace wavelane {

constexpr const char* nameOf(Severity severity) {
  return severity == Severity::Error ? "error" : severity == Severity::Warning ? "warning" : "note";
}

}  // namespace wavelane
