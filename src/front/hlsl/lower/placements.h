#pragma once

#include <vector>

#include "front/hlsl/tree/ast.h"

namespace wavelane::hlsl {

/// Throws Failure for a `register` or a `packoffset` that the dialect's compiler refuses. Only the resources that are
/// used count.
void checkPlacements(const Program& program, const std::vector<ResourceInfo>& resources);

}  // namespace wavelane::hlsl
