#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/source.h"
#include "wavelane/error.h"

namespace wavelane {

/// Renders a message with its source line, a caret, and the macros and includes that it came through.
Diagnostic describe(const SourceMap& sources, Severity severity, Location location, std::string message);

/// Collects messages, so that one run reports several. A repeat of a message at one place is dropped.
class Diagnostics {
 public:
  static constexpr size_t kMaxErrors = 20;

  explicit Diagnostics(const SourceMap& sources) : sources_(sources) {}

  /// Throws CompileError at the kMaxErrors-th.
  void error(Location location, std::string message);
  void warning(Location location, std::string message, std::string_view category = {});
  /// Adds to the latest error or warning.
  void note(Location location, std::string message);
  [[noreturn]] void fatal(Location location, std::string message);

  bool hasErrors() const { return errors_ != 0; }
  void throwIfErrors() const;
  const std::vector<Diagnostic>& all() const { return all_; }

 private:
  bool add(Severity severity, Location location, std::string message);

  const SourceMap& sources_;
  std::vector<Diagnostic> all_;
  size_t errors_ = 0;
  bool latestDropped_ = true;
};

/// "; did you mean 'x'?" for the candidate nearest to `name`, or nothing when none is near.
std::string suggestName(std::string_view name, const std::vector<std::string>& candidates);

}  // namespace wavelane
