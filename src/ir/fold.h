#pragma once

#include <cstdint>
#include <span>

#include "ir/ir.h"

namespace wavelane::ir {

/// Whether the operation is one that flushes the denormals of f32 by default, and keeps them in a kernel that asks.
/// The approximate functions are not, as Vulkan lets them flush in any case.
bool obeysDenormalMode(Op op, Type resultType, Type operandType);

/// `evaluate`, under a kernel's float controls.
uint64_t fold(const FloatControls& floats, Op op, Type resultType, Type operandType,
              std::span<const uint64_t> operands);

}  // namespace wavelane::ir
