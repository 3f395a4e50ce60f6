#pragma once

#include <span>
#include <string>

#include "wavelane/program.h"

namespace wavelane::cli {

/// A header with a struct for each constant buffer and structure, laid out as the shader has it.
std::string cppStructs(const Program& program, std::span<const std::string> entryPoints);

}  // namespace wavelane::cli
