#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

#include "wavelane/export.h"

namespace wavelane {

enum class Severity : uint8_t { Note, Warning, Error };

/// A message about a place in a file. Lines and columns count from 1; line 0 means no place.
struct Diagnostic {
  Severity severity = Severity::Error;
  std::string message;
  std::string file;
  uint32_t line = 0;
  uint32_t column = 0;
  /// What a user reads: `file:line:column: error: message`, the source line, a caret, and any notes.
  std::string text;
  /// Of a warning: the NAME by which `-Wno-NAME` and `-Werror=NAME` know it, if it has one.
  std::string category;
};

/// Everything that Wavelane throws. `what()` is a complete message for a user.
class WAVELANE_API Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A bad shader, file, binding or argument.
class WAVELANE_API InputError : public Error {
 public:
  using Error::Error;
};

class WAVELANE_API CompileError : public InputError {
 public:
  explicit CompileError(std::vector<Diagnostic> diagnostics);
  const std::vector<Diagnostic>& diagnostics() const { return diagnostics_; }

 private:
  std::vector<Diagnostic> diagnostics_;
};

/// A device is missing, lacks a feature, or failed.
class WAVELANE_API DeviceError : public Error {
 public:
  using Error::Error;
};

/// A dispatch was stopped before its end. The device still works; what the dispatch wrote is incomplete.
class WAVELANE_API Cancelled : public Error {
 public:
  using Error::Error;
};

}  // namespace wavelane
