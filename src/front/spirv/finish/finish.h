// The last phase: passes over the translated kernel.
#pragma once

#include <cstdint>
#include <set>
#include <utility>
#include <vector>

#include "ir/ir.h"

namespace wavelane::spirv_reader {

/// SPIR-V lets a value be used wherever its definition dominates. Those that leave their region go through variables.
void repairScopes(ir::Kernel& kernel);

/// Makes one resource of the variables that view one buffer, and of a buffer and its counter, which come in pairs.
/// `readOnly` holds the buffers that are declared so.
void mergeResources(ir::Kernel& kernel, const std::vector<std::pair<uint32_t, uint32_t>>& counters,
                    const std::set<uint32_t>& readOnly);

}  // namespace wavelane::spirv_reader
