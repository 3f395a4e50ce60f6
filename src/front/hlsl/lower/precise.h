#pragma once

#include "front/hlsl/lower/origins.h"

namespace wavelane::hlsl {

/// Marks every instruction that feeds a `precise` value. Call it after resolveResources.
void spreadPrecise(ir::Kernel& kernel, const Origins& origins);

}  // namespace wavelane::hlsl
