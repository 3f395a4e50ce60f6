#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "support/source.h"
#include "support/underline.h"
#include "wavelane/error.h"

namespace wavelane {

enum class DiagnosticKind : uint8_t;  // See diagnostic_kinds.h.

/// Renders a message with its source line, a caret, and the macros and includes that it came through.
Diagnostic describe(const SourceMap& sources, Severity severity, Location location, std::string message);
/// The same for a message of the compiler's, which also names its kind and underlines the span.
Diagnostic describe(const SourceMap& sources, DiagnosticKind kind, const Span& span, std::string message);

/// Collects the compiler's messages, so that one run reports several. A repeat of a message at one place is dropped.
class Diagnostics {
 public:
  static constexpr size_t kMaxErrors = 20;
  static constexpr size_t kMaxWarningsOfKind = 100;

  explicit Diagnostics(const SourceMap& sources) : sources_(sources) {}

  /// Throws CompileError at the kMaxErrors-th.
  void error(DiagnosticKind kind, const Span& span, std::string message);
  void warning(DiagnosticKind kind, const Span& span, std::string message);
  /// Adds to the latest error or warning.
  void note(Location location, std::string_view message);
  [[noreturn]] void fatal(DiagnosticKind kind, const Span& span, std::string message);

  bool hasErrors() const { return errors_ != 0; }
  void throwIfErrors() const;
  const std::vector<Diagnostic>& all() const { return all_; }

 private:
  bool add(DiagnosticKind kind, const Span& span, std::string message);

  const SourceMap& sources_;
  std::vector<Diagnostic> all_;
  size_t errors_ = 0;
  /// By kind, so that a flood of warnings that the flags turn off cannot hide one that they make an error.
  std::map<DiagnosticKind, size_t> warnings_;
  bool latestDropped_ = true;
};

/// "; did you mean 'x'?" for the candidate nearest to `name`, or nothing when none is near.
std::string suggestName(std::string_view name, const std::vector<std::string>& candidates);

}  // namespace wavelane
