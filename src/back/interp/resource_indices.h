#pragma once

#include "ir/ir.h"

namespace wavelane::interp {

/// Puts a Hint::ResourceIndex before each use of an array of resources or samplers, for the checker to test the index.
/// Call it before the textures are lowered, which turns such an index into branches.
void restateResourceIndices(ir::Kernel& kernel);

}  // namespace wavelane::interp
