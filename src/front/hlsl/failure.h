#pragma once

#include <fmt/core.h>

#include <string>
#include <utility>
#include <vector>

#include "front/hlsl/bounds.h"
#include "support/diagnostic_kinds.h"

namespace wavelane::hlsl {

/// An error that abandons the statement or declaration at hand. Whoever catches it reports it, or tries something else.
struct Failure {
  /// When the user is told.
  enum class Reported : uint8_t {
    Always,
    IfFirst,    ///< It may be only the consequence of an earlier error.
    IfReached,  ///< It counts only in a function that the entry point reaches.
  };

  DiagnosticKind kind;
  Span span;
  std::string message;
  Reported reported = Reported::Always;
  std::vector<std::pair<Location, std::string>> notes;

  void report(Diagnostics& diagnostics) const {
    diagnostics.error(kind, span, message);
    for (const auto& [location, note] : notes) diagnostics.note(location, note);
  }
};

template <class... Arguments>
[[noreturn]] void fail(DiagnosticKind kind, Span span, fmt::format_string<Arguments...> format,
                       Arguments&&... arguments) {
  throw Failure{kind, span, fmt::format(format, std::forward<Arguments>(arguments)...)};
}

inline Failure unsupportedAttribute(std::string_view name, Location location) {
  return {diag::Unsupported, location, fmt::format("the attribute '{}' is not supported", name),
          Failure::Reported::IfReached};
}

/// A limit on the whole shader was passed. That ends the compilation, so nothing that tries alternatives catches it.
struct Excess {
  Location location;
  std::string message;
};

template <class... Arguments>
[[noreturn]] void exceed(Location location, fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  throw Excess{location, fmt::format(format, std::forward<Arguments>(arguments)...)};
}

[[noreturn]] inline void exceedNesting(Location location) {
  exceed(location, "the code nests more than {} deep", kMaxNesting);
}

[[noreturn]] inline void exceedInstructions(Location location) {
  exceed(location, "the shader has more than {} operations", kMaxInstructions);
}

}  // namespace wavelane::hlsl
