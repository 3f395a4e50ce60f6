// A shader's names as names in C and C++.
#pragma once

#include <string>

namespace wavelane::cli {

/// The nearest name that C and C++ accept: it is no keyword, and no macro of the compiler or of <stdint.h>.
std::string identifier(std::string name);

}  // namespace wavelane::cli
