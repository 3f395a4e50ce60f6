#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

#include "wavelane/export.h"

namespace wavelane {

enum class Severity : uint8_t { Note, Warning, Error };

/// A stretch of a file, from its first byte to just past its last. All is 0 where there is none.
struct SourceRange {
  uint32_t line = 0;
  uint32_t column = 0;
  uint32_t endLine = 0;
  uint32_t endColumn = 0;
};

/// A message about a place in a file. Lines and columns count from 1, and columns are bytes; line 0 means no place.
struct Diagnostic {
  Severity severity = Severity::Error;
  std::string message;
  std::string file;
  uint32_t line = 0;
  uint32_t column = 0;
  /// What a user reads: `file:line:column: error: message`, the source line with `range` underlined, and any notes.
  std::string text;
  /// Of a message from the compiler: its kind, such as "undeclared-name", which stays when the wording changes.
  /// `-Wno-KIND` and `-Werror=KIND` take those of warnings.
  std::string kindName;
  /// The source that is at fault. `line` and `column` lie within it.
  SourceRange range;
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
