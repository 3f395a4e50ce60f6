#pragma once

#include <string>

namespace wavelane::runtime {

/// The bytes of a shader or a response file. Throws InputError if it cannot be read, or is too large.
std::string readSource(const std::string& path);

}  // namespace wavelane::runtime
