#pragma once

#include <functional>
#include <map>
#include <string>

#include "ir/ir.h"

namespace wavelane::snapshots {

/// The passes that a snapshot can name, with fixed settings.
std::map<std::string, std::function<void(ir::Kernel&)>> namedPasses();

}  // namespace wavelane::snapshots
