#pragma once

#include <fmt/core.h>

#include <string>
#include <utility>
#include <vector>

#include "front/hlsl/bounds.h"
#include "support/diagnostics.h"

namespace wavelane::hlsl {

/// An error that abandons the statement or declaration at hand. Whoever catches it reports it, or tries something else.
struct Failure {
  enum class Kind : uint8_t {
    Error,
    Consequence,  ///< Of an error that was already reported.
    Unsupported,  ///< An error only in a function that the entry point reaches.
  };

  Location location;
  std::string message;
  Kind kind = Kind::Error;
  std::vector<std::pair<Location, std::string>> notes;

  void report(Diagnostics& diagnostics) const {
    diagnostics.error(location, message);
    for (const auto& [place, note] : notes) diagnostics.note(place, note);
  }
};

template <class... Arguments>
[[noreturn]] void fail(Location location, fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  throw Failure{location, fmt::format(format, std::forward<Arguments>(arguments)...)};
}

inline Failure unsupportedAttribute(std::string_view name, Location location) {
  return {location, fmt::format("the attribute '{}' is not supported", name), Failure::Kind::Unsupported};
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
