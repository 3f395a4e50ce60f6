#pragma once

#include <functional>
#include <vector>

#include "ir/builder.h"

namespace wavelane::front {

/// Runs `body` once for each set of lanes whose keys have the same bits, with a bool that says which lanes those are.
/// They keep its results. All lanes stay in the loop to its end, as drivers differ on what a wave operation gives to a
/// lane that leaves early.
ir::Values forEachPartition(ir::Builder& b, const ir::Values& key, const std::vector<ir::Type>& results,
                            const std::function<ir::Values(ir::Value* chosen)>& body);

}  // namespace wavelane::front
