#pragma once

#include <string>
#include <vector>

#include "wavelane/reflection.h"

namespace wavelane::cli {

/// What about an entry point's shape wastes a GPU.
std::vector<std::string> adviceFor(const EntryPointInfo& entry);

}  // namespace wavelane::cli
