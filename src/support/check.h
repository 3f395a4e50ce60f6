#pragma once

#include <string_view>

namespace wavelane {

/// Throws an Error for a fault in Wavelane itself, never for bad input.
[[noreturn]] void internalError(std::string_view what, const char* file = __builtin_FILE(),
                                int line = __builtin_LINE());

inline void require(bool invariant, const char* what, const char* file = __builtin_FILE(),
                    int line = __builtin_LINE()) {
  if (!invariant) internalError(what, file, line);
}

}  // namespace wavelane
