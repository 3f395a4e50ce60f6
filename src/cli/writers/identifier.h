// A shader's names as names in C and C++.
#pragma once

#include <string>
#include <string_view>

namespace wavelane::cli {

/// The nearest name that C and C++ accept: it is no keyword, and no macro of the compiler or of <stdint.h>.
std::string identifier(std::string name);

/// Whether some other header may well have a macro of that name.
bool mayBeMacro(std::string_view name);

}  // namespace wavelane::cli
